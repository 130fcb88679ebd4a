import type { Document, Entry, ScalarTree, Tree } from '../config/document.js';
import { parentPath } from '../config/paths.js';
import type { ConfigProblem } from '../config/problem.js';
import type { Shape, Shaped } from '../config/shape.js';
import type { Location } from '../util/location.js';
import { nearMiss } from '../util/near-miss.js';
import { withBrokenLoginMasked } from '../util/urls.js';
import { fieldsOf } from './key-hints.js';
import { isPlaceholder, plainValue, spellingOf } from './scalars.js';
import { explainStray, type Stray, type Surroundings } from './stray-keys.js';
import { showKey } from './yaml-tree.js';

export interface ParsedDocument<T> extends Document<T> {
  problems: ConfigProblem[];
  secrets: string[];
}

export interface ReadOptions {
  file: string;
  /** As the installer reads it. Otherwise a string field keeps `4.20` as it is written. */
  likeInstaller: boolean;
  hasLines?: boolean;
  /** Where else a stray key may belong. */
  otherFile?: Surroundings['otherFile'];
}

/** The installer hands this on unread, so its keys and types are for config.nmstate to judge. */
const IN_NMSTATE = /\bhosts\[\d+\]\.networkConfig\./;

function anyOrSecret(key: string): Shape {
  return /passw(or)?d/i.test(key) ? 'secret' : 'any';
}

class Reader {
  readonly problems: ConfigProblem[] = [];
  readonly secrets: string[] = [];
  readonly strays: Stray[] = [];
  readonly lines = new Map<string, number>();

  constructor(private readonly options: ReadOptions) {}

  locate(path: string): Location {
    let known = path;
    while (known !== '' && !this.lines.has(known)) known = parentPath(known);
    return {
      file: this.options.file,
      line: this.options.hasLines === false ? undefined : this.lines.get(known),
      path,
    };
  }

  read(tree: Tree, shape: Shape, path: string): unknown {
    if (tree.kind === 'scalar' && shape === 'secret') this.secrets.push(tree.text);
    if (tree.kind === 'scalar') return this.#readScalar(tree, shape, path);
    const isFreeMap = tree.kind === 'map' && typeof shape === 'object' && '*' in shape;
    if (shape === 'any' || isFreeMap) return this.#readAny(tree, path);
    if (tree.kind === 'map' && typeof shape === 'object' && !Array.isArray(shape))
      return this.#readMap(tree.entries, shape, path);
    if (tree.kind !== 'list' || !Array.isArray(shape)) return this.#mistyped(tree, shape, path);
    const [item] = shape as readonly [Shape];
    return tree.items.map((each, index) => {
      this.lines.set(`${path}[${index}]`, each.line);
      // An unusable item leaves an empty one, so that the others keep their places.
      return this.read(each, item, `${path}[${index}]`) ?? (typeof item === 'string' ? '' : {});
    });
  }

