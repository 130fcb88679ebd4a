// Shows progress on standard error: spinners in a terminal, and plain lines in a log.
import type { ProgressEvent } from '../engine/runtime.js';
import type { LocalHost } from '../probes/host.js';
import { groupOf } from '../results/report.js';
import { distinct } from '../util/lists.js';
import type { Output } from './io.js';

export interface Progress {
  show(this: void, event: ProgressEvent): void;
  /** Resolves once the terminal is as it was. */
  finish(): Promise<void>;
}

/** Calls `tick` at this interval, until the function that it returns is called. */
export type Repeat = (tick: () => void, intervalMs: number) => () => void;

/** A run that takes this long is slow. */
const SLOW_MS = 3000;
/** When more checks than this are running, only their groups are named. */
const MOST_NAMED = 3;

const repeatByTimer: Repeat = (tick, intervalMs) => {
  const timer = setInterval(tick, intervalMs).unref();
  return () => clearInterval(timer);
};

/** Shows the groups of one round, each until its promise resolves. */
type Display = (groups: Map<string, Promise<void>>) => Promise<unknown>;

async function spinners(stderr: Output): Promise<Display> {
  const { Listr, ListrLogger, ProcessOutput } = await import('listr2');
  const stream = stderr as NodeJS.WriteStream;
  return (groups) =>
    new Listr(
      [...groups].map(([group, finished]) => ({ title: `Checking ${group}`, task: () => finished })),
      {
        concurrent: true,
        forceTTY: true,
        registerSignalListeners: false,
        rendererOptions: {
          clearOutput: true,
          logger: new ListrLogger({
            processOutput: new ProcessOutput(stream, stream, { leaveEmptyLine: false }),
          }),
        },
      },
    ).run();
}

function describeWait(event: Extract<ProgressEvent, { type: 'waiting' | 'changed' }>): string {
  if (event.type === 'changed') return event.changes.map((change) => `Changed: ${change}\n`).join('');
  const { results, unverified } = event.report;
  const open = [
    ...results.filter(({ status }) => status === 'fail'),
    ...unverified.filter(({ required }) => required),
  ];
  const which = open.length > 0 ? ` (${distinct(open.map(({ check }) => check)).join(', ')})` : '';
  return `Not ready yet${which}. Trying again in ${Math.ceil(event.pauseMs / 1000)} s.\n`;
}

/** For a log: nothing in a quick run, and in a slow one a line whenever what it waits for has changed. */
function inLines(stderr: Output, repeat: Repeat): Progress {
  let unfinished: Set<string> | undefined;
  let [said, beforeChecks] = ['', 'the checks to start'];
  const stop = repeat(() => {
    const checks = [...(unfinished ?? [])];
    const names = checks.length > MOST_NAMED ? distinct(checks.map(groupOf)) : checks;
    const awaited = unfinished ? names.join(', ') : beforeChecks;
    if (awaited !== '' && awaited !== said) stderr.write(`Still waiting for ${awaited}.\n`);
    said = awaited;
  }, SLOW_MS);
  return {
    show(event) {
      if (event.type === 'preparing') beforeChecks = event.awaited;
      else if (event.type === 'round-started') unfinished = new Set(event.checks);
      else if (event.type === 'check-finished') unfinished?.delete(event.check);
      else {
        // After the first round, only changes are printed.
        stop();
        stderr.write(describeWait(event));
      }
    },
    finish: () => Promise.resolve(stop()),
  };
}

function inTerminal(stderr: Output, display: Display): Progress {
  const unfinished = new Map<string, () => void>();
  let shown: Promise<unknown> = Promise.resolve();
  let hasStarted = false;
  const start = (checks: string[]): void => {
    hasStarted = true;
    const groups = new Map<string, Promise<void>>();
    for (const id of checks) {
      const finished = new Promise<void>((resolve) => unfinished.set(id, resolve));
      groups.set(groupOf(id), Promise.all([groups.get(groupOf(id)), finished]).then());
    }
    shown = shown.then(() => display(groups));
  };
  return {
    show(event) {
      if (event.type === 'preparing')
        return void (hasStarted || stderr.write(`Waiting for ${event.awaited}.\n`));
      if (event.type === 'round-started') return start(event.checks);
      if (event.type === 'check-finished') {
        unfinished.get(event.check)?.();
        unfinished.delete(event.check);
        return;
      }
      shown = shown.then(() => stderr.write(describeWait(event)));
    },
    async finish() {
      unfinished.forEach((resolve) => resolve());
      await shown;
    },
  };
}

export async function createProgress(
  stderr: Output,
  { env }: LocalHost,
  isQuiet = false,
  repeat = repeatByTimer,
): Promise<Progress> {
  if (isQuiet) return { show: () => {}, finish: () => Promise.resolve() };
  return stderr.isTTY && stderr.columns && env.TERM !== 'dumb'
    ? inTerminal(stderr, await spinners(stderr))
    : inLines(stderr, repeat);
}
