import { join, resolve } from 'node:path';
import type { Settings } from '../config/settings.js';
import type { Located } from '../util/location.js';
import { shownPath } from '../util/shown-path.js';
import { UserError } from '../util/user-error.js';
import { search } from './cosmiconfig.js';
import { kindOf, readText } from './files.js';
import { importFile } from './import-file.js';
import { readShape } from './read-shape.js';
import { SETTINGS, toSettings } from './settings-rules.js';
import { fileError, parseTree } from './yaml-tree.js';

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
  if (tree.kind !== 'map') throw fileError(file, undefined, 'settings must be a map of fields.');
  const second = text.split('\n').findIndex((line, index) => index >= tree.line && /^---(\s|$)/.test(line));
  if (second >= 0) throw fileError(file, second + 1, 'settings are one YAML document. Remove this "---".');
  const reading = readShape(tree, SETTINGS, { file, hasLines, likeInstaller: false });
  const [problem] = reading.problems;
  if (problem) throw fileError(file, problem.location.line, `${problem.message} ${problem.fix}`);
  return { value: toSettings(reading), locate: reading.locate };
}

/** cosmiconfig would take the first of two files, pass over an unreadable one, and read an endless one. */
async function refuseUnusable(cwd: string, directory: string): Promise<void> {
  const paths = NAMES.map((name) => join(directory, name));
  const kinds = await Promise.all(paths.map(kindOf));
  const found = paths.filter((_, index) => kinds[index] === 'file');
  if (found.length > 1)
    throw new UserError(
      `Both ${found.map((path) => shownPath(cwd, path)).join(' and ')} hold settings. Keep one, or name it with --config.`,
    );
  if (found[0]) await readText(cwd, found[0]);
}

async function searchFor(cwd: string, directories: Iterable<string>): Promise<Partial<SettingsFile>> {
  for (const directory of directories) {
    await refuseUnusable(cwd, directory);
    const found = await search(directory, NAMES, (path, text) =>
      parseSettings(text, shownPath(cwd, path), true),
    );
    if (found) return { ...found.config, path: found.filepath };
  }
  return {};
}

/** Read only once, since it may be a pipe. */
async function loadNamed(cwd: string, path: string): Promise<Partial<SettingsFile>> {
  const file = shownPath(cwd, path);
  const text = await readText(cwd, path);
  if (text.trim() === '') return { path };
  if (!/\.[cm]?js$/.test(path)) return { ...parseSettings(text, file, true), path };
  const module = await importFile(path).catch((error: Error) => {
    throw fileError(file, undefined, `it cannot be loaded (${error.name}).`);
  });
  return { ...parseSettings(JSON.stringify(module.default ?? 'no default export'), file, false), path };
}

/** From the file named, else from the install directory, else from the current one. */
export async function readSettings(
  cwd: string,
  named: string | undefined,
  directory: string | undefined,
): Promise<SettingsFile> {
  const found = await (named === undefined
    ? searchFor(cwd, new Set([directory ?? cwd, cwd]))
    : loadNamed(cwd, resolve(cwd, named)));
  return { value: {}, locate: (field) => ({ file: 'settings', path: field }), ...found };
}
