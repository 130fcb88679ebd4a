// Through the built command and library, whose stacks name only a bundle. Each run is offline.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const PLUGIN = `export default { id: 'site.rule', offline: true, run({ cluster }) {
  throw new Error('oops\\n    at /not/a/frame.js:1:1 \\n    at /nor/this.js:1:1\\n' + cluster.config.pullSecret);
} };`;

describe('a crashed check', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'crash-'));
  before(() => {
    cpSync('examples/configs/upi-proxy', cwd, { recursive: true });
    writeFileSync(join(cwd, 'ocp-preflight.config.yaml'), 'plugins: [./site.mjs]');
    writeFileSync(join(cwd, 'site.mjs'), PLUGIN);
  });
  after(() => rmSync(cwd, { recursive: true }));
  const node = (...args) => spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stdout;
  const command = (...flags) => node(resolve('dist/cli.cjs'), '--offline', '--only', 'site', ...flags);

  function assertStack([thrower, caller]) {
    assert.equal(thrower, 'at site.mjs:2');
    const [, file, line] = /^at (src\/.*\.ts):(\d+)$/.exec(caller);
    assert.match(readFileSync(file, 'utf8').split('\n')[line - 1], /check\.run\(/);
  }

  it('shows the source lines of its stack under --verbose, and no secret', () => {
    const stdout = command('--verbose');
    assertStack(stdout.match(/(?<=^ +)at \S+:\d+$/gm));
    assert.match(stdout, /"auth":"\[redacted\]"/);
    assert.ok(!stdout.includes(process.cwd()) && !stdout.includes(cwd), stdout);
  });

  it('shows no stack otherwise', () => {
    const stdout = command();
    assert.match(stdout, /broke: oops/);
    assert.doesNotMatch(stdout, /site\.mjs:2/);
  });

  it("has the stack as evidence in the library's report", () => {
    const program = `import { preflight } from ${JSON.stringify(resolve('dist/index.js'))};
      console.log(JSON.stringify((await preflight({ offline: true, only: ['site'] })).results));`;
    const results = JSON.parse(node('--input-type=module', '--eval', program));
    assertStack(results.find(({ status }) => status === 'error').evidence);
  });
});
