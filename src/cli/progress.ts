import type { ProgressEvent } from '../engine/prepare.js';
import { distinct } from '../model/lists.js';
import { groupOf } from '../model/report.js';
import type { LocalHost } from '../probes/host.js';
import type { Output } from './io.js';

export interface Progress {
  show(this: void, event: ProgressEvent): void;
  /** Resolves once the terminal is as it was. */
  finish(): Promise<void>;
}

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

function plainLines(stderr: Output, isMuted: () => boolean): Display {
  return (groups) =>
    Promise.all(
      [...groups].map(async ([group, finished]) => {
        await finished;
        if (!isMuted()) stderr.write(`Checked ${group}.\n`);
      }),
    );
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

export async function createProgress(stderr: Output, { env }: LocalHost, isQuiet = false): Promise<Progress> {
  if (isQuiet) return { show: () => {}, finish: () => Promise.resolve() };
  let isMuted = false;
  const display =
    stderr.isTTY && stderr.columns && env.TERM !== 'dumb'
      ? await spinners(stderr)
      : plainLines(stderr, () => isMuted);
  const unfinished = new Map<string, () => void>();
  let shown: Promise<unknown> = Promise.resolve();
  const start = (checks: string[]): void => {
    const groups = new Map<string, Promise<void>>();
    for (const id of checks) {
      const finished = new Promise<void>((resolve) => unfinished.set(id, resolve));
      groups.set(groupOf(id), Promise.all([groups.get(groupOf(id)), finished]).then());
    }
    shown = shown.then(() => display(groups));
  };
  return {
    show(event) {
      if (event.type === 'round-started') return start(event.checks);
      if (event.type === 'check-finished') {
        unfinished.get(event.check)?.();
        unfinished.delete(event.check);
        return;
      }
      // After the first round, only changes are news.
      shown = shown.then(() => {
        isMuted = true;
        stderr.write(describeWait(event));
      });
    },
    async finish() {
      isMuted ||= unfinished.size > 0;
      unfinished.forEach((resolve) => resolve());
      await shown;
    },
  };
}
