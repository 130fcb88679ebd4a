import type {
  Cause,
  Context,
  Finding,
  HttpFailure,
  VCenter,
  VCenterProblem,
  VCenterSurvey,
} from '../../../src/built-in.js';
import { holdsFor } from '../../../src/config/releases.js';
import { STEPS } from '../../../src/results/steps.js';
import { hostPort } from '../../../src/util/addresses.js';
import { unverified } from '../findings.js';
import { requestProblem } from '../requests.js';
import { unlessOtherRelease } from '../unknown-release.js';
import { asSentence } from '../words.js';

const LOGIN_STEP = 'Let it log in to vCenter: give the config the login, and do not skip vsphere.login.';

export function whyNoVCenter({ cluster }: Pick<Context, 'cluster'>): string | undefined {
  if (cluster.platform !== 'vsphere') return 'The platform is not vSphere.';
  return cluster.vcenters.length === 0 ? 'The config names no vCenter.' : undefined;
}

/** The `survivable` of a fault in what only the making of machines needs. */
export function unlessIpi({ cluster }: Context): string | undefined {
  return cluster.method === 'ipi'
    ? undefined
    : 'You make the machines, so the install does not need it. A machine set that you add later may.';
}

/** Making the manifests logs in and looks up each network, for UPI too. */
export const MANIFESTS_LOG_IN = { from: '4.16' };

export function manifestsNeedVCenter({ cluster }: Context): boolean {
  return cluster.method !== 'agent' && holdsFor(MANIFESTS_LOG_IN, cluster.openshiftVersion) !== 'no';
}

export function installerNeedsVCenter(context: Context): boolean {
  return context.cluster.method === 'ipi' || manifestsNeedVCenter(context);
}

/** For a problem that stops a UPI install only at its manifests. */
export function unlessOlderUpi({ cluster }: Context, problem: Finding): Finding {
  return cluster.method === 'upi' && problem.status === 'problem'
    ? unlessOtherRelease(problem, MANIFESTS_LOG_IN, cluster.openshiftVersion)
    : problem;
}

/** The cluster's own operators do not verify vCenter's certificate. */
export function isHarmlessDistrust(context: Context, { kind, at }: HttpFailure): boolean {
  return kind === 'untrusted' && at === 'server' && !installerNeedsVCenter(context);
}

/** The findings that would say why this host does not get through to a vCenter. */
export function causesOnTheWay({ server }: Pick<VCenter, 'server'>): Cause[] {
  return [
    { check: 'vsphere.connect', target: hostPort(server, 443) },
    { check: 'proxy.shell', code: 'proxy-unusable' },
  ];
}

/** For a check that could not read what it needs from vCenter. `survivable` says why a call that is refused does no harm. */
export function unreadVCenter(
  context: Context,
  { server, location, passwordLocation }: VCenter,
  problem: VCenterProblem,
  survivable?: string,
): Finding {
  const base = { target: server, vantage: 'installer', location } as const;
  if (problem.kind === 'no-credentials') {
    const message = 'No login was made: the config has none, or --skip names vsphere.login.';
    return { ...base, ...unverified(server, message, LOGIN_STEP), location: passwordLocation };
  }
  const failure = problem.kind === 'http' ? problem.failure : undefined;
  const message = `vCenter could not be read. ${asSentence(problem.kind === 'http' ? problem.failure.detail : problem.detail)}`;
  const dependsOn: Cause[] = [
    ...causesOnTheWay({ server }),
    { check: 'vsphere.login', target: server },
    { check: 'vsphere.inventory', target: server, code: 'vcenter-unreadable' },
  ];
  if (failure && (isHarmlessDistrust(context, failure) || requestProblem(failure).status === 'skip'))
    return { ...base, ...unverified(server, message, STEPS.fixFirst), dependsOn };
  const isSlow = problem.kind === 'slow';
  return {
    ...base,
    status: 'problem',
    code: 'vcenter-unreadable',
    unverified: true,
    survivable: problem.kind === 'fault' ? survivable : undefined,
    message,
    fix: isSlow
      ? "Look at vCenter's load and its identity source. The installer gives each call a minute, and this tool 12 times --timeout."
      : "See that this host can log in to vCenter, that vCenter's services run, and that the account may read the inventory.",
    step: isSlow ? STEPS.timeout : undefined,
    dependsOn,
  };
}

export function whyNoFailureDomain(context: Pick<Context, 'cluster'>): string | undefined {
  const { failureDomains, vcenters } = context.cluster;
  const isNamed = failureDomains.some((domain) => vcenters.some(({ server }) => server === domain.server));
  return whyNoVCenter(context) ?? (isNamed ? undefined : 'The config names no place in vCenter.');
}

export interface VCenterView {
  vcenter: VCenter;
  survey: VCenterSurvey;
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
