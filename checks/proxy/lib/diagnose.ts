// Why a request through the cluster's proxy failed, where the proxy itself is the cause.
import type {
  Connection,
  Context,
  ExplainedFailure,
  FindingBody,
  HttpObservation,
  ProxyServer,
} from '../../../src/built-in.js';
import { judgeHostName } from '../../shared/host-name.js';
import {
  failureCode,
  proxyRefusal,
  proxyTarget,
  reissueFix,
  sentence,
  skipIfUntried,
} from '../../shared/requests.js';
import { step } from '../../shared/words.js';

export interface Trial {
  context: Context;
  proxy: ProxyServer;
  field: 'httpProxy' | 'httpsProxy';
  /** What nodes will send through the proxy, public hosts first. */
  proxied: Connection[];
  seen: HttpObservation;
  failure: ExplainedFailure;
}

/** How many other hosts are tried before the proxy counts as denying everything. */
const SECOND_OPINIONS = 3;
const MAY_BE_WRONG_SCHEME = ['not-tls', 'closed', 'malformed', 'timeout', 'tls-error'];

function isUnanswered({ login, at, status }: ExplainedFailure): boolean {
  return login === 'unknown' || (at === 'tunnel' && !status);
}

function ownPage({ context }: Trial, url: string): Promise<HttpObservation> {
  return context.probes.node.http(`${url}/`, { via: 'direct', insecure: true });
}

async function wrongScheme(trial: Trial): Promise<FindingBody | undefined> {
  const { proxy, field, failure } = trial;
  const isOdd =
    MAY_BE_WRONG_SCHEME.includes(failure.kind) || failure.status === 400 || failure.login === 'unknown';
  if (!isOdd) return undefined;
  if (failure.at === 'server') return undefined;
  const other = `${proxy.scheme === 'http' ? 'https' : 'http'}://${proxyTarget(proxy)}`;
  // `unusable` needs the second page next, and a mute proxy should not cost a timeout for each.
  const [page] = await Promise.all([
    ownPage(trial, other),
    isUnanswered(failure) && ownPage(trial, proxy.url),
  ]);
  if (!page.response) return undefined;
  const login = proxy.credentials ? '<user>:<password>@' : '';
  return {
    status: 'problem',
    code: 'wrong-scheme',
    message: `${field} begins with ${proxy.scheme}://, but that port speaks ${proxy.scheme === 'http' ? 'TLS' : 'plain HTTP'}.`,
    fix:
      field === 'httpProxy' && proxy.scheme === 'http'
        ? 'Name a port on which the proxy speaks plain HTTP: the installer takes no other scheme in httpProxy.'
        : step(
            'The scheme says how to reach the proxy itself. Under proxy, write:',
            `${field}: ${other.replace('://', `://${login}`)}`,
          ),
  };
}

async function untrusted({
  context,
  proxy,
  proxied,
  seen,
  failure,
}: Trial): Promise<FindingBody | undefined> {
  if (failure.kind !== 'untrusted') return undefined;
  const issuer = failure.certificate?.issuer;
  const fix = `Add the certificate of the CA "${issuer}" to additionalTrustBundle.`;
  if (failure.at === 'proxy') {
    const unknown = failure.certificateProblem === 'unknown-issuer';
    return {
      status: 'problem',
      code: failureCode(failure),
      message: sentence(failure.detail),
      fix: unknown ? fix : failure.flaw ? reissueFix(proxy.host) : "Reissue the proxy's certificate.",
    };
  }
  // Only a public host is sure to have a certificate that nodes trust.
  if (proxied[0]?.kind !== 'egress' || failure.certificateProblem !== 'unknown-issuer') return undefined;
  const here = await context.probes.installer.http(seen.url, { via: proxy });
  const contrast =
    here.failure?.kind === 'untrusted'
      ? ''
      : ' This host trusts that CA, but nodes do not get its trust store.';
  const isNeeded = proxied.some(({ kind, need }) => kind === 'egress' && need === 'required');
  return {
    status: isNeeded ? 'problem' : 'warn',
    unverified: !isNeeded,
    code: 'untrusted-ca',
    message: `The proxy re-signs TLS as "${issuer}", a CA that the nodes will not trust.${contrast}`,
    fix,
  };
}

