import { readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { InstallFile } from './observations.js';

const MAX_BYTES = 128 * 1024 * 1024;

export async function readInstallFile(
  directory: string | undefined,
  cwd: string,
  name: string,
): Promise<InstallFile | undefined> {
  if (directory === undefined) return undefined;
  const path = join(directory, name);
  const file = relative(cwd, path).startsWith('..') ? path : relative(cwd, path);
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) return undefined;
  const text = stats.size > MAX_BYTES ? undefined : await readFile(path, 'utf8').catch(() => undefined);
  return { file, text, modified: stats.mtime };
}
