// A listen server's work between nodes: it answers their datagrams, and tests the peers that its inputs name.
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { NODE_PORTS, peersOf, portsBetween, type Peer } from '../../cluster/flows/between-nodes.js';
import { canonicalAddress, familyOf, type Endpoint } from '../../util/addresses.js';
import type { Dialer } from '../host.js';
import { memoize } from '../memo.js';
import { receiptFor } from './echo.js';
import type { PeerPath } from './reply.js';
import { tryPath, type PlannedPath } from './try-path.js';

/** Limits the traffic, however often a round is requested. */
const PAUSE_BETWEEN_ROUNDS_MS = 500;
/** The most receipts that may wait on one socket for a slow link. */
const MAX_QUEUED = 256;

export interface PeerSetup {
  nodes: Peer[];
  /** Every address of this host. */
  own: string[];
  /** The nodes' addresses that this host has, and listens on. */
  holds: string[];
  dialer: Dialer;
  mtuAt(this: void, address: string): number | undefined;
}

/** Every caller gets a round that began after its call, and callers that wait together share a round. */
function inRounds<T>(run: () => Promise<T>): () => Promise<T> {
  let pauseOver: Promise<unknown> = Promise.resolve();
  let nextRound: Promise<T> | undefined;
  const startRound = (): Promise<T> => {
    nextRound = undefined;
    const round = run();
    pauseOver = Promise.allSettled([round]).then(() => sleep(PAUSE_BETWEEN_ROUNDS_MS, null, { ref: false }));
    return round;
  };
  return () => (nextRound ??= pauseOver.then(startRound));
}

export class PeerTester {
  readonly #sockets: Socket[] = [];
  /** The last token from each node at each address and port. */
  readonly #tokens = new Map<string, string>();
  readonly #nodeAddresses: Set<string>;

  constructor(readonly setup: PeerSetup) {
    this.#nodeAddresses = new Set(setup.nodes.flatMap(({ addresses }) => addresses));
  }

  /** One socket for each address, so that the receipt comes from the address that was asked. */
  async answerUdpAt({ address, port }: Endpoint): Promise<void> {
    const socket = createSocket(familyOf(address) === 4 ? 'udp4' : 'udp6');
    this.#sockets.push(socket);
    socket.on('message', (request, sender) => {
      const answer = receiptFor(request);
      if (!answer || sender.port === 0 || socket.getSendQueueCount() >= MAX_QUEUED) return;
      const peer = canonicalAddress(sender.address) ?? '';
      if (this.#nodeAddresses.has(peer)) this.#tokens.set(`${peer} ${address} ${port}/udp`, answer.token);
      socket.send(answer.receipt, sender.port, sender.address, () => {});
    });
    await once(socket.on('error', () => {}).bind(port, address), 'listening');
  }

  #nodeAt(address: string): Peer | undefined {
    return this.setup.nodes.find(({ addresses }) => addresses.includes(address));
  }

  /** All the addresses that this host holds of the node that has `address`. */
  heldAddressesOf(address: string): string[] {
    return this.#nodeAt(address)?.addresses.filter((each) => this.setup.holds.includes(each)) ?? [];
  }

  /** The UDP ports of `address` whose last datagram from `peer` had this token. */
  portsThatReceived(token: string, peer: string, address: string): string[] {
    const names = NODE_PORTS.map(({ name }) => name);
    return names.filter((name) => this.#tokens.get(`${peer} ${address} ${name}`) === token);
  }

  /** Leaves out this host's other addresses, since packets to them would never reach the network. */
  #pathsOf(node: Peer): PlannedPath[] {
    const { nodes, own, holds, mtuAt } = this.setup;
    return peersOf(node, nodes).flatMap((peer) =>
      peer.addresses.flatMap((to) => {
        const from = node.addresses.find((each) => holds.includes(each) && familyOf(each) === familyOf(to));
        if (!from || own.includes(to)) return [];
        return [{ from, to, ports: portsBetween(node, peer), mtu: mtuAt(from) }];
      }),
    );
  }

  readonly #roundsAt = memoize((address: string) => {
    const node = this.#nodeAt(address);
    return inRounds(() =>
      Promise.all((node ? this.#pathsOf(node) : []).map((path) => tryPath(this.setup.dialer, path))),
    );
  });

  /** Tests the paths from the node that has this address to each of its peers. */
  testPathsFrom(address: string): Promise<PeerPath[]> {
    return this.#roundsAt(address)();
  }

  close(): void {
    this.#sockets.splice(0).forEach((socket) => socket.close());
  }
}
