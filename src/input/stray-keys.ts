// Says where a key that is no field belongs.
import type { ConfigProblem } from '../config/problem.js';
import type { Shape } from '../config/shape.js';
import { distinct } from '../util/lists.js';
import { longForm, nearMiss } from '../util/near-miss.js';
import { homesOf } from './key-hints.js';

export interface Stray {
  key: string;
  path: string;
  line: number;
  /** The fields beside it that are not set. */
  unused: string[];
}

export interface Surroundings {
  /** The line of every path that the file has. */
  lines: Map<string, number>;
  /** The file's own keys. Without them, no other place is sought. */
  root?: Shape;
  otherFile?: { name: string; root: Shape };
}

function platformOf(path: string): string | undefined {
  return /\bplatform\.(\w+)\./.exec(path)?.[1];
}

/** For each `[]`, the last item that begins above the key. */
function withIndexes(home: string, { line }: Stray, lines: Surroundings['lines']): string {
  return home.split('[]').reduce((list, rest) => {
    let index = 0;
    while ((lines.get(`${list}[${index + 1}]`) ?? Infinity) <= line) index++;
    return `${list}[${index}]${rest}`;
  });
}

export function explainStray(
  stray: Stray,
  { lines, root, otherFile }: Surroundings,
): Omit<ConfigProblem, 'location'> {
  const { key, path, unused } = stray;
  const beside = (field: string): string => path.replace(/[^.]*$/, field);
  const resembles = nearMiss(key, unused);
  if (resembles) {
    const [message, fix] = [`${path} is no field, but ${resembles} is.`, `Rename it to ${resembles}.`];
    return { kind: 'near-miss', message, fix, meant: beside(resembles) };
  }

  const homes = root ? homesOf(path, key, root) : [];
  const home = homes.find((each) => {
    const platform = platformOf(each);
    return !platform || platform === platformOf(path) || lines.has(`platform.${platform}`);
  });
  if (home) {
    const meant = withIndexes(home, stray, lines);
    const fix = lines.has(meant)
      ? 'That is set already, so keep only one.'
      : 'Move it, minding the indentation.';
    return {
      kind: 'misplaced',
      message: `${path} is in the wrong place: the field is ${meant}.`,
      fix,
      meant,
    };
  }

  const [abroad] = otherFile ? homesOf(path, key, otherFile.root) : [];
  const inOtherFile = abroad ? ` ${otherFile?.name} has ${abroad}.` : '';
  if (homes[0]) {
    const platforms = distinct(homes.map(platformOf)).join(', ');
    const message = `${path} belongs to another platform (${platforms}), as in ${homes[0]}.${inOtherFile}`;
    return { kind: 'misplaced', message, fix: 'Remove it, or correct the platform.', meant: homes[0] };
  }
  const message = `${path} is no known field.${inOtherFile}`;
  const long = longForm(key, unused);
  if (long)
    return { kind: 'unknown-key', message, fix: `Rename it to ${long}, or remove it.`, meant: beside(long) };
  return { kind: 'unknown-key', message, fix: abroad ? 'Move it there, or remove it.' : 'Remove it.' };
}
