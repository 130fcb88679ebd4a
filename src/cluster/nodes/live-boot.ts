import type { Cluster } from '../cluster.js';

/** Why the nodes cannot be booted live before the install, as a sentence. */
export function whyNoLiveBoot({ isCloud, method, platform }: Cluster): string | undefined {
  if (isCloud || platform === 'openstack') return "The cloud's machines start from an image of its own.";
  return method === 'ipi' && platform !== 'baremetal'
    ? 'The installer creates the machines itself.'
    : undefined;
}

/** CoreOS's own user, to whom the live Ignition config gives the keys. */
export const LIVE_USER = 'core';
