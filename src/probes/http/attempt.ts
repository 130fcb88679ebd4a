// One attempt at a request: a link, the exchange over it, and the time limit on both.
import type { ProxyServer } from '../../cluster/proxy/rules.js';
import type { HttpFailure } from '../observations.js';
import { TIMEOUTS_PER_LOGIN, type Scope } from '../scope.js';
import { openConnection, type Attempt, type HttpDialer } from './connection.js';
import { ProbeFailure } from './failures.js';
import type { Peer } from './peer.js';
import { send, type RequestOptions, type RequestOutcome } from './send.js';

export interface RoutedRequest {
  url: URL;
  proxy?: ProxyServer;
  options: RequestOptions;
  /** The proxy has yet to accept the login that this request carries. */
  triesProxyLogin?: boolean;
}

interface AttemptNetwork extends HttpDialer {
  scope: Scope;
  vantage: string;
  peer: Peer;
  downloadHosts?: string[];
}

const FRESH_MS = 500;
const RUN_ENDED: HttpFailure = { kind: 'timeout', at: 'server', detail: 'the run ended' };

/** Requests with the same key can share a link. */
export function connectionKey(vantage: string, { url, proxy, options }: RoutedRequest): string {
  return JSON.stringify([vantage, url.origin, proxy, !!options.insecure, options.alsoTrust]);
}

async function exchange(
  network: AttemptNetwork,
  attempt: Attempt,
  options: RequestOptions,
): Promise<RequestOutcome> {
  const key = connectionKey(network.vantage, { ...attempt, options });
  // A server may close an idle connection. A POST or a login cannot be repeated, so it takes only one that is fresh.
  const isRepeatable = options.method !== 'POST' && !options.triesLogin;
  const kept = options.needsNewConnection
    ? undefined
    : network.peer.take(key, isRepeatable ? Infinity : FRESH_MS);
  const trust = options.alsoTrust ? network.trust.plus(options.alsoTrust) : network.trust;
  const link = kept ?? (await openConnection(attempt, { ...network, trust }));
  const outcome = await send(link, attempt, options);
  if (attempt.signal.aborted) return outcome;
  if (kept && isRepeatable && outcome.failure?.kind === 'closed') return exchange(network, attempt, options);
  // Only a download follows a request for a front page, and an idle tunnel counts against a proxy's limit.
  const { pathname, hostname } = attempt.url;
  const isLast = attempt.proxy && pathname === '/' && !network.downloadHosts?.includes(hostname);
  if (outcome.response && attempt.isReusable && !isLast) {
    attempt.socket = undefined;
    network.peer.keep(key, link);
  }
  return outcome;
}

export async function attemptOnce(
  network: AttemptNetwork,
  { url, proxy, options, triesProxyLogin }: RoutedRequest,
  ms: number,
): Promise<RequestOutcome> {
  const { scope } = network;
  const patienceMs = options.patienceMs ?? (triesProxyLogin ? TIMEOUTS_PER_LOGIN * ms : undefined);
  let attempt: Attempt | undefined;
  const hasSentProxyLogin = (): boolean | undefined => triesProxyLogin && attempt?.ifLate.at === 'tunnel';
  const late = (): RequestOutcome => ({ failure: attempt?.ifLate ?? RUN_ENDED });
  const work = (signal: AbortSignal): Promise<RequestOutcome> => {
    let onProxyReached = (): void => {};
    const proxyReached = new Promise<void>((resolve) => (onProxyReached = resolve));
    attempt = { url, proxy, insecure: !!options.insecure, ms, signal, ifLate: RUN_ENDED, onProxyReached };
    const exchanged = exchange(network, attempt, options);
    if (patienceMs) {
      const unlessSent = (): RequestOutcome | undefined =>
        attempt?.wasSent || hasSentProxyLogin() ? undefined : late();
      return scope.within(ms, () => exchanged, unlessSent).then((outcome) => outcome ?? exchanged);
    }
    if (!options.brief) return exchanged;
    // The shorter limit starts only once a proxy has taken the request.
    const cutShort = proxyReached.then(() => scope.within('brief', () => exchanged, late));
    return Promise.race([exchanged, cutShort]);
  };
  try {
    return { ...(await scope.within(patienceMs ?? ms, work, late)), wasSent: attempt?.wasSent };
  } catch (error) {
    if (error instanceof ProbeFailure) return { failure: error.failure };
    throw error;
  } finally {
    attempt?.socket?.destroy();
  }
}
