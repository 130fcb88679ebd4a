import type { PreflightOptions } from './engine/options.js';
import { runPreflight } from './engine/preflight.js';
import { readLimited } from './input/files.js';
import type { Report } from './model/report.js';
import { createSystemHost } from './probes/system/host.js';

export * from './api.js';
export type { PreflightOptions } from './engine/options.js';
export type { Report, Result, Status, Unverified } from './model/report.js';

/** Runs the checks and returns the report. It prints nothing, and rejects when the input cannot be read. */
export async function preflight(options: PreflightOptions = {}): Promise<Report> {
  const host = createSystemHost(process.env);
  try {
    return await runPreflight(options, {
      host,
      cwd: process.cwd(),
      readStdin: () => readLimited(process.stdin, 'standard input'),
    });
  } finally {
    host.close();
  }
}
