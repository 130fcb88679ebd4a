// Stand-ins that answer this host, but not through the balancer.
import type { CheckId, Context, Finding } from '../../../src/built-in.js';
import { findStandIns, nodeLabel, type StandIn } from '../../shared/stand-ins.js';
import { list } from '../../shared/words.js';
import { curlLoop, PORT_CHECKS, skipsPool } from './pool-judge.js';
import type { Listener } from './pool-samples.js';

/** The slowest documented health check marks a member up after three passes, ten seconds apart. */
const MARKED_UP_MS = 35_000;

/** Those that some pool should lead to. */
export async function pooledStandIns(context: Context): Promise<StandIn[]> {
  const pools = context.flows.pools.filter(({ members }) => members.length > 0);
  if (pools.length === 0) return [];
  return (await findStandIns(context)).up.filter((standIn) =>
    pools.some(
      (pool) => pool.members.some(({ role }) => role === standIn.node.role) && !skipsPool(standIn, pool),
    ),
  );
}

export function noneReached(standIns: StandIn[], listener: Listener): Finding {
  const causes: CheckId[] = ['lb.config', ...PORT_CHECKS];
  const base = { target: 'cluster', vantage: 'node', dependsOn: causes.map((check) => ({ check })) } as const;
  const opening = `The balancer leads to none of the stand-ins on ${list(
    standIns.map(({ node }) => nodeLabel(node)),
    3,
  )}`;
  const fault = {
    ...base,
    code: 'none-reached',
    fix: "Put those addresses in the balancer's pools, and open the way from the balancer to them; ocp-preflight plan prints both.",
    reproduce: curlLoop(listener),
  };
  const ages = standIns.flatMap(({ upMs }) => upMs ?? []);
  const oldestMs = Math.max(...ages);
  if (oldestMs >= MARKED_UP_MS) return { ...fault, status: 'problem', message: `${opening}.` };
  if (ages.length < standIns.length) {
    const message = `${opening}, unless listen has only just started, which its first release does not say.`;
    return { ...fault, status: 'warn', unverified: true, message };
  }
  const message = `The balancer may have yet to mark the stand-ins up; check again in ${Math.ceil((MARKED_UP_MS - oldestMs) / 1000)} s.`;
  return { ...base, status: 'skip', unverified: true, message };
}
