import type { HttpConnection } from './connection.js';

const MOST_KEPT = 16;

/** All that one machine has open at a proxy, or at a server that it reaches directly. */
export class Peer {
  /** It has sent some HTTP reply. */
  hasAnswered = false;
  /** Time spent on asking again in vain. */
  wastedMs = 0;
  /** Whether only lone requests have been made since the last pause, so that no others' links linger. */
  isSettled = false;

  #idle: { key: string; link: HttpConnection; since: number }[] = [];
  readonly #running = new Set<Promise<unknown>>();
  #started = 0;
  #lone?: Promise<unknown>;

  /** An open link for reuse. Links with the same key are interchangeable. */
  take(key: string, maxIdleMs: number): HttpConnection | undefined {
    const found = this.#idle.findLast(
      (each) => each.key === key && !each.link.socket.destroyed && performance.now() - each.since < maxIdleMs,
    );
    this.#idle = this.#idle.filter((each) => each !== found);
    return found?.link;
  }

  keep(key: string, link: HttpConnection): void {
    this.#idle.push({ key, link, since: performance.now() });
    if (this.#idle.length > MOST_KEPT) this.#idle.shift()?.link.socket.destroy();
  }

  get hasIdleLinks(): boolean {
    return this.#idle.length > 0;
  }

  closeIdleLinks(): void {
    for (const { link } of this.#idle.splice(0)) link.socket.destroy();
  }

  /** Runs `work` beside other requests, and tells whether there were any. */
  async together<T>(work: () => Promise<T>): Promise<{ value: T; ranConcurrently: boolean }> {
    while (this.#lone) await this.#lone;
    this.isSettled = false;
    const [othersOpen, turn] = [this.#running.size + this.#idle.length, ++this.#started];
    const value = work();
    const ended: Promise<unknown> = Promise.allSettled([value]).then(() => this.#running.delete(ended));
    this.#running.add(ended);
    return { value: await value, ranConcurrently: othersOpen > 0 || this.#started > turn };
  }

  /** Runs `work` once no other request is under way. Others go ahead of it until then. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    while (this.#lone || this.#running.size > 0) await (this.#lone ?? Promise.all(this.#running));
    const value = work();
    this.#lone = Promise.allSettled([value]).then(() => (this.#lone = undefined));
    return value;
  }
}