  #report(kind: ConfigProblem['kind'], path: string, message: string, fix: string): undefined {
    if (kind === 'placeholder' || !IN_NMSTATE.test(path))
      this.problems.push({ kind, location: this.locate(path), message, fix });
    return undefined;
  }

  #mistyped(tree: Tree, shape: Shape, path: string): undefined {
    const wanted =
      typeof shape === 'object'
        ? Array.isArray(shape)
          ? 'a list'
          : 'a map'
        : ({ int: 'a whole number', bool: 'true or false' }[shape as string] ?? 'text');
    const found =
      tree.kind === 'scalar' ? (tree.isPlain ? 'a single other value' : 'quoted text') : `a ${tree.kind}`;
    const fixes: Record<string, string> = {
      'a list': 'Put each item on its own line, after "- ".',
      'a map': 'Put its fields on the lines below, indented.',
      text: path.endsWith('noProxy')
        ? 'Write the entries on one line, with commas and no spaces.'
        : 'Put the whole value in single quotes.',
    };
    return this.#report(
      'mistyped',
      path,
      `${path} must be ${wanted}, but it is ${found}.`,
      fixes[wanted] ?? `Write ${wanted}, without quotes.`,
    );
  }

  #readScalar(tree: Tree & ScalarTree, shape: Shape, path: string): unknown {
    const { likeInstaller } = this.options;
    if (tree.isCutShort && shape === 'secret') {
      return this.#report(
        'cut-short',
        path,
        `YAML reads part of the unquoted ${path} as a tag, an anchor or a comment, and drops it.`,
        'Put the value in single quotes.',
      );
    }
    const value = tree.isPlain ? plainValue(tree.text) : tree.text;
    // In the settings a blank is an empty template variable, and must not widen a waiver.
    if (value === null) return likeInstaller || shape !== 'string' ? undefined : '';
    if (likeInstaller && isPlaceholder(tree.text, shape === 'secret' || shape === 'any')) {
      return this.#report(
        'placeholder',
        path,
        `${path} still holds a placeholder or an unrendered variable.`,
        'Put in the real value. The installer expands nothing.',
      );
    }
    if (shape === 'any') return typeof value === 'bigint' ? Number(value) : value;
    if (shape === 'bool' && typeof value === 'boolean') return value;
    if (shape === 'int' && ['bigint', 'number'].includes(typeof value) && Number.isInteger(Number(value)))
      return Number(value);
    if (shape !== 'string' && shape !== 'secret') return this.#mistyped(tree, shape, path);
    const spelling = likeInstaller ? spellingOf(value) : tree.text;
    // A proxy's URL is judged as it is written, by Go's rules.
    const isUrl = shape === 'string' && /^[\w+-]+:\/\//.test(tree.text) && !path.startsWith('proxy.');
    if (spelling === tree.text) return isUrl ? withBrokenLoginMasked(spelling) : spelling;
    const result = shape === 'secret' ? 'another password' : `"${spelling}"`;
    return this.#report(
      'respelled',
      path,
      `The installer reads the unquoted ${path} as a ${typeof value === 'boolean' ? 'boolean' : 'number'}, and gets ${result}.`,
      'Put the value in single quotes.',
    );
  }

  #readAny(tree: Exclude<Tree, ScalarTree>, path: string): unknown {
    if (tree.kind === 'list') return this.read(tree, ['any'], path);
    return Object.fromEntries(
      tree.entries.map((entry) => [
        entry.key,
        this.#readEntry(entry, anyOrSecret(entry.key), `${path}.${showKey(entry.key)}`),
      ]),
    );
  }

  #readEntry({ line, value }: Entry, shape: Shape, path: string): unknown {
    this.lines.set(path, line);
    return this.read(value, shape, path);
  }

  #readMap(entries: Entry[], shape: Shape, path: string): unknown {
    const fields = fieldsOf(shape);
    const pathOf = (key: string): string => (path === '' ? key : `${path}.${key}`);
    const map: Record<string, unknown> = {};
    const strays: Entry[] = [];
    // Of keys that differ only in case, the installer takes the last in byte order.
    for (const entry of entries.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
      const [field, inner] = fields.find(([name]) => name.toLowerCase() === entry.key.toLowerCase()) ?? [];
      if (field === undefined || inner === undefined) strays.push(entry);
      else map[field] = this.#readEntry(entry, inner, pathOf(field));
    }
    const unused = fields.map(([name]) => name).filter((name) => !(name in map));
    for (const entry of strays) {
      const at = pathOf(showKey(entry.key));
      if (IN_NMSTATE.test(at)) {
        this.#readEntry(entry, anyOrSecret(entry.key), at);
        continue;
      }
      this.lines.set(at, entry.line);
      this.strays.push({ key: entry.key, path: at, line: entry.line, unused });
      this.#keepSecrets(entry.value, `${entry.key} ${nearMiss(entry.key, unused)}`);
    }
    return Object.fromEntries(Object.entries(map).filter(([, value]) => value !== undefined));
  }

  /** What lies under a stray key is not judged, but its passwords must still be hidden. */
  #keepSecrets(tree: Tree, key: string): void {
    if (tree.kind === 'map') for (const entry of tree.entries) this.#keepSecrets(entry.value, entry.key);
    else if (tree.kind === 'list') for (const item of tree.items) this.#keepSecrets(item, key);
    else if (anyOrSecret(key) === 'secret') this.secrets.push(tree.text);
  }
}

export function readShape<S extends Shape>(
  tree: Tree,
  shape: S,
  options: ReadOptions,
): ParsedDocument<Shaped<S>> {
  const reader = new Reader(options);
  // A top-level field that is missing points at the start of the document.
  reader.lines.set('', tree.line);
  const value = (reader.read(tree, shape, '') ?? {}) as Shaped<S>;
  const { likeInstaller, otherFile } = options;
  const surroundings = { lines: reader.lines, root: likeInstaller ? shape : undefined, otherFile };
  const problems = [
    ...reader.problems,
    ...reader.strays.map((stray) => ({
      ...explainStray(stray, surroundings),
      location: reader.locate(stray.path),
    })),
  ].sort((a, b) => (a.location.line ?? 0) - (b.location.line ?? 0));
  return { value, tree, problems, secrets: reader.secrets, locate: (path) => reader.locate(path) };
}
