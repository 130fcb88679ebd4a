// What one request to a public host shows, before it is weighed against the others.
import type { Context, Connection, Finding, HttpObservation, HttpResponse } from '../../../src/built-in.js';
import { isNodesOwnMiss, opening, unreached } from '../../shared/reach.js';
import { failureCode, REQUEST_CODES, upstreamCauses } from '../../shared/requests.js';
import { step } from '../../shared/words.js';

export const PUBLIC_HOST_CODES = [
  ...Object.keys(REQUEST_CODES),
  'interceptor-denied',
  'maybe-denied',
  'intercepted',
  'https-proxy-unset',
  'cdn-blocked',
] as const;

/** What is said in place of the general finding for an unreached server. */
type Diagnosis = Partial<Finding> & { code?: (typeof PUBLIC_HOST_CODES)[number] };

export function allowOnProxy(...hosts: string[]): string {
  return step('Allow on the proxy:', ...hosts);
}

function looksLikeDenial(host: string, { status, headers }: HttpResponse): boolean {
  if (status >= 400) return status === 403 || status >= 500;
  // quay.io always asks for a login there, so a redirect or a page is a block page.
  return host === 'quay.io' && (status >= 300 || (headers['content-type'] ?? '').includes('html'));
}

/** Real CDN and S3 hosts answer 403 at `/`, so only a re-signed or marked reply can be a denial. */
function diagnoseReply(connection: Connection, { route, response }: HttpObservation): Diagnosis | undefined {
  if (!response || !looksLikeDenial(connection.host, response)) return undefined;
  const { status, trustedByBundle, proxyMark } = response;
  if (!trustedByBundle && !proxyMark) return undefined;
  if (proxyMark !== undefined || connection.url.endsWith('/v2/')) {
    return {
      code: route.via === 'proxy' ? 'proxy-denied' : 'interceptor-denied',
      message: `${opening(connection)}, but the device that re-signs TLS answered ${status} in its place.`,
    };
  }
  return {
    code: 'maybe-denied',
    status: 'warn',
    unverified: true,
    message: `${connection.host} answered ${status} under a re-signed certificate, which may be a denial. The proxy's log will tell.`,
  };
}

function diagnoseFailure(
  { cluster }: Context,
  connection: Connection,
  { route, failure }: HttpObservation,
): Diagnosis | undefined {
  if (!failure) return undefined;
  const needsReissue = failure.kind === 'untrusted' && !failure.certificateProblem;
  if (route.via !== 'direct' || needsReissue) return { code: failureCode(failure) };
  if (failure.certificateProblem === 'unknown-issuer') {
    const store =
      connection.from === 'node'
        ? 'additionalTrustBundle, and set additionalTrustBundlePolicy to Always'
        : "this host's trust store";
    const { issuer } = failure.certificate ?? {};
    return {
      code: 'intercepted',
      message: `${opening(connection)}, but something on the way re-signs TLS as "${issuer}".`,
      fix: `Add the certificate of that CA to ${store}.`,
    };
  }
  const { http, https } = cluster.proxy ?? {};
  if (connection.from === 'node' && http && !https) {
    return {
      code: 'https-proxy-unset',
      location: cluster.locate('proxy'),
      message: `${opening(connection)}, but ${failure.detail}. HTTPS goes direct, since httpsProxy is not set and httpProxy does not stand in for it.`,
      fix: step(
        'Under proxy, add:',
        `httpsProxy: ${http.url.replace('://', http.credentials ? '://<user>:<password>@' : '://')}`,
      ),
    };
  }
  return {
    code: connection.kind === 'cdn' ? 'cdn-blocked' : failureCode(failure),
    message: `${opening(connection)}, but ${failure.detail}.`,
    fix:
      connection.from === 'node'
        ? 'Let the nodes resolve it and reach it on port 443, or set a proxy, or install from a mirror.'
        : 'Let this host reach it, if need be with HTTPS_PROXY, or serve the image yourself and set clusterOSImage (on bare metal, bootstrapOSImage).',
  };
}

export async function judgePublicHost(context: Context, connection: Connection): Promise<Finding> {
  const { from, host, target, url } = connection;
  const seen = await context.probes[from].http(url);
  const diagnosis = diagnoseFailure(context, connection, seen) ?? diagnoseReply(connection, seen);
  if (!diagnosis)
    return { status: 'pass', target, vantage: from, message: `Answers ${seen.response?.status}.` };
  const general = await unreached(context, connection, seen);
  const finding: Finding = {
    ...general,
    fix: seen.route.via === 'proxy' && seen.failure?.kind !== 'untrusted' ? allowOnProxy(host) : general.fix,
    dependsOn: upstreamCauses(seen, from, target),
    ...diagnosis,
  };
  return seen.route.via === 'direct' ? { ...finding, mayBeOurPath: !isNodesOwnMiss(context, seen) } : finding;
}
