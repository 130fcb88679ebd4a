// The library's entry. Every export here stays compatible in later releases.
import type { PreflightOptions } from './engine/options.js';
import { runPreflight } from './engine/preflight.js';
import { readLimited } from './input/files.js';
import { createSystemHost } from './probes/system/host.js';
import type { Report } from './results/report.js';

export { defineCheck } from './api.js';
export type { Check, CheckContext, PluginCause as Cause, PluginFinding as Finding, Symptom } from './api.js';
export type { Cluster } from './cluster/cluster.js';
export type { PreflightOptions } from './engine/options.js';
export type { Probes } from './probes/types.js';
export type { Report, Result } from './results/report.js';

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
