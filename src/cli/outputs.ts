import { randomBytes } from 'node:crypto';
import { access, constants, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { describeFileError } from '../input/files.js';
import { UserError } from '../model/user-error.js';
import type { InputFlags, OutputFlag } from './flags.js';

const INPUT_NAMES =
  /^((install|agent)-config\.ya?ml|\.openshift_install_state\.json|ocp-preflight\.config\.\w+|\.ocp-preflightrc)$/;

export interface OutputFile<F> extends OutputFlag<F> {
  path: string;
}

function unwritable(file: string, error: unknown): UserError {
  return new UserError(`Cannot write ${file}: ${describeFileError(error)}.`);
}

/** Called before the run, so that a bad path costs no wait. */
export async function resolveOutputs<F>(
  flags: InputFlags & { output?: OutputFlag<F>[] },
  input: string | undefined,
  cwd: string,
): Promise<OutputFile<F>[]> {
  const real = (name: string): Promise<string> =>
    realpath(resolve(cwd, name)).catch(() => resolve(cwd, name));
  const inputs = await Promise.all(
    [input, flags.config].flatMap((name) => (name === undefined ? [] : [real(name)])),
  );
  return Promise.all(
    (flags.output ?? []).map(async (output) => {
      const path = await real(output.file);
      if (inputs.includes(path) || INPUT_NAMES.test(basename(path)))
        throw new UserError(`--output would overwrite the input ${output.file}.`);
      await access(dirname(path), constants.X_OK).catch((error: unknown) =>
        Promise.reject(unwritable(output.file, error)),
      );
      return { ...output, path };
    }),
  );
}

/** Whole or not at all: a pipeline never reads half a report. */
export async function writeOutput({ file, path }: OutputFile<unknown>, content: string): Promise<void> {
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    // A device or a pipe cannot be replaced by renaming.
    if ((await stat(path).catch(() => undefined))?.isFile() === false) return await writeFile(path, content);
    await writeFile(draft, content, { flag: 'wx' });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw unwritable(file, error);
  }
}
