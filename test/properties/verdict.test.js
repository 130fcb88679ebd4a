// What holds for every report, over the sites' faults in pairs, with random waivers and flags.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { EarlierFailures } from '../../src/engine/earlier-failures.ts';
import { toShownReport } from '../../src/report/shown.ts';
import { renderText } from '../../src/report/text.ts';
import { SITES, WARNINGS } from '../support/faults.js';
import { printedWaivers, statusOf } from '../support/findings.js';
import { holds } from '../support/property.js';
import { check } from '../support/scenario.js';
import { outside } from '../support/sites.js';
import { sshInto } from '../support/ssh.js';

const RUNS = 15;
const SEVERITY = { fail: 3, inconclusive: 2, warn: 1 };
const GROUPS = ['config', 'dns', 'lb', 'boot', 'net', 'proxy', 'egress', 'registry', 'vsphere', 'time'];

/** A site, where it is seen from, two of its faults and some warnings. */
const situations = fc.constantFrom(...Object.keys(SITES)).chain((site) => {
  const fault = fc.constantFrom(...SITES[site].faults);
  const warnings = fc.subarray(Object.keys(WARNINGS), { maxLength: 2 });
  return fc.record({
    site: fc.constant(site),
    isOutside: fc.boolean(),
    faults: fc.tuple(fault, fault),
    warnings,
  });
});
/** Picks from a list that is not known until the site has been checked. */
const pickers = fc.array(fc.boolean(), { minLength: 7, maxLength: 7 });
const pick = (items, picker) => items.filter((_, index) => picker[index % picker.length]);
const flags = fc.subarray([
  ['--strict'],
  ['--require', 'dns'],
  ['--allow', 'dhcp'],
  ['--allow', 'bmc-login'],
]);

function build({ site, faults, warnings = [] }) {
  const scenario = SITES[site].build();
  for (const [, , change] of faults) change(scenario);
  for (const name of warnings) WARNINGS[name](scenario);
  return scenario;
}

async function runAfresh({ isOutside, waivers = [], args = [], without = [], env, ...situation }) {
  const scenario = build(situation);
  if (isOutside) outside(scenario);
  for (const kind of without) delete scenario.settings.siteFiles?.[kind];
  scenario.settings.waivers = waivers.map(({ check, target }) => ({ check, target, reason: 'a test' }));
  const { report, exitCode, stderr } = await check({ ...scenario, env, args: args.flat() });
  assert.ok(report, stderr);
  const results = report.results.map((each) => ({ ...each, status: statusOf(report, each) }));
  assert.deepEqual(having(results, 'error'), []);
  return { report, results, exitCode };
}

const outcomes = new Map();

/** The properties share a seed, so they ask for many of the same runs. */
async function run(situation) {
  // A long search would only fill the memory.
  if (process.env.FUZZ_RUNS) return runAfresh(situation);
  const {
    site,
    faults,
    warnings = [],
    isOutside = false,
    waivers = [],
    args = [],
    without = [],
    env,
  } = situation;
  const numbers = faults.map((fault) => SITES[site].faults.indexOf(fault));
  const key = JSON.stringify([site, numbers, warnings, isOutside, waivers.map(nameOf), args, without, env]);
  if (!outcomes.has(key)) outcomes.set(key, await runAfresh(situation));
  return structuredClone(outcomes.get(key));
}

const nameOf = ({ check, target }) => `${check} (${target})`;
const having = (results, ...statuses) => results.filter(({ status }) => statuses.includes(status));
const problems = (results) => having(results, 'fail', 'inconclusive', 'warn');
const severityOf = (results, name) =>
  Math.max(0, ...results.filter((each) => nameOf(each) === name).map(({ status }) => SEVERITY[status] ?? 0));
const blockerOf = ({ message }) => /^Waits on (.*)\.$/.exec(message)[1];

