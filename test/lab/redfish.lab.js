import assert from 'node:assert/strict';
import { MANAGER, SYSTEMS } from '../site/bmc.ts';
import { startBmc } from './daemons/bmc.js';
import { authority } from './support/certificates.js';
import { Lab } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import { upi } from './support/sites.js';

const BMC = '192.0.2.123';
const PASSWORD = 'invented-bmc-password';
const MACS = ['00:00:5e:00:53:a0', '00:00:5e:00:53:a1'];
const SUMMARY = `Example Rack 100, power Off, 64 GiB, MACs ${MACS.join(' ')}.`;

/** Reads a system as Ironic does before it boots one from virtual media, and words it as the check does. */
const SUSHY = `
import sys, sushy
from sushy import auth, exceptions
url, ca, password, path = sys.argv[1:]
try:
    system = sushy.Sushy(url, verify=ca, auth=auth.BasicAuth('root', password)).get_system(path)
    drives = [drive for manager in system.managers for drive in manager.virtual_media.get_members()]
    assert any(sushy.VIRTUAL_MEDIA_CD in drive.media_types for drive in drives)
    macs = ' '.join(system.ethernet_interfaces.summary)
    print(f'{system.manufacturer} {system.json["Model"]}, power {system.power_state.value}, {system.memory_summary.size_gib} GiB, MACs {macs}.')
except exceptions.SushyError as error:
    print(type(error).__name__, error)`;

describe('a Redfish BMC, against sushy', () => {
  let lab, bmc;
  before(async () => {
    lab = new Lab({ ...upi(), addresses: [BMC] });
    await lab.start();
    bmc = await startBmc(lab.site, BMC);
  });
  after(() => lab.stop());

  async function check({ password = PASSWORD, path = `${SYSTEMS}/1`, mac = MACS[1], mediaUnder }, ...args) {
    const access = { address: `redfish-virtualmedia://${BMC}${path}`, username: 'root', password };
    const hosts = [{ name: 'master0', role: 'master', bootMACAddress: mac, bmc: access }];
    lab.description.config.platform = { baremetal: { hosts, bmcVerifyCA: authority('site').pem } };
    bmc.become({ login: `root:${PASSWORD}`, systems: { 1: MACS }, mediaUnder });
    const sushy = await lab.run([
      '/usr/bin/python3',
      '-c',
      SUSHY,
      `https://${BMC}`,
      authority('site').certificate,
      password,
      path,
    ]);
    bmc.requests();
    const outcome = await lab.check('--only', 'bmc', '--method', 'ipi', ...args);
    const requests = bmc.requests();
    assert.deepEqual([...new Set(requests.map(({ method }) => method))], ['GET']);
    assert.ok(!outcome.stdout.includes(password));
    return {
      ...outcome,
      sushy: sushy.stdout.trim() || sushy.stderr,
      logins: requests.filter(({ hasLogin }) => hasLogin),
    };
  }
  const logIn = (change) => check(change, '--allow', 'bmc-login');

  it('gets no login without the flag', async () => {
    const outcome = await check({});
    assertFindings(outcome, []);
    assert.deepEqual(outcome.logins, []);
  });

  it('is read alike by both', async () => {
    const outcome = await logIn({});
    assertFindings(outcome, []);
    assert.equal(outcome.sushy, SUMMARY);
    assert.equal(outcome.report.results.find((result) => result.check === 'bmc.system').message, SUMMARY);
  });

  it('gets a wrong password once', async () => {
    const outcome = await logIn({ password: 'another-invented-one' });
    assertFindings(outcome, [`fail bmc.login ${BMC}:443 rejected`]);
    assert.match(outcome.sushy, /^AccessError/);
    assert.equal(outcome.logins.length, 1);
  });

  for (const [fault, change, finding, sushySays] of [
    [
      'a wrong system id',
      { path: `${SYSTEMS}/2` },
      'fail bmc.system master0 no-system',
      /^ResourceNotFoundError/,
    ],
    ["a manager's path", { path: MANAGER }, 'fail bmc.system master0 no-system', /^MissingAttributeError/],
    [
      'a foreign boot MAC',
      { mac: '00:00:5e:00:53:ff' },
      'inconclusive bmc.system master0 foreign-mac',
      /a0 \S+a1\.$/,
    ],
    [
      'missing virtual media',
      { mediaUnder: 'nothing' },
      'fail bmc.system master0 no-virtual-media',
      /^MissingAttributeError.*VirtualMedia/,
    ],
  ]) {
    it(`gives one finding for ${fault}`, async () => {
      const outcome = await logIn(change);
      assertFindings(outcome, [finding]);
      assert.match(outcome.sushy, sushySays);
    });
  }

  it('gives a command that lists the systems', async () => {
    const [{ reproduce }] = (await logIn({ path: `${SYSTEMS}/2` })).problems;
    const typed = reproduce.replace('-u root', `-u root:${PASSWORD}`);
    const { stdout } = await lab.run(['bash', '--norc', '-c', typed], {
      BMC_CA: authority('site').certificate,
    });
    assert.match(stdout, /Systems\/1"/);
  });
});
