// Sends a proxy's login in one trial request first, so that a wrong password is counted once and locks no account.
import { setTimeout as sleep } from 'node:timers/promises';
import { LoginGuard, type LoginResult, type SpentLogins } from '../login-guard.js';
import { memoize } from '../memo.js';
import type { RoutedRequest } from './attempt.js';
import type { RequestOutcome } from './send.js';

/** A request whose server may be silent makes a poor trial, so it waits this long for another request to be the trial. */
const WAIT_FOR_TRIAL_MS = 300;

export type Sender = (request: RoutedRequest) => Promise<RequestOutcome>;

export type ProxyLogins = (request: RoutedRequest, vantage: string, send: Sender) => Promise<RequestOutcome>;

function loginResultOf(
  outcome: RequestOutcome,
  isTrial: boolean,
): LoginResult<RequestOutcome, RequestOutcome> {
  const { failure } = outcome;
  if (failure?.login === 'refused') return ['used', { failure }];
  if (!isTrial || failure?.kind === 'untried') return ['undecided', outcome];
  if (failure?.at === 'tunnel' && !failure.status) {
    const detail = `${failure.detail}, so its login counts as used and is not sent again`;
    return ['used', { failure: { kind: 'untried', at: 'proxy', detail, login: 'unknown' } }];
  }
  if (failure?.at === 'proxy') return ['unreached', { failure }];
  // A proxy may deny a host before it looks at the login.
  return [failure?.status === 403 ? 'undecided' : 'accepted', outcome];
}

export function createProxyLogins(spent: SpentLogins<RequestOutcome>): ProxyLogins {
  const guard = new LoginGuard(spent);
  const firstTrialOf = memoize<[id: unknown[]], { ended: Promise<void>; end(this: void): void }>(() => {
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => (end = resolve));
    return { ended, end };
  });
  return async (request, vantage, send) => {
    const { proxy, options } = request;
    if (!proxy?.credentials) return send(request);
    const login = { id: [proxy.host, proxy.port, proxy.credentials], path: [vantage, proxy.scheme] };
    const { ended, end } = firstTrialOf(login.id);
    if (options.brief || options.insecure) await Promise.race([ended, sleep(WAIT_FOR_TRIAL_MS)]);
    const trial = { ...request, options: { ...options, brief: false }, triesProxyLogin: true };
    return guard
      .send(login, async (isTrial) => loginResultOf(await send(isTrial ? trial : request), isTrial))
      .finally(end);
  };
}

/**
 * For one of many nodes that share the logins. Trials take turns, so each node first tries the proxy without a login:
 * a proxy that the nodes cannot reach would otherwise cost a timeout for each of them.
 */
export function onceReached(logins: ProxyLogins, node: string): ProxyLogins {
  const firstTries = new Map<string, Promise<RequestOutcome>>();
  return async (request, vantage, send) => {
    const { url, proxy } = request;
    if (!proxy?.credentials) return send(request);
    const withoutLogin = { url, proxy: { ...proxy, credentials: undefined }, options: { brief: true } };
    const firstTry = firstTries.get(proxy.url) ?? send(withoutLogin);
    firstTries.set(proxy.url, firstTry);
    const { failure } = await firstTry;
    const isUnreached = failure?.at === 'proxy' && failure.status === undefined;
    return isUnreached ? { failure } : logins(request, `${vantage} ${node}`, send);
  };
}
