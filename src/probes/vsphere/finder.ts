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
  const name = domain[field]?.name;
  if (name === undefined) return undefined;
  const { under } = FIELDS[field];
  const path = under && !name.includes('/') ? `${domain.datacenter.name}/${under}/${name}` : name;
  return `/${path}`.replace(/\/+/g, '/').replace(/\/$/, '');
}

/** Tries the exact path, then the installer's search of the datacenter, then other spellings. */
export function matchField(
  objects: InventoryObject[],
  domain: FailureDomain,
  field: TopologyField,
): InventoryMatch | undefined {
  const wanted = likelyPath(domain, field);
  if (wanted === undefined) return undefined;
  const candidates = objects.filter(({ type }) => FIELDS[field].types.includes(type));
  const atPath = candidates.find(({ path }) => path === wanted);
  if (atPath) return { object: atPath, isExact: true };
  if (field === 'datacenter') {
    const nested = candidates.find(({ path }) => unescapeName(path).endsWith(unescapeName(wanted)));
    return nested && { object: nested, isExact: false };
  }

  const datacenter = matchField(objects, domain, 'datacenter')?.object;
  const tail = wanted.replace(/^.*?\/(host|datastore|vm)\//, '/');
  const isInSubfolder = ({ path }: InventoryObject): boolean =>
    path.startsWith(`${datacenter?.path}/`) && path.endsWith(tail);
  const isShortName = field !== 'resourcePool' && !domain[field]?.name.startsWith('/');
  const installerSearches = isShortName || domain.name === LEGACY_DOMAIN;
  const searched = installerSearches ? candidates.find(isInSubfolder) : undefined;
  if (searched) return { object: searched, isExact: true };

  // A folder of another spelling is simply another folder, which the installer may create.
  if (field === 'folder') return undefined;
  const misspelt = candidates.find(
    (object) =>
      unescapeName(object.path) === unescapeName(wanted) || (field === 'datastore' && isInSubfolder(object)),
  );
  return misspelt && { object: misspelt, isExact: false };
}