describe('the verdict', function () {
  this.timeout(120_000);

  for (const [site, { faults }] of Object.entries(SITES)) {
    it(`is ready for ${site} with every warning, and not with any one fault`, async () => {
      assert.deepEqual(problems((await run({ site, faults: [] })).results), []);
      assert.equal((await run({ site, faults: [], warnings: Object.keys(WARNINGS) })).exitCode, 0);
      for (const fault of faults) {
        const { results } = await run({ site, faults: [fault] });
        const [check, target] = fault;
        assert.deepEqual(having(results, 'fail', 'inconclusive').map(nameOf), [nameOf({ check, target })]);
      }
    });
  }

  holds(
    'follows from the results, and a waiver with a target covers that target alone',
    [situations, pickers, flags],
    async (situation, picker, args) => {
      const before = await run({ ...situation, args });
      const waivers = pick(problems(before.results), picker).filter(
        ({ check }) => check !== 'waivers.unused',
      );
      const { results, report, exitCode } = await run({ ...situation, args, waivers });
      const covered = waivers.map(nameOf);
      for (const each of having(results, 'waived')) assert.ok(covered.includes(nameOf(each)), nameOf(each));
      for (const name of problems(before.results)
        .map(nameOf)
        .filter((each) => !covered.includes(each)))
        assert.ok(severityOf(results, name) >= severityOf(before.results, name), `${name} was lowered`);
      const failing = args.flat().includes('--strict') ? problems(results) : having(results, 'fail');
      const isOpen = !report.unverified.some(({ required }) => required);
      assert.equal(exitCode, failing.length > 0 ? 1 : isOpen ? 0 : 2);
    },
    RUNS,
  );

  holds(
    'hides a finding only behind another that is unwaived and at least as severe',
    [situations, pickers],
    async (situation, picker) => {
      const waivers = pick(problems((await run(situation)).results), picker);
      const { results } = await run({ ...situation, waivers });
      const blocked = having(results, 'blocked');
      // With every problem waived, each hidden finding comes out, or waits on another that did.
      const bared = await run({ ...situation, waivers: [...waivers, ...problems(results)] });
      for (const each of blocked) {
        const severity = severityOf(results, blockerOf(each));
        assert.ok(severity > 0, `${nameOf(each)} waits on nothing that is shown`);
        assert.ok(severity >= severityOf(bared.results, nameOf(each)), `${nameOf(each)} is the more severe`);
      }
    },
    RUNS,
  );

  holds(
    'never exits 0 for a fault, whatever is added: another fault, warnings, their waivers, site files and flags',
    [situations, fc.subarray(['haproxy', 'dhcpd']), flags],
    async (situation, without, args) => {
      const [fault, other] = situation.faults;
      const alone = await run({ ...situation, faults: [fault], warnings: [], without });
      const own = [...problems(alone.results), ...having(alone.results, 'blocked')].map(nameOf);
      const beside = await run({ ...situation, faults: [other] });
      const waivers = problems(beside.results).filter((each) => !own.includes(nameOf(each)));
      const { exitCode } = await run({ ...situation, waivers, args });
      assert.ok(alone.exitCode === 0 || exitCode !== 0);
    },
    RUNS,
  );

  holds(
    'never exits 0 for a fault under --via',
    [situations],
    async (situation) => {
      // The fake ssh needs a nameserver to relay to.
      fc.pre(situation.faults.every(([, target]) => target !== 'nameservers'));
      const ssh = await sshInto(build(situation));
      try {
        const { exitCode } = await run({
          ...situation,
          env: { PATH: ssh.directory },
          args: ['--via=helper'],
        });
        assert.notEqual(exitCode, 0);
      } finally {
        await ssh.close();
      }
    },
    RUNS,
  );

  holds(
    'opens with the waivers that it prints, where nothing failed',
    [situations],
    async (anywhere) => {
      const situation = { ...anywhere, isOutside: true };
      const waivers = [];
      let outcome = await run(situation);
      for (; outcome.exitCode === 1; outcome = await run({ ...situation, waivers }))
        waivers.push(...having(outcome.results, 'fail'));
      const text = renderText(toShownReport(outcome.report), { colour: false, verbose: false });
      const printed = printedWaivers(text);
      assert.equal(printed.length > 0, outcome.exitCode === 2);
      const { exitCode, results } = await run({ ...situation, waivers: [...waivers, ...printed] });
      assert.deepEqual([exitCode, results.filter(({ check }) => check === 'waivers.unused')], [0, []]);
    },
    RUNS,
  );

  holds(
    'ends a wait only when what failed has passed',
    [situations],
    async (situation) => {
      const [fault, other] = situation.faults;
      const first = await run({ ...situation, faults: [fault] });
      const own = having(first.results, 'fail', 'inconclusive');
      // Whatever else the second fault brings is waived, so only the first can hold the gate.
      const both = await run(situation);
      const others = [...problems(both.results), ...both.report.unverified];
      const waivers = others.filter((each) => !own.map(nameOf).includes(nameOf(each)));
      const earlier = new EarlierFailures(false);
      earlier.apply(first.report);
      const later = await run({ ...situation, faults: [fault, other], waivers });
      assert.notEqual(earlier.apply(later.report).verdict, 'ready');
      assert.equal(earlier.apply((await run({ ...situation, faults: [] })).report).verdict, 'ready');
    },
    RUNS,
  );

  holds(
    'is ready only when something was established, and each required check passed or is waived',
    [situations, fc.subarray(GROUPS, { minLength: 1, maxLength: 2 }), fc.boolean()],
    async (faulty, groups, isRequired) => {
      const situation = { ...faulty, faults: [] };
      const args = ['--only', groups.join(), ...(isRequired ? ['--require', groups.join()] : [])];
      const { results, report, exitCode } = await run({ ...situation, args });
      const established = having(results, 'pass', 'warn').map(({ check }) => check);
      if (exitCode === 0) assert.notDeepEqual(established, []);
      const open = report.unverified.filter(({ check }) => results.some((each) => each.check === check));
      if (isRequired) assert.equal(exitCode === 0, open.length === 0);
      const waived = await run({ ...situation, args, waivers: open });
      assert.equal(waived.exitCode, 0);
      assert.deepEqual(new Set(having(waived.results, 'waived').map(nameOf)), new Set(open.map(nameOf)));
    },
    RUNS,
  );
});
