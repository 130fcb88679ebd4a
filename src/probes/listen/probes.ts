// What checks can ask of `ocp-preflight listen`. Every request takes the nodes' path.
import { ECHO_PORT } from '../../cluster/flows/between-nodes.js';
import { memoize } from '../memo.js';
import type { ProbeNetwork } from '../network.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';
import type { ListenRequest, ListenResult } from './client.js';
import type { ListenReply, PeerPath } from './reply.js';

/** A server may have to finish an earlier round first, and a round that meets silence takes three seconds. */
const ROUND_MS = 8000;
const ROUNDS_AT_ONCE = 128;
const REQUESTS_PER_PORT = 6;
const TIMEOUTS_PER_REPEAT = 2;

export interface ListenProbes {
  /** Waits only briefly, since most nodes run no listen server. */
  find(address: string, port: number): Promise<ListenReply | undefined>;
  /** Connects as the cluster's clients would. Every call is a new connection, which may reach another server. */
  ask(
    request: Pick<ListenRequest, 'address' | 'port' | 'tls' | 'hostName'>,
  ): Promise<ListenReply | undefined>;
  /** Makes the listen server test the ports of its peers. */
  testPeers(address: string, port: number): Promise<PeerPath[]>;
  /** Waits only briefly for the answer to one datagram. */
  answersUdp(address: string): Promise<boolean>;
}

export function createListenProbes(scope: Scope, networkTo: (address: string) => ProbeNetwork): ListenProbes {
  const send = async (request: ListenRequest): Promise<ListenResult> =>
    (await import('./client.js')).askListenServer(networkTo(request.address), request);
  /** A port that took the connection may just be slow, and a few lost packets can stall one connection. */
  async function sendPatiently(request: Omit<ListenRequest, 'wait'>): Promise<ListenResult> {
    const { timeoutMs } = scope;
    const first = await send({ ...request, wait: timeoutMs });
    return first.timedOut === 'reply' ? send({ ...request, wait: TIMEOUTS_PER_REPEAT * timeoutMs }) : first;
  }
  const rounds = new Throttle(ROUNDS_AT_ONCE);
  const throttleAt = memoize<[address: string, port: number], Throttle>(
    () => new Throttle(REQUESTS_PER_PORT),
  );
  return {
    find: memoize(
      async (address: string, port: number) =>
        (await send({ address, port, query: 'about', wait: 'brief' })).reply,
    ),
    async ask(request) {
      const result = await throttleAt(request.address, request.port).run(
        () => sendPatiently(request),
        ({ timedOut }) => timedOut !== undefined,
      );
      return result?.reply;
    },
    testPeers: memoize(async (address: string, port: number) => {
      const result = await rounds.run(
        () => send({ address, port, query: 'about=paths', wait: ROUND_MS }),
        () => false,
      );
      return result?.reply?.paths ?? [];
    }),
    answersUdp: memoize(async (address: string) =>
      (await import('./echo.js')).answersEcho(networkTo(address), { address, port: ECHO_PORT }),
    ),
  };
}
