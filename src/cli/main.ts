import { CommanderError } from 'commander';
import { createRedactor, environmentSecrets, printable } from '../engine/redact.js';
import { UserError } from '../model/user-error.js';
import type { Io } from './io.js';
import { createProgram } from './program.js';

/** Returns the exit code. */
export async function runCli(argv: string[], io: Io): Promise<number> {
  let exitCode = 2;
  const redact = createRedactor(environmentSecrets(io.host?.env ?? process.env));
  const writeError = (text: string): void => void io.stderr.write(printable(redact(text)));
  try {
    await createProgram(io, (code) => (exitCode = code), writeError).parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (io.signal?.aborted) return 2;
    const cause = error instanceof Error ? error.message : String(error);
    writeError(`ocp-preflight: ${error instanceof UserError ? '' : 'internal error: '}${cause}\n`);
    return 2;
  }
}
