// Each case is a site, and the outcomes that one request meets there, attempt by attempt.
import assert from 'node:assert/strict';
import { sendConfirmed } from '../../src/probes/http/confirm.ts';
import { Peer } from '../../src/probes/http/peer.ts';
import { Scope } from '../../src/probes/scope.ts';
import { skippingWaits } from '../support/clock.js';

const TIMEOUT_MS = 5000;
const proxy = { url: 'http://proxy.example.com:3128' };

const replies = (status, headers = {}) => ({ response: { status, headers }, wasSent: true });
const fails = (kind, more) => ({ failure: { kind, at: 'server' }, ...more });
const proxyAnswers = (status) => ({ failure: { kind: 'proxy-status', at: 'tunnel', status } });
const OK = replies(200);
const STALLS_IN_REPLY = fails('timeout', { wasSent: true });

/** Our other requests have been answered, and have left a connection open. */
const inUse = (peer) => {
  peer.hasAnswered = true;
  peer.keep('another', { socket: { destroy() {} } });
};
const answeredBefore = (peer) => (peer.hasAnswered = true);
const outOfTurns = (peer) => {
  inUse(peer);
  peer.wastedMs = TIMEOUT_MS;
};
/** Another request is under way, and gets its outcome after ours. */
const beside = (outcome) => (peer, scope) => {
  const attempt = () => scope.sleep(50).then(() => outcome);
  void sendConfirmed({ request: { options: {} }, peer, scope, attempt });
};

/** `steps` has what was done before each repeat, and the repeat itself. */
// prettier-ignore
const CASES = [
  { site: 'a server without the file', meets: [replies(404)], steps: [] },
  { site: 'a gateway with one 502', meets: [replies(502), OK], steps: ['wait 100', 'again'] },
  { site: 'a gateway whose backend is down', meets: [replies(503), replies(503)], steps: ['wait 100', 'again'] },
  { site: 'a registry that limits the rate', meets: [replies(429), replies(429), replies(429), OK], steps: ['wait 100', 'again', 'wait 400', 'again', 'wait 1600', 'again'] },
  { site: 'a registry whose quota is used up', meets: Array(4).fill(replies(429)), steps: ['wait 100', 'again', 'wait 400', 'again', 'wait 1600', 'again'] },
  { site: 'a registry that sends Retry-After', meets: [replies(429, { 'retry-after': '2' }), OK], steps: ['wait 2000', 'again'] },
  { site: 'a registry that asks for an hour', meets: [replies(503, { 'retry-after': '3600' }), OK], steps: ['wait 5000', 'again'] },
  { site: 'a proxy asked for an API that is not installed yet', proxy, options: { brief: true }, meets: [proxyAnswers(503)], steps: [] },
  { site: 'a proxy that waits for that API', proxy, options: { brief: true }, meets: [fails('timeout')], steps: [] },
  { site: 'a router with no routes, asked only whether it is there', options: { insecure: true }, meets: [replies(503)], steps: [] },
  { site: 'a busy BMC with a self-signed certificate', options: { insecure: true, headers: {} }, meets: [replies(503), OK], steps: ['wait 100', 'again'] },
  { site: 'a proxy with one 502 on the path to such a server', proxy, options: { insecure: true }, meets: [proxyAnswers(502), OK], steps: ['wait 100', 'again'] },

  { site: 'a Squid with maxconn', proxy, given: inUse, meets: [proxyAnswers(403), OK], steps: ['close', 'wait 100', 'again'] },
  { site: 'a Squid that denies our only request', proxy, meets: [proxyAnswers(403)], steps: [] },
  { site: 'a Squid with client_ip_max_connections', proxy, given: inUse, meets: [fails('closed'), OK], steps: ['close', 'wait 100', 'again'] },
  { site: 'a Squid that still counts a connection that we closed', proxy, given: answeredBefore, meets: [fails('closed'), OK], steps: ['wait 100', 'again'] },
  { site: 'a mirror that closes new connections', given: inUse, meets: [fails('closed'), OK], steps: ['again'] },
  { site: 'a mirror that closes the idle connection too', given: inUse, meets: [fails('closed'), fails('closed'), OK], steps: ['again', 'close', 'wait 100', 'again'] },
  { site: 'a mirror that is busy on the idle connection', given: inUse, meets: [fails('closed'), replies(503), OK], steps: ['again', 'close', 'wait 100', 'again'] },
  { site: 'a mirror that closes it after taking a login', options: { triesLogin: true }, given: inUse, meets: [fails('closed'), fails('closed', { wasSent: true })], steps: ['again'] },
  { site: 'a mirror that closes every connection but its first', given: answeredBefore, meets: [fails('closed'), OK], steps: ['wait 100', 'again'] },
  ...Object.entries({ refused: 'resets', unreachable: 'rejects', silent: 'drops' }).map(([kind, verb]) => (
    { site: `a firewall whose connlimit rule ${verb}`, given: inUse, meets: [fails(kind), OK], steps: ['close', 'wait 100', 'again'] })),
  { site: 'such a firewall, before the first reply has come', given: beside(OK), meets: [fails('refused'), OK], steps: ['wait 100', 'again'] },
  { site: 'a server that is down', given: beside(fails('refused')), meets: [fails('refused')], steps: [] },
  { site: 'a BMC that serves one connection at a time', given: inUse, meets: [fails('timeout'), OK], steps: ['close', 'wait 100', 'again'] },

  { site: 'a lossy path that stalls the first handshakes', given: beside(OK), meets: [fails('timeout'), OK], steps: ['again for 10000'] },
  { site: 'a lossy path that stalls a reply', given: inUse, meets: [STALLS_IN_REPLY, OK], steps: ['again for 10000'] },
  { site: 'a lossy path behind a proxy', proxy, given: inUse, meets: [fails('timeout'), OK], steps: ['again for 10000'] },
  { site: 'a lossy path to a vCenter', options: { patienceMs: 15_000 }, meets: [fails('timeout'), OK], steps: ['again for 10000'] },
  { site: 'a vCenter that has had extra time', options: { patienceMs: 15_000 }, meets: [STALLS_IN_REPLY], steps: [] },

  { site: 'a proxy that has denied many hosts', proxy, given: outOfTurns, meets: [proxyAnswers(403), OK], steps: ['again for 10000'] },
  { site: 'a firewall that has dropped many connections', given: outOfTurns, meets: [fails('silent')], steps: [] },

  { site: 'a gateway that did not pass a login on', options: { triesLogin: true }, meets: [replies(502), OK], steps: ['wait 100', 'again'] },
  { site: 'a gateway that gave up waiting for a login', options: { triesLogin: true }, meets: [replies(504)], steps: [] },
  { site: 'a proxy whose directory never answers a login', proxy, triesProxyLogin: true, meets: [{ failure: { kind: 'timeout', at: 'tunnel' } }], steps: [] },
  { site: 'a proxy that takes the login and then has one 503', proxy, triesProxyLogin: true, meets: [proxyAnswers(503), OK], steps: ['wait 100', 'again'] },
  { site: 'a token service with one 502', options: { method: 'POST', asksForToken: true, triesLogin: true }, meets: [replies(502), OK], steps: ['wait 100', 'again'] },
  { site: 'a busy vCenter', options: { method: 'POST' }, meets: [replies(503), OK], steps: ['wait 100', 'again'] },
  { site: 'a vCenter that may have acted on a call', options: { method: 'POST' }, meets: [replies(502)], steps: [] },
  { site: 'a busy vCenter that got a login', options: { method: 'POST', triesLogin: true }, meets: [replies(503)], steps: [] },
];

