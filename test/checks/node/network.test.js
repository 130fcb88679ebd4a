import assert from 'node:assert/strict';
import { redfishSite } from '../../support/bmcs.js';
import { resultsOf, testCases, unverifiedBy } from '../../support/cases.js';
import { offlineMetalIpi } from '../../support/configs.js';
import { bootedLive, macOf, nic, UNPLUGGED } from '../../support/node-network.js';
import { ADDRESS, agent, agentWithVips, API_INT, upi } from '../../support/sites.js';

const [LABEL, OWN] = ['master1.ocp.example.com', '192.0.2.102'];
const [MAC, SECOND_MAC, WRONG_MAC] = [macOf(1), '00:00:5e:00:53:b1', '00:00:5e:00:53:77'];
const finding = (status, subject, code) => `${status} node.network ${LABEL} ${subject} ${code}`;

/** A case changes `node`, the second master, or `host`, its entry in the config. */
function live(site, only = 'node.network') {
  return () => {
    const scenario = bootedLive(site, only)();
    const hosts = scenario.files['agent-config.yaml']?.hosts ?? scenario.config.platform.baremetal?.hosts;
    return Object.assign(scenario, { node: scenario.nodes[1], host: hosts?.[1] });
  };
}

/** The agent hosts take their addresses and names from DHCP. */
const onDhcp = (site) => () => {
  const scenario = site();
  for (const host of scenario.files['agent-config.yaml'].hosts) {
    delete host.networkConfig;
    delete host.hostname;
  }
  scenario.settings.nodes = upi().settings.nodes;
  return scenario;
};

function metalIpi() {
  const scenario = upi();
  scenario.config = offlineMetalIpi().config;
  const [, { networkConfig }] = agent().files['agent-config.yaml'].hosts;
  scenario.config.platform.baremetal.hosts[1].networkConfig = networkConfig;
  return scenario;
}

function setMac(host, mac) {
  host.interfaces[0].macAddress = host.networkConfig.interfaces[0]['mac-address'] = mac;
}

/** The config bonds two NICs, and so does the live system. */
function bond({ host, node }, second = {}) {
  const [{ ipv4 }] = host.networkConfig.interfaces;
  const ports = { mode: 'active-backup', port: ['eno1', 'eno2'] };
  host.interfaces.push({ name: 'eno2', macAddress: SECOND_MAC });
  host.networkConfig.interfaces = [
    { name: 'bond0', type: 'bond', 'link-aggregation': ports },
    { name: 'bond0.7', type: 'vlan', vlan: { 'base-iface': 'bond0', id: 7 }, ipv4 },
  ];
  host.networkConfig.routes.config[0]['next-hop-interface'] = 'bond0.7';
  node.interfaces = [
    nic('eno1', MAC),
    nic('eno2', MAC, [], { permaddr: SECOND_MAC, ...second }),
    nic('bond0', MAC, [], { linkinfo: { info_kind: 'bond' } }),
    nic('bond0.7', MAC, [`${OWN}/24`], { linkinfo: { info_kind: 'vlan' } }),
  ];
}

const has =
  (...addresses) =>
  ({ node }) =>
    (node.interfaces = [nic('eno1', MAC, addresses)]);

