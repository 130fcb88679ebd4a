import type { Document, Entry, ScalarTree, Tree } from '../model/document.js';
import type { ConfigProblem } from '../model/install-config.js';
import type { Location } from '../model/location.js';
import { nearMiss } from '../model/near-miss.js';
import type { Shape, Shaped } from '../model/shape.js';
import { fieldsOf, homeOf } from './key-hints.js';
import { isPlaceholder, plainValue, spellingOf } from './scalars.js';
import { showKey } from './yaml-tree.js';

export interface Reading<T> extends Document<T> {
  problems: ConfigProblem[];
  secrets: string[];
}

export interface ReadOptions {
  file: string;
  /** Whether the shape lists every field at this path, so that any other is unknown. */
  isComplete(path: string): boolean;
  /** As the installer reads it. Otherwise a string field keeps `4.20` as it is written. */
  likeInstaller: boolean;
  hasLines?: boolean;
}

/** Top-level fields whose names mean nothing deeper down. */
const TOP_LEVEL_ONLY =
  /^(pullSecret|sshKey|baseDomain|proxy|networking|additionalTrustBundle|image\w+Sources|fips|controlPlane)$/i;

/** Their absence changes the inferred method, so they must not be lost to an indentation. */
const VIP_FIELDS = /^(api|ingress)VIPs?$/i;

/** The installer hands this on unread, so its keys and types are for config.nmstate to judge. */
const IN_NMSTATE = /\bhosts\[\d+\]\.networkConfig\./;

class Reader {
  readonly problems: ConfigProblem[] = [];
  readonly secrets: string[] = [];
  readonly #lines = new Map<string, number>();

  constructor(
    private readonly root: Shape,
    private readonly options: ReadOptions,
  ) {}

  locate(path: string): Location {
    let known = path;
    while (known !== '' && !this.#lines.has(known)) known = known.replace(/(^|[.[])[^.[]*$/, '');
    return {
      file: this.options.file,
      line: this.options.hasLines === false ? undefined : this.#lines.get(known),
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
      this.#lines.set(`${path}[${index}]`, each.line);
      // An unusable item leaves an empty one, so that the others keep their places.
      return this.read(each, item, `${path}[${index}]`) ?? (typeof item === 'string' ? '' : {});
    });
  }

  #report(
    kind: ConfigProblem['kind'],
    path: string,
    message: string,
    fix: string,
    meant?: string,
  ): undefined {
    if (kind === 'placeholder' || !IN_NMSTATE.test(path))
      this.problems.push({ kind, location: this.locate(path), message, fix, meant });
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
    if (spelling === tree.text) return spelling;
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
        this.#readEntry(
          entry,
          /password/i.test(entry.key) ? 'secret' : 'any',
          `${path}.${showKey(entry.key)}`,
        ),
      ]),
    );
  }

  #readEntry({ line, value }: Entry, shape: Shape, path: string): unknown {
    this.#lines.set(path, line);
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
    for (const entry of strays)
      this.#readStray(entry, pathOf(showKey(entry.key)), this.options.isComplete(path), unused);
    return Object.fromEntries(Object.entries(map).filter(([, value]) => value !== undefined));
  }

  #readStray(entry: Entry, path: string, isComplete: boolean, unused: string[]): void {
    this.#lines.set(path, entry.line);
    const meant = nearMiss(entry.key, unused);
    const isSoughtAnywhere = isComplete || VIP_FIELDS.test(entry.key);
    const mayMove = this.options.likeInstaller && (isSoughtAnywhere || TOP_LEVEL_ONLY.test(entry.key));
    const home = mayMove ? homeOf(entry.key, this.root, isSoughtAnywhere ? 3 : 1) : undefined;
    if (meant)
      this.#report(
        'near-miss',
        path,
        `${path} is no field, but ${meant} is.`,
        `Rename it to ${meant}.`,
        path.replace(/[^.]*$/, meant),
      );
    else if (home)
      this.#report(
        'misplaced',
        path,
        `${path} is in the wrong place: the field is ${home}.`,
        'Move it, minding the indentation.',
        home,
      );
    else if (isComplete) this.#report('unknown-key', path, `${path} is no known field.`, 'Remove it.');
    else this.read(entry.value, /password/i.test(entry.key) ? 'secret' : 'any', path);
  }
}

export function readShape<S extends Shape>(tree: Tree, shape: S, options: ReadOptions): Reading<Shaped<S>> {
  const reader = new Reader(shape, options);
  const value = (reader.read(tree, shape, '') ?? {}) as Shaped<S>;
  const problems = reader.problems.sort((a, b) => (a.location.line ?? 0) - (b.location.line ?? 0));
  return { value, tree, problems, secrets: reader.secrets, locate: (path) => reader.locate(path) };
}
