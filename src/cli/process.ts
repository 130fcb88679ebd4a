// Runs the command as this process: its signals, streams and exit code.
import { Console } from 'node:console';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { Writable } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { passToRunningCheck } from '../engine/uncaught-errors.js';
import { runCli } from './main.js';
import { withoutCommands } from './runner-commands.js';

/** For scripts/save-code-cache.js. */
export { runCli };

const SIGNAL_EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
const NO_VERDICT = 2;
/** Time to log out of vCenter after a signal. */
const CLEAN_UP_MS = 1500;
const BEFORE_HTTP_CONNECT = 'undici:client:beforeConnect';

/**
 * V8 takes longer to optimise undici's WebAssembly parser than a run takes to use it, and the exit waits for that:
 * a run takes about a quarter longer. A changed flag makes V8 reject the cached code of Node's own modules, so the
 * flag is set as late as possible, at the first HTTP connection.
 */
function leaveParserUnoptimised(): void {
  unsubscribe(BEFORE_HTTP_CONNECT, leaveParserUnoptimised);
  setFlagsFromString('--liftoff-only');
}

/** The first signal aborts the run and leaves it time to clean up. A second signal exits at once. */
function abortOnSignals(onSignal: (exitCode: number) => void): AbortSignal {
  const interrupt = new AbortController();
  for (const [signal, exitCode] of Object.entries(SIGNAL_EXIT_CODES)) {
    process.on(signal, () => {
      if (interrupt.signal.aborted) process.exit();
      onSignal(exitCode);
      interrupt.abort();
      setTimeout(() => process.exit(), CLEAN_UP_MS);
    });
  }
  return interrupt.signal;
}

/** Sends what a plugin logs to standard error, so that it stays out of the report, and removes its secrets. */
function redirectConsole(redact: (text: string) => string): void {
  const toStderr = new Writable({
    write(chunk: Buffer, _encoding, done) {
      process.stderr.write(withoutCommands(redact(chunk.toString())));
      done();
    },
  });
  globalThis.console = new Console(toStderr);
}

export function runProcess(): void {
  subscribe(BEFORE_HTTP_CONNECT, leaveParserUnoptimised);
  let signalExitCode: number | undefined;
  const signal = abortOnSignals((exitCode) => (signalExitCode = exitCode));

  // A reader that went away, such as `head`, does not change the verdict. A full disk loses the report.
  let reportIsLost = false;
  process.stderr.on('error', () => {});
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE' || reportIsLost) return;
    reportIsLost = true;
    process.stderr.write(`ocp-preflight: cannot write to standard output (${code}).\n`);
  });

  let redact = (text: string): string => text;
  redirectConsole((text) => redact(text));

  // A process that ends before its verdict never exits with 0, even if a plugin calls process.exit(0).
  let verdictExitCode = NO_VERDICT;
  process.on('exit', () => {
    process.exitCode = signalExitCode ?? (reportIsLost ? NO_VERDICT : verdictExitCode);
  });
  process.on('uncaughtException', (error) => {
    if (passToRunningCheck(error)) return;
    // The error's message may hold a secret, so only its name is shown.
    process.stderr.write(`ocp-preflight: internal error (${error?.name}).\n`);
    process.exit();
  });

  const io = {
    cwd: process.cwd(),
    openStdin: () => process.stdin,
    stdout: process.stdout,
    stderr: process.stderr,
    signal,
    onRedactor: (known: typeof redact) => void (redact = known),
  };
  void runCli(process.argv.slice(2), io).then(async (exitCode) => {
    verdictExitCode = exitCode;
    await Promise.all(
      [io.stdout, io.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
    );
    setImmediate(() => process.exit());
  });
}
