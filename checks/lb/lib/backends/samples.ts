// Connects through each listener of the load balancer, and collects the replies of the listen servers behind it.
import type { ClusterNode, Connection, Context, ListenReply, Pool } from '../../../../src/built-in.js';
import { isOnlyIn } from '../../../../src/cluster/nodes/known-nodes.js';
import { groupBy } from '../../../../src/util/lists.js';
import { lookUpNode } from '../../../shared/known-addresses.js';
import { balancerAddresses } from '../../../shared/lb/addresses.js';

/** Enough for a load balancer that picks at random to reach every backend server. */
const ROUNDS = 12;
const LEAST_PER_ROUND = 3;

/** One address and port of the load balancer. */
export interface Listener {
  /** What the port must lead to. */
  backend: Pool;
  connection: Connection;
  address: string;
}

export interface BackendNode extends ClusterNode {
  label: string;
}

export interface Sample extends Listener {
  /** The nodes that the listener must lead to. */
  expected: BackendNode[];
  replies: ListenReply[];
}

/** The name by which the cluster's clients connect. A shared load balancer routes by it. */
export function hostNameOf({ connection }: Listener): string {
  return new URL(connection.url).hostname;
}

export function usesTls({ connection }: Listener): boolean {
  return connection.protocol === 'https';
}

async function listenersFor(context: Context, backend: Pool): Promise<Listener[]> {
  const connections = context.flows.connections.filter(
    ({ from, kind, host, port }) =>
      from === 'node' && port === backend.port && (host === backend.host || kind === 'api-int'),
  );
  const listeners = await Promise.all(
    connections.map(async (connection) => {
      const { addresses } = await balancerAddresses(context, connection);
      return addresses.map((address) => ({ backend, connection, address }));
    }),
  );
  return [...groupBy(listeners.flat(), ({ address }) => address).values()].map(([first]) => first);
}

/** Each address and port once, although both API names may lead to it. */
export async function listenersOf(context: Context): Promise<Listener[]> {
  return (await Promise.all(context.flows.pools.map((backend) => listenersFor(context, backend)))).flat();
}

function expectedNodes(context: Context, backend: Pool): Promise<BackendNode[]> {
  // Routers may run on only some workers, and a DHCP file does not say which.
  const optional = context.nodes.filter((node) => node.role === 'worker' && isOnlyIn(node, 'dhcp'));
  const expected = backend.members.filter(
    (node) => !optional.some(({ location }) => location === node.location),
  );
  return Promise.all(
    expected.map(async (node) => {
      const addresses =
        node.addresses.length > 0 ? node.addresses : (await lookUpNode(context, node.name ?? '')).addresses;
      const label = node.name ? `${node.name} (${addresses[0] ?? 'no address'})` : `${addresses[0]}`;
      return { ...node, addresses, label };
    }),
  );
}

/** The replies to so many connections at once. */
export async function askThrough(
  { probes }: Pick<Context, 'probes'>,
  listener: Listener,
  length: number,
): Promise<ListenReply[]> {
  const { backend, address } = listener;
  const request = { address, port: backend.port, tls: usesTls(listener), hostName: hostNameOf(listener) };
  const replies = await Promise.all(Array.from({ length }, () => probes.listen.ask(request)));
  return replies.filter((reply) => reply !== undefined);
}

/** Under persistence by source, each real node may be led to another backend server. */
export async function askFromEachNode({ liveNodes }: Context, listener: Listener): Promise<ListenReply[]> {
  return (await Promise.all((liveNodes?.reached ?? []).map((live) => askThrough(live, listener, 1)))).flat();
}

/** Stops once every expected node has answered, or after a first round with no answer. */
export async function sampleListener(context: Context, listener: Listener): Promise<Sample> {
  const expected = await expectedNodes(context, listener.backend);
  const isComplete = (seen: ListenReply[]): boolean => {
    const reached = new Set(seen.map((reply) => reply.address));
    return expected.every(({ addresses }) => addresses.some((each) => reached.has(each)));
  };
  const replies: ListenReply[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    replies.push(...(await askThrough(context, listener, Math.max(expected.length, LEAST_PER_ROUND))));
    if (replies.length === 0 || isComplete(replies)) return { ...listener, expected, replies };
  }
  const withOthers = [...replies, ...(await askFromEachNode(context, listener))];
  return { ...listener, expected, replies: isComplete(withOthers) ? withOthers : replies };
}
