import type {
  Cause,
  Context,
  FailureDomain,
  Finding,
  Inventory,
  VCenter,
  VCenterProblem,
} from '../../../src/built-in.js';
import { hostPort } from '../../../src/model/addresses.js';
import { sentence } from '../../shared/requests.js';

export function whyNoVCenter({ cluster }: Pick<Context, 'cluster'>): string | undefined {
  if (cluster.platform !== 'vsphere') return 'The platform is not vSphere.';
  return cluster.vcenters.length === 0 ? 'The config names no vCenter.' : undefined;
}

/** Only an installer-provisioned install has the installer work in vCenter. */
export function failForIpi({ cluster }: Context): 'fail' | 'warn' {
  return cluster.method === 'ipi' ? 'fail' : 'warn';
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
  // The installer gives each call a minute.
  const isSlow = problem.kind === 'slow';
  return {
    ...base,
    status: isSlow ? 'warn' : failForIpi(context),
    fix: isSlow ? 'A large or busy vCenter needs more time: try --timeout 60s.' : undefined,
    unverified: true,
    code: 'vcenter-unreadable',
    message: `vCenter could not be read. ${sentence(detail)}`,
    dependsOn: [
      connectionTo({ server }),
      { check: 'vsphere.login', target: server },
      { check: 'vsphere.esxi', target: server },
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
  inventory: Inventory;
  domains: FailureDomain[];
}

/** Judges each vCenter that has a failure domain, once its inventory has been read. */
export async function eachInventory(
  context: Context,
  judge: (view: VCenterView) => Finding[] | Promise<Finding[]>,
): Promise<Finding[]> {
  const findings = await Promise.all(
    context.cluster.vcenters.map(async (vcenter) => {
      const domains = context.cluster.failureDomains.filter(({ server }) => server === vcenter.server);
      if (domains.length === 0) return [];
      const { value: inventory, problem } = await context.probes.vcenter(vcenter.server).inventory();
      return problem ? [unreadVCenter(context, vcenter, problem)] : judge({ vcenter, inventory, domains });
    }),
  );
  return findings.flat();
}
