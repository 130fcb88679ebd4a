import type { Cluster, ClusterNode } from './cluster.js';
import type { Pool } from './flows.js';

/** What each port of the user's balancer must lead to. */
export function buildPools({ balancer, domain, nodes, method, replicas, singleNode }: Cluster): Pool[] {
  if (balancer !== 'user' || domain === '') return [];
  const wanted = { bootstrap: 1, master: replicas.controlPlane, worker: Math.max(replicas.workers, 1) };
  const inRoles = (roles: NonNullable<ClusterNode['role']>[]): Pick<Pool, 'members' | 'unknownRoles'> => ({
    members: nodes.filter(({ role }) => roles.some((each) => each === role)),
    unknownRoles: roles.filter((role) => nodes.filter((node) => node.role === role).length < wanted[role]),
  });
  const control = inRoles(method === 'agent' || singleNode ? ['master'] : ['bootstrap', 'master']);
  // UPI configs ask for no workers even when there will be some.
  const routers = inRoles(
    replicas.workers > 0 || nodes.some(({ role }) => role === 'worker') ? ['worker'] : ['master'],
  );
  const routerCheck = { port: 1936, path: '/healthz/ready', tls: false };
  return [
    {
      port: 6443,
      host: `api.${domain}`,
      ...control,
      healthCheck: { port: 6443, path: '/readyz', tls: true },
    },
    {
      port: 22623,
      host: `api-int.${domain}`,
      ...control,
      healthCheck: { port: 22623, path: '/healthz', tls: true },
    },
    { port: 443, host: `*.apps.${domain}`, ...routers, healthCheck: routerCheck },
    { port: 80, host: `*.apps.${domain}`, ...routers, healthCheck: routerCheck },
  ];
}
