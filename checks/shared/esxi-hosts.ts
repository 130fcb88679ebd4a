import type {
  CheckContext,
  ComputeCluster,
  EsxiHost,
  FailureDomain,
  Inventory,
  InventoryObject,
} from '../../src/api.js';

export interface UploadHost {
  /** In lower case. */
  name: string;
  domain: FailureDomain;
}

/** By its path, or by its bare name within the datacenter, as the installer finds it. */
export function findObject<T extends InventoryObject>(
  objects: T[],
  wanted: string,
  datacenter: string,
): T | undefined {
  const plain = (path: string): string => path.replace(/%(2f|5c|25)/gi, decodeURIComponent);
  const root = `/${datacenter.replace(/^\//, '')}/`;
  const tail = wanted.replace(/^.*?\/(host|datastore|vm|network)\//, '');
  return (
    objects.find(({ path }) => path === wanted || plain(path) === wanted) ??
    objects.find(
      ({ path }) =>
        path.includes(root) &&
        plain(path).endsWith(`/${plain(tail)}`) &&
        (tail === wanted || datacenter === ''),
    )
  );
}

export function clusterOf(
  { clusters }: Inventory,
  { computeCluster, datacenter }: FailureDomain,
): ComputeCluster | undefined {
  return computeCluster && findObject(clusters, computeCluster.name, datacenter.name);
}

/** The hosts that the installer may pick for its upload. */
export function eligibleHosts(inventory: Inventory, domain: FailureDomain): EsxiHost[] {
  const datastores = inventory.objects.filter(({ type }) => type === 'Datastore');
  const datastore = domain.datastore && findObject(datastores, domain.datastore.name, domain.datacenter.name);
  const usable = clusterOf(inventory, domain)?.hosts.filter((host) => host.usable) ?? [];
  return usable.filter(({ datastoreIds }) => !datastore || datastoreIds.includes(datastore.id));
}

/** Of every vCenter that can be read, each host once. */
export async function uploadHosts({ cluster, probes, offline }: CheckContext): Promise<UploadHost[]> {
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
