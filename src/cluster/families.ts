import { familyOf, type Family } from '../util/addresses.js';
import { distinct } from '../util/lists.js';
import type { Cluster } from './cluster.js';

/** The families that nodes have addresses of, primary first. A default machine network says nothing of them. */
export function clusterFamilies({ networks }: Cluster): Family[] {
  const stated = networks.machineIsDefault ? [] : networks.machine;
  return distinct([...networks.families, ...stated.map(({ family }) => family)]);
}

export function isClusterFamily(cluster: Cluster, address: string): boolean {
  return clusterFamilies(cluster).includes(familyOf(address));
}
