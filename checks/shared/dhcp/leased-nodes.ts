// HAProxy may list a machine by name, and DHCP by address. Only DNS shows that both are the same machine.
import type { Context, KnownNode } from '../../../src/built-in.js';
import { hasReservation, isOnlyIn, withReservations } from '../../../src/cluster/nodes/known-nodes.js';
import { shortName } from '../../../src/cluster/nodes/names.js';
import { lookUpNode } from '../known-addresses.js';

/** The other node whose A and PTR records both have the address that DHCP reserves under this node's name. */
export async function ownerInDns(context: Context, node: KnownNode): Promise<KnownNode | undefined> {
  const [address] = node.addresses;
  if (context.offline || !address || !hasReservation(node) || !isOnlyIn(node, 'dhcp', 'haproxy'))
    return undefined;
  const [name = ''] = (await context.probes.dns.reverse(address)).answers.flatMap(({ values }) => values);
  const owner = context.nodes.find(({ label }) => shortName(label) === shortName(name));
  if (!owner || owner === node) return undefined;
  return (await context.probes.node.resolve(name)).addresses.includes(address) ? owner : undefined;
}

/** DHCP and HAProxy agree on the node's name and address, whatever DNS says. */
export function isListedAsLeased({ siteFiles }: Context, { label, addresses }: KnownNode): boolean {
  const lines = siteFiles.haproxy?.sections.flatMap(({ servers }) => servers) ?? [];
  const own = lines.filter((server) => shortName(server.label) === shortName(label));
  return own.length > 0 && own.every(({ host }) => host === addresses[0]);
}

/** The load balancer goes by address, so a machine that has another node's address must have that node's role. */
export async function withRolesByAddress(context: Context): Promise<Context> {
  const nodes = context.nodes.map(async (node) => {
    const owner = await ownerInDns(context, node);
    return owner && !isListedAsLeased(context, node) ? { ...node, role: owner.role } : node;
  });
  return { ...context, nodes: await Promise.all(nodes) };
}

/** The context, with a MAC and an address for each node whose name resolves to a reserved address. */
export async function withLeasedNodes(context: Context): Promise<Context> {
  const { nodes, siteFiles, offline } = context;
  const reservations = siteFiles.dhcp?.reservations ?? [];
  if (offline || reservations.length === 0) return context;
  const resolve = async ({ name, addresses }: KnownNode): Promise<string[]> =>
    name && addresses.length === 0 ? (await lookUpNode(context, name)).addresses : [];
  const unmatched = nodes.filter((node) => !node.mac && !hasReservation(node));
  const resolved = await Promise.all(unmatched.map(async (node) => [node, await resolve(node)] as const));
  return withRolesByAddress({ ...context, nodes: withReservations(nodes, new Map(resolved), reservations) });
}
