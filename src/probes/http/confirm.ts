// Repeats a failed request before believing the failure, when the cause may be transient: a busy server,
// a limit on connections that our own requests reached, or lost packets. test/probes/confirm.test.js has each case.
import { LOGIN_NOT_READ } from '../login-guard.js';
import type { HttpFailure } from '../observations.js';
import type { Scope } from '../scope.js';
import type { RoutedRequest } from './attempt.js';
import type { Peer } from './peer.js';
import type { RequestOutcome } from './send.js';

/** Time for the peer to notice that our other connections have closed. */
const PAUSE_MS = 100;
/** While the answer is 429, the pause grows by this factor. */
const BACK_OFF_FACTOR = 4;
/** A peer that accepted a connection is alive and may just be slow, so the repeat gets more time. */
const TIMEOUTS_PER_PATIENT_REPEAT = 2;
const BUSY_STATUSES = [429, 502, 503, 504];
/** With these statuses, a server says that it did not act on the request. */
const NOT_ACTED_ON = [429, 503];
/** How a server or a firewall turns away one connection too many. */
const TURNED_AWAY: HttpFailure['kind'][] = ['closed', 'refused', 'unreachable', 'silent'];

export interface PendingRequest {
  request: RoutedRequest;
  peer: Peer;
  scope: Scope;
  /** Sends the request once, with this time limit. */
  attempt(this: void, ms: number): Promise<RequestOutcome>;
}

/** The server's or the proxy's HTTP status, or 0 if neither sent one. */
function statusOf({ response, failure }: RequestOutcome): number {
  return response?.status ?? failure?.status ?? 0;
}

function isBusyReply({ options }: RoutedRequest, outcome: RequestOutcome): boolean {
  // A brief request expects no server behind the proxy, so the proxy's 503 is the usual answer.
  if (options.brief) return false;
  // An insecure request without a login asks only whether a server is there, and any reply shows that.
  if (options.insecure && !options.headers && outcome.response) return false;
  return BUSY_STATUSES.includes(statusOf(outcome));
}

function looksLikeConnectionLimit({ proxy }: RoutedRequest, { failure, wasSent }: RequestOutcome): boolean {
  if (!failure) return false;
  // A server with no free worker leaves the connection in its backlog, so TLS never starts.
  if (failure.kind === 'timeout') return !proxy && !wasSent;
  // Squid's `maxconn` answers 403, like any other denial.
  return failure.status === 403 || TURNED_AWAY.includes(failure.kind);
}

/** A few lost packets can stall one connection for longer than the timeout, since TCP doubles each wait. */
function looksLikePacketLoss({ options }: RoutedRequest, { failure, wasSent }: RequestOutcome): boolean {
  const hadExtraTime = options.patienceMs && wasSent;
  return failure?.kind === 'timeout' && !options.brief && !hadExtraTime;
}

/** A login is repeated only if nobody checked it, and a POST only if nobody acted on it. */
function isSafeToRepeat({ options, triesProxyLogin }: RoutedRequest, outcome: RequestOutcome): boolean {
  const status = statusOf(outcome);
  const proxyMayHaveCountedLogin = triesProxyLogin && outcome.failure?.at === 'tunnel' && status === 0;
  if (proxyMayHaveCountedLogin) return false;
  if (!outcome.wasSent) return true;
  if (options.asksForToken) return LOGIN_NOT_READ.includes(status);
  if (options.method === 'POST') return !options.triesLogin && NOT_ACTED_ON.includes(status);
  return !options.triesLogin || LOGIN_NOT_READ.includes(status);
}

async function ask(
  { peer, scope, attempt }: PendingRequest,
  ms: number = scope.timeoutMs,
): Promise<RequestOutcome> {
  const outcome = await attempt(ms);
  if (statusOf(outcome) !== 0) peer.hasAnswered = true;
  return outcome;
}

async function repeatPatiently(pending: PendingRequest): Promise<RequestOutcome> {
  const ms = TIMEOUTS_PER_PATIENT_REPEAT * pending.scope.timeoutMs;
  return (await pending.peer.together(() => ask(pending, ms))).value;
}

