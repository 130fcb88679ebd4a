/**
 * Bounds how many probes are under way at once. When one meets silence and nothing else was heard in
 * all that time, those still waiting are given up, so a dark network does not cost a timeout per batch.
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
    else if (!(await new Promise<boolean>((admit) => this.#waiting.push(admit)))) return undefined;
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
}
