import { distance } from 'fastest-levenshtein';

/** The choice most like an inventory name or path, if any is like it at all. */
export function nearest(wanted: string, choices: string[]): string | undefined {
  const last = (path: string): string => path.toLowerCase().split('/').at(-1) ?? '';
  const gap = (choice: string): number => distance(last(wanted), last(choice));
  const similar = choices.filter((choice) => choices.length === 1 || gap(choice) <= last(wanted).length / 2);
  return similar.sort((a, b) => gap(a) - gap(b) || distance(wanted, a) - distance(wanted, b))[0];
}
