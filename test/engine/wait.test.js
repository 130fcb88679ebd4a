import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import { ADDRESS, behindProxy, upi, userManagedIpi } from '../support/sites.js';

describe('--wait', () => {
  it('repeats until ready, and says what changed', async () => {
    const scenario = upi();
    let connections = 0;
    scenario.servers[ADDRESS.api][22623] = (socket) =>
      socket.resume().end(connections++ === 0 ? 'HTTP/1.1 400 Bad Request\r\n\r\n' : '');
    const { exitCode, findings, stderr } = await check({
      ...scenario,
      args: ['--wait', '25s', '--only', 'lb'],
    });
    assert.deepEqual([exitCode, findings], [0, []]);
    assert.match(
      stderr,
      /Not ready yet \(lb\.machine-config\).*\nChanged: lb\.machine-config \S+:22623: fail plain-http -> pass\n$/,
    );
  });

  it('gives up in the end, and never repeats a rejected login', async () => {
    const scenario = behindProxy(userManagedIpi());
    scenario.vcenter.password = 'another';
    scenario.proxy.login = 'installer:another';
    const { exitCode, stderr, log } = await check({ ...scenario, args: ['--wait', '4s'] });
    assert.equal(exitCode, 1);
    assert.match(stderr, /Trying again/);
    assert.equal(log.vcenter.filter((call) => call === 'Login').length, 1);
    assert.equal(log.proxy.length, 1);
  });
});
