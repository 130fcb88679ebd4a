import assert from 'node:assert/strict';
import { exitCodeFor } from './findings.js';
import { check, SHORT_TIMEOUT } from './scenario.js';

function wordsOf({ message, fix, reproduce, evidence = [] }) {
  return [message, fix, reproduce, ...evidence].join('\n');
}

function checksBlockedIn(findings) {
  const blocked = findings.filter((each) => each.startsWith('blocked '));
  return [...new Set(blocked.map((each) => each.split(' ')[1]))].sort();
}

/**
 * One test for each case. A case starts from a healthy site (`on`, else `healthy`) and has:
 * - `when`: its title;
 * - `change(scenario)`: what it alters;
 * - `finds`: every failure, inconclusive finding, warning and error, so that a false alarm fails as surely as a miss. Where it
 *   lists a blocked result, it lists all of that check's;
 * - `blocks`: the id of every other check with a blocked result (blocked.js has the usual sets);
 * - `says`: patterns for the findings' messages, fixes, commands and evidence;
 * - `waits`: true when it meets silence;
 * - `also(outcome)`: further assertions.
 */
export function testCases(healthy, cases) {
  for (const { when, on = healthy, change, finds, blocks = [], says = [], waits, also } of cases) {
    it(when, async () => {
      const scenario = on();
      change?.(scenario);
      if (waits) scenario.args.push(...SHORT_TIMEOUT);
      const outcome = await check(scenario);

      assert.ok(outcome.report, outcome.stderr);
      const listed = checksBlockedIn(finds);
      const isCompared = (each) => checksBlockedIn([each]).every((id) => listed.includes(id));
      assert.deepEqual(outcome.findings.filter(isCompared), finds.toSorted());
      assert.deepEqual(checksBlockedIn(outcome.findings), [...new Set([...listed, ...blocks])].sort());
      assert.equal(outcome.exitCode, exitCodeFor(finds));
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
