// What the checks of the BMCs share.
import type {
  Cause,
  Codes,
  Context,
  Finding,
  RedfishProblem,
  RedfishReading,
} from '../../../src/built-in.js';
import {
  bmcTrust,
  METAL_HOSTS,
  redfishHosts,
  SERVICE_ROOT,
  type RedfishHost,
} from '../../../src/cluster/redfish.js';
import { STEPS } from '../../../src/results/steps.js';
import { curlRoute, curlUrl, quote } from '../../shared/commands.js';
import { unverified } from '../../shared/findings.js';
import { proxyTarget } from '../../shared/requests.js';
import { moreFlagsStep } from '../../shared/more-flags-step.js';

export const REDFISH_CODES = {
  rejected: 'fail',
  'not-redfish': 'fail',
  unanswered: 'inconclusive',
  'bmc-unreadable': 'inconclusive',
} satisfies Codes;

export const UNUSED_BMC =
  'An agent install boots its hosts without their BMCs, so it finishes. The cluster cannot manage this host afterwards.';

export type HostReading = RedfishReading & { host: RedfishHost };

export function whyNoRedfish({ install, cluster }: Context): string | undefined {
  return redfishHosts(install, cluster).length > 0 ? undefined : 'The config names no Redfish BMC.';
}

/** Calls `check` with each host's reading. If logins are not allowed, it reports that instead. */
export async function withReadings(
  context: Context,
  check: (all: HostReading[]) => Finding[],
): Promise<Finding[]> {
  const readings = await context.probes.redfish();
  if (!readings) {
    return context.settings.allow?.includes('bmc-login')
      ? [unverified('BMCs', 'No BMC was logged in to, since bmc.login is skipped.')]
      : [unverified('BMCs', 'No BMC was logged in to.', (await moreFlagsStep(context)) ?? STEPS.bmcLogin)];
  }
  return check(
    redfishHosts(context.install, context.cluster).flatMap((host) => {
      const reading = readings.get(host.path);
      return reading ? { ...reading, host } : [];
    }),
  );
}

/** The `survivable` text for a problem with a BMC. An agent install uses BMCs only to fence two nodes. */
export function unlessBmcIsUsed({ cluster }: Context, { section }: RedfishHost): string | undefined {
  return cluster.method === 'agent' && section === METAL_HOSTS ? UNUSED_BMC : undefined;
}

/** A curl command that asks for the password. It verifies the certificate as the probe did, since it sends a login too. */
export function curlAs({ cluster, probes }: Context, host: RedfishHost, path: string): string {
  const { insecure, alsoTrust } = bmcTrust(cluster, host.bmc);
  const resolved = URL.parse(path, host.origin);
  const url = resolved?.origin === host.origin ? resolved.href : host.origin + SERVICE_ROOT;
  return [
    `curl -sSi${insecure ? 'k' : ''} -m 60`,
    ...curlRoute(probes.node.route(url)),
    ...(alsoTrust ? ['--cacert "${BMC_CA:?set it to a file that holds bmcVerifyCA}"'] : []),
    ...(path === SERVICE_ROOT ? [] : [`-u ${quote(host.username ?? '')}`]),
    curlUrl(url),
  ].join(' ');
}

function rejectedLogin(
  context: Context,
  host: RedfishHost,
  { path, status, messageId, takesBasic }: Extract<RedfishProblem, { kind: 'rejected' }>,
): Finding {
  const base = {
    target: host.server,
    location: context.install.locate(`${host.bmcPath}.password`),
    evidence: [`GET ${path} answered ${status}${messageId ? ` (${messageId})` : ''}`],
    reproduce: curlAs(context, host, path),
  };
  if (!takesBasic) {
    const message = `${host.server} does not accept Basic authentication, and this tool opens no session; try the login by hand.`;
    return { ...base, ...unverified(host.server, message) };
  }
  return {
    ...base,
    status: 'problem',
    survivable: unlessBmcIsUsed(context, host),
    code: 'rejected',
    message: `The BMC of ${host.name} rejects the login of ${host.username}. It was tried once, since failures lock the account.`,
    fix:
      status === 403
        ? 'Give the account a role that may use Redfish, and change its password if the BMC demands that.'
        : "Correct the user name or the password, and put the password in single quotes. If the BMC's web page accepts them, see whether Basic authentication is turned off there: Ironic can do without it.",
  };
}

function bmcNotReached(context: Context, host: RedfishHost): Finding {
  const { server: target, origin, bmc } = host;
  const message = 'No login was sent, since the BMC was not reached or not trusted.';
  const route = context.probes.node.route(origin);
  const dependsOn: Cause[] = [{ check: 'bmc.reach', target }];
  if (route.via === 'proxy') dependsOn.push({ check: 'proxy.connect', target: proxyTarget(route.proxy) });
  if (unlessBmcIsUsed(context, host)) return { ...unverified(target, message, STEPS.fixFirst), dependsOn };
  const fix = context.liveNodes?.reached[0]
    ? 'Let this host reach the BMC, or name a host that can with --via. A login never passes through a node.'
    : 'Fix what bmc.reach reports for this BMC.';
  return {
    status: 'problem',
    target,
    code: 'bmc-unreadable',
    location: bmc.location,
    message,
    fix,
    dependsOn,
  };
}

/** Why a host's BMC was not logged in to, or could not be read. */
export function redfishFinding(context: Context, host: RedfishHost, problem: RedfishProblem): Finding {
  const target = host.server;
  const base = {
    status: 'problem',
    target,
    location: host.bmc.location,
    survivable: unlessBmcIsUsed(context, host),
  } as const;
  switch (problem.kind) {
    case 'unreached':
      return bmcNotReached(context, host);
    case 'no-credentials':
      return unverified(target, 'The config gives the BMC no user name or no password.');
    case 'in-the-clear':
      return unverified(
        target,
        'No login was sent. One is sent over plain HTTP only if certificate verification is disabled and no proxy is used.',
      );
    case 'held-back':
      return unverified(
        target,
        'Not tried, since the same password has failed at two other BMCs.',
        STEPS.fixFirst,
      );
    case 'out-of-time':
      return unverified(target, 'The time ran out before this BMC was read.', STEPS.timeout);
    case 'rejected':
      return rejectedLogin(context, host, problem);
    case 'not-redfish':
      return {
        ...base,
        code: 'not-redfish',
        message: `${SERVICE_ROOT} at ${host.server} ${problem.detail}. No login was sent.`,
        fix: "Give the BMC's own address and port, and turn on Redfish there.",
        reproduce: curlAs(context, host, SERVICE_ROOT),
      };
    case 'unanswered':
    case 'unreadable': {
      const isSilent = problem.kind === 'unanswered';
      return {
        ...base,
        unverified: true,
        code: isSilent ? 'unanswered' : 'bmc-unreadable',
        step: isSilent ? STEPS.timeout : undefined,
        message: `The BMC of ${host.name} did not return ${problem.path}: ${problem.detail}.`,
        fix: isSilent
          ? 'Restart the BMC. Each request gets six times --timeout.'
          : "Look at the BMC's log, and give the address at which it serves Redfish.",
        reproduce: curlAs(context, host, problem.path),
      };
    }
  }
}
