import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { readSettings } from '../../src/input/settings.ts';

const NAME = 'ocp-preflight.config.yaml';

describe('the search for settings', () => {
  let cwd;
  beforeEach(() => (cwd = mkdtempSync(join(tmpdir(), 'settings-'))));
  afterEach(() => rmSync(cwd, { recursive: true }));

  function write(files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
  }
  const search = () => readSettings(cwd, undefined, join(cwd, 'sites/a'));
  const [agent, upi] = ['{ "method": "agent" }', '{ "method": "upi" }'];

  for (const [what, files, method] of [
    ['prefers the install directory', { [`sites/a/${NAME}`]: agent, [NAME]: upi }, 'agent'],
    ['stops at an empty file', { [`sites/a/${NAME}`]: '', [NAME]: upi }, undefined],
    ['stops at a file of comments', { [`sites/a/${NAME}`]: '# none\n', [NAME]: upi }, undefined],
    ['does not climb', { [`sites/${NAME}`]: agent, 'sites/a/other': '' }, undefined],
    ['passes over a directory', { [`sites/a/${NAME}/other`]: '', [NAME]: upi }, 'upi'],
    ['finds .yml', { 'ocp-preflight.config.yml': upi }, 'upi'],
    ['finds .json', { 'ocp-preflight.config.json': upi }, 'upi'],
    ['finds the rc file', { '.ocp-preflightrc': upi }, 'upi'],
    ['ignores package.json', { 'package.json': `{ "ocp-preflight": ${upi} }` }, undefined],
  ]) {
    it(what, async () => {
      write(files);
      assert.equal((await search()).value.method, method);
    });
  }

  for (const [what, target, message] of [
    ['a broken link', 'gone', /^Cannot read ocp-preflight.config.yaml: no such file/],
    ['an endless file', '/dev/zero', /larger than 8 MiB/],
  ]) {
    it(`refuses ${what}`, async () => {
      symlinkSync(target, join(cwd, NAME));
      await assert.rejects(search, { name: 'UserError', message });
    });
  }

  it("refuses cosmiconfig's $import", async () => {
    write({ [NAME]: '$import: other.yaml', 'other.yaml': upi });
    await assert.rejects(search, { name: 'UserError', message: /\$import/ });
  });

  function methodFromCommand(flags) {
    const command = `"$0" "$1" --offline --format json --only config.names "$2" ${flags}`;
    const given = [process.execPath, resolve('dist/cli.cjs'), resolve('examples/configs/upi-proxy')];
    const { stdout, stderr } = spawnSync('bash', ['-c', command, ...given], { cwd, encoding: 'utf8' });
    assert.equal(stderr, '');
    return JSON.parse(stdout).cluster.method;
  }

  // cosmiconfig looks for these in the process's own directory, so only a process can show it.
  it('neither runs nor reads settings for cosmiconfig itself', () => {
    write({
      [NAME]: agent,
      'other.yaml': upi,
      'package.json': JSON.stringify({ cosmiconfig: { searchPlaces: ['other.yaml'] } }),
      '.config/config.js': "require('node:fs').writeFileSync('ran', '');",
    });
    assert.equal(methodFromCommand(''), 'agent');
    rmSync(join(cwd, 'package.json'));
    assert.deepEqual([methodFromCommand(''), existsSync(join(cwd, 'ran'))], ['agent', false]);
  });

  it('is not needed for --config, which may name a pipe', () => {
    assert.equal(methodFromCommand("--config <(echo 'method: agent')"), 'agent');
  });
});
