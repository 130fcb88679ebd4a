import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const ROOT = new URL('../..', import.meta.url);

function runDemo(...args) {
  const command = ['--import', 'tsx', 'examples/demo/demo.js', ...args];
  return spawnSync(process.execPath, command, { cwd: ROOT, encoding: 'utf8', timeout: 25_000 });
}

function problemsIn(stdout) {
  return JSON.parse(stdout)
    .results.filter(({ status }) => status !== 'pass' && status !== 'skip')
    .map(({ status, check, target, code }) => `${status} ${check} ${target} ${code}`);
}

describe('the demo', () => {
  it('prints a report of faults that it says are planted, and exits 0', () => {
    const { status, stdout, stderr } = runDemo();
    assert.match(stderr, /faults planted/);
    assert.match(stdout, /vcenter\.example\.com is only in this host's \/etc\/hosts/);
    const [, excerpt] = /```text\n([^]*?)\n```/.exec(readFileSync(new URL('README.md', ROOT), 'utf8'));
    for (const line of excerpt.split('\n')) assert.ok(stdout.includes(line.replace(/\.\.\.$/, '')), line);
    assert.equal(status, 0);
  });

  it('finds the planted faults and nothing else', () => {
    assert.deepEqual(problemsIn(runDemo('--format', 'json').stdout), [
      'fail lb.machine-config api-int.ocp.example.com:22623 refused',
      'fail vsphere.dns vcenter.example.com hosts-file-only',
      'fail vsphere.esxi esxi1.example.com hosts-file-only',
      'fail vsphere.esxi esxi2.example.com hosts-file-only',
    ]);
  });

  it('is ready with no warnings under --healthy', () => {
    const { status, stdout } = runDemo('--healthy', '--strict', '--format', 'json');
    assert.deepEqual(problemsIn(stdout), []);
    assert.equal(status, 0);
  });

  it("passes on the command's exit code for bad usage", () => {
    assert.equal(runDemo('--no-such-flag').status, 2);
  });
});
