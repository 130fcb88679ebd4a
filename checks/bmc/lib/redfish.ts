// What bmc.login and bmc.system share.
import type { Context, Finding, FindingBody, RedfishProblem, RedfishReading } from '../../../src/built-in.js';
import {
  bmcTrust,
  METAL_HOSTS,
  redfishHosts,
  SERVICE_ROOT,
  type RedfishHost,
} from '../../../src/model/redfish.js';
import { curlRoute, curlUrl, quote } from '../../shared/commands.js';

export const PROBLEM_CODES = ['rejected', 'no-basic-login', 'not-redfish', 'unanswered', 'bmc-unreadable'];

export type HostReading = RedfishReading & { host: RedfishHost };

export function whyNoRedfish({ install, cluster }: Context): string | undefined {
  return redfishHosts(install, cluster).length > 0 ? undefined : 'The config names no Redfish BMC.';
}

export function unverified(message: string): FindingBody {
  return { status: 'skip', unverified: true, message };
}

/** What `judge` makes of each host's reading, where logins are allowed. */
export async function withReadings(
  context: Context,
  judge: (all: HostReading[]) => Finding[],
): Promise<Finding[]> {
  const readings = await context.probes.redfish();
  if (!readings) {
    const message = context.settings.allow?.includes('bmc-login')
      ? 'No BMC was logged in to, since bmc.login is skipped.'
      : 'No BMC was logged in to; use --allow bmc-login.';
    return [{ ...unverified(message), target: 'BMCs' }];
  }
  return judge(
    redfishHosts(context.install, context.cluster).flatMap((host) => {
      const reading = readings.get(host.path);
      return reading ? { ...reading, host } : [];
    }),
  );
}

/** An agent install boots its hosts without their BMCs, unless it fences two nodes. */
export function failIfUsed({ cluster }: Context, { section }: RedfishHost): 'problem' | 'warn' {
  return cluster.method === 'agent' && section === METAL_HOSTS ? 'warn' : 'problem';
}

/** curl asks for the password. It verifies what the probe verified, since it sends a login too. */
export function curlAs({ cluster, probes }: Context, host: RedfishHost, path: string): string {
  const { insecure, alsoTrust } = bmcTrust(cluster, host.bmc);
  const named = URL.parse(path, host.origin);
  const url = named?.origin === host.origin ? named.href : host.origin + SERVICE_ROOT;
  return [
    `curl -sSi${insecure ? 'k' : ''} -m 60`,
    ...curlRoute(probes.node.route(url)),
    ...(alsoTrust ? ['--cacert "${BMC_CA:?set it to a file that holds bmcVerifyCA}"'] : []),
    ...(path === SERVICE_ROOT ? [] : [`-u ${quote(host.username ?? '')}`]),
    curlUrl(url),
  ].join(' ');
}

function judgeRejection(
  context: Context,
  host: RedfishHost,
  { path, status, messageId, takesBasic }: Extract<RedfishProblem, { kind: 'rejected' }>,
): FindingBody {
  const base = {
    location: context.install.locate(`${host.bmcPath}.password`),
    evidence: [`GET ${path} answered ${status}${messageId ? ` (${messageId})` : ''}`],
    reproduce: curlAs(context, host, path),
  };
  if (!takesBasic) {
    const message = `${host.server} takes no Basic login, and this tool opens no session; try the login by hand.`;
    return { ...base, ...unverified(message), code: 'no-basic-login' };
  }
  return {
    ...base,
    status: failIfUsed(context, host),
    code: 'rejected',
    message: `The BMC of ${host.name} rejects the login of ${host.username}. It was tried once, since failures lock the account.`,
    fix:
      status === 403
        ? 'Give the account a role that may use Redfish, and change its password if the BMC demands that.'
        : "Correct the user name or the password, and put the password in single quotes. If the BMC's web page takes them, see whether Basic authentication is turned off there: Ironic can do without it.",
  };
}

/** Why a host's BMC was not logged in to, or could not be read. */
export function judgeProblem(context: Context, host: RedfishHost, problem: RedfishProblem): FindingBody {
  const { location } = host.bmc;
  switch (problem.kind) {
    case 'unreached':
      return {
        ...unverified('No login was sent, since the BMC was not reached or not trusted.'),
        dependsOn: [
          { check: 'bmc.reach', target: host.server },
          { check: 'dns.servers' },
          { check: 'proxy.connect' },
        ],
      };
    case 'no-credentials':
      return unverified('The config gives the BMC no user name or no password.');
    case 'in-the-clear':
      return unverified(
        'A login goes over plain HTTP only with certificate verification disabled, and no proxy between.',
      );
    case 'held-back':
      return unverified('Not tried, since the same password has failed at two other BMCs.');
    case 'out-of-time':
      return unverified('The time ran out before this BMC was read; raise --timeout.');
    case 'rejected':
      return judgeRejection(context, host, problem);
    case 'not-redfish':
      return {
        status: failIfUsed(context, host),
        code: 'not-redfish',
        location,
        message: `${SERVICE_ROOT} at ${host.server} ${problem.detail}. No login was sent.`,
        fix: "Give the BMC's own address and port, and turn on Redfish there.",
        reproduce: curlAs(context, host, SERVICE_ROOT),
      };
    default: {
      const isSilent = problem.kind === 'unanswered';
      return {
        status: 'warn',
        unverified: true,
        withholdsVerdict: isSilent && failIfUsed(context, host) === 'problem',
        code: isSilent ? 'unanswered' : 'bmc-unreadable',
        location,
        message: `The BMC of ${host.name} did not give ${problem.path}: ${problem.detail}.`,
        fix: isSilent
          ? 'Restart the BMC, or raise --timeout: each request gets six times that.'
          : "Look at the BMC's log, and give the address at which it serves Redfish.",
        reproduce: curlAs(context, host, problem.path),
      };
    }
  }
}
