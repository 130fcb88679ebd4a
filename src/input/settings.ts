// Finds the settings file, and reads it together with the files that it imports.
import { dirname, join, resolve } from 'node:path';
import type { Settings } from '../config/settings.js';
import { pick, pickList } from '../util/json.js';
import type { Located, Location } from '../util/location.js';
import { shownPath } from '../util/shown-path.js';
import { UserError } from '../util/user-error.js';
import { createExplorer } from './cosmiconfig.js';
import { fileError, isPipe, kindOf, readText } from './files.js';
import { importFile } from './import-file.js';
import { noSettings, SettingsLoader, type LoadedSettings } from './settings-loader.js';
import { toSettings } from './settings-rules.js';

const NAMES = [
  'ocp-preflight.config.yaml',
  'ocp-preflight.config.yml',
  'ocp-preflight.config.json',
  '.ocp-preflightrc',
];

export interface SettingsFile extends Located<Settings> {
  /** Where a relative path in a field such as `plugins[0]` starts: at the file that holds the field. */
  directoryOf(this: void, field: string): string;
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

async function search(
  cwd: string,
  directories: Set<string>,
  loader: SettingsLoader,
): Promise<LoadedSettings> {
  const explorer = createExplorer(NAMES, (path, text) => loader.load(path, text));
  for (const directory of directories) {
    if ((await kindOf(directory)) === undefined) continue;
    await refuseUnusable(cwd, directory);
    const found = explorer.search(directory);
    if (found) return found.isEmpty ? noSettings() : (found.config as LoadedSettings);
  }
  return noSettings();
}

async function defaultExportAsJson(path: string, file: string): Promise<string> {
  const module = await importFile(path).catch((error: Error) => {
    throw fileError(file, undefined, `it cannot be loaded (${error.name}).`);
  });
  return JSON.stringify(typeof module.default === 'object' ? module.default : 'not a map');
}

/** cosmiconfig opens the file again, so it is called only for `$import`. A pipe can be read only once. */
async function loadNamed(cwd: string, path: string, loader: SettingsLoader): Promise<LoadedSettings> {
  const file = shownPath(cwd, path);
  const text = await readText(cwd, path);
  if (text.trim() === '') return noSettings();
  const own = /\.[cm]?js$/.test(path)
    ? loader.load(path, await defaultExportAsJson(path, file), false)
    : loader.load(path, text);
  if (!own.$import?.length) return own;

  const explorer = createExplorer(NAMES, (each, eachText) =>
    each === path ? own : loader.load(each, eachText),
  );
  const merged = (await isPipe(path)) ? null : explorer.load(path);
  if (!merged || merged.isEmpty)
    throw fileError(file, undefined, 'settings from a pipe cannot use $import. Put them in a file.');
  return merged.config as LoadedSettings;
}

/** A single value is the last file's that sets it. A list is all the files' lists, one after another. */
function locateMerged(files: LoadedSettings['files'], path: string): Location {
  const [, field = path, index, rest = ''] = /^([^[]+)\[(\d+)\](.*)$/.exec(path) ?? [];
  const keys = field.split('.');
  if (index !== undefined) {
    let indexInFile = Number(index);
    for (const { value, locate } of files) {
      const { length } = pickList(value, ...keys);
      if (indexInFile < length) return locate(`${field}[${indexInFile}]${rest}`);
      indexInFile -= length;
    }
  }
  const source = files.findLast(({ value }) => pick(value, ...keys) !== undefined) ?? files.at(-1);
  return source?.locate(path) ?? { file: 'settings', path };
}

/**
 * From the file named, else from the install directory, else from the current one. `onImport` hears of each
 * file that `$import` names, even if the settings are then refused.
 */
export async function readSettings(
  cwd: string,
  named: string | undefined,
  directory: string | undefined,
  onImport: (path: string) => void = () => {},
): Promise<SettingsFile> {
  const loader = new SettingsLoader(cwd, onImport);
  const { value, files } = await (named === undefined
    ? search(cwd, new Set([directory ?? cwd, cwd]), loader)
    : loadNamed(cwd, resolve(cwd, named), loader));
  if (loader.errors[0]) throw loader.errors[0];
  const locate = (path: string): Location => locateMerged(files, path);
  return {
    value: toSettings({ value, locate }),
    locate,
    directoryOf: (field) => resolve(cwd, dirname(locate(field).file)),
  };
}
