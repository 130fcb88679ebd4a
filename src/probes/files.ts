// Reads the install directory.
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { shownPath } from '../util/shown-path.js';
import { memoize } from './memo.js';
import type { InstallFile } from './observations.js';
import type { ProbeSetup } from './setup.js';

const MAX_BYTES = 128 * 1024 * 1024;

export const INSTALLER_NAMES = ['openshift-install', 'openshift-install-fips', 'openshift-baremetal-install'];

/** The path of an installer in the install directory. Anyone may have put it there, so it is never run. */
export async function findInstallerIn(directory: string | undefined): Promise<string | undefined> {
  if (directory === undefined) return undefined;
  for (const path of INSTALLER_NAMES.map((name) => join(directory, name))) {
    if ((await stat(path).catch(() => undefined))?.isFile()) return path;
  }
  return undefined;
}

/** Empty if the folder is missing or cannot be read. */
export async function listInstallFolder(directory: string | undefined, folder: string): Promise<string[]> {
  return directory === undefined ? [] : (await readdir(join(directory, folder)).catch(() => [])).sort();
}

export async function readInstallFile(
  directory: string | undefined,
  cwd: string,
  name: string,
  maxBytes = MAX_BYTES,
): Promise<InstallFile | undefined> {
  if (directory === undefined) return undefined;
  const path = join(directory, name);
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) return undefined;
  const text = stats.size > maxBytes ? undefined : await readFile(path, 'utf8').catch(() => undefined);
  return { file: shownPath(cwd, path), text, modified: stats.mtime };
}

export interface FileProbes {
  file(name: string): Promise<InstallFile | undefined>;
  /** The names in a folder of the install directory. */
  folder(path: string): Promise<string[]>;
}

export function createFileProbes({ directory, cwd }: ProbeSetup): FileProbes {
  return {
    file: memoize((name) => readInstallFile(directory, cwd, name)),
    folder: (path) => listInstallFolder(directory, path),
  };
}
