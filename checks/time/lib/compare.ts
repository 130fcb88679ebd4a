import type { Finding } from '../../../src/built-in.js';

export const WARN_MS = 10_000;
const FAIL_MS = 4 * 60_000;

/** A finding, and how far that clock is ahead of this host's where it could be read. */
export type Reading = Finding & { aheadMs?: number };

export function span(ms: number): string {
  const seconds = Math.round(Math.abs(ms) / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} minutes` : `${Math.round(seconds / 3600)} hours`;
}

export function compare(target: string, clock: string, aheadMs: number, reproduce?: string): Reading {
  const gap = Math.abs(aheadMs);
  if (gap <= WARN_MS) return { status: 'pass', target, aheadMs, message: `This host agrees with ${clock}.` };
  return {
    status: gap > FAIL_MS ? 'problem' : 'warn',
    target,
    aheadMs,
    vantage: 'installer',
    code: 'clock-differs',
    message: `This host's clock is ${span(aheadMs)} ${aheadMs > 0 ? 'behind' : 'ahead of'} ${clock}.`,
    fix: 'Have both take their time from the same NTP server. Then generate any Ignition files again.',
    reproduce,
  };
}
