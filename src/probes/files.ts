import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { shownPath } from '../model/shown-path.js';
import type { InstallFile } from './observations.js';

const MAX_BYTES = 128 * 1024 * 1024;

export async function readInstallFile(
  directory: string | undefined,
  cwd: string,
  name: string,
): Promise<InstallFile | undefined> {
  if (directory === undefined) return undefined;
  const path = join(directory, name);
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) return undefined;
  const text = stats.size > MAX_BYTES ? undefined : await readFile(path, 'utf8').catch(() => undefined);
  return { file: shownPath(cwd, path), text, modified: stats.mtime };
}
