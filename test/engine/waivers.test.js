import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import { ADDRESS, API_INT, outside, upi } from '../support/sites.js';

const TARGET = `${API_INT}:22623`;
const today = () => new Date().toISOString().slice(0, 10);

function run(waiver, change = () => {}, ...args) {
  const scenario = upi();
  scenario.servers[ADDRESS.api][22623] = 'refused';
  scenario.settings.waivers = [{ check: 'lb.machine-config', reason: 'opens with change 1234', ...waiver }];
  change(scenario);
  return check({ ...scenario, args: ['--only', 'dns,lb', ...args] });
}

describe('a waiver', () => {
  for (const [what, waiver] of Object.entries({
    'a check': {},
    'a target': { target: TARGET },
    'its last day': { expires: today() },
  })) {
    it(`for ${what} opens the gate, and the finding still shows`, async () => {
      const { exitCode, findings, report } = await run(waiver, undefined, '--strict');
      assert.deepEqual([exitCode, findings], [0, [`waived lb.machine-config ${TARGET} refused`]]);
      assert.match(
        report.results.find(({ status }) => status === 'waived').message,
        /refuses.*opens with change 1234$/,
      );
    });
  }

  it('stops applying once it has expired', async () => {
    const { exitCode, findings, stdout } = await run({ expires: '2020-01-31' });
    assert.deepEqual([exitCode, findings], [1, [`fail lb.machine-config ${TARGET} refused`]]);
    assert.match(stdout, /waiver expired on 2020-01-31/);
  });

  it('warns when it matches nothing', async () => {
    const { findings } = await run({ target: 'other:22623' });
    assert.deepEqual(findings, [
      `fail lb.machine-config ${TARGET} refused`,
      'warn waivers.unused waivers[0] unused-waiver',
    ]);
  });

  it('does not warn while its check is left out', async () => {
    assert.deepEqual((await run({}, undefined, '--skip', 'lb')).findings, []);
  });

  it('covers a warning, which --strict would stop at', async () => {
    const lacksTcp = (scenario) => {
      scenario.servers[ADDRESS.api][22623] = 'closes';
      scenario.nameserver.tcp = 'refused';
    };
    const waiver = { check: 'dns.servers' };
    assert.equal((await run(waiver, lacksTcp, '--strict')).exitCode, 0);
    assert.equal((await run({ ...waiver, expires: '2020-01-31' }, lacksTcp, '--strict')).exitCode, 1);
  });

  it('covers what is unverified, which then satisfies --require', async () => {
    const isOpen = ({ servers }) => (servers[ADDRESS.api][22623] = 'closes');
    const { exitCode, findings } = await run({ check: 'lb.backends' }, isOpen, '--require', 'lb.backends');
    assert.deepEqual([exitCode, findings], [0, ['waived lb.backends cluster']]);
    assert.equal((await run({ check: 'lb.config' }, isOpen, '--require', 'lb.backends')).exitCode, 2);
  });

  it('covers a required check that the flags left out', async () => {
    const { exitCode, findings } = await run({}, undefined, '--skip', 'lb', '--require', 'lb.machine-config');
    assert.deepEqual([exitCode, findings], [0, ['waived lb.machine-config cluster']]);
  });

  it('lets what depends on the finding be tried where it can be', async () => {
    const { findings } = await run({ check: 'dns.api-int' }, ({ site, workstation, records }) => {
      workstation.nameservers.push(ADDRESS.secondNameserver);
      site.nameservers[ADDRESS.secondNameserver] = { records: { ...records, [API_INT]: [] } };
    });
    assert.deepEqual(findings, [
      `fail lb.machine-config ${TARGET} refused`,
      `waived dns.api-int ${API_INT} no-data`,
    ]);
  });

  for (const [what, waiver, cause] of [
    ['without a reason', { reason: undefined }, /waivers\[0\]\.reason/],
    ['with a day that does not exist', { expires: '2027-02-30' }, /waivers\[0\]\.expires must be a date/],
  ]) {
    it(`${what} is refused`, async () => {
      const { exitCode, stderr } = await run(waiver);
      assert.equal(exitCode, 2);
      assert.match(stderr, cause);
    });
  }

  it('is called unused from outside too, where a pass leaves only the path unverified', async () => {
    const scenario = outside(upi());
    scenario.settings.waivers = [{ check: 'lb.api', target: `${API_INT}:6443`, reason: 'opens soon' }];
    const { findings, report } = await check({ ...scenario, args: ['--only', 'lb.api'] });
    assert.ok(report.unverified.some(({ target }) => target === 'node-path'));
    assert.deepEqual(findings, ['warn waivers.unused waivers[0] unused-waiver']);
  });
});
