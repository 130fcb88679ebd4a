// Which stand-ins each listener of the balancer leads to.
import type { ClusterNode, Connection, Context, Pool } from '../../../../src/built-in.js';
import { isOnlyIn } from '../../../../src/cluster/nodes/known-nodes.js';
import { lookUpNode } from '../../../shared/known-addresses.js';
import { balancerAddresses } from '../../../shared/lb/addresses.js';
import { askListenServer, type ListenReply } from '../../../shared/listen/ask.js';

/** Enough for a balancer that picks at random to reach every member. */
const ROUNDS = 12;

export interface Listener {
  pool: Pool;
  connection: Connection;
  address: string;
}

export interface BackendNode extends ClusterNode {
  label: string;
}

export interface Sample extends Listener {
  members: BackendNode[];
  replies: ListenReply[];
}

/** Each address and port once, although both API names may lead to it. */
export async function listenersOf(context: Context): Promise<Listener[]> {
  const { pools, connections } = context.flows;
  const ofPool = async (pool: Pool): Promise<Listener[]> => {
    const leading = connections.filter(
      ({ from, kind, host, port }) =>
        from === 'node' && port === pool.port && (host === pool.host || kind === 'api-int'),
    );
    const found = await Promise.all(leading.map((connection) => balancerAddresses(context, connection)));
    return leading
      .flatMap(
        (connection, index) =>
          found[index]?.addresses.map((address) => ({ pool, connection, address })) ?? [],
      )
      .filter(({ address }, index, all) => all.findIndex((each) => each.address === address) === index);
  };
  return (await Promise.all(pools.map(ofPool))).flat();
}

function membersOf(context: Context, { members }: Pool): Promise<BackendNode[]> {
  // Routers may run on some workers alone, and a DHCP file does not say which.
  const optional = context.nodes.filter((node) => node.role === 'worker' && isOnlyIn(node, 'dhcp'));
  const expected = members.filter((member) => !optional.some(({ location }) => location === member.location));
  return Promise.all(
    expected.map(async (node) => {
      const addresses =
        node.addresses.length > 0 ? node.addresses : (await lookUpNode(context, node.name ?? '')).addresses;
      const label = node.name ? `${node.name} (${addresses[0] ?? 'no address'})` : `${addresses[0]}`;
      return { ...node, addresses, label };
    }),
  );
}

export async function sample(context: Context, listener: Listener): Promise<Sample> {
  const { pool, address } = listener;
  const members = await membersOf(context, pool);
  const replies: ListenReply[] = [];
  const size = Math.max(members.length, 3);
  for (let round = 0; round < ROUNDS; round++) {
    const batch = await Promise.all(
      Array.from({ length: size }, (_, index) =>
        askListenServer(context, address, pool.port, round * size + index),
      ),
    );
    replies.push(...batch.filter((reply) => reply !== undefined));
    const reached = new Set(replies.map((reply) => reply.address));
    if (replies.length === 0 || members.every(({ addresses }) => addresses.some((each) => reached.has(each))))
      break;
  }
  return { ...listener, members, replies };
}
