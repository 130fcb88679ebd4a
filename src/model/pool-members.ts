import { canonicalAddress, leadsToSelf } from './addresses.js';
import type { Cluster } from './cluster.js';
import { asMachine, namesOf, pooledMachines } from './haproxy-pools.js';
import { entrancesOf } from './haproxy-routes.js';
import { groupBy } from './lists.js';
import type { Settings } from './settings.js';
import type { NamedMachine } from './site-files.js';
import type { SiteFiles } from './site-supply.js';

/** What this cluster's pools themselves say of each machine: one entry for each host that they give it. */
export function poolMembers(
  cluster: Cluster,
  { loadBalancer }: Settings,
  { haproxy, dhcp }: SiteFiles,
): NamedMachine[] {
  if (!haproxy || cluster.balancer === 'cluster' || cluster.balancer === 'cloud') return [];
  const entrances = entrancesOf(haproxy, cluster, { api: loadBalancer?.api, ingress: loadBalancer?.ingress });
  const known = [...cluster.nodes.map((node) => asMachine(haproxy, node)), ...(dhcp?.reservations ?? [])];
  return pooledMachines(entrances, cluster.replicas.controlPlane, known)
    .filter(({ role }) => role !== 'bootstrap' || cluster.method !== 'agent')
    .flatMap(({ role, listings }) =>
      [...groupBy(listings, ({ member }) => member.host).values()].map(([{ member }]) => {
        const address = canonicalAddress(member.host);
        return { name: address ? namesOf(member)[0] : member.host, address, role, location: member.location };
      }),
    )
    .filter(({ name, address }) => (address ? !leadsToSelf(address) : name !== 'localhost'));
}
