import { setMaxListeners } from 'node:events';
import { performance } from 'node:perf_hooks';

/** Milliseconds, or `brief`: the short wait for a probe that expects silence. */
export type Wait = number | 'brief';

/** A login gets more time: a server that asks a directory such as LDAP can be slow, and a login is never sent twice. */
export const TIMEOUTS_PER_LOGIN = 3;

const LEAST_BRIEF_MS = 1000;
const BRIEF_SHARE_OF_TIMEOUT = 1 / 5;
/** A TLS 1.2 handshake takes two round trips, and a lost packet one more. */
const BRIEF_ROUND_TRIPS = 3;
/** Time is counted in slices, so that a stall of our own, such as loading the root CAs, uses up one slice at most. */
const SLICES = 10;

/** The lifetime of one round of probes: its timeout, and everything that must end with it. */
export class Scope {
  #roundTripMs?: number;
  readonly #ended = new AbortController();

  constructor(readonly timeoutMs: number) {
    setMaxListeners(0, this.#ended.signal);
  }

  /** The longest round trip seen so far. */
  get roundTripMs(): number {
    return this.#roundTripMs ?? 0;
  }

  /** A share of the timeout, plus a few round trips. Until something has answered, the site is assumed to be far away. */
  get briefMs(): number {
    const share = Math.max(LEAST_BRIEF_MS, this.timeoutMs * BRIEF_SHARE_OF_TIMEOUT);
    const distance = this.#roundTripMs === undefined ? share : BRIEF_ROUND_TRIPS * this.#roundTripMs;
    return Math.min(this.timeoutMs, share + distance);
  }

  /** Call the returned function when the reply comes. Only idle time counts, so that our own work is not taken for latency. */
  startRoundTrip(): () => void {
    const start = performance.eventLoopUtilization();
    return () => {
      this.#roundTripMs = Math.max(this.roundTripMs, performance.eventLoopUtilization(start).idle);
    };
  }

  /** Runs `cleanUp` when the scope ends, unless the returned function is called first. */
  onEnd(cleanUp: () => void): () => void {
    const { signal } = this.#ended;
    if (signal.aborted) queueMicrotask(cleanUp);
    signal.addEventListener('abort', cleanUp, { once: true });
    return () => signal.removeEventListener('abort', cleanUp);
  }

  /** What `work` gives, or what `late` gives after the wait. Either way the signal then aborts. */
  async within<T>(wait: Wait, work: (signal: AbortSignal) => Promise<T>, late: () => T): Promise<T> {
    if (this.#ended.signal.aborted) return late();
    const finished = new AbortController();
    setMaxListeners(0, finished.signal);
    let expire = (): void => {};
    const expired = new Promise<T>((resolve) => (expire = () => resolve(late())));
    // A brief wait follows the round trips that are seen while it lasts.
    const limit = (): number => (wait === 'brief' ? this.briefMs : wait);
    const sliceMs = Math.max(1, limit() / SLICES);
    let slices = 0;
    const timer = setInterval(() => {
      if (++slices >= Math.round(limit() / sliceMs)) expire();
    }, sliceMs);
    const forget = this.onEnd(expire);
    try {
      return await Promise.race([work(finished.signal), expired]);
    } finally {
      clearInterval(timer);
      forget();
      // A reason of our own spares building a DOMException for each of thousands of probes.
      finished.abort('finished');
    }
  }

  /** Resolves after `ms`, or when the scope ends. */
  sleep(ms: number): Promise<void> {
    return this.within(
      ms,
      () => new Promise(() => {}),
      () => {},
    );
  }

  end(): void {
    this.#ended.abort();
  }
}