/** Closes our idle connections, and waits `ms` or as long as the last reply's Retry-After asks. */
async function repeatAfterPause(
  pending: PendingRequest,
  ms: number,
  { response }: RequestOutcome,
): Promise<RequestOutcome> {
  const { peer, scope } = pending;
  const retryAfterMs = 1000 * Number(response?.headers['retry-after']) || 0;
  const pauseMs = Math.min(Math.max(ms, retryAfterMs), scope.timeoutMs);
  peer.closeIdleConnections();
  if (pauseMs > 0) await scope.sleep(pauseMs);
  return ask(pending);
}

/** A server that accepts no more connections still serves those that it has. Undefined if that did not help. */
async function repeatOnIdleConnection(
  pending: PendingRequest,
  first: RequestOutcome,
): Promise<RequestOutcome | undefined> {
  const { request, peer } = pending;
  // At a proxy, the idle connections are mostly tunnels to other servers.
  if (first.failure?.kind !== 'closed' || request.proxy || !peer.hasIdleConnections) return undefined;
  const outcome = await ask(pending);
  const isStillLimited = isBusyReply(request, outcome) || looksLikeConnectionLimit(request, outcome);
  return isStillLimited && isSafeToRepeat(request, outcome) ? undefined : outcome;
}

/** Repeats the request while no other is under way at the peer, so that our own load cannot be the cause. */
async function repeatAlone(pending: PendingRequest, first: RequestOutcome): Promise<RequestOutcome> {
  const { request, peer, scope } = pending;
  const start = performance.now();
  const elapsedMs = (): number => performance.now() - start;
  const reused = await repeatOnIdleConnection(pending, first);
  if (reused) return reused;

  // A proxy with an allowlist denies many hosts in a row, and one pause serves for all of those repeats.
  const skipsPause = peer.hasPaused && first.failure?.status !== undefined;
  let outcome = await repeatAfterPause(pending, skipsPause ? 0 : PAUSE_MS, first);
  peer.hasPaused = true;
  let backOffMs = PAUSE_MS * BACK_OFF_FACTOR;
  while (statusOf(outcome) === 429 && elapsedMs() + backOffMs <= scope.timeoutMs) {
    outcome = await repeatAfterPause(pending, backOffMs, outcome);
    backOffMs *= BACK_OFF_FACTOR;
  }
  if (outcome.failure || isBusyReply(request, outcome)) peer.wastedMs += elapsedMs();
  return outcome;
}

/** Taking turns is slow, so a peer gets one timeout's worth of turns that change nothing. */
async function repeatInTurn(pending: PendingRequest, first: RequestOutcome): Promise<RequestOutcome> {
  const { peer, scope } = pending;
  const hasTurnsLeft = (): boolean => peer.wastedMs < scope.timeoutMs;
  const takeTurn = async (): Promise<RequestOutcome | undefined> => {
    // A peer that has answered none of our requests is down, and not at a limit.
    if (!peer.hasAnswered) return first;
    return hasTurnsLeft() ? repeatAlone(pending, first) : undefined;
  };
  const outcome = hasTurnsLeft() ? await peer.alone(takeTurn) : undefined;
  if (outcome) return outcome;
  // Silence has cost a whole timeout already, and a repeat would cost two more.
  return first.failure?.kind === 'silent' ? first : repeatPatiently(pending);
}

export async function sendConfirmed(pending: PendingRequest): Promise<RequestOutcome> {
  const { request, peer } = pending;
  const { value: first, ranConcurrently } = await peer.together(() => ask(pending));
  if (!isSafeToRepeat(request, first)) return first;

  // A peer may still count a connection that we have just closed, so even a lone request can be one too many.
  const mayBeOneTooMany = ranConcurrently || first.failure?.kind === 'closed';
  const mayBeOverload =
    isBusyReply(request, first) || (mayBeOneTooMany && looksLikeConnectionLimit(request, first));
  if (mayBeOverload && peer.hasAnswered) return repeatInTurn(pending, first);
  if (looksLikePacketLoss(request, first)) return repeatPatiently(pending);
  // The requests that are still under way may yet show that the peer is up.
  return mayBeOverload ? repeatInTurn(pending, first) : first;
}
