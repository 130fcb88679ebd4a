// Explains an unknown key: it is misspelt, at the wrong level, or belongs to another platform or file.
import type { ConfigProblem } from '../config/problem.js';
import type { Shape } from '../config/shape.js';
import { distinct } from '../util/lists.js';
import { longForm, nearMiss } from '../util/near-miss.js';
import { placesForKey } from './key-hints.js';

export interface UnknownKey {
  key: string;
  path: string;
  line: number;
  /** The fields beside it that are not set. */
  unsetFields: string[];
}

export interface FileKeys {
  /** The line of every path that the file has. */
  lines: Map<string, number>;
  /** The file's schema. Without it, no other place is suggested. */
  root?: Shape;
  otherFile?: { name: string; root: Shape };
}

function platformOf(path: string): string | undefined {
  return /\bplatform\.(\w+)\./.exec(path)?.[1];
}

/** Fills each `[]` with the index of the last list item that begins above the key. */
function withIndexes(place: string, { line }: UnknownKey, lines: FileKeys['lines']): string {
  return place.split('[]').reduce((list, rest) => {
    let index = 0;
    while ((lines.get(`${list}[${index + 1}]`) ?? Infinity) <= line) index++;
    return `${list}[${index}]${rest}`;
  });
}

type Explanation = Omit<ConfigProblem, 'location'>;

function siblingPath({ path }: UnknownKey, field: string): string {
  return path.replace(/[^.]*$/, field);
}

function asNearMiss(unknown: UnknownKey): Explanation | undefined {
  const field = nearMiss(unknown.key, unknown.unsetFields);
  if (!field) return undefined;
  return {
    kind: 'near-miss',
    message: `${unknown.path} is not a field, but ${field} is.`,
    fix: `Rename it to ${field}.`,
    meant: siblingPath(unknown, field),
  };
}

/** A place under another platform counts only if the file has that platform's section. */
function asMisplaced(
  unknown: UnknownKey,
  places: string[],
  lines: FileKeys['lines'],
): Explanation | undefined {
  const place = places.find((each) => {
    const platform = platformOf(each);
    return !platform || platform === platformOf(unknown.path) || lines.has(`platform.${platform}`);
  });
  if (!place) return undefined;
  const meant = withIndexes(place, unknown, lines);
  return {
    kind: 'misplaced',
    message: `${unknown.path} is in the wrong place: the field is ${meant}.`,
    fix: lines.has(meant)
      ? 'That field is set already, so keep only one.'
      : 'Move it, and check the indentation.',
    meant,
  };
}

export function explainUnknownKey(unknown: UnknownKey, { lines, root, otherFile }: FileKeys): Explanation {
  const { key, path, unsetFields } = unknown;
  const misspelt = asNearMiss(unknown);
  if (misspelt) return misspelt;
  const places = root ? placesForKey(path, key, root) : [];
  const misplaced = asMisplaced(unknown, places, lines);
  if (misplaced) return misplaced;

  const [placeInOtherFile] = otherFile ? placesForKey(path, key, otherFile.root) : [];
  const otherFileHint = placeInOtherFile ? ` ${otherFile?.name} has ${placeInOtherFile}.` : '';
  if (places[0]) {
    const platforms = distinct(places.map(platformOf)).join(', ');
    const message = `${path} belongs to another platform (${platforms}), as in ${places[0]}.${otherFileHint}`;
    return { kind: 'misplaced', message, fix: 'Remove it, or correct the platform.', meant: places[0] };
  }
  const message = `${path} is not a known field.${otherFileHint}`;
  const long = longForm(key, unsetFields);
  if (long)
    return {
      kind: 'unknown-key',
      message,
      fix: `Rename it to ${long}, or remove it.`,
      meant: siblingPath(unknown, long),
    };
  return {
    kind: 'unknown-key',
    message,
    fix: placeInOtherFile ? 'Move it there, or remove it.' : 'Remove it.',
  };
}
