import type { CheckContext, Finding, VCenter, VCenterProblem } from '../../src/api.js';
import { sentence } from './requests.js';
import { hostPort } from './words.js';

export function whyNoVCenter({ cluster }: Pick<CheckContext, 'cluster'>): string | undefined {
  if (cluster.platform !== 'vsphere') return 'The platform is not vSphere.';
  return cluster.vcenters.length === 0 ? 'The config names no vCenter.' : undefined;
}

/** Only an installer-provisioned install has the installer work in vCenter. */
export function failForIpi({ cluster }: CheckContext): 'fail' | 'warn' {
  return cluster.method === 'ipi' ? 'fail' : 'warn';
}

/** For a check that could not read what it needs from vCenter. */
export function unreadVCenter(
  context: CheckContext,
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
      message: 'The config has no login for this vCenter.',
    };
  }
  const detail = problem.kind === 'http' ? problem.failure.detail : problem.detail;
  return {
    ...base,
    status: failForIpi(context),
    unverified: true,
    code: 'vcenter-unreadable',
    message: `vCenter could not be read. ${sentence(detail)}`,
    dependsOn: [
      { check: 'vsphere.connect', target: hostPort(server, 443) },
      { check: 'vsphere.login', target: server },
    ],
  };
}
