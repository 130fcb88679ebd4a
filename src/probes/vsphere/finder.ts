// Matches what a failure domain names against objects, as the installer does.
import type { FailureDomain } from '../../cluster/cluster.js';
import { LEGACY_DOMAIN, unescapeName } from '../../cluster/vsphere.js';
import type { InventoryMatch, InventoryObject, TopologyField } from './observations.js';

/** `under`: the datacenter's folder in which the installer searches for a short name. */
export const FIELDS: Record<TopologyField, { types: string[]; under?: string }> = {
  datacenter: { types: ['Datacenter'] },
  computeCluster: { types: ['ClusterComputeResource'], under: 'host' },
  datastore: { types: ['Datastore', 'StoragePod'], under: 'datastore' },
  folder: { types: ['Folder'], under: 'vm' },
  resourcePool: { types: ['ResourcePool', 'VirtualApp'] },
};

/** The absolute path that a field most likely means. */
export function likelyPath(domain: FailureDomain, field: TopologyField): string | undefined {
  const [name, { under }] = [domain[field]?.name, FIELDS[field]];
  if (name === undefined) return undefined;
  const path = under && !name.includes('/') ? `${domain.datacenter.name}/${under}/${name}` : name;
  return `/${path}`.replace(/\/+/g, '/').replace(/\/$/, '');
}

export function find(
  objects: InventoryObject[],
  domain: FailureDomain,
  field: TopologyField,
): InventoryMatch | undefined {
  const wanted = likelyPath(domain, field);
  if (wanted === undefined) return undefined;
  const first = (isExact: boolean, matches: (path: string) => boolean): InventoryMatch | undefined => {
    const object = objects.find(({ type, path }) => FIELDS[field].types.includes(type) && matches(path));
    return object && { object, isExact };
  };
  const exact = first(true, (path) => path === wanted);
  if (exact) return exact;
  if (field === 'datacenter')
    return first(false, (path) => unescapeName(path).endsWith(unescapeName(wanted)));

  const datacenter = find(objects, domain, 'datacenter')?.object;
  const tail = wanted.replace(/^.*?\/(host|datastore|vm)\//, '/');
  const isInFolder = (path: string): boolean =>
    path.startsWith(`${datacenter?.path}/`) && path.endsWith(tail);
  const isShort = field !== 'resourcePool' && !domain[field]?.name.startsWith('/');
  const expanded = (isShort || domain.name === LEGACY_DOMAIN) && first(true, isInFolder);
  if (expanded) return expanded;
  // A folder of another spelling is simply another folder, which the installer may make.
  if (field === 'folder') return undefined;
  return first(
    false,
    (path) => unescapeName(path) === unescapeName(wanted) || (field === 'datastore' && isInFolder(path)),
  );
}
