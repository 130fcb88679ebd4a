import assert from 'node:assert/strict';
import { render } from '../../../src/report/render.ts';
import { exitCodeFor, printedWaivers } from '../../support/findings.js';
import { withLab } from './lab.js';
import { SECRETS } from './sites.js';

function describeProblems({ problems = [] }) {
  return problems
    .map(({ status, check, target, code, message }) => `${status} ${check} ${target} ${code}: ${message}`)
    .join('\n');
}

/** Blocked results are left out unless `expected` lists one, since a dead server blocks so many. */
export function assertFindings(outcome, expected) {
  const listsBlocked = expected.some((finding) => finding.startsWith('blocked'));
  const mayBlock = expected.length > 0 && !listsBlocked;
  const actual = outcome.findings.filter((finding) => !(mayBlock && finding.startsWith('blocked')));
  assert.deepEqual(
    actual.toSorted(),
    expected.toSorted(),
    `${describeProblems(outcome)}\n${outcome.report ? '' : outcome.stderr}`,
  );
  assert.equal(outcome.exitCode, exitCodeFor(expected));
  for (const secret of SECRETS)
    assert.ok(!(outcome.stdout + outcome.stderr).includes(secret), 'a secret was printed');
}

/**
 * A healthy site, one change, and every failure and warning expected. `says` is matched against the
 * first one's message, and `shows` against what its `reproduce` command prints on the installer host.
 */
export function scenario(title, healthy, change, expected, { says, shows, then } = {}) {
  it(title, () => {
    const site = healthy();
    change(site);
    return withLab(site, async (lab) => {
      const outcome = await lab.check();
      assertFindings(outcome, expected);
      const first = outcome.problems[outcome.findings.indexOf(expected[0])];
      if (says) assert.match(first.message, says);
      if (shows) {
        const { user, password } = site.proxy?.login ?? {};
        const login = site.reproduceLogin ?? `${user}:${password}`;
        const { stdout, stderr } = await lab.run(['bash', '--norc', '-c', first.reproduce], {
          PROXY_LOGIN: login,
        });
        assert.match(stdout + stderr, shows, `${first.reproduce}\n${stdout}${stderr}`);
      }
      await then?.(lab, outcome, first);
    });
  });
}

/** Every site given to `healthy`, for the benchmark. */
export const healthySites = [];

/** What is inconclusive opens with the waivers that the report prints, and the to-do list is short. */
async function assertUsable(lab, { report, exitCode }) {
  const text = render(report, 'text', { colour: false, verbose: false });
  assert.ok((text.split('Not verified:')[1]?.match(/^ {2}- /gm) ?? []).length <= 4, text);
  if (exitCode === 0) return;
  lab.description.settings.waivers = printedWaivers(text);
  assert.equal((await lab.check()).exitCode, 0);
}

export function healthy(title, site, change = () => {}, warnings = [], more = {}) {
  healthySites.push({ title, site, change, warnings });
  const then = async (lab, ...seen) => {
    await more.then?.(lab, ...seen);
    await assertUsable(lab, ...seen);
  };
  scenario(title, site, change, warnings, { ...more, then });
}
