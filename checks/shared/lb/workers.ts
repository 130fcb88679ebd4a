// A UPI config asks for no workers even where it has some, so the site's files tell what part they play.
import type { Context } from '../../../src/built-in.js';
import { backendMachines } from '../../../src/cluster/haproxy/backends.js';
import { isOnlyIn } from '../../../src/cluster/nodes/known-nodes.js';
import { bootPathsOf } from '../boot/follow-paths.js';
import { clusterPortsIn } from './addresses.js';

const ROUTERS = 2;

/** How many the install waits for: one for each router, unless masters may run those. */
export async function workersNeeded(context: Context): Promise<number> {
  const { cluster, siteFiles, nodes } = context;
  if (cluster.method === 'agent') return cluster.replicas.workers;
  const clusterPorts = siteFiles.haproxy ? await clusterPortsIn(context, siteFiles.haproxy) : [];
  const known = nodes.flatMap(({ sources }) => sources.slice(0, 1));
  const routers = backendMachines(clusterPorts, cluster.replicas.controlPlane, known).filter(({ entries }) =>
    entries.some(({ clusterPort }) => clusterPort.port === 443),
  );
  const pooled = routers.every(({ role }) => role === 'worker') ? routers.length : 0;
  return Math.min(ROUTERS, Math.max(cluster.replicas.workers, pooled));
}

/** A reservation alone may be for a worker that joins later. With a menu of its own, it is ready to boot. */
export async function areWorkersReady(context: Context): Promise<boolean> {
  const workers = context.nodes.filter(({ role }) => role === 'worker');
  if (workers.some((node) => !isOnlyIn(node, 'dhcp'))) return true;
  const followed = workers.length > 0 ? await bootPathsOf(context) : [];
  const menusOf = (role: string): string[] =>
    followed
      .flatMap(({ node, paths }) => (node.role === role ? paths : []))
      .flatMap(({ entry }) => entry?.location.file ?? []);
  const ofMasters = new Set(menusOf('master'));
  return menusOf('worker').some((menu) => !ofMasters.has(menu));
}
