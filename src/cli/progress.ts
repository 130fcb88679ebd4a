import type { ProgressEvent } from '../engine/prepare.js';
import { groupOf } from '../model/report.js';
import type { Host } from '../probes/host.js';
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

function plainLines(stderr: Output, isStopped: () => boolean): Display {
  return (groups) =>
    Promise.all(
      [...groups].map(async ([group, finished]) => {
        await finished;
        if (!isStopped()) stderr.write(`Checked ${group}.\n`);
      }),
    );
}

/** An offline run is over before progress could be read, so it shows none. */
export async function createProgress(stderr: Output, { env }: Host, offline = false): Promise<Progress> {
  if (offline) return { show: () => {}, finish: () => Promise.resolve() };
  let stopped = false;
  const display =
    stderr.isTTY && env.TERM !== 'dumb' ? await spinners(stderr) : plainLines(stderr, () => stopped);
  const unfinished = new Map<string, () => void>();
  let shown: Promise<unknown> = Promise.resolve();
  return {
    show(event) {
      if (event.type === 'check-finished') {
        unfinished.get(event.check)?.();
        unfinished.delete(event.check);
        return;
      }
      const groups = new Map<string, Promise<void>>();
      for (const id of event.checks) {
        const finished = new Promise<void>((resolve) => unfinished.set(id, resolve));
        groups.set(groupOf(id), Promise.all([groups.get(groupOf(id)), finished]).then());
      }
      shown = display(groups);
    },
    async finish() {
      stopped = unfinished.size > 0;
      unfinished.forEach((resolve) => resolve());
      await shown;
    },
  };
}
