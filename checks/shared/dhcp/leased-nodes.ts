// A pool may list a machine by its name and DHCP by its address. Only DNS tells that they are one.
import type { Context } from '../../../src/built-in.js';
import { withReservations } from '../../../src/cluster/nodes/known-nodes.js';
import { lookUpNode } from '../known-addresses.js';

/** The same context, in which such nodes have their MACs and addresses. */
export async function withLeasedNodes(context: Context): Promise<Context> {
  const { nodes, siteFiles, offline } = context;
  const reservations = siteFiles.dhcp?.reservations ?? [];
  if (offline || reservations.length === 0) return context;
  const unmatched = nodes.filter(({ mac, sources }) => !mac && sources.every(({ kind }) => kind !== 'dhcp'));
  const resolved = await Promise.all(
    unmatched.map(
      async (node) =>
        [
          node,
          node.name && node.addresses.length === 0 ? (await lookUpNode(context, node.name)).addresses : [],
        ] as const,
    ),
  );
  return { ...context, nodes: withReservations(nodes, new Map(resolved), reservations) };
}