describe('node.network', () => {
  describe('on MACs and NICs', () => {
    testCases(live(agent), [
      {
        when: 'passes sound nodes',
        finds: [],
        also: (outcome) =>
          assert.equal(resultsOf(outcome, 'node.network').filter((each) => /^pass/.test(each)).length, 3),
      },
      {
        when: 'fails a wrong MAC once, and lists the NICs',
        on: live(agent, 'node.network,net.addresses'),
        change({ host, node, site }) {
          setMac(host, WRONG_MAC);
          node.interfaces.push(nic('eno2', SECOND_MAC, [], UNPLUGGED));
          site.segment = { neighbours: { [OWN]: { mac: MAC } } };
        },
        finds: [finding('fail', 'mac', 'wrong-mac')],
        says: /the MAC \S+:77, but the machine at 192.0.2.102 has no such NIC. It has eno1 \(\S+:a1\) and eno2 \(\S+:b1, no link\)\./,
      },
      {
        when: 'is inconclusive about a wrong MAC of an unnamed host on DHCP',
        on: live(onDhcp(agent)),
        change: ({ host }) => (host.interfaces[0].macAddress = WRONG_MAC),
        finds: [finding('inconclusive', 'mac', 'wrong-mac')],
        says: /no node that was reached has \S+:77\. It has eno1/,
      },
      {
        when: 'passes a machine that the config leaves out, while a listed one is off',
        on: live(onDhcp(agent)),
        change({ files, liveNodes }) {
          files['agent-config.yaml'].hosts.splice(1, 1);
          delete liveNodes['192.0.2.103'];
        },
        finds: [],
      },
      { when: 'passes a MAC in capitals', change: ({ host }) => setMac(host, MAC.toUpperCase()), finds: [] },
      {
        when: 'passes a name that only the MAC maps',
        change: ({ node }) => (node.interfaces[1].ifname = 'ens192'),
        finds: [],
      },
      {
        when: 'fails the MAC of an unplugged NIC',
        change({ host, node }) {
          setMac(host, SECOND_MAC);
          node.interfaces.push(nic('eno2', SECOND_MAC, [], UNPLUGGED));
        },
        finds: [finding('fail', 'nic eno1', 'no-link')],
      },
      {
        when: 'is inconclusive when the address is on another NIC',
        change({ host, node }) {
          setMac(host, SECOND_MAC);
          node.interfaces.push(nic('eno2', SECOND_MAC));
        },
        finds: [finding('inconclusive', 'address', 'other-nic')],
      },
      {
        when: 'passes an unplugged NIC that is listed and not used',
        change({ host, node }) {
          host.interfaces.push({ name: 'eno2', macAddress: SECOND_MAC });
          node.interfaces.push(nic('eno2', SECOND_MAC, [], UNPLUGGED));
        },
        finds: [],
      },
      { when: "passes a bond, by its ports' permanent MACs", change: bond, finds: [] },
      {
        when: 'passes one whose kernel gives that MAC only as the bond knows it',
        change: (scenario) =>
          bond(scenario, { permaddr: undefined, linkinfo: { info_slave_data: { perm_hwaddr: SECOND_MAC } } }),
        finds: [],
      },
      {
        when: "warns of a bond's unplugged port",
        change: (scenario) => bond(scenario, UNPLUGGED),
        finds: [finding('warn', 'nic eno2', 'no-link')],
      },
      {
        when: "warns of one port's wrong MAC",
        change: (scenario) => bond(scenario, { permaddr: WRONG_MAC }),
        finds: [finding('warn', 'nic eno2', 'wrong-mac')],
      },
    ]);

    testCases(live(metalIpi), [
      { when: 'passes bare-metal IPI', finds: [] },
      {
        when: 'fails a wrong bootMACAddress',
        change: ({ host }) => (host.bootMACAddress = WRONG_MAC),
        finds: [finding('fail', 'mac', 'wrong-mac')],
      },
      {
        when: 'is inconclusive about it where nothing else ties the host to its node',
        change: ({ host }) =>
          Object.assign(host, { name: 'rack2-u7', bootMACAddress: WRONG_MAC, networkConfig: undefined }),
        finds: [finding('inconclusive', 'mac', 'wrong-mac')],
      },
      {
        when: 'reports it once when the BMC lacks it too',
        on: live(redfishSite, 'node.network,bmc'),
        change({ settings, hosts, host, args }) {
          settings.nodes = upi().settings.nodes;
          hosts.forEach((each, index) => (each.name = `master${index}`));
          host.bootMACAddress = WRONG_MAC;
          args.push('--allow', 'bmc-login');
        },
        finds: [finding('fail', 'mac', 'wrong-mac')],
        blocks: ['bmc.system'],
      },
      {
        when: 'fails a NIC name that the node lacks',
        change: ({ node }) => (node.interfaces[1].ifname = 'ens192'),
        finds: [finding('fail', 'nic eno1', 'no-such-nic')],
        says: /uses eno1, but the node has no such NIC. It has ens192/,
      },
      {
        when: 'is inconclusive about it on Fedora',
        change: ({ node }) =>
          Object.assign(node, { system: 'ID=fedora', interfaces: [nic('ens192', MAC, [`${OWN}/24`])] }),
        finds: [finding('inconclusive', 'nic eno1', 'no-such-nic')],
      },
      {
        when: 'is inconclusive when the provisioning NIC has no link',
        change({ host, node }) {
          host.bootMACAddress = SECOND_MAC;
          node.interfaces.push(nic('eno2', SECOND_MAC, [], UNPLUGGED));
        },
        finds: [finding('inconclusive', 'boot nic', 'no-link')],
      },
    ]);

    testCases(live(upi), [
      {
        when: 'passes the right MAC in the settings',
        change: ({ settings }) => (settings.nodes[1].mac = MAC),
        finds: [],
      },
      {
        when: "is inconclusive about another node's",
        change: ({ settings }) => (settings.nodes[1].mac = macOf(2)),
        finds: [finding('inconclusive', 'mac', 'wrong-mac')],
        says: /the one at 192.0.2.103 has/,
      },
      {
        when: "is inconclusive about a reservation's",
        change({ settings, files }) {
          files['dnsmasq.conf'] = `dhcp-range=192.0.2.0,static\ndhcp-host=${WRONG_MAC},${OWN}\n`;
          settings.siteFiles = { dnsmasq: 'dnsmasq.conf' };
        },
        finds: [finding('inconclusive', 'mac', 'wrong-mac')],
        says: /DHCP reservation/,
      },
      {
        when: 'passes a reservation for either of two MACs',
        change({ settings, files }) {
          files['dnsmasq.conf'] = `dhcp-range=192.0.2.0,static\ndhcp-host=${WRONG_MAC},${MAC},${OWN}\n`;
          settings.siteFiles = { dnsmasq: 'dnsmasq.conf' };
        },
        finds: [],
      },
    ]);
  });

  describe('on addresses and routes', () => {
    const secondLease = ({ node }) => node.interfaces.push(nic('eno2', SECOND_MAC, ['192.0.2.200/24']));
    const dualStack = ({ config, nodes }) => {
      config.networking.machineNetwork.push({ cidr: '2001:db8::/64' });
      config.networking.clusterNetwork.push({ cidr: 'fd01::/48', hostPrefix: 64 });
      config.networking.serviceNetwork.push('fd02::/112');
      for (const index of [0, 2])
        nodes[index].interfaces.push(nic('eno3', undefined, [`2001:db8::10${index}/128`]));
    };
    testCases(live(upi), [
      {
        when: 'fails without a default route',
        change: ({ node }) => (node.routes4 = []),
        finds: [finding('fail', 'route', 'no-default-route')],
      },
      {
        when: 'fails one that has no gateway',
        change: ({ node }) => delete node.routes4[0].gateway,
        finds: [finding('fail', 'route', 'no-default-route')],
      },
      {
        when: 'passes one with several gateways',
        change: ({ node }) => (node.routes4 = [{ nexthops: node.routes4 }]),
        finds: [],
      },
      {
        when: 'is inconclusive when only the live system lacks it',
        on: live(agent),
        change: ({ node }) => (node.routes4 = []),
        finds: [finding('inconclusive', 'route', 'no-default-route')],
      },
      {
        when: "warns of a prefix that is not the others'",
        change: has(`${OWN}/25`),
        finds: [finding('warn', 'prefix 192.0.2.0/24', 'wrong-prefix')],
      },
      {
        when: 'passes a machine network that spans subnets',
        change: ({ config }) => (config.networking.machineNetwork = [{ cidr: '192.0.0.0/16' }]),
        finds: [],
      },
      {
        when: "warns when DHCP's prefix is not the config's",
        on: live(agent),
        change: has(`${OWN}/23`),
        finds: [finding('warn', `prefix ${OWN}`, 'wrong-prefix')],
      },
      {
        when: 'fails a subnet that leaves the VIP out',
        on: live(onDhcp(agentWithVips)),
        change: has(`${OWN}/26`),
        finds: [finding('fail', 'prefix 192.0.2.0/24', 'wrong-prefix')],
      },
      {
        when: 'fails a dual-stack node with no IPv6',
        change: dualStack,
        finds: [finding('fail', 'IPv6', 'no-address')],
      },
      { when: 'passes two NICs in one subnet on UPI', change: secondLease, finds: [] },
      {
        when: 'fails them on an agent host',
        on: live(onDhcp(agent)),
        change: secondLease,
        finds: [finding('fail', 'subnets', 'subnets-overlap')],
      },
    ]);
  });

  describe('on DNS servers', () => {
    const OTHER = ADDRESS.secondNameserver;
    /** The inputs name the first server, and the node has these. */
    const asks =
      (servers, change = () => {}) =>
      (scenario) => {
        const { settings, site, node, records } = scenario;
        settings.nameservers = [ADDRESS.nameserver];
        site.nameservers[OTHER] = { records: structuredClone(records) };
        node.resolver = servers.map((address) => `nameserver ${address}`).join('\n');
        change(site.nameservers[OTHER], scenario);
      };
    const lacksRecord = ({ records }) => delete records[API_INT];
    const isSilent = (server) => Object.assign(server, { udp: 'silent', tcp: 'silent' });
    const wrong = (status) => [finding(status, 'nameservers', 'wrong-nameserver')];
    testCases(live(upi), [
      { when: 'passes another server that answers alike', change: asks([OTHER]), finds: [] },
      {
        when: 'fails one that lacks a record',
        change: asks([OTHER], lacksRecord),
        finds: wrong('fail'),
        says: /For api-int\S+, DNS server 192.0.2.54/,
      },
      {
        when: "looks behind systemd-resolved's stub",
        change: asks(['127.0.0.53'], (server, { node }) => {
          lacksRecord(server);
          node.upstreamResolver = `nameserver ${OTHER}`;
        }),
        finds: wrong('fail'),
      },
      {
        when: 'is inconclusive when it gives another address',
        change: asks([OTHER], ({ records }) => (records[API_INT] = ADDRESS.spare)),
        finds: wrong('inconclusive'),
      },
      { when: 'fails a silent one', change: asks([OTHER], isSilent), waits: true, finds: wrong('fail') },
      {
        when: 'warns of it beside one that answers',
        change: asks([OTHER, ADDRESS.nameserver], isSilent),
        waits: true,
        finds: wrong('warn'),
      },
      { when: 'passes a link-local one', change: asks(['fe80::1%eno1']), finds: [] },
      {
        when: "fails none behind systemd-resolved's stub",
        change: asks(['127.0.0.53'], (_, { node }) => (node.upstreamResolver = '# No DNS servers known.\n')),
        finds: [finding('fail', 'nameservers', 'no-nameserver')],
      },
      { when: 'fails none', change: asks([]), finds: [finding('fail', 'nameservers', 'no-nameserver')] },
      {
        when: "passes over the live system's where the config has its own",
        on: live(agent),
        change: asks([OTHER], lacksRecord),
        finds: [],
      },
    ]);
  });

  describe('on host names', () => {
    const named =
      (hostName) =>
      ({ node }) =>
        (node.hostName = hostName);
    const bad = (status, code) => [finding(status, 'host name', code)];
    testCases(live(onDhcp(agent)), [
      {
        when: 'passes localhost, which the agent replaces',
        change: named('localhost.localdomain'),
        finds: [],
      },
      {
        when: "fails another node's name once",
        change: named('master0.ocp.example.com'),
        finds: bad('fail', 'duplicate-host-name'),
      },
      { when: 'fails capitals', change: named('Master1'), finds: bad('fail', 'bad-host-name') },
      { when: 'fails 64 characters', change: named('m'.repeat(64)), finds: bad('fail', 'bad-host-name') },
      {
        when: 'passes any name where the config sets it',
        on: live(agent),
        change: named('Master_1'),
        finds: [],
      },
      { when: 'passes capitals on UPI', on: live(upi), change: named('Master1'), finds: [] },
      {
        when: 'is inconclusive about localhost on UPI',
        on: live(upi),
        change: named('localhost'),
        finds: bad('inconclusive', 'no-host-name'),
      },
      {
        when: 'leaves that to a missing PTR record',
        on: live(upi, 'node.network,dns.nodes'),
        change(scenario) {
          named('localhost')(scenario);
          delete scenario.records[OWN];
        },
        finds: [`inconclusive dns.nodes ${LABEL} no-ptr`],
        blocks: ['node.network'],
      },
    ]);
  });

  testCases(
    live(agent),
    [
      { interfaces: '' },
      { interfaces: '{"ifname": 1}' },
      { interfaces: [null, 7, { ifname: [], addr_info: {} }] },
      { routes4: '[{' },
      { hostName: '' },
    ].map((outputs) => ({
      when: `leaves a node unverified that prints ${JSON.stringify(outputs)}`,
      change: ({ node }) => Object.assign(node, outputs),
      finds: [],
      also: unverifiedBy('node.network')(LABEL),
    })),
  );
});
