// The edits of boot.ignition's tests, read by the real Ignition.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IGNITION_EDITS } from '../support/ignition-edits.js';

const IGNITION = '/usr/lib/dracut/modules.d/30ignition/ignition';

describe("Ignition's fetch stage", () => {
  for (const { title, config, refused } of IGNITION_EDITS)
    it(`${refused ? 'refuses' : 'accepts'} ${title}`, () => {
      const root = mkdtempSync(join(process.env.LAB_DIRECTORY, 'ignition-'));
      const file = join(root, 'config.ign');
      writeFileSync(file, JSON.stringify(config));
      const places = ['config-cache', 'neednet', 'state-file'].map((name) => `-${name}=${join(root, name)}`);
      const args = ['-platform=file', '-stage=fetch', '-log-to-stdout', `-root=${root}`, ...places];
      const { stdout } = spawnSync(IGNITION, args, { env: { IGNITION_CONFIG_FILE: file }, encoding: 'utf8' });
      assert.match(stdout, refused ? /config is not valid/ : /Ignition finished successfully/);
      assert.equal(spawnSync('ignition-validate', [file]).status, refused ? 1 : 0);
    });
});
