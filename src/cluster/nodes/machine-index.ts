// Finds machines by short name, address or MAC, so that matching thousands of them stays fast.
import type { NamedMachine } from '../../formats/site-files.js';
import { distinct } from '../../util/lists.js';
import { shortName } from './names.js';

type Identifiers = Pick<NamedMachine, 'name' | 'address' | 'mac'>;

function keysOf({ name, address, mac }: Identifiers): string[] {
  return [name && shortName(name), address, mac].flatMap((key) => key || []);
}

export class MachineIndex<T> {
  readonly #positions = new Map<T, number>();
  readonly #byKey = new Map<string, Set<T>>();

  static fromMachines(machines: NamedMachine[]): MachineIndex<NamedMachine> {
    const index = new MachineIndex<NamedMachine>();
    for (const machine of machines) index.add(machine, machine);
    return index;
  }

  /** An item may be added again with more identifiers. */
  add(item: T, ...identifiers: Identifiers[]): void {
    if (!this.#positions.has(item)) this.#positions.set(item, this.#positions.size);
    for (const key of identifiers.flatMap(keysOf))
      this.#byKey.set(key, (this.#byKey.get(key) ?? new Set<T>()).add(item));
  }

  /** The items that share any identifier, in the order in which they were first added. */
  candidatesFor(...identifiers: Identifiers[]): T[] {
    const found = identifiers.flatMap(keysOf).flatMap((key) => [...(this.#byKey.get(key) ?? [])]);
    return distinct(found).sort((a, b) => (this.#positions.get(a) ?? 0) - (this.#positions.get(b) ?? 0));
  }
}
