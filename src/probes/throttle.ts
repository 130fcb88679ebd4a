/**
 * Limits how many probes are under way at once. If a probe times out and no other probe was answered meanwhile,
 * the waiting probes are given up. So a network that drops everything costs one timeout, and not one per batch.
 */
export class Throttle {
  #free: number;
  #answers = 0;
  #waiting: ((admitted: boolean) => void)[] = [];

  constructor(limit: number) {
    this.#free = limit;
  }

  /** Undefined when the probe was given up without being tried. */
  async run<T>(probe: () => Promise<T>, isSilence: (value: T) => boolean): Promise<T | undefined> {
    if (this.#free > 0) this.#free--;
    else if (!(await this.#waitForPlace())) return undefined;
    const answersBefore = this.#answers;
    try {
      const value = await probe();
      if (!isSilence(value)) this.#answers++;
      else if (this.#answers === answersBefore) this.#waiting.splice(0).forEach((admit) => admit(false));
      return value;
    } finally {
      const next = this.#waiting.shift();
      if (next) next(true);
      else this.#free++;
    }
  }

  /** False when the probe is given up. */
  #waitForPlace(): Promise<boolean> {
    return new Promise((admit) => this.#waiting.push(admit));
  }
}
