// Builds the single executable, and uses it offline.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import lock from '../../package-lock.json' with { type: 'json' };

describe('the executable', function () {
  this.timeout(120_000);
  const cwd = mkdtempSync(join(tmpdir(), 'executable-'));
  before(() => execFileSync(process.execPath, ['scripts/build-binary.js'], { stdio: 'pipe' }));
  after(() => rmSync(cwd, { recursive: true }));

  it('has an SBOM that names Node.js and the bundled packages', () => {
    const purls = JSON.parse(readFileSync('build/ocp-preflight.cdx.json')).components.map(({ purl }) => purl);
    assert.ok(purls.includes(`pkg:generic/node@${process.versions.node}`));
    assert.ok(purls.includes(`pkg:npm/undici@${lock.packages['node_modules/undici'].version}`));
  });

  it("names source files in a crashed check's stack", () => {
    writeFileSync(join(cwd, '.ocp-preflightrc'), 'plugins: [./site.mjs]');
    writeFileSync(
      join(cwd, 'site.mjs'),
      "export default { id: 'site.rule', offline: true, run: () => null.a };",
    );
    const flags = ['--offline', '--verbose', resolve('examples/configs/upi-proxy')];
    const { stdout } = spawnSync(resolve('build/ocp-preflight'), flags, { cwd, encoding: 'utf8' });
    assert.match(stdout, /at site\.mjs:1\n +at src\/\S+\.ts:\d+\n/);
  });
});
