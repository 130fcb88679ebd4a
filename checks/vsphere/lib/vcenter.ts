import type { Cause, Context, Finding, Survey, VCenter, VCenterProblem } from '../../../src/built-in.js';
import { hostPort } from '../../../src/model/addresses.js';
import { sentence } from '../../shared/requests.js';

export function whyNoVCenter({ cluster }: Pick<Context, 'cluster'>): string | undefined {
  if (cluster.platform !== 'vsphere') return 'The platform is not vSphere.';
  return cluster.vcenters.length === 0 ? 'The config names no vCenter.' : undefined;
}

/** Only an installer-provisioned install has the installer work in vCenter. */
export function failForIpi({ cluster }: Context): 'problem' | 'warn' {
  return cluster.method === 'ipi' ? 'problem' : 'warn';
}

export function connectionTo({ server }: Pick<VCenter, 'server'>): Cause {
  return { check: 'vsphere.connect', target: hostPort(server, 443) };
}

/** For a check that could not read what it needs from vCenter. */
export function unreadVCenter(
  context: Context,
  { server, location, passwordLocation }: VCenter,
  problem: VCenterProblem,
): Finding {
  const base = { target: server, vantage: 'installer', location } as const;
  if (problem.kind === 'no-credentials') {
    return {
      ...base,
      location: passwordLocation,
      status: 'skip',
      unverified: true,
      message: 'No login was made: the config has none, or --skip names vsphere.login.',
    };
  }
  const detail = problem.kind === 'http' ? problem.failure.detail : problem.detail;
  const isSlow = problem.kind === 'slow';
  return {
    ...base,
    status: isSlow ? 'warn' : failForIpi(context),
    fix: isSlow
      ? "Look at vCenter's load and its identity source. The installer gives each call a minute, and this tool 12 times --timeout."
      : undefined,
    withholdsVerdict: isSlow,
    unverified: true,
    code: 'vcenter-unreadable',
    message: `vCenter could not be read. ${sentence(detail)}`,
    dependsOn: [
      connectionTo({ server }),
      { check: 'vsphere.login', target: server },
      { check: 'vsphere.inventory', target: server },
    ],
  };
}

export function whyNoFailureDomain(context: Pick<Context, 'cluster'>): string | undefined {
  const { failureDomains, vcenters } = context.cluster;
  const isNamed = failureDomains.some((domain) => vcenters.some(({ server }) => server === domain.server));
  return whyNoVCenter(context) ?? (isNamed ? undefined : 'The config names no place in vCenter.');
}

export interface VCenterView {
  vcenter: VCenter;
  survey: Survey;
}

/** Judges each vCenter that has a failure domain, once what they name has been read. */
export async function eachSurvey(
  context: Context,
  judge: (view: VCenterView) => Finding[] | Promise<Finding[]>,
): Promise<Finding[]> {
  const findings = await Promise.all(
    context.cluster.vcenters.map(async (vcenter) => {
      if (!context.cluster.failureDomains.some(({ server }) => server === vcenter.server)) return [];
      const { value: survey, problem } = await context.probes.vcenter(vcenter.server).survey();
      return problem ? [unreadVCenter(context, vcenter, problem)] : judge({ vcenter, survey });
    }),
  );
  return findings.flat();
}
