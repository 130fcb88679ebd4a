#!/usr/bin/env node
import { runCli } from './main.js';

const SIGNAL_EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
/** Time to log out of vCenter after a signal. */
const CLEAN_UP_MS = 1500;

const interrupt = new AbortController();
let signalExitCode: number | undefined;
for (const [signal, exitCode] of Object.entries(SIGNAL_EXIT_CODES)) {
  process.on(signal, () => {
    if (interrupt.signal.aborted) process.exit(exitCode);
    signalExitCode = exitCode;
    interrupt.abort();
    setTimeout(() => process.exit(exitCode), CLEAN_UP_MS);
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

// Should the event loop drain before a verdict, the gate stays shut.
process.exitCode = 2;
const io = {
  cwd: process.cwd(),
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  signal: interrupt.signal,
};
void runCli(process.argv.slice(2), io).then(async (exitCode) => {
  await Promise.all(
    [io.stdout, io.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  setImmediate(() => process.exit(signalExitCode ?? (reportIsLost ? 2 : exitCode)));
});
