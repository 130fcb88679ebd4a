// Gathers the inputs for `plan`. src/plan/ does the planning.
import type { Cluster } from '../cluster/cluster.js';
import { buildFlows } from '../cluster/flows/build.js';
import { mayBalanceOneMaster } from '../cluster/flows/pools.js';
import { shellProxyRules } from '../cluster/proxy/rules.js';
import { liveIgnition, type LiveIgnition } from '../plan/live-ignition.js';
import { buildPlan, type Plan } from '../plan/plan.js';
import { findPointers } from '../probes/boot/pointer-files.js';
import { UserError } from '../util/user-error.js';
import type { PreflightOptions } from './options.js';
import { prepare } from './prepare.js';
import { assertReadableConfig } from './readable-config.js';
import { cleanDeep } from './redact.js';
import type { Runtime } from './runtime.js';

export interface Planned {
  plan: Plan;
  /** Made on demand, since nothing else in a plan needs an SSH key. */
  ignition(this: void): LiveIgnition;
}

export async function makePlan(options: PreflightOptions, runtime: Runtime): Promise<Planned> {
  const prepared = await prepare(options, runtime);
  const { cluster, settings, leasedDns, assumptions, redact } = prepared;
  const { name, domain, platform, method, openshiftVersion, staticDns } = cluster;
  if (domain === '')
    throw new UserError(
      'metadata.name and baseDomain do not make a DNS name. "ocp-preflight --offline" says why.',
    );
  await assertReadableConfig(prepared, runtime);
  const nameservers = settings.nameservers ?? [
    ...staticDns.nameservers.map(({ address }) => address),
    ...leasedDns.nameservers,
  ];
  const shell = shellProxyRules(runtime.host.env);
  // If a single master may be behind a load balancer, plan one: a spare listener costs less than a missing one.
  const planned: Cluster = mayBalanceOneMaster(cluster) ? { ...cluster, balancer: 'user' } : cluster;
  const pointers = await findPointers(prepared.directory, runtime.cwd);
  const plan = buildPlan({
    ...prepared,
    cluster: planned,
    flows: planned === cluster ? prepared.flows : buildFlows(planned, settings, shell),
    shell,
    nameservers,
    pointers: pointers.flatMap(({ references, proxy }) =>
      references.map(({ url }) => ({ url, proxy: shellProxyRules(proxy) })),
    ),
  });
  const whole: Plan = {
    schemaVersion: 1,
    cluster: { name, domain, platform, method, openshiftVersion },
    ...plan,
    assumptions: [...assumptions, ...plan.assumptions],
  };
  return {
    plan: cleanDeep(whole, redact),
    ignition: () => liveIgnition(prepared.install, (comment) => cleanDeep(comment, redact)),
  };
}
