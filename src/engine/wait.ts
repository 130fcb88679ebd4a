// --wait: repeats the round, with growing pauses.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Report, Result } from '../results/report.js';
import { EarlierFailures } from './earlier-failures.js';
import type { PreflightOptions } from './options.js';
import type { Runtime } from './runtime.js';

const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 15_000;

function statuses({ results }: Report): Map<string, string> {
  const nameOf = ({ check, target, node }: Result): string =>
    `${check} ${target}${node && !target.includes(node) ? ` on ${node}` : ''}`;
  return new Map(
    results.map((result) => [nameOf(result), [result.status, result.code].filter(Boolean).join(' ')]),
  );
}

function changesBetween(earlier: Report, later: Report): string[] {
  const [before, after] = [statuses(earlier), statuses(later)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => before.get(name) !== after.get(name))
    .map((name) => `${name}: ${before.get(name) ?? 'new'} -> ${after.get(name) ?? 'gone'}`);
}

/** Repeats the round until the site is ready or the time is up, and gives the last report. */
export async function untilReady(
  round: () => Promise<Report>,
  { waitMs = 0, strict = false, signal }: PreflightOptions,
  runtime: Runtime,
): Promise<Report> {
  const end = performance.now() + waitMs;
  const first = await round();
  if (waitMs === 0) return first;
  const earlier = new EarlierFailures(strict);
  let report = earlier.apply(first);
  let pause = FIRST_PAUSE_MS;
  while (report.verdict !== 'ready' && performance.now() < end) {
    const pauseMs = Math.min(pause, end - performance.now());
    runtime.onProgress?.({ type: 'waiting', report, pauseMs });
    await sleep(pauseMs, undefined, { signal });
    const next = earlier.apply(await round());
    runtime.onProgress?.({ type: 'changed', changes: changesBetween(report, next) });
    report = next;
    pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS);
  }
  return report;
}
