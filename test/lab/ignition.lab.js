// The edits of boot.ignition's tests, and plan's live config, read by the real Ignition.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { IGNITION_EDITS } from '../support/ignition-edits.js';
import { COMMAND } from './support/lab.js';
import { upi } from './support/sites.js';

const IGNITION = '/usr/lib/dracut/modules.d/30ignition/ignition';

const newRoot = () => mkdtempSync(join(process.env.LAB_DIRECTORY, 'ignition-'));

/** Returns the log. All that the stage writes is below `root`. */
function runStage(stage, root, file) {
  const places = ['config-cache', 'neednet', 'state-file'].map((name) => `-${name}=${join(root, name)}`);
  const args = ['-platform=file', `-stage=${stage}`, '-log-to-stdout', `-root=${root}`, ...places];
  const env = { IGNITION_CONFIG_FILE: file, PATH: process.env.PATH };
  return spawnSync(IGNITION, args, { env, encoding: 'utf8' }).stdout;
}

describe("Ignition's fetch stage", () => {
  for (const { title, config, refused } of IGNITION_EDITS)
    it(`${refused ? 'refuses' : 'accepts'} ${title}`, () => {
      const root = newRoot();
      const file = join(root, 'config.ign');
      writeFileSync(file, JSON.stringify(config));
      const log = runStage('fetch', root, file);
      assert.match(log, refused ? /config is not valid/ : /Ignition finished successfully/);
      assert.equal(spawnSync('ignition-validate', [file]).status, refused ? 1 : 0);
    });
});

describe("plan's Ignition config", () => {
  it('is valid, and gives core each key', () => {
    const root = newRoot();
    const run = ([program, ...args]) => execFileSync(program, args, { cwd: root, encoding: 'utf8' });
    const keys = ['ed25519', 'rsa', 'ecdsa'].map((type) => {
      run(['ssh-keygen', '-q', '-t', type, '-N', '', '-C', `"${type}" admin@example.com`, '-f', type]);
      return readFileSync(join(root, `${type}.pub`), 'utf8');
    });
    const sshKey = [...keys, keys[0]].join('');
    writeFileSync(join(root, 'install-config.yaml'), stringify({ ...upi().config, sshKey }));
    run([...COMMAND, 'plan', '--output', 'ignition=live.ign']);
    const validated = spawnSync('ignition-validate', ['live.ign'], { cwd: root, encoding: 'utf8' });
    assert.deepEqual([validated.status, validated.stdout + validated.stderr], [0, '']);

    for (const path of ['etc', 'home/core']) mkdirSync(join(root, path), { recursive: true });
    writeFileSync(join(root, 'etc/passwd'), 'core:x:0:0::/home/core:/bin/sh\n');
    writeFileSync(join(root, 'etc/group'), 'core:x:0:\n');
    const file = join(root, 'live.ign');
    assert.match(runStage('fetch-offline', root, file), /Ignition finished successfully/);
    // This stage ends by relabelling for SELinux, which fails here, after the keys are written.
    assert.match(runStage('files', root, file), /\[finished\] adding ssh keys/);
    assert.equal(
      readFileSync(join(root, 'home/core/.ssh/authorized_keys.d/ignition'), 'utf8'),
      keys.join(''),
    );
  });
});
