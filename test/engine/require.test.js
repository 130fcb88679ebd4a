import assert from 'node:assert/strict';
import { connected } from '../support/registries.js';
import { check } from '../support/scenario.js';
import { ADDRESS, installConfig, singleNode, upi } from '../support/sites.js';

const requiredIn = ({ report }) =>
  report.unverified.filter(({ required }) => required).map(({ check }) => check);
const offline = (more) => check({ config: installConfig(), ...more });

describe('--require', () => {
  it('keeps the gate open for checks that were established, or do not apply', async () => {
    const { exitCode } = await check({ ...singleNode(), args: ['--require', 'dns.api,lb,vsphere'] });
    assert.equal(exitCode, 0);
  });

  it('gives no verdict while one is unverified, and says which in every format', async () => {
    const args = ['--require', 'config.names,dns.api'];
    const outcome = await offline({ args });
    assert.deepEqual(
      [outcome.exitCode, outcome.report.verdict, requiredIn(outcome)],
      [2, 'no-verdict', ['dns.api']],
    );
    for (const format of ['text', 'markdown', 'html'])
      assert.match((await offline({ args, format })).stdout, /NO VERDICT \\?\(not established: dns\.api/);
    assert.match(
      (await offline({ args, format: 'junit' })).stdout,
      /"dns\.api".*<error type="not-established"/,
    );
  });

  describe('all', () => {
    // This site has no installer and no DHCP file, and all else is established.
    const requiringAll = (...waived) => {
      const scenario = connected(singleNode());
      const waivers = [{ check: 'host.installer' }, { check: 'boot' }, ...waived];
      scenario.settings.waivers = waivers.map((waiver) => ({ ...waiver, reason: 'Checked by hand.' }));
      return check({ ...scenario, args: ['--require', 'all'] });
    };

    it("gives no verdict without the nodes' own view", async () => {
      const outcome = await requiringAll();
      const groups = new Set(requiredIn(outcome).map((id) => id.split('.')[0]));
      assert.deepEqual([outcome.exitCode, [...groups]], [2, ['node']]);
    });

    for (const waiver of [{ check: 'node' }, { check: 'node', target: 'nodes' }])
      it(`does without it under the waiver ${JSON.stringify(waiver)}`, async () => {
        const outcome = await requiringAll(waiver);
        assert.deepEqual([outcome.exitCode, outcome.report.summary.warn, requiredIn(outcome)], [0, 0, []]);
      });
  });

  it('counts a check that the flags left out', async () => {
    const outcome = await check({ ...upi(), args: ['--require', 'all', '--only', 'config'] });
    assert.equal(outcome.exitCode, 2);
    assert.ok(requiredIn(outcome).includes('lb.api'));
  });

  it('gives no verdict for a check that applies, and found nothing to pass', async () => {
    const run = `() => [{ status: 'skip', target: 'menus', message: 'There is none.' }]`;
    const plugged = (...args) =>
      offline({
        settings: { plugins: ['./a.mjs'] },
        files: { 'a.mjs': `export default { id: 'site.a', offline: true, run: ${run} };` },
        args,
      });
    assert.deepEqual(requiredIn(await plugged()), []);
    assert.deepEqual(requiredIn(await plugged('--require', 'site')), ['site.a']);
  });

  for (const [only, open] of [
    ['lb.backends,vip', ['lb.backends']],
    ['vip', ['vip.free']],
  ]) {
    it(`is not needed to stop a run that established nothing: --only ${only}`, async () => {
      const outcome = await check({ ...upi(), args: ['--only', only] });
      assert.deepEqual([outcome.exitCode, requiredIn(outcome)], [2, open]);
    });
  }

  it('gives way to a failure', async () => {
    const scenario = upi();
    scenario.servers[ADDRESS.api][6443] = 'refused';
    assert.equal((await check({ ...scenario, args: ['--require', 'all', '--only', 'lb'] })).exitCode, 1);
  });

  it('is a setting too, over which the flag wins', async () => {
    const settings = { require: ['dns.api'] };
    assert.equal((await offline({ settings })).exitCode, 2);
    assert.equal((await offline({ settings, args: ['--require', 'config.names'] })).exitCode, 0);
  });

  for (const [ids, cause] of [
    ['dns.apj', /--require names "dns.apj", which is no check/],
    ['', /--require names no check/],
  ]) {
    it(`refuses "${ids}"`, async () => {
      const { exitCode, stderr } = await offline({ args: ['--require', ids] });
      assert.equal(exitCode, 2);
      assert.match(stderr, cause);
    });
  }
});
