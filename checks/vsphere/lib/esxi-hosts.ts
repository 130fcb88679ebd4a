import type { Context, EsxiHost, FailureDomain, Inventory } from '../../../src/built-in.js';
import { clusterOf, findObject } from './inventory.js';

export interface UploadHost {
  /** In lower case. */
  name: string;
  domain: FailureDomain;
}

/** The hosts that the installer may pick for its upload. */
export function eligibleHosts(inventory: Inventory, domain: FailureDomain): EsxiHost[] {
  const datastore = findObject(inventory, domain, 'datastore');
  const usable = clusterOf(inventory, domain)?.hosts.filter((host) => host.usable) ?? [];
  return usable.filter(({ datastoreIds }) => !datastore || datastoreIds.includes(datastore.id));
}

/** Of every vCenter that can be read, each host once. */
export async function uploadHosts({ cluster, probes, offline }: Context): Promise<UploadHost[]> {
  const readable = offline
    ? []
    : cluster.failureDomains.filter(({ server }) => cluster.vcenters.some((each) => each.server === server));
  const lists = await Promise.all(
    readable.map(async (domain) => {
      const { value } = await probes.vcenter(domain.server).inventory();
      return value
        ? eligibleHosts(value, domain).map(({ name }) => ({ name: name.toLowerCase(), domain }))
        : [];
    }),
  );
  // Where two domains share a host, the one that needs an upload counts.
  const byName = new Map<string, UploadHost>();
  for (const host of lists.flat())
    if (!byName.has(host.name) || !host.domain.template) byName.set(host.name, host);
  return [...byName.values()];
}
