// Whether a server can be reached by the route and trust that its flow has.
import type {
  Context,
  Connection,
  HttpFailure,
  FindingWith,
  HttpObservation,
  HttpOptions,
  Vantage,
} from '../../src/built-in.js';
import { checkServerPort } from './closed-port.js';
import { curl } from './commands.js';
import { HOST_NAME_CODES, checkHostName } from './host-name.js';
import { wasTurnedAway } from './proxy-replies.js';
import { diedAtProxy, reissueFix, REQUEST_CODES, requestProblem, upstreamCauses } from './requests.js';
import { WHO } from './words.js';

export const REACH_CODES = { ...HOST_NAME_CODES, ...REQUEST_CODES };

type Reached = FindingWith<typeof REACH_CODES>;

export function opening({ from, target, why }: Connection): string {
  return `${from === 'node' ? 'The nodes' : 'This host'} must reach ${target} (${why})`;
}

function openPortFix({ from, port }: Connection): string {
  return `Open port ${port} to it from ${WHO[from]}.`;
}

function fixFor(connection: Connection, { route }: HttpObservation, failure?: HttpFailure): string {
  const { from, host } = connection;
  if (failure?.flaw) return reissueFix(host);
  if (failure?.certificateProblem === 'unknown-issuer') {
    const store = from === 'node' ? 'additionalTrustBundle' : "this host's trust store";
    return `Add the certificate of the CA "${failure.certificate?.issuer}" to ${store}.`;
  }
  if (failure?.certificateProblem)
    return `Give it a current certificate that has ${host} as a subject alternative name.`;
  return route.via === 'direct'
    ? openPortFix(connection)
    : `Allow it on the proxy, or add it to ${from === 'node' ? 'noProxy' : 'NO_PROXY'}.`;
}

/** Whether a request failed for want of a working proxy, so that no allowlist would have helped. */
export async function metDeadProxy(context: Context, seen: HttpObservation, from: Vantage): Promise<boolean> {
  const { route, failure } = seen;
  if (!diedAtProxy(failure)) return false;
  if (route.via !== 'proxy') return true;
  if (from === 'node') return failure?.at === 'proxy' || wasTurnedAway(context, seen);
  if (failure?.at === 'proxy' && failure.kind !== 'untried') return true;
  // A proxy is silent while it waits for a dark server, too. Its own error page shows that it is alive.
  const own = await context.probes.installer.http(`${route.proxy.url}/`, { via: 'direct', insecure: true });
  return own.failure !== undefined;
}

/** `requestProblem`, with what the proxy's other answers add to it. */
export async function weighRequest(
  context: Context,
  seen: HttpObservation,
  from: Vantage,
): Promise<Omit<Reached, 'target' | 'message'>> {
  const { route, failure } = seen;
  const problem = { status: 'problem', ...(failure && requestProblem(failure)) } as const;
  if (route.via === 'direct' || problem.status === 'skip') return problem;
  const setting = from === 'node' ? 'the config' : `this shell's ${route.setting}`;
  const fix = (await metDeadProxy(context, seen, from))
    ? `Mend the proxy that ${setting} names, or correct its URL and login there.`
    : undefined;
  // The installer has no other way to the server than this one.
  if (from === 'installer' && failure?.kind !== 'dns-down')
    return {
      ...problem,
      fix,
      uncertainty: undefined,
      ...(fix && failure?.kind === 'untried' && { code: 'unusable-proxy' }),
    };
  if (failure?.at === 'proxy') return { ...problem, fix };
  return { ...problem, fix, mayBeOurPath: await wasTurnedAway(context, seen) };
}

/** The finding for a request that failed. */
export async function unreached(
  context: Context,
  connection: Connection,
  seen: HttpObservation,
): Promise<Reached> {
  const { from, target, location } = connection;
  const { failure } = seen;
  if (failure?.at === 'server' && (failure.kind === 'unresolved' || failure.kind === 'dns-down')) {
    const named = await checkHostName(context, connection, [from]);
    if (named.status !== 'pass') return { ...named, target };
  }
  const problem = await weighRequest(context, seen, from);
  return {
    ...problem,
    target,
    location,
    vantage: from,
    message: `${opening(connection)}, but ${failure?.detail ?? `it answered ${seen.response?.status}`}.`,
    fix: problem.fix ?? fixFor(connection, seen, failure),
    reproduce: curl(seen),
    dependsOn: upstreamCauses(seen, from, target),
  };
}

async function reachPort(context: Context, connection: Connection): Promise<Reached | undefined> {
  const { from, host, port, target, location } = connection;
  const closed = await checkServerPort(context, host, {
    target,
    vantage: from,
    port,
    expectation: opening(connection),
    fix: openPortFix(connection),
  });
  return closed && { ...closed, location };
}

/** For a server on the site: its name on every nameserver, then a connection. Any HTTP status is an answer. */
export async function reachServer(
  context: Context,
  connection: Connection,
  options?: HttpOptions,
): Promise<Reached> {
  const { from, target, url, route, protocol, location } = connection;
  const named = await checkHostName(context, connection, route.via === 'direct' ? [from] : []);
  if (named.status === 'problem') return { ...named, target };
  const pass = (status?: number): Reached => ({
    status: 'pass',
    target,
    location,
    vantage: from,
    message: `Answers${status ? ` ${status}` : ''}${route.via === 'direct' ? '' : ' through the proxy'}.`,
  });
  if (protocol === 'tcp')
    return (
      (await reachPort(context, connection)) ?? (named.status === 'skip' ? { ...named, target } : pass())
    );
  const seen = await context.probes[from].http(url, options);
  return seen.failure ? unreached(context, connection, seen) : pass(seen.response?.status);
}

/** What the nodes' own nameservers say holds wherever this host is. */
export function isNodesOwnMiss({ site }: Context, { failure }: HttpObservation): boolean {
  return failure?.kind === 'unresolved' && !site.nameserversAreAssumed;
}
