// Narrows a search among thousands of machines to those that share a short name, an address or a MAC with the one sought.
import type { NamedMachine } from '../../formats/site-files.js';
import { distinct } from '../../util/lists.js';
import { shortName } from './names.js';

type Marks = Pick<NamedMachine, 'name' | 'address' | 'mac'>;

function keysOf({ name, address, mac }: Marks): string[] {
  return [name && shortName(name), address, mac].flatMap((key) => key || []);
}

export class MachineIndex<T> {
  readonly #places = new Map<T, number>();
  readonly #byKey = new Map<string, Set<T>>();

  static fromMachines(machines: NamedMachine[]): MachineIndex<NamedMachine> {
    const index = new MachineIndex<NamedMachine>();
    for (const machine of machines) index.add(machine, machine);
    return index;
  }

  /** An item may be added again, as more is learnt of it. */
  add(item: T, ...marks: Marks[]): void {
    if (!this.#places.has(item)) this.#places.set(item, this.#places.size);
    for (const key of marks.flatMap(keysOf))
      this.#byKey.set(key, (this.#byKey.get(key) ?? new Set<T>()).add(item));
  }

  /** In the order in which they were first added. */
  candidatesFor(...marks: Marks[]): T[] {
    const found = marks.flatMap(keysOf).flatMap((key) => [...(this.#byKey.get(key) ?? [])]);
    return distinct(found).sort((a, b) => (this.#places.get(a) ?? 0) - (this.#places.get(b) ?? 0));
  }
}
