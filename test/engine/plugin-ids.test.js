import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import { installConfig, userManagedIpi } from '../support/sites.js';

describe('a plugin with the id of a built-in check', () => {
  const scenario = {
    config: installConfig(),
    settings: { plugins: ['./site.mjs'] },
    files: {
      'site.mjs': `export default { id: 'config.names', title: 'Our own naming rule', offline: true,
        run: () => [{ status: 'pass', target: 'ours', message: 'Fine.' }] };`,
    },
  };

  it('runs in its place, and the report says so', async () => {
    const { findings, report } = await check({ ...scenario, args: ['--offline'] });
    assert.deepEqual(findings, []);
    const targets = report.results
      .filter(({ check }) => check === 'config.names')
      .map(({ target }) => target);
    assert.deepEqual(targets, ['ours']);
    assert.ok(report.assumptions.includes('The plugin ./site.mjs replaces the built-in check config.names.'));
  });

  it("still withholds that check's login under --skip", async () => {
    const { findings, log } = await check({
      ...userManagedIpi(),
      settings: scenario.settings,
      files: { 'site.mjs': scenario.files['site.mjs'].replace('config.names', 'vsphere.login') },
      args: ['--skip', 'vsphere.login'],
    });
    assert.deepEqual([findings, log.vcenter], [[], []]);
  });

  it('is explained in its place', async () => {
    const { stdout } = await check({ ...scenario, argv: ['explain', 'config'] });
    assert.equal(stdout.match(/config\.names/g).length, 1);
    assert.match(stdout, /config\.names +Our own naming rule/);
  });
});
