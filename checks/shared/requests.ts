import type {
  Cause,
  ExplainedFailure,
  Finding,
  HttpFailure,
  HttpObservation,
  ProxyServer,
  Vantage,
} from '../../src/built-in.js';
import { hostPort } from '../../src/model/addresses.js';

export function proxyTarget({ host, port }: ProxyServer): string {
  return hostPort(host, port);
}

/** The checks that would report the cause of a failed request, if it lies on the way to the server. */
export function upstreamCauses(
  { route, failure }: HttpObservation,
  vantage: Vantage,
  target: string,
): Cause[] {
  const causes: Cause[] = failure?.kind === 'dns-down' ? [{ check: 'dns.servers' }] : [];
  if (route.via === 'direct') return causes;
  if (vantage === 'installer') {
    const setting: Cause[] = failure?.at === 'proxy' ? [{ check: 'proxy.shell' }] : [];
    return [...causes, { check: 'proxy.shell', target }, ...setting];
  }
  if (route.via === 'unusable-proxy')
    return [{ check: 'config.proxy' }, { check: 'config.fields', target: route.setting }];
  return [
    ...causes,
    { check: 'proxy.connect', target: proxyTarget(route.proxy) },
    { check: 'proxy.no-proxy', target },
  ];
}

/** A request that was never sent proves nothing. Where an unanswered proxy login held it back, there is no verdict. */
export function skipIfUntried(
  failure: ExplainedFailure | undefined,
): Pick<Finding, 'status' | 'unverified' | 'withholdsVerdict'> | undefined {
  if (failure?.kind !== 'untried') return undefined;
  return { status: 'skip', unverified: true, withholdsVerdict: failure.login === 'unknown' };
}

/** Why a proxy did not pass a request on. Undefined when it did, or when its answer does not say. */
export function proxyRefusal(
  failure: HttpFailure | undefined,
): 'denied' | 'unresolved' | 'unreachable' | undefined {
  if (failure?.kind === 'timeout' && failure.at === 'tunnel') return 'unreachable';
  if (failure?.kind !== 'proxy-status' || failure.at !== 'tunnel') return undefined;
  // Squid 5 says that it cannot forward a CONNECT whose name it cannot resolve.
  if (/dns|CANNOT_FORWARD/i.test(failure.proxyMark ?? '')) return 'unresolved';
  return (failure.status ?? 0) >= 500 ? 'unreachable' : 'denied';
}

export const REQUEST_CODES = [
  'unresolved',
  'refused',
  'unreachable',
  'silent',
  'untried',
  'closed',
  'timeout',
  'malformed',
  'too-large',
  'not-tls',
  'tls-error',
  'untrusted',
  'unknown-issuer',
  'expired',
  'not-yet-valid',
  'no-san',
  'wrong-name',
  'unusable-proxy',
  'proxy-status',
  'proxy-denied',
  'proxy-unresolved',
  'proxy-unreachable',
] as const;

/** A stable code for a failed request. */
export function failureCode(failure: HttpFailure): (typeof REQUEST_CODES)[number] {
  if (failure.kind === 'dns-down') return 'unresolved';
  const refusal = failure.kind === 'proxy-status' && proxyRefusal(failure);
  return refusal ? `proxy-${refusal}` : (failure.certificateProblem ?? failure.kind);
}

export function reissueFix(host: string): string {
  return `Reissue it as X.509 v3, with ${host} as a subject alternative name, and with SHA-256 signatures on it and on each intermediate CA.`;
}

export function sentence(clause: string): string {
  return `${clause.replace(/^(the|no|its|it) /, (word) => word.charAt(0).toUpperCase() + word.slice(1))}.`;
}
