import assert from 'node:assert/strict';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';
import { disconnected } from '../../support/registries.js';
import { ADDRESS, behindProxy, PROXY, PROXY_LOGIN, upi, userManagedIpi } from '../../support/sites.js';

const PORTS = [3128, 8080];
const urlOf = (port) => `http://${PROXY_LOGIN}@${PROXY}:${port}`;

const onEveryPort =
  (service) =>
  ({ servers }) =>
    PORTS.forEach((port) => (servers[ADDRESS.proxy][port] = service));

const DEATHS = {
  refuses: onEveryPort('refused'),
  'is silent': onEveryPort('silent'),
  'accepts and closes': onEveryPort('closes'),
  'accepts and says nothing': onEveryPort('stays-silent'),
  'has no address': ({ records }) => delete records[PROXY],
  'speaks TLS': ({ proxy }) => (proxy.certificate = { names: [PROXY] }),
  'rejects the login': ({ proxy }) => (proxy.login = 'installer:another'),
};

/** A mirror, endpoints and *.apps lie behind the proxy, which has a port for each scheme. */
function everythingBehind() {
  const scenario = disconnected(behindProxy(upi()));
  const { config, settings } = scenario;
  config.proxy = { httpProxy: urlOf(8080), httpsProxy: urlOf(3128), noProxy: 'api.ocp.example.com' };
  scenario.servers[ADDRESS.proxy][8080] = scenario.proxy;
  settings.endpoints = [{ url: 'https://git.example.net/' }, { url: 'http://files.example.net/' }];
  return scenario;
}

function withShell(scenario, NO_PROXY) {
  scenario.workstation.env = { HTTPS_PROXY: urlOf(3128), NO_PROXY };
  return scenario;
}

function withBootUrl() {
  const scenario = behindProxy(userManagedIpi());
  scenario.workstation.env = { HTTP_PROXY: urlOf(3128) };
  scenario.config.platform.vsphere.clusterOSImage = 'http://images.example.net/rhcos.ova';
  return scenario;
}

function shellOnly(noProxy) {
  const scenario = withShell(behindProxy(userManagedIpi()), noProxy);
  delete scenario.config.proxy;
  Object.assign(scenario.records, scenario.proxy.records);
  return scenario;
}

const SITES = {
  'of the cluster, with much behind it': [everythingBehind, 'proxy.connect'],
  "of the cluster and of this shell's boot image": [
    () => withShell(behindProxy(userManagedIpi()), '.example.com'),
    'proxy.connect',
  ],
  "of the cluster and of this shell's boot URL": [withBootUrl, 'proxy.connect'],
  'of this shell, for the API and vCenter': [shellOnly, 'proxy.shell'],
  'of this shell, for the boot image alone': [() => shellOnly('.example.com'), 'egress.hosts'],
};

function withoutLogin(scenario) {
  for (const urls of [scenario.config.proxy ?? {}, scenario.workstation.env])
    for (const key of Object.keys(urls)) urls[key] &&= urls[key].replace(`${PROXY_LOGIN}@`, '');
  scenario.proxy.login = undefined;
  return scenario;
}

async function run(scenario, death, ...args) {
  DEATHS[death](scenario);
  const outcome = await check({ ...scenario, args: [...SHORT_TIMEOUT, ...args] });
  assert.doesNotMatch(outcome.stdout, /allow (it )?on the (firewall or the )?proxy|allow the hosts/i);
  return outcome;
}

function checksThatShut({ findings }) {
  return findings
    .filter((each) => !/^(blocked|warn) /.test(each))
    .map((each) => each.split(' ', 2).join(' '));
}

describe('a dead proxy', () => {
  for (const [whose, [site, id]] of Object.entries(SITES)) {
    for (const death of Object.keys(DEATHS)) {
      it(`${whose}, is one failure when it ${death}`, async () =>
        assert.deepEqual(checksThatShut(await run(site(), death)), [`fail ${id}`]));
    }
    for (const death of ['accepts and closes', 'speaks TLS']) {
      it(`${whose}, is one failure when it ${death}, with no login to hold requests back`, async () =>
        assert.deepEqual(checksThatShut(await run(withoutLogin(site()), death)), [`fail ${id}`]));
    }
  }

  for (const site of [everythingBehind, shellOnly]) {
    it(`that has no login and says nothing is one failure (${site.name})`, async () => {
      const outcome = await run(withoutLogin(site()), 'accepts and says nothing');
      assert.match(checksThatShut(outcome).join(), /^fail proxy\.\w+$/);
    });
  }

  for (const death of ['refuses', 'accepts and closes', 'rejects the login']) {
    it(`that ${death} exits non-zero without proxy.connect, and no allowlist is advised`, async () => {
      const scenario = death === 'accepts and closes' ? withoutLogin(everythingBehind()) : everythingBehind();
      const { exitCode } = await run(scenario, death, '--only', 'egress', '--only', 'registry');
      assert.notEqual(exitCode, 0);
    });
  }

  it('leaves the public hosts inconclusive once it is waived', async () => {
    const scenario = behindProxy(upi());
    scenario.settings.waivers = [{ check: 'proxy.connect', reason: 'started later' }];
    const { exitCode, findings } = await run(scenario, 'refuses');
    assert.equal(exitCode, 2);
    assert.ok(findings.includes('inconclusive egress.hosts quay.io:443 refused'));
  });
});
