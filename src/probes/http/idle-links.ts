import type { Link } from './link.js';

const MOST_KEPT = 16;

/** Open connections that a later request may use. Links with the same key are interchangeable. */
export class IdleLinks {
  #idle: { key: string; link: Link; since: number }[] = [];

  take(key: string, maxIdleMs: number): Link | undefined {
    const found = this.#idle.findLast(
      (each) => each.key === key && !each.link.socket.destroyed && performance.now() - each.since < maxIdleMs,
    );
    this.#idle = this.#idle.filter((each) => each !== found);
    return found?.link;
  }

  keep(key: string, link: Link): void {
    this.#idle.push({ key, link, since: performance.now() });
    if (this.#idle.length > MOST_KEPT) this.#idle.shift()?.link.socket.destroy();
  }
}
