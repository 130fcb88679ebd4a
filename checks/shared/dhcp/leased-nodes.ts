// HAProxy may list a machine by name, and DHCP by address. Only DNS shows that both are the same machine.
import type { Context, KnownNode } from '../../../src/built-in.js';
import { hasReservation, withReservations } from '../../../src/cluster/nodes/known-nodes.js';
import { lookUpNode } from '../known-addresses.js';

/** The context, with a MAC and an address for each node whose name resolves to a reserved address. */
export async function withLeasedNodes(context: Context): Promise<Context> {
  const { nodes, siteFiles, offline } = context;
  const reservations = siteFiles.dhcp?.reservations ?? [];
  if (offline || reservations.length === 0) return context;
  const resolve = async ({ name, addresses }: KnownNode): Promise<string[]> =>
    name && addresses.length === 0 ? (await lookUpNode(context, name)).addresses : [];
  const unmatched = nodes.filter((node) => !node.mac && !hasReservation(node));
  const resolved = await Promise.all(unmatched.map(async (node) => [node, await resolve(node)] as const));
  return { ...context, nodes: withReservations(nodes, new Map(resolved), reservations) };
}
