// Stand-ins that answer this host, but not through the balancer.
import type { Cause, Context, Finding } from '../../../../src/built-in.js';
import { STEPS } from '../../../../src/results/steps.js';
import { findListenServers, nodeLabel, type ListenServer } from '../../../shared/listen/servers.js';
import { list } from '../../../shared/words.js';
import { curlLoop, skipsPool } from './findings.js';
import type { Listener } from './samples.js';

/** The slowest documented health check marks a member up after three passes, ten seconds apart. */
const MARKED_UP_MS = 35_000;

export function isDue({ upMs = 0 }: ListenServer): boolean {
  return upMs >= MARKED_UP_MS;
}

/** Those that some pool should lead to, or the pool of this port. */
export async function pooledStandIns(context: Context, port?: number): Promise<ListenServer[]> {
  const pools = context.flows.pools.filter(
    (pool) => pool.members.length > 0 && (port ?? pool.port) === pool.port,
  );
  if (pools.length === 0) return [];
  return (await findListenServers(context)).up.filter((standIn) =>
    pools.some(
      (pool) => pool.members.some(({ role }) => role === standIn.node.role) && !skipsPool(standIn, pool),
    ),
  );
}

export function noneReached(listenServers: ListenServer[], listener: Listener, dependsOn: Cause[]): Finding {
  const base = { target: 'cluster', vantage: 'node', dependsOn } as const;
  const opening = `The balancer leads to none of the stand-ins on ${list(
    listenServers.map(({ node }) => nodeLabel(node)),
    3,
  )}`;
  const problem: Finding = {
    ...base,
    status: 'problem',
    code: 'none-reached',
    message: `${opening}.`,
    mayBeOurPath: true,
    fix: "Put those addresses in the balancer's pools, and open the way from the balancer to them; ocp-preflight plan prints both.",
    reproduce: curlLoop(listener),
  };
  if (listenServers.some(isDue)) return problem;
  const ages = listenServers.flatMap(({ upMs }) => upMs ?? []);
  if (ages.length < listenServers.length) {
    const uncertainty = 'They may have only just started, which the first release of listen does not say.';
    return { ...problem, uncertainty, step: STEPS.listen };
  }
  const seconds = Math.ceil((MARKED_UP_MS - Math.max(...ages)) / 1000);
  const message = `The balancer may have yet to mark the stand-ins up; check again in ${seconds} s.`;
  return { ...base, status: 'skip', unverified: true, message };
}
