// Through the built command. Each run is offline.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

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
  const [agent, upi] = ['{ "method": "agent" }', '{ "method": "upi" }'];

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

  it('refuses $import from a pipe, which cannot be read twice', () => {
    write({ 'base.json': agent });
    const flags = "--config <(echo '$import: '$PWD/base.json)";
    assert.throws(() => methodFromCommand(flags), /settings from a pipe cannot use \$import/);
  });

  it('follows $import', () => {
    write({ [NAME]: '$import: common/base.json', 'common/base.json': agent });
    assert.equal(methodFromCommand(''), 'agent');
  });
});
