// Logs in to each BMC with Basic authentication, which leaves no session, and reads its hosts one after another.
import type { Cluster } from '../../cluster/cluster.js';
import { bmcTrust, SERVICE_ROOT, type RedfishHost } from '../../cluster/redfish.js';
import { pick } from '../../util/json.js';
import { groupBy } from '../../util/lists.js';
import type { Http, RequestOptions } from '../http/client.js';
import { LOGIN_NOT_READ, type Login, type LoginGuard } from '../login-guard.js';
import type { RedfishProblem, RedfishReading } from './observations.js';
import { linkAt, RedfishService } from './service.js';
import { readSystem } from './system.js';

const MAX_BYTES = 2 ** 20;
const TIMEOUTS_PER_REQUEST = 6;
/** No request starts after this many timeouts plus the allowance, so that the last one ends before a check's deadline. */
const TIMEOUTS_IN_ALL = 4;
const ALLOWANCE_MS = 55_000;
/** One password often serves every BMC, through one directory account. */
const FAILURES_PER_PASSWORD = 2;
const HEADERS = { accept: 'application/json', 'odata-version': '4.0' };

export interface RedfishSetup {
  cluster: Cluster;
  hosts: RedfishHost[];
  /** The node vantage's requests. They are cached, so the greeting is shared with bmc.reach. */
  greet: Http;
  /** The same route, but it may send a login to a server whose certificate is not verified. */
  http: Http;
  timeoutMs: number;
  guard: LoginGuard<RedfishProblem>;
  now(this: void): number;
  /** Called for each host whose login has been sent, in this round or an earlier one. */
  onLogin(this: void, host: RedfishHost): void;
}

/** Whether the BMC may have counted the attempt as a failed login. */
function mayHaveCounted(problem: RedfishProblem): boolean {
  if ('neverSent' in problem && problem.neverSent) return false;
  if (problem.kind !== 'unreadable') return problem.kind !== 'out-of-time';
  return !LOGIN_NOT_READ.includes(problem.status ?? problem.failure?.status ?? 0);
}

/** The readings are keyed by each host's path in the config. */
export async function readBmcs(setup: RedfishSetup): Promise<Map<string, RedfishReading>> {
  const { cluster, hosts, timeoutMs, guard } = setup;
  const lastStart = performance.now() + TIMEOUTS_IN_ALL * timeoutMs + ALLOWANCE_MS;

  const serviceOf = (
    { origin, bmc }: RedfishHost,
    { headers, ...more }: RequestOptions = {},
  ): RedfishService => {
    const options = { ...bmcTrust(cluster, bmc), headers: { ...HEADERS, ...headers }, maxBytes: MAX_BYTES };
    const patienceMs = TIMEOUTS_PER_REQUEST * timeoutMs;
    return new RedfishService(origin, (url) =>
      performance.now() < lastStart ? setup.http(url, { ...options, ...more, patienceMs }) : undefined,
    );
  };

  /** The path of the BMC's Systems collection. This needs no login, so no login goes to a server that is not a BMC. */
  const findSystems = async (host: RedfishHost): Promise<string | RedfishProblem> => {
    const trust = bmcTrust(cluster, host.bmc);
    const { failure, route } = await setup.greet(
      `${host.bmc.protocol}://${host.server}${SERVICE_ROOT}`,
      trust,
    );
    if (failure) return { kind: 'unreached' };
    if (host.bmc.protocol === 'http' && (!trust.insecure || route.via !== 'direct'))
      return { kind: 'in-the-clear' };
    const { json, problem } = await serviceOf(host).get(SERVICE_ROOT);
    // The standard leaves the root open, but some BMCs ask for a login there too.
    if (problem?.kind === 'rejected' || pick(json, 'Id') || pick(json, 'RedfishVersion'))
      return linkAt(json, 'Systems') ?? `${SERVICE_ROOT}Systems`;
    if (!problem) return { kind: 'not-redfish', detail: 'is not a Redfish service root' };
    return problem.kind === 'unreadable' && problem.status === 404
      ? { kind: 'not-redfish', detail: 'does not exist' }
      : problem;
  };

  const readHost = async (host: RedfishHost, systems: string): Promise<RedfishReading> => {
    const { username, password } = host;
    if (!username || !password) return { problem: { kind: 'no-credentials' } };
    const headers = { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}` };
    const login: Login<RedfishProblem> = {
      id: [host.origin, username, password],
      shared: { password, failures: FAILURES_PER_PASSWORD, heldBack: { kind: 'held-back' } },
    };
    const problem = await guard.send<undefined>(login, async (isTrial) => {
      const trial = serviceOf(host, { headers, triesLogin: true, needsNewConnection: true });
      const failure = isTrial ? (await trial.get(systems, [401, 403])).problem : undefined;
      if (!failure) return ['accepted', undefined];
      return [mayHaveCounted(failure) ? 'used' : 'undecided', failure];
    });
    if (problem?.kind !== 'held-back' && problem?.kind !== 'out-of-time') setup.onLogin(host);
    if (problem) return { problem };
    const service = serviceOf(host, { headers, triesLogin: false });
    const system = await readSystem(service, host, systems, setup.now);
    const { stoppedBy } = service;
    if (stoppedBy?.kind !== 'rejected') return { system };
    // The BMC accepted the login and later rejected it. The guard records that, so that the login is not sent again.
    return { problem: await guard.send<never>(login, () => Promise.resolve(['used', stoppedBy])) };
  };

  // All BMCs are greeted first, so that logins start in the config's order and each run tries the same ones.
  const bmcs = await Promise.all(
    [...groupBy(hosts, ({ origin }) => origin).values()].map(async (hostsOfBmc) => ({
      hostsOfBmc,
      systems: await findSystems(hostsOfBmc[0]),
    })),
  );
  const readings = new Map<string, RedfishReading>();
  await Promise.all(
    bmcs.map(async ({ hostsOfBmc, systems }) => {
      for (const host of hostsOfBmc)
        readings.set(
          host.path,
          typeof systems === 'string' ? await readHost(host, systems) : { problem: systems },
        );
    }),
  );
  return readings;
}