async function unusable(trial: Trial): Promise<FindingBody | undefined> {
  const { context, proxy, field, failure } = trial;
  if (failure.offersOnly) {
    return {
      status: 'problem',
      code: proxy.credentials ? 'login-rejected' : 'login-required',
      message: `The proxy offers only ${failure.offersOnly.join(' and ')} logins (${failure.status}). Nodes speak only Basic, so no password will do.`,
      fix: `Have the proxy offer Basic or admit the machine network without a login, or name a relay such as Cntlm or Px in ${field}.`,
    };
  }
  if (failure.login === 'refused') {
    return {
      status: 'problem',
      code: proxy.credentials ? 'login-rejected' : 'login-required',
      message: `The proxy ${proxy.credentials ? `rejects the credentials in ${field}` : `wants a login, and ${field} has none`} (${failure.status}).`,
      fix: step(
        'Nodes speak only Basic authentication. Percent-encode special characters, and write under proxy:',
        `${field}: ${proxy.scheme}://<user>:<password>@${proxyTarget(proxy)}`,
      ),
    };
  }
  if (failure.kind === 'unresolved' || failure.kind === 'dns-down')
    return judgeHostName(context, proxy, ['node']);
  const untried = failure.login === 'unknown' ? undefined : skipIfUntried(failure);
  if (untried) return { ...untried, code: 'untried', message: sentence(failure.detail) };
  // A proxy is silent while it waits for a dark server, too. Its own error page shows that it is alive.
  const own = isUnanswered(failure) ? await ownPage(trial, proxy.url) : undefined;
  const isMute = own?.failure !== undefined;
  if (failure.login === 'unknown' && !isMute) {
    return {
      status: 'skip',
      unverified: true,
      withholdsVerdict: true,
      message: `The proxy is alive, but ${failure.detail}. It may be slow to check logins, or unable to reach that host: see its log, then run again with a longer --timeout.`,
    };
  }
  const { kind } = (failure.login === 'unknown' && own?.failure) || failure;
  if (failure.at !== 'proxy' && !isMute) return undefined;
  return {
    status: 'problem',
    code: kind === 'timeout' ? 'silent' : kind,
    message: `Nodes must reach the proxy in ${field}, but ${failure.detail}.`,
    fix: 'Correct the host and port, start the proxy, or open the firewall to it.',
  };
}

async function deniesAll({ context, field, proxied, failure }: Trial): Promise<FindingBody | undefined> {
  const refusal = proxyRefusal(failure);
  if (field !== 'httpsProxy' || !refusal) return undefined;
  const others = proxied
    .slice(1)
    .filter(({ kind }) => kind !== 'ingress' || !context.cluster.isCloud)
    .slice(0, SECOND_OPINIONS);
  // egress.hosts has made the same requests, so waiting for them in full costs nothing.
  const replies = await Promise.all(
    others.map(({ url, kind }) =>
      context.probes.node.http(url, kind === 'ingress' ? { brief: failure.kind === 'timeout' } : {}),
    ),
  );
  if (replies.some((reply) => proxyRefusal(reply.failure) !== refusal)) return undefined;
  const outside = await context.site.isOutside();
  const isNeeded = proxied.some(({ kind, need }) => kind === 'egress' && need === 'required');
  if (refusal !== 'denied') {
    const message = `The proxy cannot ${refusal === 'unresolved' ? 'resolve' : 'reach'} the public hosts: ${failure.detail}.`;
    return isNeeded
      ? {
          status: 'problem',
          code: 'no-way-out',
          message,
          fix: "Repair the proxy's own DNS, route or parent proxy.",
        }
      : undefined;
  }
  // With the release mirrored, a proxy that lets nothing out is in order; proxy.no-proxy judges the rest.
  if (!isNeeded && !outside) return undefined;
  return {
    status: outside ? 'warn' : 'problem',
    unverified: outside,
    code: 'denies-all',
    message: `The proxy denies every request from this host: ${failure.detail}.${outside ? ' It may serve the machine network alone: test from there.' : ''}`,
    fix: 'Have the proxy admit the machine network, and allow the hosts that the cluster needs.',
  };
}

/** Undefined when the proxy is sound, and the failure lies beyond it. */
export async function diagnose(trial: Trial): Promise<FindingBody | undefined> {
  for (const find of [wrongScheme, untrusted, unusable, deniesAll]) {
    const finding = await find(trial);
    if (finding) return finding;
  }
  return undefined;
}
