import assert from 'node:assert/strict';
import { printedWaivers } from '../support/findings.js';
import { check } from '../support/scenario.js';
import * as sites from '../support/sites.js';

const { ADDRESS, API_INT, APPS, behindProxy, outside, upi } = sites;
const TARGET = `${API_INT}:22623`;

function keptOut(more) {
  const scenario = outside(upi());
  scenario.servers[ADDRESS.api][22623] = 'refused';
  return check({ ...scenario, ...more });
}

describe('an inconclusive finding', () => {
  it('is a warning with a required entry in JSON, and names what would settle it', async () => {
    const { exitCode, report } = await keptOut();
    const [result, ...others] = report.results.filter(({ status }) => status === 'warn');
    const required = report.unverified.filter((entry) => entry.required);
    assert.deepEqual([exitCode, report.verdict, result.target, others], [2, 'no-verdict', TARGET, []]);
    assert.deepEqual(
      required.map(({ check, target }) => [check, target]),
      [['lb.machine-config', TARGET]],
    );
    assert.match(result.fix, /--via[^]*\n {2}waivers:\n {4}- check: lb\.machine-config\n/);
  });

  for (const format of ['text', 'markdown', 'html']) {
    it(`is labelled in ${format}, with its waiver once`, async () => {
      const { stdout } = await keptOut({ format });
      assert.match(stdout, /INCONCLUSIVE:? lb\.machine-config/);
      assert.doesNotMatch(stdout, /WARN|READY/);
      assert.equal(stdout.match(/waivers:\n {2}- check: lb\.machine-config\n/g).length, 1);
    });
  }

  it('is one error in JUnit', async () => {
    const { stdout } = await keptOut({ format: 'junit' });
    assert.match(stdout, /<testsuites [^>]*failures="0" errors="1"/);
    assert.match(stdout, /<error type="refused"[^>]*>inconclusive: /);
  });

  it('is not ready under --strict', async () => {
    assert.equal((await keptOut({ args: ['--strict'] })).exitCode, 1);
  });

  it('prints waivers that open the gate, for what waits on it and for a wildcard too', async () => {
    const site = () => {
      const scenario = outside(behindProxy(upi()));
      scenario.proxy.denies = ['*'];
      scenario.servers[ADDRESS.ingress][80] = 'refused';
      return scenario;
    };
    const { exitCode, stdout } = await check({ ...site(), format: 'text' });
    const waivers = printedWaivers(stdout);
    assert.equal(exitCode, 2);
    assert.ok(waivers.some(({ target }) => target === `${APPS}:80`));
    const waived = site();
    waived.settings.waivers = waivers;
    const outcome = await check(waived);
    assert.deepEqual([outcome.exitCode, outcome.findings.filter((each) => each.includes('unused'))], [0, []]);
  });
});

describe('the list of what was not verified', () => {
  function behindF5() {
    const scenario = behindProxy(upi());
    scenario.settings.loadBalancer = { whenEmpty: 'refuses' };
    scenario.servers[ADDRESS.api] = scenario.servers[ADDRESS.ingress] = { '*': 'refused' };
    return scenario;
  }
  const withoutNodes = () => ({ ...upi(), settings: {} });
  const { agent, agentWithVips, awsUpi, singleNode, vsphereIpi, vsphereUpi } = sites;
  const healthy = {
    behindF5,
    withoutNodes,
    agent,
    agentWithVips,
    awsUpi,
    singleNode,
    vsphereIpi,
    vsphereUpi,
  };

  for (const [name, build] of Object.entries(healthy)) {
    it(`has at most four items for a healthy site, seen from outside: ${name}`, async () => {
      const { exitCode, stdout } = await check({ ...outside(build()), format: 'text' });
      const items = stdout.split('Not verified:\n')[1].match(/^ {2}- /gm);
      assert.deepEqual([exitCode, items.length <= 4, /WARN/.test(stdout)], [0, true, false], stdout);
    });
  }
});
