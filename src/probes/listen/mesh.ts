// A stand-in's part among the nodes: it answers their datagrams, and probes the peers that its inputs name.
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterNode } from '../../cluster/cluster.js';
import { NODE_PORTS, peersOf, portsBetween } from '../../cluster/flows/between-nodes.js';
import { canonicalAddress, familyOf, type Endpoint } from '../../util/addresses.js';
import type { Dialer } from '../host.js';
import { memoize } from '../memo.js';
import type { PeerPath } from './about.js';
import { receiptFor } from './echo.js';
import { tryPath, type PlannedPath } from './try-path.js';

/** However often it is asked. */
const PAUSE_BETWEEN_ROUNDS_MS = 500;
/** Receipts that a slow link has yet to take, on one socket. */
const MAX_QUEUED = 256;

export interface MeshSetup {
  nodes: ClusterNode[];
  /** Every address of this host. */
  own: string[];
  /** The nodes' addresses that it stands in on. */
  holds: string[];
  dialer: Dialer;
  mtuAt(this: void, address: string): number | undefined;
}

/** Every caller gets a round that began after its call, and those who wait together share one. */
function inRounds<T>(run: () => Promise<T>): () => Promise<T> {
  let rested: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () =>
    (next ??= rested.then(() => {
      next = undefined;
      const round = run();
      rested = Promise.allSettled([round]).then(() => sleep(PAUSE_BETWEEN_ROUNDS_MS, null, { ref: false }));
      return round;
    }));
}

export class Mesh {
  readonly #sockets: Socket[] = [];
  /** The last token from each node at each address and port. */
  readonly #tokens = new Map<string, string>();
  readonly #named: Set<string>;

  constructor(readonly setup: MeshSetup) {
    this.#named = new Set(setup.nodes.flatMap(({ addresses }) => addresses));
  }

  /** One socket for each address, so that the receipt comes from the address that was asked. */
  async answerAt({ address, port }: Endpoint): Promise<void> {
    const socket = createSocket(familyOf(address) === 4 ? 'udp4' : 'udp6');
    this.#sockets.push(socket);
    socket.on('message', (request, sender) => {
      const answer = receiptFor(request);
      if (!answer || sender.port === 0 || socket.getSendQueueCount() >= MAX_QUEUED) return;
      const peer = canonicalAddress(sender.address) ?? '';
      if (this.#named.has(peer)) this.#tokens.set(`${peer} ${address} ${port}/udp`, answer.token);
      socket.send(answer.receipt, sender.port, sender.address, () => {});
    });
    await once(socket.on('error', () => {}).bind(port, address), 'listening');
  }

  #nodeAt(address: string): ClusterNode | undefined {
    return this.setup.nodes.find(({ addresses }) => addresses.includes(address));
  }

  /** What this host holds of the node that has this address. */
  heldFor(address: string): string[] {
    return this.#nodeAt(address)?.addresses.filter((each) => this.setup.holds.includes(each)) ?? [];
  }

  heard(peer: string, address: string, token: string): string[] {
    const names = NODE_PORTS.map(({ name }) => name);
    return names.filter((name) => this.#tokens.get(`${peer} ${address} ${name}`) === token);
  }

  /** Packets to another address of this host would never reach the network. */
  #pathsOf(node: ClusterNode): PlannedPath[] {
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

  /** Probes the peers of the node that has this address of ours. */
  pathsFrom(address: string): Promise<PeerPath[]> {
    return this.#roundsAt(address)();
  }

  close(): void {
    this.#sockets.splice(0).forEach((socket) => socket.close());
  }
}
