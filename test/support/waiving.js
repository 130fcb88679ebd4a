import assert from 'node:assert/strict';
import { printedWaivers } from './findings.js';
import { check } from './scenario.js';

/** The scenario has no verdict, and is ready with the waivers that the text report prints. */
export async function assertOpensWithPrintedWaivers(scenario) {
  const { exitCode, stdout } = await check({ ...scenario, format: 'text' });
  assert.equal(exitCode, 2, stdout);
  const waivers = printedWaivers(stdout);
  const waived = await check({ ...scenario, settings: { ...scenario.settings, waivers } });
  assert.equal(waived.exitCode, 0, waived.findings.join('\n'));
}
