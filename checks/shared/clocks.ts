// Compares this host's clock with one other clock.
import type { Finding } from '../../src/built-in.js';
import { passed } from './findings.js';

export const WARN_MS = 10_000;
export const FAIL_MS = 4 * 60_000;

/** A finding, and how far the other clock is ahead of this host's, if it could be read. */
export interface ClockReading {
  finding: Finding;
  aheadMs?: number;
}

export function describeDuration(ms: number): string {
  const seconds = Math.round(Math.abs(ms) / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} minutes` : `${Math.round(seconds / 3600)} hours`;
}

export function compareClock(
  target: string,
  clock: string,
  aheadMs: number,
  reproduce?: string,
): ClockReading {
  const gap = Math.abs(aheadMs);
  if (gap <= WARN_MS) return { aheadMs, finding: passed(target, `This host agrees with ${clock}.`) };
  const finding: Finding = {
    status: 'problem',
    target,
    vantage: 'installer',
    code: 'clock-differs',
    survivable:
      gap > FAIL_MS
        ? undefined
        : 'The install usually finishes, since the nodes take longer than that to boot.',
    message: `This host's clock is ${describeDuration(aheadMs)} ${aheadMs > 0 ? 'behind' : 'ahead of'} ${clock}.`,
    fix: 'Have both clocks take their time from the same NTP server. Then generate any Ignition files again.',
    reproduce,
  };
  return { aheadMs, finding };
}
