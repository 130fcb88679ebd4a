// Logs in to the host that --via names, so that the nodes' probes can leave from there.
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../util/user-error.js';
import type { LocalHost, ViaHost } from '../host.js';
import { segmentTools } from '../net/segment-tools.js';
import { outcomeOfError } from '../net/tcp.js';
import { createFactsReader } from './host-facts.js';
import { Mux } from './mux.js';
import { createRemoteShell, createUdpRelay } from './remote-shell.js';
import { startSsh } from './ssh-process.js';

/** Long enough to type a passphrase. */
const LOGIN_MS = 120_000;
const MIN_ANSWER_MS = 5000;
const STALLED = 'the SSH connection stopped answering.';
/** Nothing listens on this port of the host, so a refusal proves that sshd allows forwarding. */
const UNUSED_PORT = { address: '127.0.0.1', port: 1 };

export async function connectVia(
  destination: string,
  host: LocalHost,
  { timeoutMs = 5000, signal }: { timeoutMs?: number; signal?: AbortSignal },
): Promise<ViaHost> {
  if (!/^[\w[][^\s]*$/.test(destination)) throw new UserError('--via takes [USER@]HOST.');
  const viaError = (cause: string): UserError => new UserError(`--via ${destination}: ${cause}`);
  const answerMs = Math.max(2 * timeoutMs, MIN_ANSWER_MS);
  const ssh = startSsh(destination, host.env, 2 * timeoutMs);
  const readFacts = createFactsReader(ssh);
  let mux: Mux | undefined;
  const close = (): Promise<void> => {
    mux?.close();
    return ssh.stop();
  };

  /** Rejects if ssh ends, the time runs out or the run is aborted before the work is done. */
  const within = async <T>(ms: number, ifLate: string, work: Promise<T>): Promise<T> => {
    const done = new AbortController();
    const late = sleep(ms, ifLate, { signal: signal ? AbortSignal.any([done.signal, signal]) : done.signal });
    const failed = Promise.race([ssh.whyEnded, late]).then((cause) => Promise.reject(viaError(cause)));
    try {
      return await Promise.race([work, failed]);
    } catch (error) {
      throw signal?.reason ?? error;
    } finally {
      done.abort();
    }
  };

  const proveForwarding = async (tunnel: Mux): Promise<void> => {
    try {
      (await tunnel.open(UNUSED_PORT)).destroy();
    } catch (error) {
      if (!outcomeOfError(error)) throw viaError(`${(error as Error).message}.`);
    }
  };

  try {
    let facts = await within(LOGIN_MS, 'ssh did not log in in time.', readFacts());
    let clockAheadMs = facts.time - host.now();
    const tunnel = new Mux(ssh.controlPath);
    mux = tunnel;
    await within(answerMs, STALLED, proveForwarding(tunnel));
    const tools = segmentTools(createRemoteShell(ssh));
    return {
      name: destination,
      dialer: {
        // SSH cannot cancel an attempt. If one succeeds after it was given up, the caller closes it.
        tcp: (endpoint) => tunnel.open(endpoint),
        relay: facts.canRelayUdp ? createUdpRelay(ssh) : undefined,
      },
      get addresses() {
        return facts.addresses;
      },
      systemFile: (path) => facts.files.get(path),
      now: () => host.now() + clockAheadMs,
      segmentTools: () => Promise.resolve(tools),
      async refresh() {
        if (tunnel.whyBroken) throw viaError(`${tunnel.whyBroken}.`);
        facts = await within(answerMs, STALLED, readFacts());
        clockAheadMs = facts.time - host.now();
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
