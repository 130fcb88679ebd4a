import type { HttpConnection } from './connection.js';

const MAX_IDLE_CONNECTIONS = 16;

/** A proxy, or a server that is reached directly: one machine's idle connections to it, and its requests under way. */
export class Peer {
  /** The peer has sent some HTTP reply. */
  hasAnswered = false;
  /** Time spent on lone repeats that failed again. */
  wastedMs = 0;
  /** Whether only lone requests were made since the last pause, so that the peer counts no other connection of ours. */
  hasPaused = false;

  #idle: { key: string; connection: HttpConnection; since: number }[] = [];
  readonly #running = new Set<Promise<unknown>>();
  #started = 0;
  #lone?: Promise<unknown>;

  /** An open connection for reuse. Connections with the same key are interchangeable. */
  take(key: string, maxIdleMs: number): HttpConnection | undefined {
    const found = this.#idle.findLast(
      (each) =>
        each.key === key && !each.connection.socket.destroyed && performance.now() - each.since < maxIdleMs,
    );
    this.#idle = this.#idle.filter((each) => each !== found);
    return found?.connection;
  }

  keep(key: string, connection: HttpConnection): void {
    this.#idle.push({ key, connection, since: performance.now() });
    if (this.#idle.length > MAX_IDLE_CONNECTIONS) this.#idle.shift()?.connection.socket.destroy();
  }

  get hasIdleConnections(): boolean {
    return this.#idle.length > 0;
  }

  closeIdleConnections(): void {
    for (const { connection } of this.#idle.splice(0)) connection.socket.destroy();
  }

  /** Runs `work` beside other requests, and tells whether there were any. */
  async together<T>(work: () => Promise<T>): Promise<{ value: T; ranConcurrently: boolean }> {
    while (this.#lone) await this.#lone;
    this.hasPaused = false;
    const othersOpen = this.#running.size + this.#idle.length;
    const turn = ++this.#started;
    const value = work();
    const ended: Promise<unknown> = Promise.allSettled([value]).then(() => this.#running.delete(ended));
    this.#running.add(ended);
    return { value: await value, ranConcurrently: othersOpen > 0 || this.#started > turn };
  }

  /** Runs `work` once no other request is under way. Until then, new requests go ahead of it. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    while (this.#lone || this.#running.size > 0) await (this.#lone ?? Promise.all(this.#running));
    const value = work();
    this.#lone = Promise.allSettled([value]).then(() => (this.#lone = undefined));
    return value;
  }
}
