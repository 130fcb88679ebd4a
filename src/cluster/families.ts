import { familyOf, type Family } from '../util/addresses.js';
import { distinct } from '../util/lists.js';
import type { Cluster } from './cluster.js';

/** The nodes' IP families, primary first. A machine network that is only the installer's default does not count. */
export function clusterFamilies({ networks }: Cluster): Family[] {
  const stated = networks.machineIsDefault ? [] : networks.machine;
  return distinct([...networks.families, ...stated.map(({ family }) => family)]);
}

export function isClusterFamily(cluster: Cluster, address: string): boolean {
  return clusterFamilies(cluster).includes(familyOf(address));
}
