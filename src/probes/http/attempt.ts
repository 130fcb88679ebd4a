// One attempt at a request: a link, the exchange over it, and the time limit on both.
import type { ProxyServer } from '../../model/proxy-rules.js';
import type { HttpFailure } from '../observations.js';
import type { Scope } from '../scope.js';
import { ProbeFailure } from './failures.js';
import type { IdleLinks } from './idle-links.js';
import { openLink, type Attempt, type Network } from './link.js';
import { send, type Outcome, type StreamOptions } from './send.js';

export interface RoutedRequest {
  url: URL;
  proxy?: ProxyServer;
  options: StreamOptions;
}

interface AttemptNetwork extends Network {
  scope: Scope;
  idle: IdleLinks;
}

const FRESH_MS = 500;
const RUN_ENDED: HttpFailure = { kind: 'timeout', at: 'server', detail: 'the run ended' };

async function exchange(network: AttemptNetwork, attempt: Attempt, options: StreamOptions): Promise<Outcome> {
  const key = JSON.stringify([attempt.url.origin, attempt.proxy, attempt.insecure, options.alsoTrust]);
  // A server may close an idle connection. A POST cannot be repeated, so it takes only one that is fresh.
  const isRepeatable = options.method !== 'POST';
  const kept = network.idle.take(key, isRepeatable ? Infinity : FRESH_MS);
  const trust = options.alsoTrust ? network.trust.plus(options.alsoTrust) : network.trust;
  const link = kept ?? (await openLink(attempt, { ...network, trust }));
  const outcome = await send(link, attempt, options);
  if (attempt.signal.aborted) return outcome;
  if (kept && isRepeatable && outcome.failure?.kind === 'closed') return exchange(network, attempt, options);
  if (outcome.response && attempt.isReusable) {
    attempt.socket = undefined;
    network.idle.keep(key, link);
  }
  return outcome;
}

export async function attemptOnce(
  network: AttemptNetwork,
  { url, proxy, options }: RoutedRequest,
): Promise<Outcome> {
  const { scope } = network;
  const ms = scope.timeoutMs;
  let attempt: Attempt | undefined;
  const late = (): Outcome => ({ failure: attempt?.ifLate ?? RUN_ENDED });
  const work = (signal: AbortSignal): Promise<Outcome> => {
    let onProxyReached = (): void => {};
    const proxyReached = new Promise<void>((resolve) => (onProxyReached = resolve));
    attempt = { url, proxy, insecure: !!options.insecure, ms, signal, ifLate: RUN_ENDED, onProxyReached };
    const exchanged = exchange(network, attempt, options);
    if (!options.brief) return exchanged;
    // The shorter limit starts only once a proxy has taken the request.
    const cutShort = proxyReached.then(() => scope.within('brief', () => exchanged, late));
    return Promise.race([exchanged, cutShort]);
  };
  try {
    return await scope.within(ms, work, late);
  } catch (error) {
    if (error instanceof ProbeFailure) return { failure: error.failure };
    throw error;
  } finally {
    attempt?.socket?.destroy();
  }
}
