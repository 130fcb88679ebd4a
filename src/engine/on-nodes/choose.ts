// --on-nodes: which machines to log in to, which of them speak for the others, and which DNS servers each asks.
import { nodesWithAddresses } from '../../../checks/shared/known-addresses.js';
import type { Context, KnownNode, LiveNode, Nameserver } from '../../built-in.js';
import { familyOf, leadsToSelf } from '../../util/addresses.js';
import { groupBy } from '../../util/lists.js';

/** The bootstrap machine comes last, since it may be on any network and goes away. */
const ROLE_ORDER = ['master', 'worker', undefined, 'bootstrap'];

/** Two nodes with one address are one machine, as when the bootstrap machine later becomes a worker. */
export async function machinesOf(context: Context): Promise<KnownNode[]> {
  const found = new Map((await nodesWithAddresses(context)).map((each) => [each.location, each.addresses]));
  const isUnusable = (address: string): number => Number(!context.site.families.includes(familyOf(address)));
  const nodes = context.nodes.map((node) => ({
    ...node,
    addresses: (found.get(node.location) ?? node.addresses)
      .filter((address) => !leadsToSelf(address))
      .toSorted((a, b) => isUnusable(a) - isUnusable(b)),
  }));
  nodes.sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
  return [...groupBy(nodes, ({ addresses, label }) => addresses[0] ?? label).values()].map(
    ([first]) => first,
  );
}

/** In each subnet and for each resolv.conf, the first node that has DNS and a gateway. One that is cut off must not leave its subnet untested. */
export async function chooseSpeakers(nodes: LiveNode[]): Promise<void> {
  const subnetOf = ({ probes, address, site }: LiveNode): string => {
    const subnet = probes.segment.subnetOf(address);
    const servers = site.nameservers.map(({ label }) => label).sort();
    return [subnet?.first, subnet?.prefix, ...servers, ...site.searchDomains].join();
  };
  const faultsOf = async ({ probes }: LiveNode): Promise<number> => {
    const [health, routers] = await Promise.all([probes.dns.health(), probes.segment.routers()]);
    return (health.some(({ state }) => state === 'answers') ? 0 : 2) + (routers.length > 0 ? 0 : 1);
  };
  const choose = async (neighbours: [LiveNode, ...LiveNode[]]): Promise<void> => {
    let [best, fewest] = [neighbours[0], Infinity];
    for (const { live, found } of neighbours.map((each) => ({ live: each, found: faultsOf(each) }))) {
      const faults = await found;
      if (faults < fewest) [best, fewest] = [live, faults];
      if (faults === 0) break;
    }
    best.speaksForSubnet = true;
  };
  await Promise.all([...groupBy(nodes, subnetOf).values()].map(choose));
}

/** The inputs name the DNS servers of all nodes together. One that only other nodes use is left to them. */
export function withoutOthers(named: Nameserver[], own: string[], inUse: Set<string>): Nameserver[] {
  if (!named.some(({ label }) => own.includes(label))) return named;
  return named.filter(({ label }) => own.includes(label) || !inUse.has(label));
}
