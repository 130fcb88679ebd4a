// One stand-in's probes of another node.
import { randomBytes } from 'node:crypto';
import { ASKING_PORTS, type NodePort } from '../../cluster/flows/between-nodes.js';
import type { Dialer } from '../host.js';
import { createDial } from '../net/tcp.js';
import { Scope } from '../scope.js';
import { askAbout, type PeerPath } from './about.js';
import { Echo, NONCE_LENGTH } from './echo.js';

/** Time for four SYNs. */
const WAIT_MS = 1500;
const LARGEST_IP_PACKET = 65_535;

export interface PlannedPath {
  from: string;
  to: string;
  ports: NodePort[];
  /** Of the interface that has `from`. */
  mtu?: number;
}

type Verdict = 'open' | 'silent' | 'rejected';

export async function tryPath(dialer: Dialer, { from, to, ports, mtu }: PlannedPath): Promise<PeerPath> {
  const scope = new Scope(WAIT_MS);
  const dial = createDial({ tcp: (endpoint, signal) => dialer.tcp({ ...endpoint, from }, signal) }, scope);
  const token = randomBytes(NONCE_LENGTH / 2).toString('hex');
  let measured: Promise<PeerPath['size']> | undefined;

  async function overTcp(port: number): Promise<Verdict> {
    const { socket, outcome } = await dial([to], port, WAIT_MS);
    socket?.destroy();
    if (outcome === 'connected' || outcome === 'reset') return 'open';
    return outcome === 'silent' ? 'silent' : 'rejected';
  }

  async function overUdp(port: number): Promise<Verdict> {
    const socket = await dialer.udp?.({ address: to, port, from }).catch(() => undefined);
    if (!socket) return 'rejected';
    const echo = new Echo(socket, to, token, scope);
    if (!(await echo.smallArrives())) return echo.wasRejected ? 'rejected' : 'silent';
    const full = mtu && Math.min(mtu, LARGEST_IP_PACKET);
    if (full) measured ??= echo.largestUpTo(full).then((largest) => ({ full, largest }));
    return 'open';
  }

  try {
    const verdicts = await Promise.all(
      ports.map(({ protocol, port }) => (protocol === 'tcp' ? overTcp(port) : overUdp(port))),
    );
    const those = (verdict: Verdict): string[] =>
      ports.filter((_, index) => verdicts[index] === verdict).map(({ name }) => name);
    // Geneve needs no way back, and a filter that keeps no state may drop only the receipt.
    const askAt = ASKING_PORTS.find((port) => those('open').includes(`${port}/tcp`));
    const peer =
      askAt && those('silent').some((name) => name.endsWith('udp'))
        ? await askAbout({ dial, scope }, to, askAt, `about&token=${token}`, WAIT_MS)
        : undefined;
    const heard = those('silent').filter((name) => peer?.heard.includes(name));
    return {
      from,
      to,
      open: [...those('open'), ...heard],
      silent: those('silent').filter((name) => !heard.includes(name)),
      rejected: those('rejected'),
      size: await measured,
    };
  } finally {
    scope.end();
  }
}
