import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { check } from './scenario.js';

/** The scenario has no verdict, and is ready with the waivers that the text report prints. */
export async function assertOpensWithPrintedWaivers(scenario) {
  const { exitCode, stdout } = await check({ ...scenario, format: 'text' });
  assert.equal(exitCode, 2, stdout);
  const [block] = /^ *waivers:\n( +(- check|target|reason): .*\n)+/m.exec(stdout);
  const waived = await check({ ...scenario, settings: { ...scenario.settings, ...parse(block) } });
  assert.equal(waived.exitCode, 0, waived.findings.join('\n'));
}
