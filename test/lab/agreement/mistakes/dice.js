import { createHash } from 'node:crypto';

/** Gives `pick(items)`. The same words give the same picks. */
export function dice(...words) {
  let throws = 0;
  return (items) => {
    const hash = createHash('sha256').update(JSON.stringify([...words, throws++]));
    return items[hash.digest().readUInt32BE() % items.length];
  };
}
