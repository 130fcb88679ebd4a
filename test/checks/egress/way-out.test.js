import assert from 'node:assert/strict';
import { PUBLIC_ADDRESS, publicRecords } from '../../site/public-hosts.ts';
import { printedWaivers } from '../../support/findings.js';
import { connected, disconnected } from '../../support/registries.js';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';
import { ADDRESS, behindProxy, outside, PROXY, upi, userManagedIpi } from '../../support/sites.js';

const QUAY = 'egress.hosts quay.io:443';
const CONNECT = `proxy.connect ${PROXY}:3128`;

const direct = () => connected();
const proxied = () => connected(behindProxy(upi()));
const publicPorts =
  (service) =>
  ({ servers }) =>
    Object.values(PUBLIC_ADDRESS).forEach((address) => (servers[address] = { '*': service }));
const proxyPort =
  (service) =>
  ({ servers }) =>
    (servers[ADDRESS.proxy][3128] = service);
const deniesAll = ({ proxy }) => (proxy.denies = ['*']);
const noPublicNames = ({ records }) => Object.keys(publicRecords()).forEach((name) => delete records[name]);

function withoutLogin({ config }) {
  config.proxy.httpProxy = config.proxy.httpsProxy = `http://${PROXY}:3128`;
}

function changed(scenario, ...changes) {
  for (const change of changes) change(scenario);
  scenario.args.push(...SHORT_TIMEOUT);
  return scenario;
}

async function shownBy(scenario) {
  const { exitCode, findings } = await check(scenario);
  return [exitCode, ...findings.filter((each) => !each.startsWith('blocked '))];
}

describe('a blocked route out', () => {
  for (const [when, site, change, finding] of [
    ['the proxy denies everything', proxied, deniesAll, `${CONNECT} denies-all`],
    ["the proxy's port is refused", proxied, proxyPort('refused'), `${CONNECT} refused`],
    ['the proxy hangs up', proxied, proxyPort('closes'), `${CONNECT} closed`],
    ['the proxy wants a login', proxied, withoutLogin, `${CONNECT} login-required`],
    ['the public hosts are silent', direct, publicPorts('silent'), `${QUAY} silent`],
    ['they refuse', direct, publicPorts('refused'), `${QUAY} refused`],
    ['their names do not resolve', direct, noPublicNames, `${QUAY} unresolved`],
  ]) {
    it(`is one failure when ${when}`, async () =>
      assert.deepEqual(await shownBy(changed(site(), change)), [1, `fail ${finding}`]));

    it('is then one inconclusive finding from outside, which the printed waivers settle', async () => {
      const scenario = changed(site(), outside, change);
      assert.deepEqual(await shownBy(scenario), [2, `inconclusive ${finding}`]);
      scenario.settings.waivers = printedWaivers((await check({ ...scenario, format: 'text' })).stdout);
      const { exitCode, findings } = await check(scenario);
      assert.deepEqual([exitCode, findings.filter((each) => each.includes('waivers.unused'))], [0, []]);
    });
  }

  it("is one failure with the installer's boot image too, which fails from outside", async () => {
    const scenario = changed(userManagedIpi(), publicPorts('refused'));
    assert.deepEqual(await shownBy(scenario), [1, `fail ${QUAY} refused`]);
    assert.deepEqual(await shownBy(outside(scenario)), [
      1,
      'fail egress.hosts rhcos.mirror.openshift.com:443 refused',
      `inconclusive ${QUAY} refused`,
    ]);
  });

  it('fails from outside when the proxy serves other hosts, and denies all of quay.io', async () => {
    const scenario = changed(proxied(), outside, ({ proxy }) => (proxy.denies = ['quay.io', '.quay.io']));
    assert.deepEqual(await shownBy(scenario), [
      1,
      'fail egress.hosts cdn.quay.io:443 proxy-denied',
      `fail ${QUAY} proxy-denied`,
    ]);
  });

  it('fails from outside when the proxy admits this host, and has no DNS', async () => {
    const scenario = changed(proxied(), outside, ({ proxy }) => (proxy.records = {}));
    assert.deepEqual(await shownBy(scenario), [1, `fail ${CONNECT} no-way-out`]);
  });

  for (const [when, change] of Object.entries({
    denies: deniesAll,
    'cannot resolve': ({ proxy }) => (proxy.records = {}),
    'waits in vain for': publicPorts('silent'),
  })) {
    for (const [where, move] of Object.entries({ inside: () => {}, outside })) {
      it(`is in order with a mirror and a proxy that ${when} the public hosts, from ${where}`, async () => {
        const [exitCode, ...findings] = await shownBy(
          changed(disconnected(behindProxy(upi())), move, change),
        );
        assert.deepEqual([exitCode, findings.filter((each) => !each.startsWith('warn '))], [0, []]);
      });
    }
  }
});
