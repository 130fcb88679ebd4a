import { join, resolve } from 'node:path';
import type { Located } from '../model/location.js';
import type { Settings } from '../model/settings.js';
import { UserError } from '../model/user-error.js';
import { kindOf, readText, shownPath } from './files.js';
import { importFile } from './import-file.js';
import { readShape } from './read-shape.js';
import { SETTINGS, toSettings } from './settings-rules.js';
import { parseTree, refusal } from './yaml-tree.js';

const NAMES = [
  'ocp-preflight.config.yaml',
  'ocp-preflight.config.yml',
  'ocp-preflight.config.json',
  '.ocp-preflightrc',
];

export interface SettingsFile extends Located<Settings> {
  path?: string;
}

function parseSettings(text: string, file: string, hasLines: boolean): Located<Settings> | undefined {
  const tree = parseTree(text, file);
  if (!tree || (tree.kind === 'scalar' && tree.text === '')) return undefined;
  if (tree.kind !== 'map') throw refusal(file, undefined, 'settings must be a map of fields.');
  const second = text.split('\n').findIndex((line, index) => index >= tree.line && /^---(\s|$)/.test(line));
  if (second >= 0) throw refusal(file, second + 1, 'settings are one YAML document. Remove this "---".');
  const reading = readShape(tree, SETTINGS, { file, hasLines, likeInstaller: false, isComplete: () => true });
  const [problem] = reading.problems;
  if (problem) throw refusal(file, problem.location.line, `${problem.message} ${problem.fix}`);
  return { value: toSettings(reading), locate: reading.locate };
}

async function findSettings(cwd: string, directories: string[]): Promise<string | undefined> {
  for (const directory of directories) {
    const paths = NAMES.map((name) => join(directory, name));
    const kinds = await Promise.all(paths.map(kindOf));
    const found = paths.filter((_, index) => kinds[index] === 'file');
    if (found.length > 1)
      throw new UserError(
        `Both ${found.map((path) => shownPath(cwd, path)).join(' and ')} hold settings. Keep one, or name it with --config.`,
      );
    if (found[0]) return found[0];
  }
  return undefined;
}

async function load(cwd: string, path: string): Promise<Located<Settings> | undefined> {
  const file = shownPath(cwd, path);
  const { loadWith } = await import('./cosmiconfig.js');
  const fromText = (_path: string, text: string): unknown => parseSettings(text, file, true);
  const fromModule = async (): Promise<unknown> => {
    const module = await importFile(path).catch((error: Error) => {
      throw refusal(file, undefined, `it cannot be loaded (${error.name}).`);
    });
    return parseSettings(JSON.stringify(module.default ?? 'no default export'), file, false);
  };
  const loader = /\.[cm]?js$/.test(path) ? fromModule : fromText;
  // Names what is wrong with an unreadable or oversized file, which cosmiconfig would not.
  await readText(cwd, path);
  return (await loadWith(loader, path)) as Located<Settings> | undefined;
}

/** From the file named, else from the install directory, else from the current one. */
export async function readSettings(
  cwd: string,
  named: string | undefined,
  directory: string | undefined,
): Promise<SettingsFile> {
  const path = named === undefined ? await findSettings(cwd, [directory ?? cwd, cwd]) : resolve(cwd, named);
  const found = path === undefined ? undefined : await load(cwd, path);
  return { value: {}, locate: (field) => ({ file: 'settings', path: field }), ...found, path };
}
