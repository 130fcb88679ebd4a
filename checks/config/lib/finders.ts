// Ready-made `find` functions for rules about fields. Each takes one pattern or several.
//
// A pattern is a path in install-config.yaml, or after `agent:` in agent-config.yaml. In it, `[]` stands for
// every item of a list and `*` for the cluster's platform: `platform.*.apiVIPs[]`, `agent:hosts[].role`.
import type { Context } from '../../../src/built-in.js';
import { isWithin, UNREADABLE } from '../../../src/config/lost-fields.js';
import type { FindingAt, Maybe } from './rules.js';

type Patterns = string | string[];
type Finder<C> = (context: C) => FindingAt[];

export interface Field {
  /** With the wildcards filled in. */
  path: string;
  /** Undefined when the field is absent or could not be read. */
  value: unknown;
  at: FindingAt['at'];
  /** How a sentence about it begins. */
  subject: string;
}

/** A text completes a sentence that begins with the field's path, as "must be a name" does. */
type Judge<T, C> = (value: T, context: C) => Maybe<string | Omit<FindingAt, 'at'>>;

function childOf(parent: unknown, key: string): unknown {
  return typeof parent === 'object' && parent !== null ? Reflect.get(parent, key) : undefined;
}

function expand(pattern: string, root: unknown): Pick<Field, 'path' | 'value'>[] {
  let fields = [{ path: '', value: root }];
  for (const [step, key] of pattern.matchAll(/\[\]|[.[]?([^.[\]]+)\]?/g)) {
    fields = fields.flatMap(({ path, value }) => {
      if (key !== undefined) return { path: path + step, value: childOf(value, key) };
      const items: unknown[] = Array.isArray(value) ? value : [];
      return items.map((item, index) => ({ path: `${path}[${index}]`, value: item }));
    });
  }
  return fields;
}

/** The fields that the patterns name, absent ones too. An absent file or list has none. */
export function fieldsAt({ install, agent, cluster }: Context, patterns: Patterns): Field[] {
  return [patterns].flat().flatMap((pattern): Field[] => {
    if (!pattern.startsWith('agent:')) {
      const fields = expand(pattern.replace('*', cluster.platform), install.value);
      return fields.map(({ path, value }) => ({ path, value, at: path, subject: path }));
    }
    if (!agent) return [];
    return expand(pattern.slice('agent:'.length), agent.value).map(({ path, value }) => ({
      path,
      value,
      at: agent.locate(path),
      subject: `In agent-config.yaml, ${path}`,
    }));
  });
}

export function isEmpty(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : value === undefined || value === '';
}

/** Judges every field that the patterns name, set or not. */
export function eachField<C extends Context>(patterns: Patterns, judge: Judge<Field, C>): Finder<C> {
  return (context) =>
    fieldsAt(context, patterns).flatMap((field) => {
      const complaint = judge(field, context);
      if (!complaint) return [];
      const { at, subject } = field;
      return typeof complaint === 'string'
        ? { at, message: `${subject} ${complaint}.` }
        : { at, ...complaint };
    });
}

/** Judges the texts that are not empty. To the installer, an empty one is not set. */
export function eachText<C extends Context>(patterns: Patterns, judge: Judge<string, C>): Finder<C> {
  return eachField(
    patterns,
    ({ value }, context) => typeof value === 'string' && value !== '' && judge(value, context),
  );
}

export function eachList<C extends Context>(patterns: Patterns, judge: Judge<unknown[], C>): Finder<C> {
  return eachField(patterns, ({ value }, context) => Array.isArray(value) && judge(value, context));
}

/** Whether the file has a value at or above this path that could not be read. The installer does see one there. */
export function isUnreadable({ cluster }: Context, at: FindingAt['at']): boolean {
  const { file, path } = typeof at === 'string' ? cluster.locate(at) : at;
  return cluster.problems.some(
    ({ kind, location }) =>
      UNREADABLE.includes(kind) && location.file === file && isWithin(path, location.path),
  );
}

function parentOf(path: string): string {
  return path.replace(/[^.]*$/, '');
}

/** List a parent before its children: those of an absent one are left out. */
export function required(patterns: Patterns): Finder<Context> {
  return (context) => {
    const absent = new Set<string>();
    return eachField(patterns, ({ path, value, at, subject }) => {
      if (!isEmpty(value) || isUnreadable(context, at)) return undefined;
      if ([...path.matchAll(/[.[]|$/g)].some(({ index }) => absent.has(path.slice(0, index))))
        return undefined;
      absent.add(path);
      // An unknown key beside it may be its name, misspelt beyond recognition.
      const dependsOn = context.cluster.problems
        .filter(({ kind, location }) => kind === 'unknown-key' && parentOf(location.path) === parentOf(path))
        .map(({ location }) => ({ check: 'config.fields' as const, target: location.path }));
      return { message: `${subject} is required, and is missing or empty.`, dependsOn };
    })(context);
  };
}

export function oneOf(patterns: Patterns, choices: string[]): Finder<Context> {
  const complaint = `must be one of ${choices.join(', ')}, in that letter case`;
  return eachText(patterns, (text) => !choices.includes(text) && complaint);
}

/** Each text that an earlier field has too. */
export function repeated(patterns: Patterns): Finder<Context> {
  return (context) => {
    const firstWith = new Map<unknown, string>();
    return eachField(patterns, ({ path, value }) => {
      const first = firstWith.get(value);
      if (first === undefined && !isEmpty(value)) firstWith.set(value, path);
      return first && `is the same as ${first}`;
    })(context);
  };
}

export function isAgent({ cluster }: Context): boolean {
  return cluster.method === 'agent';
}

export function isNotAgent(context: Context): boolean {
  return !isAgent(context);
}
