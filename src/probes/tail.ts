/** Keeps the last `count` bytes of a file that arrives in parts. */
export class Tail {
  readonly #parts: Buffer[] = [];
  #kept = 0;

  constructor(private readonly count: number) {}

  add(part: Buffer): void {
    this.#parts.push(part);
    this.#kept += part.length;
    while (this.#kept - (this.#parts[0]?.length ?? 0) >= this.count)
      this.#kept -= this.#parts.shift()?.length ?? 0;
  }

  bytes(): Buffer {
    return Buffer.concat(this.#parts).subarray(-this.count);
  }
}
