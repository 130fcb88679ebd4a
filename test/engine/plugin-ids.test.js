import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import { installConfig } from '../support/sites.js';

describe('a plugin with the id of a newer built-in check', () => {
  const scenario = {
    config: installConfig(),
    settings: { plugins: ['./site.mjs'] },
    files: {
      'site.mjs': `export default { id: 'config.platform', title: 'Our own platform rule', offline: true,
        run: () => [{ status: 'pass', target: 'ours', message: 'Fine.' }] };`,
    },
  };

  it('runs in its place', async () => {
    const { findings, report } = await check({ ...scenario, args: ['--offline'] });
    assert.deepEqual(findings, []);
    const targets = report.results
      .filter(({ check }) => check === 'config.platform')
      .map(({ target }) => target);
    assert.deepEqual(targets, ['ours']);
  });

  it('is explained in its place', async () => {
    const { stdout } = await check({ ...scenario, argv: ['explain', 'config'] });
    assert.equal(stdout.match(/config\.platform/g).length, 1);
    assert.match(stdout, /config\.platform +Our own platform rule/);
  });
});
