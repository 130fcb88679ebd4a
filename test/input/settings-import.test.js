import assert from 'node:assert/strict';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { withdrawVerdict } from '../../src/cli/no-verdict.ts';
import { resolveOutputs } from '../../src/cli/outputs.ts';
import { inputsOf } from '../../src/cli/runtime.ts';
import { loadPlugins } from '../../src/engine/plugins.ts';
import { readSettings } from '../../src/input/settings.ts';
import { siteFilePaths } from '../../src/input/site-files.ts';

const OWN = 'a/ocp-preflight.config.yaml';
const BASE = 'common/base.yaml';
const IMPORTS_BASE = `$import: ../${BASE}\n`;

describe('$import in the settings', () => {
  let cwd;
  beforeEach(() => (cwd = mkdtempSync(join(tmpdir(), 'settings-'))));
  afterEach(() => rmSync(cwd, { recursive: true }));

  function write(files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
  }
  function read(files, named) {
    write(files);
    return readSettings(cwd, named, join(cwd, 'a'));
  }

  for (const named of [undefined, OWN]) {
    it(`merges and locates the values of a file that is ${named ? 'named' : 'found'}`, async () => {
      const files = {
        [BASE]: 'method: upi\nopenshiftVersion: 4.20\nnodes:\n- name: m0\nloadBalancer:\n  api: [192.0.2.10]',
        [OWN]: `${IMPORTS_BASE}method: agent\nnodes:\n- name: m1\nloadBalancer:\n  api: [192.0.2.20]`,
      };
      const { value, locate } = await read(files, named);
      assert.deepEqual(
        [value.method, value.openshiftVersion, value.nodes.map(({ name }) => name), value.loadBalancer.api],
        ['agent', '4.20', ['m0', 'm1'], ['192.0.2.10', '192.0.2.20']],
      );
      assert.deepEqual(
        ['method', 'openshiftVersion', 'nodes[0]', 'nodes[1].name', 'loadBalancer.api[1]'].map(locate),
        [
          { file: OWN, line: 2, path: 'method' },
          { file: BASE, line: 2, path: 'openshiftVersion' },
          { file: BASE, line: 4, path: 'nodes[0]' },
          { file: OWN, line: 4, path: 'nodes[0].name' },
          { file: OWN, line: 6, path: 'loadBalancer.api[0]' },
        ],
      );
    });
  }

  it('starts a relative path at the file that holds it', async () => {
    const settings = await read({
      [BASE]: 'plugins: [./p.mjs]\nsiteFiles: { haproxy: haproxy.cfg }',
      [OWN]: `${IMPORTS_BASE}plugins: [./p.mjs]\nsiteFiles: { dhcpd: dhcpd.conf }`,
      'common/p.mjs': "export default { id: 'site.common', run() {} };",
      'a/p.mjs': "export default { id: 'site.own', run() {} };",
    });
    const { checks } = await loadPlugins(settings, []);
    assert.deepEqual(
      checks.map(({ id }) => id),
      ['site.common', 'site.own'],
    );
    assert.deepEqual(siteFilePaths(cwd, {}, settings), {
      haproxy: join(cwd, 'common/haproxy.cfg'),
      dhcpd: join(cwd, 'a/dhcpd.conf'),
    });
  });

  it('loads a plugin once that both files name', async () => {
    const settings = await read({
      [BASE]: 'plugins: [p.mjs]',
      [OWN]: `${IMPORTS_BASE}plugins: [../common/p.mjs]`,
      'common/p.mjs': "export default { id: 'site.common', run() {} };",
    });
    const { checks, errors } = await loadPlugins(settings, []);
    assert.deepEqual([checks.map(({ id }) => id), errors], [['site.common'], []]);
  });

  it('follows each spelling of the key', async () => {
    const { value } = await read({
      [BASE]: 'require: [config]',
      'a/more.yaml': 'require: [dns]',
      [OWN]: `${IMPORTS_BASE}$Import: more.yaml`,
    });
    assert.deepEqual(value.require, ['config', 'dns']);
  });

  it('reads a file once that two others import', async () => {
    const { value } = await read({
      [BASE]: 'method: upi\nrequire: [config]',
      'common/one.yml': '$import: base.yaml\nmethod: agent',
      'common/two.json': '{ "$import": "base.yaml", "require": ["dns"] }',
      [OWN]: '$import: [../common/one.yml, ../common/two.json]',
    });
    assert.deepEqual([value.method, value.require], ['agent', ['config', 'dns']]);
  });

  it('takes blank files, and data files of any name', async () => {
    const { value } = await read({
      'a/blank.yaml': '\n',
      'a/comments.yaml': '# none\n',
      'a/package.json': '{ "method": "agent" }',
      'a/site.conf': 'require: [dns]',
      [OWN]: '$import: [blank.yaml, comments.yaml, package.json, site.conf]',
    });
    assert.deepEqual([value.method, value.require], ['agent', ['dns']]);
  });

  it('works from a script that --config names', async () => {
    const files = { [BASE]: 'method: agent', 'own.mjs': `export default { $import: '${BASE}' };` };
    assert.equal((await read(files, 'own.mjs')).value.method, 'agent');
  });

  for (const extension of ['js', 'cjs', 'mjs', 'ts']) {
    it(`never runs a .${extension} file`, async () => {
      const script = `process.getBuiltinModule('fs').writeFileSync('${join(cwd, 'ran')}', '');`;
      const reading = read({ [`a/base.${extension}`]: script, [OWN]: `$import: base.${extension}` });
      await assert.rejects(reading, { name: 'UserError', message: /only YAML and JSON/ });
      assert.equal(existsSync(join(cwd, 'ran')), false);
    });
  }

  const cannotImport = (reason) => `${OWN}:1: cannot import ${BASE}: ${reason}.`;
  const NOT_A_PATH = `${OWN}:1: $import must be a file's path, or a list of paths.`;
  for (const [what, files, message] of [
    ['a missing file', {}, cannotImport('no such file or directory')],
    ['a directory', { [`${BASE}/other`]: '' }, cannotImport('it is not a regular file')],
    ['a huge file', { [BASE]: '#'.repeat(2 ** 23 + 1) }, cannotImport('it is larger than 8 MiB')],
    [
      'a circle',
      { [BASE]: `$import:\n- ../${OWN}` },
      `${BASE}:2: cannot import ${OWN}: the imports form a circle (${OWN} > ${BASE} > ${OWN}).`,
    ],
    ['a blank path', { [OWN]: '$import:' }, NOT_A_PATH],
    ['a map', { [OWN]: '$import: { path: base.yaml }' }, NOT_A_PATH],
    ['a URL', { [OWN]: '$import: https://user:secret@example.com/base.yaml' }, NOT_A_PATH],
    ['an unknown key, in its own file', { [BASE]: '\nmetod: upi' }, /^common\/base.yaml:2: metod /],
    [
      'a bad value, by its place in its own file',
      { [BASE]: 'nameservers: [192.0.2.53]', [OWN]: `${IMPORTS_BASE}nameservers: [dns]` },
      `${OWN}:2: nameservers[0] must be IP or IP:PORT.`,
    ],
  ]) {
    it(`refuses ${what}`, () =>
      assert.rejects(read({ [OWN]: IMPORTS_BASE, ...files }), { name: 'UserError', message }));
  }

  it('refuses an endless file', async () => {
    symlinkSync('/dev/zero', join(cwd, 'zero'));
    await assert.rejects(read({ [OWN]: '$import: ../zero' }), /not a regular file/);
  });

  for (const [what, mistake] of [
    ['', ''],
    [', even if the settings are refused', 'metod: upi'],
  ]) {
    it(`keeps --output from overwriting an imported file${what}`, async () => {
      write({ [OWN]: IMPORTS_BASE + mistake, [BASE]: '$import: deep.json', 'common/deep.json': '{}' });
      const outputs = [{ format: 'json', file: 'common/deep.json' }];
      await assert.rejects(
        resolveOutputs(outputs, await inputsOf({ path: 'a' }, cwd), cwd),
        /would overwrite/,
      );
      await withdrawVerdict(['a', '--output', 'json=common/deep.json'], cwd, 'It failed.');
      assert.equal(readFileSync(join(cwd, 'common/deep.json'), 'utf8'), '{}');
    });
  }
});
