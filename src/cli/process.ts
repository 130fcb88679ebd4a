// Runs the command as this process: its signals, streams and exit code.
import { Console } from 'node:console';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { Writable } from 'node:stream';
import { passToRunningCheck } from '../engine/uncaught-errors.js';
import { runCli } from './main.js';
import { withoutCommands } from './runner-commands.js';

/** For the build, which makes the code cache from runs of its own. */
export { runCli };

const SIGNAL_EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
/** Time to log out of vCenter after a signal. */
const CLEAN_UP_MS = 1500;
const FIRST_HTTP = 'undici:client:beforeConnect';

/**
 * V8 takes longer to optimise undici's WebAssembly parser than a run takes to use it, and the exit waits for that.
 * A changed flag voids the compiled code that comes with Node's own modules, so it is set as late as can be.
 */
function leaveParserUnoptimised(): void {
  unsubscribe(FIRST_HTTP, leaveParserUnoptimised);
  process.getBuiltinModule('node:v8').setFlagsFromString('--liftoff-only');
}

export function runProcess(): void {
  subscribe(FIRST_HTTP, leaveParserUnoptimised);
  const interrupt = new AbortController();
  let signalExitCode: number | undefined;
  for (const [signal, exitCode] of Object.entries(SIGNAL_EXIT_CODES)) {
    process.on(signal, () => {
      if (interrupt.signal.aborted) process.exit();
      signalExitCode = exitCode;
      interrupt.abort();
      setTimeout(() => process.exit(), CLEAN_UP_MS);
    });
  }

  // A reader that went away, such as `head`, does not change the verdict. A full disk loses the report.
  let reportIsLost = false;
  process.stderr.on('error', () => {});
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
    if (code === 'EPIPE' || reportIsLost) return;
    reportIsLost = true;
    process.stderr.write(`ocp-preflight: cannot write to standard output (${code}).\n`);
  });

  // What a plugin logs stays out of the report, and loses its secrets.
  let redact = (text: string): string => text;
  globalThis.console = new Console(
    new Writable({
      write: (chunk: Buffer, _encoding, done) =>
        done(void process.stderr.write(withoutCommands(redact(chunk.toString())))),
    }),
  );

  // The gate stays shut however the process ends before its verdict, a plugin's process.exit(0) included.
  let verdictExitCode = 2;
  process.on('exit', () => (process.exitCode = signalExitCode ?? (reportIsLost ? 2 : verdictExitCode)));
  process.on('uncaughtException', (error) => {
    if (passToRunningCheck(error)) return;
    // Its message has not been through redaction.
    process.stderr.write(`ocp-preflight: internal error (${error?.name}).\n`);
    process.exit();
  });

  const io = {
    cwd: process.cwd(),
    openStdin: () => process.stdin,
    stdout: process.stdout,
    stderr: process.stderr,
    signal: interrupt.signal,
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
