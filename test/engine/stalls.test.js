import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import { ADDRESS, upi } from '../support/sites.js';

describe('a stall of the process', () => {
  it("does not count as a server's silence", async () => {
    const scenario = { ...upi(), realTime: true };
    const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    scenario.servers[ADDRESS.spare] = {
      80: { type: 'web', handler: (_, response) => stall() && setTimeout(() => response.end(), 10) },
    };
    scenario.settings.endpoints = [{ url: `http://${ADDRESS.spare}/` }];
    assert.deepEqual(
      (await check({ ...scenario, args: ['--only', 'egress.endpoints', '--timeout', '1s'] })).findings,
      [],
    );
  });
});
