import { execFile } from 'node:child_process';
import type { Environment } from '../../cluster/proxy/rules.js';
import { DISCARD_PORT, segmentTools, type SegmentTools, type Shell } from '../net/segment-tools.js';
import { systemDialer } from './dialer.js';

/** A socket each, closed at once: datagrams that wait for an answer would fill a shared one's buffer. */
async function nudge(addresses: string[]): Promise<void> {
  for (const address of addresses) {
    const socket = await systemDialer.udp?.({ address, port: DISCARD_PORT }).catch(() => undefined);
    if (!socket) continue;
    await new Promise((sent) => socket.on('error', sent).send('\n', sent));
    socket.close();
  }
}

export function systemSegmentTools(env: Environment): SegmentTools {
  const shell: Shell = (script, signal) =>
    new Promise((resolve) => {
      execFile('/bin/sh', ['-c', script], { env, signal }, (_, out, errors) => resolve(out + errors));
    });
  return segmentTools(shell, nudge);
}
