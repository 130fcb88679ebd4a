import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { SITES } from '../../support/faults.js';
import { addSecondNameserver, ADDRESS, agent, agentWithVips, upi } from '../../support/sites.js';

const NODE = 'master1.ocp.example.com';
const NODE_ADDRESS = '192.0.2.102';

function withReservations({ files, args }, option) {
  const host = (n) =>
    `host master${n} { hardware ethernet 00:00:5e:00:53:a${n}; fixed-address 192.0.2.${101 + n}; }`;
  files['dhcpd.conf'] = `${option} subnet 192.0.2.0 netmask 255.255.255.0 {
    option routers 192.0.2.1; option domain-name-servers 192.0.2.53; ${[0, 1, 2].map(host).join(' ')} }`;
  args.push('--site-file', 'dhcpd=dhcpd.conf');
}

describe('dns.nodes', () => {
  testCases(upi, [
    {
      when: 'fails for the node whose record is missing, and passes the others',
      wholeSite: true,
      change: ({ records }) => delete records[NODE],
      finds: [`fail dns.nodes ${NODE} nxdomain`],
      says: /master1\.ocp\.example\.com\. IN A 192\.0\.2\.102/,
      also: (outcome) =>
        assert.deepEqual(resultsOf(outcome, 'dns.nodes'), [
          'pass master0.ocp.example.com',
          `fail ${NODE}`,
          'pass master2.ocp.example.com',
        ]),
    },
    {
      when: 'fails when just one DNS server lacks it',
      change: (scenario) => delete addSecondNameserver(scenario).records[NODE],
      finds: [`fail dns.nodes ${NODE} nxdomain`],
    },
    {
      when: 'fails on a wrong address',
      change: ({ records }) => (records[NODE] = ADDRESS.spare),
      finds: [`fail dns.nodes ${NODE} wrong-address`],
    },
    {
      when: 'fails when the PTR record names another host',
      change: ({ records }) => (records[NODE_ADDRESS] = { PTR: 'printer.example.com' }),
      finds: [`fail dns.nodes ${NODE} wrong-ptr`],
      says: [/names printer\.example\.com/, /dig @192\.0\.2\.53 -x 192\.0\.2\.102/],
    },
    {
      when: 'is inconclusive when there is no PTR record, and nothing is seen to name the node',
      change: ({ records }) => delete records[NODE_ADDRESS],
      finds: [`inconclusive dns.nodes ${NODE} no-ptr`],
      says: /102\.2\.0\.192\.in-addr\.arpa\. IN PTR master1\.ocp\.example\.com\./,
    },
    {
      when: 'only warns of that when DHCP names the node',
      change(scenario) {
        delete scenario.records[NODE_ADDRESS];
        withReservations(scenario, 'use-host-decl-names on;');
      },
      finds: [`warn dns.nodes ${NODE} no-ptr`],
    },
    {
      when: 'only warns of that when agent-config.yaml names the node',
      on: agent,
      change: ({ records }) => delete records[NODE_ADDRESS],
      finds: [`warn dns.nodes ${NODE} no-ptr`],
    },
    {
      when: 'is inconclusive for a leased node with no records and no name from DHCP',
      change(scenario) {
        for (const name of [NODE, NODE_ADDRESS]) delete scenario.records[name];
        delete scenario.settings.nodes;
        withReservations(scenario, '');
      },
      finds: [`inconclusive dns.nodes ${NODE_ADDRESS} no-ptr`],
    },
    {
      when: 'follows a delegated PTR record, whatever its case',
      wholeSite: true,
      change({ records }) {
        records[NODE_ADDRESS] = { CNAME: '102.0-25.2.0.192.in-addr.arpa' };
        records['102.0-25.2.0.192.in-addr.arpa'] = { PTR: NODE.toUpperCase() };
      },
      finds: [],
    },
    {
      when: 'takes a name, a short name or an address alone',
      change: ({ settings }) =>
        (settings.nodes = [
          { name: 'master0.ocp.example.com' },
          { name: 'master1' },
          { address: '192.0.2.103' },
        ]),
      finds: [],
    },
    {
      when: 'checks the hosts of agent-config.yaml',
      on: agent,
      change: ({ records }) => delete records[NODE],
      finds: [`fail dns.nodes ${NODE} nxdomain`],
    },
    { when: 'asks for no records where the cluster has VIPs', on: agentWithVips, finds: [] },
    {
      when: 'says how to name the nodes when none is known',
      change: ({ settings }) => delete settings.nodes,
      finds: [],
      also({ report }) {
        const { reason } = report.unverified.find(({ check }) => check === 'dns.nodes');
        assert.match(reason, /nodes in the settings/);
      },
    },
    {
      when: 'warns of a stale address beside the right one',
      change: ({ records }) => (records[NODE] = [NODE_ADDRESS, ADDRESS.spare]),
      finds: [`warn dns.nodes ${NODE} extra-address`],
    },
    {
      when: 'names every wrong address that the DNS servers give',
      change(scenario) {
        addSecondNameserver(scenario).records[NODE] = '192.0.2.88';
        scenario.records[NODE] = '192.0.2.77';
      },
      finds: [`fail dns.nodes ${NODE} wrong-address`],
      says: /points to 192\.0\.2\.77 and 192\.0\.2\.88/,
    },
  ]);
});

