// The files that --output names.
import { randomBytes } from 'node:crypto';
import { access, constants, realpath, rename, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { describeFileError, kindOf } from '../input/files.js';
import { UserError } from '../util/user-error.js';
import type { OutputFlag } from './flags.js';
import { withoutCommands } from './runner-commands.js';

const INPUT_NAMES =
  /^((install|agent)-config\.ya?ml|\.openshift_install_state\.json|ocp-preflight\.config\.\w+|\.ocp-preflightrc)$/;

export interface OutputFile<F> extends OutputFlag<F> {
  path: string;
}

/** Such as /dev/stderr, which may lead to a log that must not be replaced. */
function isDevice(path: string): boolean {
  return /^\/dev\/(?!shm\/)/.test(path);
}

/** A device or a pipe, which is appended to and cannot be replaced. */
export async function isStream(path: string): Promise<boolean> {
  return isDevice(path) || ((await stat(path).catch(() => undefined))?.isFIFO() ?? false);
}

/** Removes an earlier run's file, or empties it if it is mounted or its directory is read-only. False if both fail. */
async function discard(path: string): Promise<boolean> {
  if (isDevice(path) || !(await stat(path).catch(() => undefined))?.isFile()) return true;
  return rm(path, { force: true })
    .catch(() => truncate(path))
    .then(
      () => true,
      () => false,
    );
}

/** Discards the old file first, since it would be taken for this run's. */
async function failToWrite(file: string, path: string, error: unknown): Promise<never> {
  const warning = (await discard(path)) ? '' : ' What it holds is not from this run, and cannot be removed.';
  throw new UserError(`Cannot write ${file}: ${describeFileError(error)}.${warning}`);
}

/** Called before the run, so that a bad path costs no wait. */
export async function resolveOutputs<F>(
  flags: OutputFlag<F>[] = [],
  inputNames: (string | undefined)[],
  cwd: string,
): Promise<OutputFile<F>[]> {
  const real = (name: string): Promise<string> =>
    realpath(resolve(cwd, name)).catch(() => resolve(cwd, name));
  const inputs = await Promise.all(inputNames.flatMap((name) => (name === undefined ? [] : [real(name)])));
  const outputs: OutputFile<F>[] = [];
  for (const output of flags) {
    const { file } = output;
    const path = isDevice(file) ? file : await real(file);
    if (file === '-') throw new UserError('--output takes a file. --format sets standard output.');
    if (inputs.includes(path) || INPUT_NAMES.test(basename(path)))
      throw new UserError(`--output would overwrite the input ${file}.`);
    if (outputs.some((each) => each.path === path)) throw new UserError(`--output names ${file} twice.`);
    if ((await kindOf(path)) === 'directory') await failToWrite(file, path, { code: 'EISDIR' });
    await access(dirname(path), isDevice(file) ? constants.X_OK : constants.W_OK).catch((error: unknown) =>
      failToWrite(file, path, error),
    );
    outputs.push({ ...output, path });
  }
  return outputs;
}

/** Whole or not at all: a pipeline never reads half a report. */
export async function writeOutput({ file, path, format }: OutputFile<string>, text: string): Promise<void> {
  const content = withoutCommands(text, format);
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    if (await isStream(path)) return await writeFile(path, content, { flag: 'a' });
    await writeFile(draft, content, { flag: 'wx' });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    await failToWrite(file, path, error);
  }
}
