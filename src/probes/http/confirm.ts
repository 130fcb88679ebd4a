// What may be a passing fault, or the doing of our own burst, is asked again alone before it is believed.
import { LOGIN_NOT_READ } from '../login-guard.js';
import type { Scope } from '../scope.js';
import type { RoutedRequest } from './attempt.js';
import type { Peer } from './peer.js';
import type { RequestOutcome } from './send.js';

/** Time for the peer to notice that our other links have closed. */
const PAUSE_MS = 100;
/** While the answer is 429, the pause grows by this factor, up to the timeout. */
const BACK_OFF = 4;
/** The peer has taken a connection by then, so it is alive, and may just be slow. */
const TIMEOUTS_PER_REPEAT = 2;
const PASSING_STATUSES = [429, 502, 503, 504];

function statusOf({ response, failure }: RequestOutcome): number {
  return response?.status ?? failure?.status ?? 0;
}

function mayPass({ options }: RoutedRequest, outcome: RequestOutcome): boolean {
  // A brief request expects no server, and to an insecure greeting any answer will do.
  if (options.brief || (options.insecure && !options.headers && outcome.response)) return false;
  return PASSING_STATUSES.includes(statusOf(outcome));
}

/** The ways in which a limit on connections shows. Squid's `maxconn` is a denial like any other. */
function mayBeLimit({ proxy }: RoutedRequest, { failure, wasSent }: RequestOutcome): boolean {
  if (failure?.kind === 'timeout') return !proxy && !wasSent;
  return (
    failure?.status === 403 || ['closed', 'refused', 'unreachable', 'silent'].includes(failure?.kind ?? '')
  );
}

/** A few lost packets can stall one connection for longer than the timeout, since TCP doubles each wait. */
function mayBeLoss({ options }: RoutedRequest, { failure, wasSent }: RequestOutcome): boolean {
  return failure?.kind === 'timeout' && !options.brief && !(options.patienceMs && wasSent);
}

/** A login is repeated only when it was not judged, and a POST only when it was not acted on. */
function isRepeatable({ options, triesProxyLogin }: RoutedRequest, outcome: RequestOutcome): boolean {
  const status = statusOf(outcome);
  if (triesProxyLogin && outcome.failure?.at === 'tunnel' && !status) return false;
  if (!outcome.wasSent) return true;
  if (options.asksForToken) return LOGIN_NOT_READ.includes(status);
  if (options.method !== 'POST') return !options.triesLogin || LOGIN_NOT_READ.includes(status);
  return !options.triesLogin && [429, 503].includes(status);
}

export async function sendConfirmed(
  request: RoutedRequest,
  peer: Peer,
  scope: Scope,
  attempt: (ms: number) => Promise<RequestOutcome>,
): Promise<RequestOutcome> {
  const ask = async (ms = scope.timeoutMs): Promise<RequestOutcome> => {
    const outcome = await attempt(ms);
    if (statusOf(outcome)) peer.hasAnswered = true;
    return outcome;
  };
  const askAfter = async (ms: number, { response }: RequestOutcome): Promise<RequestOutcome> => {
    const wanted = Math.max(ms, 1000 * Number(response?.headers['retry-after']) || 0);
    peer.closeIdleLinks();
    if (wanted > 0)
      await scope.within(
        Math.min(wanted, scope.timeoutMs),
        () => new Promise(() => {}),
        () => {},
      );
    return ask();
  };

  const { value: first, ranConcurrently } = await peer.together(ask);
  const isPassing = mayPass(request, first);
  // Even a link that we have just closed may be what a connection is turned away for.
  const isTurnedAway = first.failure?.kind === 'closed';
  const isDoubtful = isPassing || ((ranConcurrently || isTurnedAway) && mayBeLimit(request, first));
  if (!isRepeatable(request, first)) return first;
  const askAgain = async (): Promise<RequestOutcome> =>
    (await peer.together(() => ask(TIMEOUTS_PER_REPEAT * scope.timeoutMs))).value;
  if (mayBeLoss(request, first) && !(isDoubtful && peer.hasAnswered)) return askAgain();
  if (!isDoubtful) return first;

  // Taking turns is slow, so a peer gets one timeout's worth of turns that change nothing.
  const isOutOfTurns = (): boolean => peer.wastedMs >= scope.timeoutMs;
  const takeTurn = async (): Promise<RequestOutcome | undefined> => {
    // A peer that answers nobody is not at a limit.
    if (!peer.hasAnswered) return first;
    if (isOutOfTurns()) return undefined;
    const start = performance.now();
    // A server that takes no more connections still serves over those that it has taken.
    if (isTurnedAway && !request.proxy && peer.hasIdleLinks) {
      const reused = await ask();
      const isFinal = !mayPass(request, reused) && !mayBeLimit(request, reused);
      if (isFinal || !isRepeatable(request, reused)) return reused;
    }
    let outcome = await askAfter(peer.isSettled && first.failure?.status ? 0 : PAUSE_MS, first);
    peer.isSettled = true;
    for (let ms = PAUSE_MS * BACK_OFF; statusOf(outcome) === 429; ms *= BACK_OFF) {
      if (performance.now() - start + ms > scope.timeoutMs) break;
      outcome = await askAfter(ms, outcome);
    }
    if (outcome.failure || mayPass(request, outcome)) peer.wastedMs += performance.now() - start;
    return outcome;
  };
  const confirmed = isOutOfTurns() ? undefined : await peer.alone(takeTurn);
  if (confirmed) return confirmed;
  return first.failure?.kind === 'silent' ? first : askAgain();
}
