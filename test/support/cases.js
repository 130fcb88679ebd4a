import assert from 'node:assert/strict';
import { check, SHORT_TIMEOUT } from './scenario.js';
import { VCENTER } from './sites.js';

/** What waits when the nodes have no way to the internet. */
export const WAY_OUT_BLOCKED = ['blocked egress.hosts *', 'blocked registry.auth quay.io:443'];

/** What waits when there is no vCenter session. */
export const VCENTER_READS_BLOCKED = [
  'vsphere.esxi',
  'vsphere.inventory',
  'vsphere.privileges',
  'vsphere.version',
  'time.clock',
].map((id) => `blocked ${id} ${VCENTER}`);

/** Folds the blocked targets of a check into one line, where `expected` has 'blocked <check> *'. */
function fold(findings, expected) {
  const lineFor = (finding) => `${finding.split(' ', 2).join(' ')} *`;
  const isFolded = (finding) => finding.startsWith('blocked ') && expected.includes(lineFor(finding));
  const folded = new Set(findings.filter(isFolded).map(lineFor));
  return [...findings.filter((finding) => !isFolded(finding)), ...folded].sort();
}

function wordsOf({ message, fix, reproduce, evidence = [] }) {
  return [message, fix, reproduce, ...evidence].join('\n');
}

/**
 * One test for each case. A case starts from a healthy site (`on`, else `healthy`) and has:
 * - `when`: its title;
 * - `change(scenario)`: what it alters;
 * - `finds`: every finding, so that a false alarm fails as surely as a miss;
 * - `says`: patterns for the findings' messages, fixes, commands and evidence;
 * - `waits`: true when it meets silence;
 * - `also(outcome)`: further assertions.
 */
export function testCases(healthy, cases) {
  for (const { when, on = healthy, change, finds, says = [], waits, also } of cases) {
    it(when, async () => {
      const scenario = on();
      change?.(scenario);
      if (waits) scenario.args.push(...SHORT_TIMEOUT);
      const outcome = await check(scenario);

      assert.ok(outcome.report, outcome.stderr);
      assert.deepEqual(fold(outcome.findings, finds), finds.toSorted());
      assert.equal(outcome.exitCode, finds.some((finding) => finding.startsWith('fail ')) ? 1 : 0);
      const problems = outcome.report.results.filter(({ status }) => status === 'fail' || status === 'warn');
      for (const pattern of [says].flat()) assert.match(problems.map(wordsOf).join('\n'), pattern);
      also?.(outcome);
    });
  }
}

/** Each of one check's results as 'status target', in the report's order. */
export function resultsOf({ report }, id) {
  return report.results
    .filter(({ check }) => check === id)
    .map(({ status, target }) => `${status} ${target}`);
}
