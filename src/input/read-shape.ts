// Reads a YAML tree by a schema. It gives the typed value, the line of each field, the problems and the secrets.
import type { Document, Entry, ScalarTree, Tree } from '../config/document.js';
import { parentPath } from '../config/paths.js';
import type { ConfigProblem } from '../config/problem.js';
import type { Shape, Shaped } from '../config/shape.js';
import type { Location } from '../util/location.js';
import { nearMiss } from '../util/near-miss.js';
import { withBrokenLoginMasked } from '../util/urls.js';
import { fieldsOf } from './key-hints.js';
import { isPlaceholder, plainValue, spellingOf, type ScalarValue } from './scalars.js';
import { explainUnknownKey, type FileKeys, type UnknownKey } from './unknown-keys.js';
import { showKey } from './yaml-tree.js';

export interface ParsedDocument<T> extends Document<T> {
  problems: ConfigProblem[];
  secrets: string[];
}

interface ReadOptions {
  file: string;
  /** As the installer reads it. Otherwise a string field keeps `4.20` as it is written. */
  likeInstaller: boolean;
  /** False for JSON that was made from something else, whose lines mean nothing to the user. */
  hasLines?: boolean;
  /** Where else an unknown key may belong. */
  otherFile?: FileKeys['otherFile'];
}

/** The installer passes networkConfig on unread, so config.nmstate checks its keys and types. */
const IN_NMSTATE = /\bhosts\[\d+\]\.networkConfig\./;

function anyOrSecret(key: string): Shape {
  return /passw(or)?d/i.test(key) ? 'secret' : 'any';
}

/** Undefined if the value does not fit the shape. */
function convertScalar(value: ScalarValue, shape: Shape): Exclude<ScalarValue, bigint> | undefined {
  const converted = typeof value === 'bigint' ? Number(value) : value;
  if (shape === 'bool') return typeof converted === 'boolean' ? converted : undefined;
  if (shape === 'int') return Number.isInteger(converted) ? converted : undefined;
  return shape === 'any' ? converted : undefined;
}

function describeShape(shape: Shape, path: string): { wanted: string; fix: string } {
  if (Array.isArray(shape)) return { wanted: 'a list', fix: 'Put each item on its own line, after "- ".' };
  if (typeof shape === 'object')
    return { wanted: 'a map', fix: 'Put its fields on the lines below, indented.' };
  if (shape === 'int') return { wanted: 'a whole number', fix: 'Write a whole number, without quotes.' };
  if (shape === 'bool') return { wanted: 'true or false', fix: 'Write true or false, without quotes.' };
  if (path.endsWith('noProxy'))
    return { wanted: 'text', fix: 'Write the entries on one line, with commas and no spaces.' };
  return { wanted: 'text', fix: 'Put the whole value in single quotes.' };
}

function describeTree(tree: Tree): string {
  if (tree.kind !== 'scalar') return `a ${tree.kind}`;
  return tree.isPlain ? 'a single value of another type' : 'quoted text';
}

class Reader {
  readonly problems: ConfigProblem[] = [];
  readonly secrets: string[] = [];
  readonly unknownKeys: UnknownKey[] = [];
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
    const { wanted, fix } = describeShape(shape, path);
    return this.#report('mistyped', path, `${path} must be ${wanted}, but it is ${describeTree(tree)}.`, fix);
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
    // In the settings, a blank is usually an empty template variable. Were it dropped, a waiver would cover every target.
    if (value === null) return !likeInstaller && shape === 'string' ? '' : undefined;
    if (likeInstaller && isPlaceholder(tree.text, shape === 'secret' || shape === 'any')) {
      return this.#report(
        'placeholder',
        path,
        `${path} still holds a placeholder or an unrendered variable.`,
        'Put in the real value. The installer expands nothing.',
      );
    }
    if (shape === 'string' || shape === 'secret') return this.#readText(tree.text, value, shape, path);
    return convertScalar(value, shape) ?? this.#mistyped(tree, shape, path);
  }

  /** The installer parses an unquoted `1.10` or `no` first, and so gets other text than was written. */
  #readText(text: string, value: ScalarValue, shape: 'string' | 'secret', path: string): string | undefined {
    const spelling = this.options.likeInstaller ? spellingOf(value) : text;
    if (spelling !== text) {
      const type = typeof value === 'boolean' ? 'boolean' : 'number';
      const result = shape === 'secret' ? 'another password' : `"${spelling}"`;
      return this.#report(
        'respelled',
        path,
        `The installer reads the unquoted ${path} as a ${type}, and gets ${result}.`,
        'Put the value in single quotes.',
      );
    }
    // A proxy's URL stays as it is written, because config.proxy checks it by Go's rules.
    const isUrl = shape === 'string' && /^[\w+-]+:\/\//.test(text) && !path.startsWith('proxy.');
    return isUrl ? withBrokenLoginMasked(text) : text;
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
    const unknownEntries: Entry[] = [];
    // Of keys that differ only in case, the installer takes the last in byte order.
    for (const entry of entries.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
      const [field, inner] = fields.find(([name]) => name.toLowerCase() === entry.key.toLowerCase()) ?? [];
      if (field === undefined || inner === undefined) unknownEntries.push(entry);
      else map[field] = this.#readEntry(entry, inner, pathOf(field));
    }
    const unsetFields = fields.map(([name]) => name).filter((name) => !(name in map));
    for (const entry of unknownEntries) {
      const at = pathOf(showKey(entry.key));
      if (IN_NMSTATE.test(at)) {
        this.#readEntry(entry, anyOrSecret(entry.key), at);
        continue;
      }
      this.lines.set(at, entry.line);
      this.unknownKeys.push({ key: entry.key, path: at, line: entry.line, unsetFields });
      // A misspelt `pasword` holds a secret too.
      this.#keepSecrets(entry.value, `${entry.key} ${nearMiss(entry.key, unsetFields)}`);
    }
    return Object.fromEntries(Object.entries(map).filter(([, value]) => value !== undefined));
  }

  /** The value of an unknown key is not checked, but its passwords must still be hidden. */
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
  const fileKeys = { lines: reader.lines, root: likeInstaller ? shape : undefined, otherFile };
  const problems = [
    ...reader.problems,
    ...reader.unknownKeys.map((unknown) => ({
      ...explainUnknownKey(unknown, fileKeys),
      location: reader.locate(unknown.path),
    })),
  ].sort((a, b) => (a.location.line ?? 0) - (b.location.line ?? 0));
  return { value, tree, problems, secrets: reader.secrets, locate: (path) => reader.locate(path) };
}
