// This machine's neighbour table and ping.
import { execFile } from 'node:child_process';
import type { Environment } from '../../cluster/proxy/rules.js';
import { DISCARD_PORT, segmentTools, type SegmentTools, type Shell } from '../net/segment-tools.js';
import { systemDialer } from './dialer.js';

/**
 * Sends each address a datagram, which makes the kernel ask for its MAC. Each gets its own socket,
 * since datagrams that wait for an ARP reply would fill the buffer of a shared socket.
 */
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
