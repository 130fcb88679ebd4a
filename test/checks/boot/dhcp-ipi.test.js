import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import { edits, gives, hasStep, live, MACS, MASTER1, only, withFile } from '../../support/dhcp-sites.js';
import { check } from '../../support/scenario.js';
import { agentWithVips, prismFields, userManagedIpi, vsphereIpi } from '../../support/sites.js';

const RANGE = /range .*/;

function nutanix() {
  const scenario = vsphereIpi();
  const { apiVIPs, ingressVIPs } = scenario.config.platform.vsphere;
  scenario.config.platform = { nutanix: { ...prismFields(), apiVIPs, ingressVIPs } };
  return scenario;
}

function leasedAgent() {
  const scenario = agentWithVips();
  for (const host of scenario.files['agent-config.yaml'].hosts) delete host.networkConfig;
  return scenario;
}

/** Its hosts are static, and its bootstrap machine is not. */
function bareMetal() {
  const scenario = agentWithVips();
  scenario.config.platform.baremetal.hosts = scenario.files['agent-config.yaml'].hosts.map(
    ({ hostname, role, networkConfig }) => ({ name: hostname, role, networkConfig }),
  );
  scenario.files = {};
  scenario.args.push('--method', 'ipi');
  return scenario;
}

describe('boot.dhcp, in an IPI or agent install', () => {
  const filed = (site) => () => ({ ...only(withFile(site())), site: undefined });
  const ranges = (text) => edits([RANGE, text]);
  const dnsmasq =
    (...lines) =>
    (scenario) => {
      scenario.files['dnsmasq.conf'] = lines.join('\n');
      scenario.args = ['--only', 'boot.dhcp', '--site-file', 'dnsmasq=dnsmasq.conf'];
    };
  const SMALL = 'fail boot.dhcp range small-range';

  testCases(filed(vsphereIpi), [
    {
      when: 'is unverified by default',
      wholeSite: true,
      on: userManagedIpi,
      finds: [],
      also: hasStep(/--site-file .*--allow dhcp/),
    },
    {
      when: 'passes a range that just holds all',
      change: ranges('range 192.0.2.200 192.0.2.206;'),
      finds: [],
    },
    {
      when: 'counts the bootstrap machine',
      change: ranges('range 192.0.2.200 192.0.2.205;'),
      finds: [SMALL],
      says: /has 6 addresses .* needs 7, including one for the bootstrap machine/,
    },
    {
      when: 'adds ranges up',
      change: ranges('range 192.0.2.200 192.0.2.203; range 192.0.2.210 192.0.2.212;'),
      finds: [],
    },
    {
      when: 'counts no reserved address',
      change: ranges('range 192.0.2.100 192.0.2.106;'),
      finds: [SMALL],
    },
    { when: 'fails reservations alone', change: ranges(''), finds: [SMALL] },
    {
      when: 'fails a pool that denies unknown clients',
      change: ranges('pool { deny unknown-clients; range 192.0.2.200 192.0.2.250; }'),
      finds: [SMALL],
    },
    {
      when: "fails dnsmasq's range of two",
      change: dnsmasq('dhcp-range=192.0.2.200,192.0.2.201'),
      finds: [SMALL],
    },
    {
      when: 'counts no range of another network',
      change: dnsmasq('dhcp-range=192.0.2.200,192.0.2.201', 'dhcp-range=198.51.100.1,198.51.100.99'),
      finds: [SMALL],
    },
    {
      when: "accepts a range for VMware's MACs",
      change: dnsmasq('dhcp-mac=set:vm,00:50:56:*:*:*', 'dhcp-range=tag:vm,192.0.2.200,192.0.2.250'),
      finds: [],
    },
    {
      when: 'has no verdict while an include is unread',
      change: ranges('range 192.0.2.200 192.0.2.201; include "absent.conf";'),
      finds: ['inconclusive boot.dhcp range small-range'],
    },
    {
      when: "finds a router off the range's subnet",
      change: edits(['192.0.2.1;', '198.51.100.1;']),
      finds: ['fail boot.dhcp routers router-off-subnet'],
    },
    {
      when: 'has no verdict on Nutanix, whose IPAM may serve',
      on: filed(nutanix),
      change: ranges('range 192.0.2.200 192.0.2.201;'),
      finds: ['inconclusive boot.dhcp range small-range'],
    },
    {
      when: "needs a range for bare metal's bootstrap machine",
      on: filed(bareMetal),
      change: ranges(''),
      finds: [SMALL],
    },
    {
      when: 'needs none when that is static too',
      on: filed(bareMetal),
      change({ config, args }) {
        config.platform.baremetal.bootstrapExternalStaticIP = '192.0.2.100';
        args.push('--only', 'config.fields');
      },
      finds: [],
      also: gives('skip cluster'),
    },
    {
      when: 'accepts reservations alone for agent hosts',
      on: filed(leasedAgent),
      change: ranges(''),
      finds: [],
    },
    {
      when: 'finds the agent host that they lack',
      on: filed(leasedAgent),
      change: edits([RANGE, ''], [/.*master1.*/, '']),
      finds: [`inconclusive boot.dhcp ${MASTER1} no-reservation`],
    },
  ]);

  it('has no verdict under --require with nothing to look at', async () => {
    const { exitCode } = await check({ ...userManagedIpi(), args: ['--require', 'boot.dhcp'] });
    assert.equal(exitCode, 2);
  });

  testCases(
    () => only(live(leasedAgent())),
    [
      ...[userManagedIpi, nutanix, bareMetal, leasedAgent].map((site) => ({
        when: `has no verdict on ${site.name} with no server`,
        on: () => only(live(site())),
        change: ({ site }) => (site.dhcp = {}),
        waits: true,
        finds: ['inconclusive boot.dhcp offers no-offer'],
      })),
      {
        when: "passes vSphere on an offer to this host's MAC, under --require",
        on: () => only(live(userManagedIpi())),
        change({ dhcp, args }) {
          dhcp.dynamic = '192.0.2.200';
          args.push('--require', 'boot.dhcp');
        },
        finds: [],
        also: gives('pass leases'),
      },
      { when: "asks for the agent hosts' MACs", finds: [], also: gives('pass leases') },
      {
        when: 'names by its MAC a host that has no name and gets no offer',
        change({ dhcp, files }) {
          delete files['agent-config.yaml'].hosts[1].hostname;
          delete dhcp.reservations[MACS[1]];
        },
        waits: true,
        finds: [`inconclusive boot.dhcp ${MACS[1]} no-offer`],
      },
    ],
  );
});