/** A peer and a scope that record what is done with them. */
function watched() {
  const [peer, scope, steps] = [new Peer(), new Scope(TIMEOUT_MS), []];
  peer.closeIdleConnections = () => {
    if (peer.hasIdleConnections) steps.push('close');
    Peer.prototype.closeIdleConnections.call(peer);
  };
  const sleep = (ms) => (steps.push(`wait ${ms}`), scope.sleep(ms));
  const send = (request, meets) => {
    let attempts = 0;
    const attempt = async (ms) => {
      if (attempts > 0) steps.push(ms === TIMEOUT_MS ? 'again' : `again for ${ms}`);
      return meets[Math.min(attempts++, meets.length - 1)];
    };
    return sendConfirmed({ request, peer, scope: { timeoutMs: TIMEOUT_MS, sleep }, attempt });
  };
  return { peer, scope, steps, send };
}

describe('confirming a failed request', () => {
  for (const { site, given, meets, steps: expected, options = {}, ...request } of CASES) {
    it(`${expected.length > 0 ? 'repeats it' : 'does not repeat it'} at ${site}`, () =>
      skippingWaits(async () => {
        const { peer, scope, steps, send } = watched();
        given?.(peer, scope);
        assert.equal(await send({ ...request, options }, meets), meets.at(-1));
        assert.deepEqual(steps, expected);
      }));
  }

  /** The steps for this many requests at once, which all meet the same outcome each time. */
  const burst = (count, request, outcome) =>
    skippingWaits(async () => {
      const { peer, steps, send } = watched();
      answeredBefore(peer);
      await Promise.all(Array.from({ length: count }, () => send(request, [outcome])));
      return steps;
    });

  it('pauses once for all the hosts that a proxy with an allowlist denies', async () => {
    const steps = await burst(3, { proxy, options: {} }, proxyAnswers(403));
    assert.deepEqual(steps, ['wait 100', 'again', 'again', 'again']);
  });

  it('does not wait for a slow download once the proxy is out of turns', () =>
    skippingWaits(async () => {
      const { peer, scope, send } = watched();
      outOfTurns(peer);
      const download = peer.together(() => scope.sleep(TIMEOUT_MS));
      assert.equal(await Promise.race([send({ proxy, options: {} }, [proxyAnswers(403), OK]), download]), OK);
      scope.end();
    }));

  for (const [site, outcome] of [
    ['is overloaded', replies(503)],
    ['closes every connection', fails('closed')],
  ]) {
    it(`stops taking turns after one timeout at a mirror that ${site}`, async () => {
      const turns = (await burst(190, { options: {} }, outcome)).filter((step) => step === 'wait 100');
      assert.ok(turns.length > 10 && turns.length <= 60, `${turns.length} turns`);
    });
  }
});
