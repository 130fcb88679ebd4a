// Why a request through the cluster's proxy failed, where the proxy itself is the cause.
import type {
  Codes,
  Connection,
  Context,
  FindingBody,
  HttpFailure,
  HttpObservation,
  ProxyServer,
} from '../../../src/built-in.js';
import { STEPS } from '../../../src/results/steps.js';
import { checkHostName } from '../../shared/host-name.js';
import { isPublic, proxyAcceptsThisHost } from '../../shared/proxy-replies.js';
import { REACH_CODES } from '../../shared/reach.js';
import { BLOCKED_KINDS, failureCode, proxyRefusal, proxyTarget, reissueFix } from '../../shared/requests.js';
import { asSentence, step } from '../../shared/words.js';

export const PROXY_CODES = {
  'wrong-scheme': 'fail',
  'untrusted-ca': 'fail',
  'login-rejected': 'fail',
  'login-required': 'fail',
  'login-unanswered': 'inconclusive',
  'no-way-out': 'fail',
  'denies-all': 'fail',
  ...REACH_CODES,
} satisfies Codes;

export interface Trial {
  context: Context;
  proxy: ProxyServer;
  field: 'httpProxy' | 'httpsProxy';
  /** What nodes will send through the proxy, public hosts first. */
  proxied: Connection[];
  seen: HttpObservation;
  failure: HttpFailure;
}

const MAY_BE_WRONG_SCHEME = ['not-tls', 'closed', 'malformed', 'timeout', 'tls-error'];

function isUnanswered({ login, at, status }: HttpFailure): boolean {
  return login === 'unknown' || (at === 'tunnel' && !status);
}

function isRequired({ need }: Connection): boolean {
  return need === 'required';
}

/** With the release mirrored. It stays unverified, so that the public hosts' warnings wait on it. */
const NOT_NEEDED = {
  survivable: 'The install pulls from the mirror, but what needs a public host will not work.',
  unverified: true,
};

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
      message: asSentence(failure.detail),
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
  return {
    status: 'problem',
    ...(!proxied.filter(isPublic).some(isRequired) && NOT_NEEDED),
    code: 'untrusted-ca',
    message: `The proxy re-signs TLS as "${issuer}", a CA that the nodes will not trust.${contrast}`,
    fix,
  };
}

async function unusable(trial: Trial): Promise<FindingBody | undefined> {
  const { context, proxy, field, proxied, failure } = trial;
  // A proxy often admits the machine network without a login.
  if (failure.offersOnly) {
    return {
      status: 'problem',
      mayBeOurPath: true,
      code: proxy.credentials ? 'login-rejected' : 'login-required',
      message: `The proxy offers only ${failure.offersOnly.join(' and ')} logins (${failure.status}). Nodes speak only Basic, so no password will do.`,
      fix: `Have the proxy offer Basic or admit the machine network without a login, or name a relay such as Cntlm or Px in ${field}.`,
    };
  }
  if (failure.login === 'refused') {
    return {
      status: 'problem',
      mayBeOurPath: !proxy.credentials,
      code: proxy.credentials ? 'login-rejected' : 'login-required',
      message: `The proxy ${proxy.credentials ? `rejects the credentials in ${field}` : `wants a login, and ${field} has none`} (${failure.status}).`,
      fix: step(
        'Nodes speak only Basic authentication. Percent-encode special characters, and write under proxy:',
        `${field}: ${proxy.scheme}://<user>:<password>@${proxyTarget(proxy)}`,
      ),
    };
  }
  if (failure.kind === 'unresolved' || failure.kind === 'dns-down')
    return checkHostName(context, proxy, ['node']);
  if (failure.kind === 'untried' && failure.login !== 'unknown')
    return { status: 'skip', unverified: true, message: asSentence(failure.detail), step: STEPS.fixFirst };
  // A proxy is silent while it waits for a dark server, too. Its own error page shows that it is alive.
  const own = isUnanswered(failure) ? await ownPage(trial, proxy.url) : undefined;
  const isMute = own?.failure !== undefined;
  if (failure.login === 'unknown' && !isMute) {
    return {
      status: 'problem',
      code: 'login-unanswered',
      ...(!proxied.some(isRequired) && NOT_NEEDED),
      message: `The proxy is alive, but ${failure.detail}.`,
      fix: 'See its log. It may be slow to check logins, or unable to reach that host.',
      step: STEPS.timeout,
    };
  }
  const { kind } = (failure.login === 'unknown' && own?.failure) || failure;
  if (failure.at !== 'proxy' && !isMute) return undefined;
  return {
    status: 'problem',
    code: kind === 'timeout' ? 'silent' : kind,
    mayBeOurPath: BLOCKED_KINDS.includes(kind),
    message: `Nodes must reach the proxy in ${field}, but ${failure.detail}.`,
    fix: 'Correct the host and port, start the proxy, or open the firewall to it.',
  };
}

async function letsNothingOut({
  context,
  proxy,
  field,
  proxied,
  failure,
}: Trial): Promise<FindingBody | undefined> {
  const hosts = proxied.filter(isPublic);
  // With the release mirrored, a proxy that lets nothing out is in order; proxy.no-proxy judges the rest.
  if (field !== 'httpsProxy' || failure.at !== 'tunnel' || !hosts.some(isRequired)) return undefined;
  // egress.hosts has made the same requests, so waiting for them in full costs nothing.
  const replies = await Promise.all(hosts.map(({ url }) => context.probes.node.http(url)));
  const wasStopped = (reply: HttpObservation): boolean =>
    reply.failure !== undefined && (reply.failure.at !== 'server' || reply.failure.kind === 'untried');
  if (!replies.every(wasStopped)) return undefined;
  const refusal = proxyRefusal(failure) ?? 'denied';
  if (refusal !== 'denied') {
    return {
      status: 'problem',
      code: 'no-way-out',
      message: `The proxy cannot ${refusal === 'unresolved' ? 'resolve' : 'reach'} the public hosts: ${failure.detail}.`,
      fix: "Repair the proxy's own DNS, route or parent proxy.",
    };
  }
  const isAdmitted = await proxyAcceptsThisHost(context, proxy);
  return {
    status: 'problem',
    code: 'denies-all',
    mayBeOurPath: !isAdmitted,
    message: `The proxy denies every request ${isAdmitted ? 'for a public host' : 'from this host'}: ${failure.detail}.`,
    fix: 'Have the proxy admit the machine network, and allow the hosts that the cluster needs.',
  };
}

/** Undefined when the proxy is sound, and the failure lies beyond it. */
export async function findProxyFault(trial: Trial): Promise<FindingBody | undefined> {
  for (const find of [wrongScheme, untrusted, unusable, letsNothingOut]) {
    const finding = await find(trial);
    if (finding) return finding;
  }
  return undefined;
}
