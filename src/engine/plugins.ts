// Loads the plugins that the settings name. One with a built-in check's id replaces that check.
import { resolve } from 'node:path';
import type { Check } from '../api.js';
import { importFile } from '../input/import-file.js';
import type { AnyCheck } from './any-check.js';
import { describeError, withDeadline } from './deadline.js';
import { guardPlugin } from './plugin-guard.js';
import type { Prepared } from './prepare.js';
import type { CheckFinding } from './run-check.js';

const LOAD_MS = 5000;
const ID = /^[a-z][a-z0-9-]*\.[a-z0-9][a-z0-9-]*$/;

export interface Plugins {
  /** The built-in checks that no plugin replaces, then the plugins' own. */
  checks: AnyCheck[];
  /** One for each plugin, or check of one, that cannot be used. */
  errors: CheckFinding[];
  /** For the report: one sentence for each built-in check that is replaced. */
  replacements: string[];
}

function whyUnusable(candidate: unknown, taken: AnyCheck[]): string | undefined {
  const { id, run, symptoms = [] } = Object(candidate) as Partial<Check>;
  if (typeof id !== 'string' || typeof run !== 'function')
    return 'its default export must be a check, with an id and a run function, or a list of checks';
  if (!ID.test(id)) return `the id "${id}" must read group.name, in lower case`;
  if (taken.some((check) => check.id === id)) return `an earlier check of a plugin already has the id ${id}`;
  const hasPatterns =
    Array.isArray(symptoms) &&
    symptoms.every((symptom) => symptom?.pattern instanceof RegExp && typeof symptom.cause === 'string');
  return hasPatterns
    ? undefined
    : `each symptom of ${id} needs a regular expression as its pattern, and a cause`;
}

export async function loadPlugins(
  { value, locate, directoryOf }: Prepared['settingsFile'],
  builtIn: AnyCheck[],
): Promise<Plugins> {
  const checks: AnyCheck[] = [];
  const errors: CheckFinding[] = [];
  const loaded = new Set<string>();
  for (const [index, name] of (value.plugins ?? []).entries()) {
    const file = resolve(directoryOf(`plugins[${index}]`), name);
    // A cluster's settings may name a plugin that the imported settings name too.
    if (loaded.has(file)) continue;
    loaded.add(file);
    const fail = (cause: string): void => {
      const message = `The plugin ${name} cannot be used: ${cause}`;
      errors.push({
        check: 'plugins.load',
        status: 'error',
        target: name,
        code: 'plugin-unusable',
        message,
        location: locate(`plugins[${index}]`),
      });
    };
    try {
      const module = await withDeadline(LOAD_MS, undefined, () => importFile(file));
      const candidates = [module.default].flat();
      if (candidates.length === 0) fail('it exports no check.');
      for (const candidate of candidates) {
        const reason = whyUnusable(candidate, checks);
        if (reason) fail(`${reason}.`);
        else checks.push(guardPlugin(candidate as Check, name));
      }
    } catch (error) {
      fail(describeError(error).replace(/ imported from .*/s, ''));
    }
  }
  const replaced = builtIn.filter(({ id }) => checks.some((check) => check.id === id));
  const replacements: string[] = [];
  for (const check of checks) {
    const original = replaced.find(({ id }) => id === check.id);
    if (!original) continue;
    // `--skip` of this id must still keep the other checks from logging in.
    check.needsLogin = original.needsLogin;
    replacements.push(`The plugin ${check.plugin} replaces the built-in check ${check.id}.`);
  }
  return {
    checks: [...builtIn.filter((check) => !replaced.includes(check)), ...checks],
    errors,
    replacements,
  };
}
