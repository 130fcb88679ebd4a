// Ready-made `find` functions for rules about fields:
//
//   find: required('metadata.name')
//   find: oneOf('publish', ['External', 'Internal'])
//   find: eachText('agent:hosts[].hostname', (name) => name.length > 63 && 'is too long')
//
// Each takes one pattern or several. A pattern is a path in install-config.yaml or, after `agent:`, in
// agent-config.yaml. `[]` stands for every item of a list, and `*` for the cluster's platform.
import type { Context, Location } from '../../../src/built-in.js';
import { UNREADABLE } from '../../../src/config/lost-fields.js';
import { isWithin, parentPath, pathAndAncestors, PLAIN_VALUES, walk } from '../../../src/config/paths.js';
import type { Maybe, Violation } from './rules.js';

export type Patterns = string | string[];
export type Finder<C = Context> = (context: C) => Violation[];

/** One field that a pattern names. */
export interface Field {
  /** The pattern, with `[]` and `*` filled in. */
  path: string;
  /** Undefined when the field is absent or could not be read. */
  value: unknown;
  at: Location;
  /** How a message about the field begins: its path, after the file's name if that is agent-config.yaml. */
  subject: string;
}

/**
 * Says what is wrong with a value, or returns false. A string ends a sentence that begins with the field's
 * path, as "must be a name" does. Return an object to write the whole message, or to add a fix.
 */
type Test<Value, C> = (value: Value, context: C) => Maybe<string | Omit<Violation, 'at'>>;

const AGENT_PREFIX = 'agent:';

/** The fields that the patterns name, set or not. An absent file or list has no fields. */
export function fieldsAt({ install, agent, cluster }: Context, patterns: Patterns): Field[] {
  return [patterns].flat().flatMap((pattern) => {
    const isInAgentConfig = pattern.startsWith(AGENT_PREFIX);
    const file = isInAgentConfig ? agent : install;
    if (!file) return [];
    const inFile = pattern.replace(AGENT_PREFIX, '').replace('*', cluster.platform);
    return walk(file.value, inFile, PLAIN_VALUES).map(({ path, value }) => ({
      path,
      value,
      at: file.locate(path),
      subject: isInAgentConfig ? `In agent-config.yaml, ${path}` : path,
    }));
  });
}

/** Builds patterns: `under(['a', 'b'], 'x', 'y')` gives `a.x`, `a.y`, `b.x` and `b.y`. */
export function under(parents: Patterns, ...fields: string[]): string[] {
  return [parents].flat().flatMap((parent) => fields.map((field) => `${parent}.${field}`));
}

/** The value of one field. Undefined when it is absent or could not be read. */
export function valueAt(context: Context, path: string): unknown {
  return fieldsAt(context, path)[0]?.value;
}

export function isEmpty(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : value === undefined || value === '';
}

/** Whether a value at or above this place is written, but could not be read. The installer does see a value there. */
export function isUnreadable({ cluster }: Context, { file, path }: Location): boolean {
  return cluster.problems.some(
    ({ kind, location }) =>
      UNREADABLE.includes(kind) && location.file === file && isWithin(path, location.path),
  );
}

/** Tests every field that the patterns name, set or not. */
export function eachField<C extends Context>(patterns: Patterns, test: Test<Field, C>): Finder<C> {
  return (context) =>
    fieldsAt(context, patterns).flatMap((field) => {
      const problem = test(field, context);
      if (!problem) return [];
      if (typeof problem === 'string') return { at: field.at, message: `${field.subject} ${problem}.` };
      return { at: field.at, ...problem };
    });
}

/** Tests the fields that hold text. An empty text is left out, since the installer treats it as not set. */
export function eachText<C extends Context>(patterns: Patterns, test: Test<string, C>): Finder<C> {
  return eachField(
    patterns,
    ({ value }, context) => typeof value === 'string' && value !== '' && test(value, context),
  );
}

/** Tests the fields that hold a list, each list as a whole. */
export function eachList<C extends Context>(patterns: Patterns, test: Test<unknown[], C>): Finder<C> {
  return eachField(patterns, ({ value }, context) => Array.isArray(value) && test(value, context));
}

/** An unknown key beside a missing field may be that field's name, badly misspelt. */
function unknownKeysBeside({ cluster }: Context, path: string): Violation['dependsOn'] {
  return cluster.problems
    .filter(({ kind, location }) => kind === 'unknown-key' && parentPath(location.path) === parentPath(path))
    .map(({ location }) => ({ check: 'config.fields', target: location.path }));
}

/** Finds the fields that are missing or empty. List a section before its fields: if it is missing, they are not reported. */
export function required(patterns: Patterns): Finder {
  return (context) => {
    const missing = new Map<string, Field>();
    for (const field of fieldsAt(context, patterns)) {
      if (!isEmpty(field.value) || isUnreadable(context, field.at)) continue;
      const isReported = pathAndAncestors(field.path).some((path) => missing.has(path));
      if (!isReported) missing.set(field.path, field);
    }
    return [...missing.values()].map(({ path, at, subject }) => ({
      at,
      message: `${subject} is required, but is missing or empty.`,
      dependsOn: unknownKeysBeside(context, path),
    }));
  };
}

/** Whether `required` would report this field. */
export function isMissing(context: Context, path: string): boolean {
  return required(path)(context).length > 0;
}

/** Finds each text that is not one of the choices. */
export function oneOf(patterns: Patterns, choices: string[]): Finder {
  const problem = `must be one of ${choices.join(', ')} (case-sensitive)`;
  return eachText(patterns, (text) => !choices.includes(text) && problem);
}

/** Finds each field that has the same value as an earlier one. */
export function repeated(patterns: Patterns): Finder {
  return (context) => {
    const firstPathOf = new Map<unknown, string>();
    return eachField(patterns, ({ path, value }) => {
      const first = firstPathOf.get(value);
      if (first === undefined && !isEmpty(value)) firstPathOf.set(value, path);
      return first && `is the same as ${first}`;
    })(context);
  };
}

/** Finds each list that is longer than the limit. */
export function atMost(patterns: Patterns, limit: number): Finder {
  return eachList(
    patterns,
    ({ length }) =>
      length > limit && `has ${length} entries, but at most ${limit} ${limit === 1 ? 'is' : 'are'} allowed`,
  );
}

/** Like `repeated`, within each of these lists. */
export function repeatedIn(lists: string[]): Finder {
  return (context) => fieldsAt(context, lists).flatMap(({ path }) => repeated(`${path}[]`)(context));
}