describe('dns.nodes, where a boot menu has ip=', () => {
  const withoutPointer =
    (name) =>
    ({ records, tftp }) => {
      const menu = 'pxelinux.cfg/01-00-00-5e-00-53-a2';
      const ip = `ip=${NODE_ADDRESS}::192.0.2.1:255.255.255.0:${name}:ens3:none nameserver=${ADDRESS.nameserver}`;
      tftp[menu] = tftp[menu].replace('ip=dhcp', ip);
      delete records[NODE_ADDRESS];
    };
  testCases(SITES['a helper node'].build, [
    {
      when: 'only warns of no PTR record if it names the node',
      change: withoutPointer(NODE),
      finds: [`warn dns.nodes ${NODE_ADDRESS} no-ptr`],
    },
    {
      when: 'has no verdict if it does not',
      change: withoutPointer(''),
      finds: [`inconclusive dns.nodes ${NODE_ADDRESS} no-ptr`],
    },
  ]);

  const NODE_IPV6 = '2001:db8::102';
  const withIpv6 = (answer, isDualStack) => (scenario) => {
    const { networking } = scenario.config;
    if (isDualStack) {
      networking.machineNetwork.push({ cidr: '2001:db8::/64' });
      networking.serviceNetwork.push('fd02::/112');
    }
    const [link] = scenario.files['agent-config.yaml'].hosts[1].networkConfig.interfaces;
    link.ipv6 = { enabled: true, address: [{ ip: NODE_IPV6, 'prefix-length': 64 }] };
    scenario.records[NODE] = answer;
    scenario.args.push('--only', 'dns.nodes');
  };

  testCases(agent, [
    { when: 'passes a dual-stack node', change: withIpv6([NODE_ADDRESS, NODE_IPV6], true), finds: [] },
    {
      when: 'fails its wrong A record, although the AAAA record is right',
      change: withIpv6([ADDRESS.spare, NODE_IPV6], true),
      finds: [`fail dns.nodes ${NODE} wrong-address`],
    },
    {
      when: 'fails its wrong AAAA record, although the A record is right',
      change: withIpv6([NODE_ADDRESS, '2001:db8::99'], true),
      finds: [`fail dns.nodes ${NODE} wrong-address`],
    },
    {
      when: 'does not fail a wrong AAAA record in a cluster without IPv6',
      change: withIpv6([NODE_ADDRESS, '2001:db8::99'], false),
      finds: [],
    },
  ]);
});
