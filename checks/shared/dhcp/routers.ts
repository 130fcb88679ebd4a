// The routers that DHCP gives the nodes, and whether the install has to pass them.
import type { Context, LocatedAddress, Range } from '../../../src/built-in.js';
import { canonicalAddress, familyOf, parseRange } from '../../../src/util/addresses.js';
import { groupBy } from '../../../src/util/lists.js';
import { leasesOf, type NodeLease } from './leases.js';

export const NEEDS_NO_ROUTER = "All that the install is known to need is on the nodes' own subnet.";

export interface LeasedRouter extends LocatedAddress {
  subnet: Range;
  nameservers?: string[];
}

/** A router outside the lease's subnet is left for boot.dhcp to report. */
function routerOf({ cluster, probes }: Context, { node, lease }: NodeLease): LeasedRouter[] {
  const { address, prefix, routers, nameservers } = { ...lease };
  const router = routers?.value[0];
  // On UPI, a lease that does not have the node's address may only boot it.
  const isOwn = address && (node.addresses.length === 0 || node.addresses.includes(address.value));
  if (!router || (cluster.method === 'upi' && !isOwn)) return [];
  const near = address?.value ?? router;
  const subnet = prefix ? parseRange(`${near}/${prefix.value}`) : probes.segment.subnetOf(near);
  if (!subnet?.contains(router)) return [];
  return [
    { address: router, location: routers.location ?? node.location, subnet, nameservers: nameservers?.value },
  ];
}

/** Each once. */
export function leasedRouters(context: Context): LeasedRouter[] {
  const all = leasesOf(context, 'system').flatMap((entry) => routerOf(context, entry));
  return [...groupBy(all, ({ address }) => address).values()].map(([first]) => first);
}

/** A server or node outside the subnet that the nodes must reach, if there is one. */
export async function beyondRouter(
  { flows, probes, nodes }: Context,
  { subnet, nameservers = [] }: Pick<LeasedRouter, 'subnet' | 'nameservers'>,
): Promise<string | undefined> {
  const hosts = flows.connections
    .filter(({ from, need }) => from === 'node' && need === 'required')
    .map(({ host, route }) => (route.via === 'proxy' ? route.proxy.host : host));
  for (const host of [...hosts, ...nameservers.slice(0, 1), ...nodes.flatMap(({ addresses }) => addresses)]) {
    const addresses = canonicalAddress(host) ? [host] : (await probes.node.resolve(host)).addresses;
    if (addresses.length > 0 && addresses.every((each) => familyOf(each) === 4 && !subnet.contains(each)))
      return host;
  }
  return undefined;
}
