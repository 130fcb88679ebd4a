import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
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
    ['passes over a path through a file', { sites: '', [NAME]: upi }, 'upi'],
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

  it('refuses a named script that exports a function', async () => {
    write({ 'settings.mjs': 'export default () => ({});' });
    await assert.rejects(readSettings(cwd, 'settings.mjs', undefined), /settings must be a map/);
  });

  it('runs no script where `process` is a copy, as it is under Jest', async () => {
    write({ '.config/config.cjs': "require('node:fs').writeFileSync('ran', '');", [NAME]: upi });
    const [real, start] = [process, process.cwd()];
    real.chdir(cwd);
    globalThis.process = Object.create(real);
    try {
      assert.equal((await search()).value.method, 'upi');
    } finally {
      globalThis.process = real;
      real.chdir(start);
    }
    assert.ok(!existsSync(join(cwd, 'ran')));
  });

  for (const [what, target, message] of [
    ['a broken link', 'gone', /^Cannot read ocp-preflight.config.yaml: no such file/],
    ['an endless file', '/dev/zero', /larger than 8 MiB/],
  ]) {
    it(`refuses ${what}`, async () => {
      symlinkSync(target, join(cwd, NAME));
      await assert.rejects(search, { name: 'UserError', message });
    });
  }
});
