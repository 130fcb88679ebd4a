// The built command, on file systems that refuse it. Each run is offline.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

describe('an output file that cannot be written', () => {
  let cwd;
  beforeEach(() => (cwd = mkdtempSync(join(tmpdir(), 'outputs-'))));
  afterEach(() => rmSync(cwd, { recursive: true }));

  describe('in a mount namespace', () => {
    before(function () {
      if (spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', tmpdir()]).status !== 0) this.skip();
    });

    /** Gives the exit code, and then what is left of the earlier run's files. */
    function runAfter(obstacle) {
      const script = `mkdir out && mount -t tmpfs -o size=64k none out && echo stale | tee out/a >out/b
        ${obstacle}
        "$@" --offline --output json=out/a --output junit=out/b >/dev/null; echo $?; grep -sl stale out/a out/b`;
      const command = [process.execPath, resolve('dist/cli.cjs'), resolve('examples/configs/upi-proxy')];
      return spawnSync('unshare', ['-rm', 'sh', '-c', script, 'sh', ...command], { cwd, encoding: 'utf8' });
    }

    it('leaves no earlier verdict on a full disk', () => {
      const { stdout, stderr } = runAfter('cat /dev/zero >out/filler 2>/dev/null');
      assert.deepEqual([stdout, stderr], ['2\n', 'ocp-preflight: Cannot write out/a: the disk is full.\n']);
    });

    it('is emptied where it cannot be removed', () => {
      assert.equal(runAfter('mount --bind out/b out/b').stdout, '2\n');
    });

    it('is said to be stale where it cannot be changed', () => {
      const { stderr } = runAfter('mount -o remount,bind,ro out');
      assert.match(stderr, /read-only\. What it holds is not from this run/);
    });
  });
});
