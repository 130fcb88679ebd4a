// Tests every port, and the MTU, from one node's address to another's.
import { ASKING_PORTS, type NodePort } from '../../cluster/flows/between-nodes.js';
import type { Dialer } from '../host.js';
import { createDial } from '../net/tcp.js';
import { Scope } from '../scope.js';
import { askListenServer } from './client.js';
import { EchoClient, newToken } from './echo.js';
import type { PeerPath } from './reply.js';

/** Time for four SYNs. */
const WAIT_MS = 1500;
const LARGEST_IP_PACKET = 65_535;

export interface PlannedPath {
  from: string;
  to: string;
  ports: NodePort[];
  /** The MTU of the interface that has the `from` address. */
  mtu?: number;
}

type PortOutcome = 'open' | 'silent' | 'rejected';

export async function tryPath(dialer: Dialer, { from, to, ports, mtu }: PlannedPath): Promise<PeerPath> {
  const scope = new Scope(WAIT_MS);
  const dial = createDial({ tcp: (endpoint, signal) => dialer.tcp({ ...endpoint, from }, signal) }, scope);
  const token = newToken();
  let measured: Promise<PeerPath['size']> | undefined;

  async function overTcp(port: number): Promise<PortOutcome> {
    const { socket, outcome } = await dial([to], port, WAIT_MS);
    socket?.destroy();
    if (outcome === 'connected' || outcome === 'reset') return 'open';
    return outcome === 'silent' ? 'silent' : 'rejected';
  }

  async function overUdp(port: number): Promise<PortOutcome> {
    const socket = await dialer.udp?.({ address: to, port, from }).catch(() => undefined);
    if (!socket) return 'rejected';
    const echo = new EchoClient(socket, to, token, scope);
    if (!(await echo.smallArrives())) return echo.wasRejected ? 'rejected' : 'silent';
    const full = mtu && Math.min(mtu, LARGEST_IP_PACKET);
    if (full) measured ??= echo.largestUpTo(full).then((largest) => ({ full, largest }));
    return 'open';
  }

  /** A stateless filter may drop only the receipt, which does no harm since Geneve needs no reply. So ask over TCP. */
  async function arrivedAnyway(silent: string[], open: string[]): Promise<string[]> {
    const port = ASKING_PORTS.find((each) => open.includes(`${each}/tcp`));
    if (!port || !silent.some((name) => name.endsWith('udp'))) return [];
    const request = { address: to, port, query: `about&token=${token}`, wait: WAIT_MS };
    const { reply } = await askListenServer({ dial, scope }, request);
    return silent.filter((name) => reply?.heard.includes(name));
  }

  try {
    const outcomes = await Promise.all(
      ports.map(({ protocol, port }) => (protocol === 'tcp' ? overTcp(port) : overUdp(port))),
    );
    const portsThatAre = (outcome: PortOutcome): string[] =>
      ports.filter((_, index) => outcomes[index] === outcome).map(({ name }) => name);
    const heard = await arrivedAnyway(portsThatAre('silent'), portsThatAre('open'));
    return {
      from,
      to,
      open: [...portsThatAre('open'), ...heard],
      silent: portsThatAre('silent').filter((name) => !heard.includes(name)),
      rejected: portsThatAre('rejected'),
      size: await measured,
    };
  } finally {
    scope.end();
  }
}
