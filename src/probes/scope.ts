import { setMaxListeners } from 'node:events';

/** How long to wait where silence is the expected answer. */
const BRIEF_MS = 1000;
/** Time is counted in slices, so that a stall of our own, such as loading the roots, uses up one at most. */
const SLICES = 10;

/** The lifetime of one round of probes: its timeout, and everything that must end with it. */
export class Scope {
  readonly briefMs: number;
  readonly #ended = new AbortController();

  constructor(readonly timeoutMs: number) {
    this.briefMs = Math.min(timeoutMs, BRIEF_MS);
    setMaxListeners(0, this.#ended.signal);
  }

  /** Runs `cleanUp` when the scope ends, unless the returned function is called first. */
  onEnd(cleanUp: () => void): () => void {
    const { signal } = this.#ended;
    if (signal.aborted) queueMicrotask(cleanUp);
    signal.addEventListener('abort', cleanUp, { once: true });
    return () => signal.removeEventListener('abort', cleanUp);
  }

  /** What `work` gives, or what `late` gives after `ms`. Either way the signal then aborts. */
  async within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>, late: () => T): Promise<T> {
    if (this.#ended.signal.aborted) return late();
    const finished = new AbortController();
    setMaxListeners(0, finished.signal);
    let expire = (): void => {};
    const expired = new Promise<T>((resolve) => (expire = () => resolve(late())));
    let slicesLeft = SLICES;
    const timer = setInterval(() => --slicesLeft === 0 && expire(), ms / SLICES);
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

  end(): void {
    this.#ended.abort();
  }
}
