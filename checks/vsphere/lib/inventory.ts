// Finds what a failure domain names in vCenter's inventory, as the installer finds it.
import type { ComputeCluster, FailureDomain, Inventory, InventoryObject } from '../../../src/built-in.js';

export type Field = 'datacenter' | 'computeCluster' | 'datastore' | 'folder' | 'resourcePool';

export const TYPES: Record<Field, string[]> = {
  datacenter: ['Datacenter'],
  computeCluster: ['ClusterComputeResource'],
  datastore: ['Datastore'],
  folder: ['Folder'],
  resourcePool: ['ResourcePool', 'VirtualApp'],
};

/** The deprecated flat fields become a domain of this name, and may hold short names. */
const LEGACY_DOMAIN = 'generated-failure-domain';

function plain(path: string): string {
  return path.replace(/%(2f|5c|25)/gi, decodeURIComponent);
}

export function findObject(
  inventory: Inventory,
  domain: FailureDomain,
  field: Field,
): InventoryObject | undefined {
  const name = domain[field]?.name;
  if (name === undefined) return undefined;
  const wanted = plain(`/${name}`.replace(/\/+/g, '/').replace(/\/$/, ''));
  const candidates = inventory.objects.filter(({ type }) => TYPES[field].includes(type));
  const exact = candidates.find(({ path }) => plain(path) === wanted);
  if (exact) return exact;
  if (field === 'datacenter') return candidates.find(({ path }) => plain(path).endsWith(wanted));
  // The installer looks up a short name of a cluster or a folder.
  const isShort = !name.startsWith('/') && field !== 'resourcePool';
  if (field !== 'datastore' && domain.name !== LEGACY_DOMAIN && !isShort) return undefined;
  const datacenter = findObject(inventory, domain, 'datacenter');
  const tail = wanted.replace(/^.*?\/(host|datastore|vm)\//, '/');
  return (
    datacenter &&
    candidates.find(({ path }) => path.startsWith(`${datacenter.path}/`) && plain(path).endsWith(tail))
  );
}

/** True of a short name too, which the installer expands. */
export function isExactPath(domain: FailureDomain, name: string, { path }: InventoryObject): boolean {
  return (
    domain.name === LEGACY_DOMAIN || !name.startsWith('/') || plain(name.replace(/\/$/, '')) === plain(path)
  );
}

export function clusterOf(inventory: Inventory, domain: FailureDomain): ComputeCluster | undefined {
  const found = findObject(inventory, domain, 'computeCluster');
  return inventory.clusters.find(({ id }) => id === found?.id);
}

/** Those that the domain's cluster is attached to. */
export function networksOf(inventory: Inventory, domain: FailureDomain): InventoryObject[] {
  const attached = new Set(clusterOf(inventory, domain)?.networkIds);
  return inventory.objects.filter(({ id }) => attached.has(id));
}

export function findNetwork(
  inventory: Inventory,
  domain: FailureDomain,
  name: string,
): InventoryObject | undefined {
  return networksOf(inventory, domain).find((network) =>
    [network.name, plain(network.path)].includes(plain(name)),
  );
}
