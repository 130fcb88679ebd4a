import { buildPlan, type Plan } from '../model/plan.js';
import { UserError } from '../model/user-error.js';
import type { PreflightOptions } from './options.js';
import { prepare, type Runtime } from './prepare.js';
import { cleanDeep } from './redact.js';
import { assertSoundConfig } from './sound-config.js';

export async function makePlan(options: PreflightOptions, runtime: Runtime): Promise<Plan> {
  const prepared = await prepare(options, runtime);
  const { cluster, flows, settings, leasedDns, assumptions, redact } = prepared;
  const { name, domain, platform, method, openshiftVersion, staticDns } = cluster;
  if (domain === '')
    throw new UserError(
      'metadata.name and baseDomain do not make a DNS name. "ocp-preflight --offline" says why.',
    );
  await assertSoundConfig(prepared, runtime);
  const nameservers = settings.nameservers ?? [
    ...staticDns.nameservers.map(({ address }) => address),
    ...leasedDns.nameservers,
  ];
  const plan = buildPlan(cluster, flows, nameservers);
  return cleanDeep(
    { schemaVersion: 1, cluster: { name, domain, platform, method, openshiftVersion }, assumptions, ...plan },
    redact,
  );
}
