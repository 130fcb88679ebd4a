// What boot.dhcp makes of the real servers' offers, and of their silence.
import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { HelperLab } from './support/helper.js';
import { DHCP_FILES, helperFiles, NODES } from './support/helper-site.js';
import { assertFindings } from './support/scenario.js';
import { vsphereIpi } from './support/sites.js';

const MASTER1 = NODES[2];
const RANGES = {
  dhcpd: [/range .*/, ''],
  dnsmasq: ['192.0.2.200,192.0.2.220', '192.0.2.0,static'],
};
const IPI = ['ipi.yaml', '--method', 'ipi'];

describe('the offers of a real DHCP server', () => {
  let lab;
  before(async () => {
    await (lab = new HelperLab()).start();
    lab.runOn('neighbour');
    lab.host.shell('cat >ipi.yaml', stringify(vsphereIpi().config));
  });
  after(() => lab.stop());

  function serve(dhcp, ...edits) {
    const files = helperFiles({ dhcp });
    for (const [from, to] of edits) files[DHCP_FILES[dhcp]] = files[DHCP_FILES[dhcp]].replace(from, to);
    return lab.serve(files);
  }

  async function ask(expected, ...args) {
    const outcome = await lab.check(...args, '--allow', 'dhcp', '--only', 'boot.dhcp');
    assertFindings(outcome, expected);
    return outcome;
  }

  function askForIpi(expected) {
    lab.description.args = [];
    return ask(expected, ...IPI, '--require', 'boot.dhcp');
  }

  for (const dhcp of Object.keys(DHCP_FILES)) {
    it(`${dhcp} offers nothing to a master whose reservation it has not read`, async () => {
      await serve(dhcp, RANGES[dhcp], [MASTER1.mac, '52:54:00:ab:dc:22']);
      const file = DHCP_FILES[dhcp];
      lab.helper.shell(`cat >${file}`, helperFiles({ dhcp })[file]);
      await ask([`fail boot.dhcp ${MASTER1.host} no-offer`]);
    });

    it(`${dhcp} offers 127.0.0.1 as the DNS server`, async () => {
      await serve(dhcp, [/(?<=domain-name-servers |dns-server,)[\d.]+/, '127.0.0.1']);
      const { problems } = await ask(['fail boot.dhcp nameservers dead-nameserver']);
      assert.match(problems[0].message, /The DHCP server .* would ask itself/);
    });

    it(`${dhcp} is not blamed when every third offer is lost`, async () => {
      await serve(dhcp, RANGES[dhcp]);
      lab.host.shell(
        'nft -f -',
        `table inet loss {
          chain in { type filter hook input priority 0; udp dport 68 numgen inc mod 3 0 drop; }
        }`,
      );
      try {
        await ask([]);
      } finally {
        lab.host.shell('nft flush ruleset');
      }
    });

    it(`${dhcp} serves vSphere's machines from a range`, async () => {
      await serve(dhcp);
      await askForIpi([]);
      assert.doesNotMatch(lab.dhcpLog, /DHCPREQUEST|DHCPACK/);
    });

    it(`${dhcp} does not serve them without one, as its file predicts`, async () => {
      await serve(dhcp, RANGES[dhcp]);
      assertFindings(await lab.check(...IPI, '--only', 'boot.dhcp'), ['fail boot.dhcp range small-range']);
      await askForIpi(['inconclusive boot.dhcp offers no-offer']);
    });
  }

  it("gives no verdict on vSphere's machines with no server", async () => {
    await lab.serve({});
    await askForIpi(['inconclusive boot.dhcp offers no-offer']);
  });
});
