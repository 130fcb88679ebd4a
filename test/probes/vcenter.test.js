import assert from 'node:assert/strict';
import { LoginGuard } from '../../src/probes/login-guard.ts';
import { createVCenterClient } from '../../src/probes/vsphere/client.ts';
import { replyEnvelope } from '../site/soap.ts';

const CONTENT = '<returnval><about><apiType>VirtualCenter</apiType></about></returnval>';

/** How often two rounds try a login that ends in this way. */
async function triesOf(kind, wasSent) {
  let tries = 0;
  const http = async (_url, { body, triesLogin }) => {
    assert.equal(triesLogin, body.includes('<Login'));
    if (!triesLogin)
      return {
        response: { status: 200, headers: {}, body: replyEnvelope('RetrieveServiceContent', CONTENT) },
      };
    tries++;
    return { failure: { kind, at: 'server', detail: kind }, wasSent };
  };
  const vcenter = { server: 'vcenter.example.com', user: 'installer', password: 'invented' };
  const used = new Map();
  for (let round = 0; round < 2; round++) {
    const setup = { domains: [], http, timeoutMs: 1000, guard: new LoginGuard(used), now: Date.now };
    await createVCenterClient(vcenter, setup).login();
  }
  return tries;
}

describe('a vCenter login that fails on the way', () => {
  for (const kind of ['unresolved', 'closed', 'timeout'])
    it(`is tried again when it never left (${kind})`, async () =>
      assert.equal(await triesOf(kind, false), 2));
  for (const kind of ['closed', 'timeout', 'proxy-status'])
    it(`counts as used once it has left (${kind})`, async () => assert.equal(await triesOf(kind, true), 1));
});
