import assert from 'node:assert/strict';
import { parse } from 'yaml';
import { testCases } from '../../support/cases.js';
import { offlineAgent, offlineVSphere } from '../../support/configs.js';

const NET = 'hosts[1].networkConfig';
const ROUTE = 'routes.config[0]';
const ADDRESS = 'ipv4: {enabled: true, address: [{ip: 192.0.2.102, prefix-length: 24}]}';

const PLAIN = `
interfaces:
  - {name: eno1, type: ethernet, state: up, ${ADDRESS}}
dns-resolver: {config: {server: [192.0.2.53]}}
routes: {config: [{destination: 0.0.0.0/0, next-hop-address: 192.0.2.1, next-hop-interface: eno1}]}
`;

const BONDED = `
interfaces:
  - {name: eno1, type: ethernet}
  - {name: eno2, type: ethernet}
  - {name: bond0, type: bond, link-aggregation: {mode: 802.3ad, options: {miimon: 100}, port: [eno1, eno2]}}
  - {name: bond0.10, type: vlan, vlan: {base-iface: bond0, id: 10}, ${ADDRESS}}
dns-resolver: {config: {server: [192.0.2.53]}}
routes: {config: [{destination: 0.0.0.0/0, next-hop-address: 192.0.2.1, next-hop-interface: bond0.10}]}
`;

const NO_ROUTES = /routes:.*/;
const SECOND = (fields) => ['dns-resolver', `  - {name: eno2, type: ethernet, ${fields}}\ndns-resolver`];
const STORAGE = 'ipv4: {enabled: true, address: [{ip: 198.51.100.7, prefix-length: 24}]}';
const IPV6 = (fields) => ['state: up', `ipv6: {enabled: true, ${fields}}`];

function edited(text, from, to) {
  const result = text.replaceAll(from instanceof RegExp ? new RegExp(from, 'gs') : from, to);
  assert.ok(from === '' || result !== text, `The network has no ${from}.`);
  return parse(result);
}

/** A row is a title, a text, what replaces it, and the one finding as `status path code`, if any. A `+` after it means that others wait on it. */
function casesOf(text, rows, hostIn = ({ files }) => files['agent-config.yaml'].hosts[1], prefix = NET) {
  return rows.map(([when, from, to, finding, says]) => {
    const [status, path, code, hasEffects] = finding?.split(' ') ?? [];
    return {
      when: `${status ?? 'pass'}: ${when}`,
      change(scenario) {
        scenario.settings.openshiftVersion = '4.22';
        hostIn(scenario).networkConfig = edited(text, from, to);
      },
      finds: status ? [`${status} config.nmstate ${prefix}${path && `.${path}`} ${code}`] : [],
      blocks: hasEffects ? ['config.nmstate'] : [],
      says,
    };
  });
}

// prettier-ignore
const ONE_NIC = [
  ['quoted numbers and booleans', /true, (.*): 24/, "'Yes', $1: '24'"],
  ['keys that it does not know', 'state: up', 'lldp: {enabled: true}, future-feature: 1'],
  ['an interface with no type or state', 'type: ethernet, state: up,', ''],
  ['a predictable name that the table lacks, beside one that it has', ...SECOND(STORAGE)],
  ['a NIC found by its MAC', /eno1, (.*)eno1/, "main, identifier: mac-address, mac-address: '00:00:5e:00:53:a1', $1main"],
  ['DHCP with no route or DNS server', /ipv4.*/, 'ipv4: {enabled: true, dhcp: true}}'],
  ['DHCP with a static storage address', /ipv4.*/, `ipv4: {enabled: true, dhcp: true}}\n  - {name: eno2, ${STORAGE}}`],
  ["another host's address on an interface that is down", ...SECOND(`state: down, ${ADDRESS.replace('102', '101')}`)],
  ['an absent interface, whatever it holds', ...SECOND('state: absent, ipv4: {gateway: x}')],
  ['a second NIC that is turned off', ...SECOND(ADDRESS.replace('true', 'false'))],
  ['a gateway that an on-link route reaches', /192.0.2.1, (.*)}]/, '198.51.100.1, $1}, {destination: 198.51.100.1/32, $1}]'],
  ['a link-local IPv6 gateway', /state: up(.*)}]/, "ipv6: {enabled: true, address: [{ip: '2001:db8::2', prefix-length: 64}]}$1}, {destination: '::/0', next-hop-address: 'fe80::1', next-hop-interface: eno1}]"],
  ['a key in another case', 'state:', 'State:', 'fail interfaces[0].State bad-key', /Rename it to state/],
  ['an underscore for a hyphen', 'prefix-length', 'prefix_length', 'fail interfaces[0].ipv4.address[0].prefix_length bad-key'],
  ['addresses for address', ' address:', ' addresses:', 'fail interfaces[0].ipv4.addresses bad-key +'],
  ['servers for server', 'server:', 'servers:', 'fail dns-resolver.config.servers bad-key +'],
  ['a gateway under ipv4', 'enabled: true', 'enabled: true, gateway: 192.0.2.1', 'fail interfaces[0].ipv4.gateway bad-key', /next-hop-address/],
  ['routes under an interface', 'state: up', 'routes: {}', 'fail interfaces[0].routes bad-key'],
  ['autoconf under ipv4', 'enabled: true', 'enabled: true, autoconf: false', 'fail interfaces[0].ipv4.autoconf bad-key'],
  ['routes without config', /routes: {config: (.*)}/, 'routes: $1', 'fail routes bad-value'],
  ['a DNS server that is not in a list', '[192.0.2.53]', '192.0.2.53', 'fail dns-resolver.config.server bad-value'],
  ['a malformed DNS server', '2.53', '2.53.', 'fail dns-resolver.config.server[0] bad-value', /"192\.0\.2\.53\."/],
  ['an address with its prefix', '102, prefix-length: 24', '102/24', 'fail interfaces[0].ipv4.address[0].ip bad-value'],
  ['a netmask as the prefix', ': 24', ': 255.255.255.0', 'fail interfaces[0].ipv4.address[0].prefix-length bad-value'],
  ['no prefix', ', prefix-length: 24', '', 'fail interfaces[0].ipv4.address[0] missing'],
  ['an unknown state', 'state: up', 'state: present', 'fail interfaces[0].state bad-value'],
  ['the destination "default"', '0.0.0.0/0', 'default', `fail ${ROUTE}.destination bad-value +`],
  ['the destination 0.0.0.0/24', '0.0.0.0/0', '0.0.0.0/24', `fail ${ROUTE}.destination bad-value +`],
  ['a misspelt type', 'ethernet', 'ethernett', 'inconclusive interfaces[0].type bad-type'],
  ['an unknown type with its own section', 'ethernet', 'nic, nic: {speed: 1}', 'fail interfaces[0].type bad-type'],
  ['no interfaces', /.+/, '{}', 'fail  missing'],
  ['addresses without enabled', 'enabled: true, ', '', 'fail interfaces[0].ipv4.enabled address-off +'],
  ['side addresses without enabled', ...SECOND(STORAGE.replace('enabled: true, ', '')), 'warn interfaces[1].ipv4.enabled address-off'],
  ['the only interface down', 'state: up', 'state: down', 'fail  no-address'],
  ['one name twice', /( {2}- [^\n]*\n)/, '$1$1', 'warn interfaces[1].name defined-twice'],
  ['autoconf without DHCP', ...IPV6('autoconf: true, dhcp: false'), 'fail interfaces[0].ipv6.autoconf bad-link'],
  ['an MTU too small for IPv6', 'state: up', 'mtu: 900, ipv6: {enabled: true}', 'fail interfaces[0].mtu mtu'],
  ['an MTU that the other hosts lack', 'state: up', "mtu: '9000'", 'warn interfaces[0].mtu mtu-differs', /9000 on master1.* 1500 on master0/],
  ['no default route', NO_ROUTES, '', 'fail routes no-default-route', /master1/],
  ['a default route with no gateway', 'next-hop-address: 192.0.2.1, ', '', `fail ${ROUTE} no-default-route`],
  ['DHCP whose gateway is refused', /ipv4.*/, 'ipv4: {enabled: true, dhcp: true, auto-gateway: false}}', 'fail routes no-default-route'],
  ['a route with no interface', ', next-hop-interface: eno1', '', `fail ${ROUTE}.next-hop-interface bad-route`],
  ['the default route on an undefined interface', 'face: eno1', 'face: eth0', `fail ${ROUTE}.next-hop-interface no-such-interface`],
  ['a side route on an undefined interface', 'eno1}]', 'eno1}, {destination: 203.0.113.0/24, next-hop-interface: eno9}]', 'warn routes.config[1].next-hop-interface no-such-interface'],
  ['a gateway off the subnet', '192.0.2.1,', '192.0.3.1,', `fail ${ROUTE}.next-hop-address bad-gateway`, /outside its subnet/],
  ['a gateway that is the host', '192.0.2.1,', '192.0.2.102,', `fail ${ROUTE}.next-hop-address bad-gateway`, /own address/],
  ['a gateway that is the broadcast address', '192.0.2.1,', '192.0.2.255,', `fail ${ROUTE}.next-hop-address bad-gateway`, /broadcast/],
  ['a gateway that is another host', '192.0.2.1,', '192.0.2.101,', `fail ${ROUTE}.next-hop-address bad-gateway`, /address of master0/],
  ["the router's address on the host", '192.0.2.102', '192.0.2.1', `fail ${ROUTE}.next-hop-address bad-gateway`, /own address/],
  ["a side route's gateway off the subnet", 'eno1}]', 'eno1}, {destination: 203.0.113.0/24, next-hop-address: 192.0.3.1, next-hop-interface: eno1}]', 'warn routes.config[1].next-hop-address bad-gateway'],
  ['a loopback DNS server beside a real one', '192.0.2.53', '127.0.0.53, 192.0.2.53', 'warn dns-resolver.config.server[0] bad-nameserver'],
  ['a side bond with no ports', 'dns-resolver', '  - {name: bond1, type: bond, link-aggregation: {mode: 1}}\ndns-resolver', 'warn interfaces[1] bad-link'],
  ['a prefix that the other hosts lack', ': 24', ': 16', 'warn interfaces[0].ipv4.address[0].ip prefix-differs'],
  ['a dash too many', '102, prefix', '102}, {prefix', 'fail interfaces[0].ipv4.address[1] missing', /its dash/],
  ['a loopback DNS server', '192.0.2.53', '127.0.0.53', 'fail dns-resolver.config.server[0] bad-nameserver'],
  ['two NICs in one subnet', ...SECOND(ADDRESS.replace('102', '112')), 'fail interfaces[1].ipv4.address[0].ip subnets-overlap'],
  ['no DNS server', /dns-resolver[^\n]*/, '', 'fail dns-resolver.config.server no-nameserver'],
  ['a DNS server of a family that is off', '192.0.2.53', "'2001:db8::53'", 'fail dns-resolver.config.server bad-nameserver'],
  ['DNS servers of one family around the other', /state: up(.*)192.0.2.53/, "ipv6: {enabled: true}$1192.0.2.53, '2001:db8::53', 192.0.2.54", 'fail dns-resolver.config.server bad-nameserver'],
  ['a name that neither the table nor the kernel gives', 'eno1', 'eth0', 'fail interfaces[0].name not-in-table'],
  ["a predictable name that is not the table's", 'eno1', 'ens3', 'inconclusive interfaces[0].name not-in-table'],
  ["a MAC that is not the table's", 'state: up', "mac-address: '00:00:5e:00:53:a0'", 'inconclusive interfaces[0].mac-address mac'],
  ['a MAC identifier with no MAC', 'state: up', 'identifier: mac-address', 'inconclusive interfaces[0].identifier mac'],
];

// prettier-ignore
const BOND_AND_VLAN = [
  ['a VLAN on a bond', '', ''],
  ['ports for port', 'port:', 'ports:'],
  ['a numeric mode', '802.3ad', '4'],
  ['a bridge', /type: bond.*eno2]}/, 'type: linux-bridge, bridge: {port: [{name: eno1}, {name: eno2}]}'],
  ['slaves for port', 'port:', 'slaves:', 'inconclusive interfaces[2].link-aggregation.slaves old-key'],
  ['the mode lacp', '802.3ad', 'lacp', 'fail interfaces[2].link-aggregation.mode bad-value'],
  ['no mode', 'mode: 802.3ad, ', '', 'fail interfaces[2] bad-link'],
  ['the type bonding', 'type: bond', 'type: bonding', 'fail interfaces[2].type bad-type'],
  ['a hyphen in a bond option', 'miimon: 100', 'lacp-rate: fast', 'fail interfaces[2].link-aggregation.options.lacp-rate bad-key'],
  ['two link monitors', 'miimon: 100', 'miimon: 100, arp_interval: 50', 'fail interfaces[2].link-aggregation.options bad-link'],
  ['DHCP on a port', 'eno2, type: ethernet', 'eno2, ipv4: {enabled: true, dhcp: true}', 'fail interfaces[1].ipv4 bad-link'],
  ['a port in two bonds', 'dns-resolver', '  - {name: bond1, type: bond, link-aggregation: {mode: 1, port: [eno2]}}\ndns-resolver', 'fail interfaces[4].link-aggregation.port[0] bad-link'],
  ['a misspelt port', 'eno2]', 'eno3]', 'warn interfaces[2].link-aggregation.port[1] no-such-interface'],
  ['one port twice', 'eno2]', 'eno1]', 'warn interfaces[2].link-aggregation.port[1] bad-link'],
  ['no ports', ', port: [eno1, eno2]', '', 'fail interfaces[2] bad-link'],
  ['bridge ports as plain names', /type: bond.*eno2]}/, 'type: linux-bridge, bridge: {port: [eno1]}', 'fail interfaces[2].bridge.port[0] bad-value +'],
  ['a VLAN with no id', ', id: 10', '', 'fail interfaces[3].vlan missing +'],
  ['a VLAN id too high', /bond0\.10(.*)id: 10(.*)bond0\.10/, 'main$1id: 5000$2main', 'fail interfaces[3].vlan.id bad-link'],
  ['a VLAN id that is not in its name', 'id: 10', 'id: 100', 'warn interfaces[3].vlan.id bad-link'],
  ['a VLAN on an undefined base', 'iface: bond0', 'iface: bond1', 'inconclusive interfaces[3].vlan.base-iface no-such-interface'],
  ["a VLAN's MTU above its bond's", 'type: vlan', 'type: vlan, mtu: 9000', 'warn interfaces[3].mtu mtu'],
  ['the route on the bond under the VLAN', 'face: bond0.10', 'face: bond0', `fail ${ROUTE}.next-hop-interface bad-route`],
];

// prettier-ignore
const BARE_METAL = [
  ['any NIC name', 'eno1', 'eth0'],
  ['no interface up', 'state: up', 'state: down', 'inconclusive  no-address'],
  ['the default route on an undefined interface', 'face: eno1', 'face: eth0', `inconclusive ${ROUTE}.next-hop-interface no-such-interface`],
  ['a storage network alone', /ipv4.*/, `${STORAGE}}`],
  ['a gateway off the subnet', '192.0.2.1,', '192.0.3.1,', `fail ${ROUTE}.next-hop-address bad-gateway`],
  ['a gateway that is the host', '192.0.2.1,', '192.0.2.102,', `fail ${ROUTE}.next-hop-address bad-gateway`],
  ['no DNS server', /dns-resolver[^\n]*/, '', 'fail dns-resolver.config.server no-nameserver'],
  ['a quoted MTU', 'state: up', "mtu: '1500'", 'fail interfaces[0].mtu bad-value'],
  ['no default route', NO_ROUTES, '', 'inconclusive routes no-default-route'],
];

function bareMetalHost({ config, files }) {
  const hosts = files['agent-config.yaml'].hosts.map(({ hostname, interfaces }, index) => ({
    name: hostname,
    role: 'master',
    bootMACAddress: interfaces[0].macAddress,
    bmc: {
      address: `redfish-virtualmedia://203.0.113.1${index}/redfish/v1/Systems/1`,
      username: 'admin',
      password: 'Invented-bmc-1',
    },
  }));
  delete files['agent-config.yaml'];
  const vips = { apiVIPs: ['192.0.2.10'], ingressVIPs: ['192.0.2.11'] };
  config.platform = { baremetal: { ...vips, provisioningNetwork: 'Disabled', hosts } };
  return hosts[1];
}

function staticVSphere(fields) {
  return ({ config }) => {
    config.compute[0].replicas = 0;
    config.platform.vsphere.hosts = ['bootstrap', ...Array(3).fill('control-plane')].map((role, index) => ({
      role,
      networkDevice: {
        ipAddrs: [`192.0.2.10${index}/24`],
        gateway: '192.0.2.1',
        nameservers: ['192.0.2.53'],
        ...(index === 1 && fields),
      },
    }));
  };
}

describe('config.nmstate', () => {
  describe('one NIC', () => testCases(offlineAgent, casesOf(PLAIN, ONE_NIC)));
  describe('bonds and VLANs', () => testCases(offlineAgent, casesOf(BONDED, BOND_AND_VLAN)));
  describe('bare-metal IPI', () =>
    testCases(offlineAgent, casesOf(PLAIN, BARE_METAL, bareMetalHost, `platform.baremetal.${NET}`)));

  testCases(offlineAgent, [
    {
      when: 'still checks a host whose earlier problem is waived',
      change({ files, settings }) {
        files['agent-config.yaml'].hosts[1].networkConfig = edited(
          PLAIN,
          /state:(.*)dns-resolver[^\n]*/,
          'State:$1',
        );
        settings.waivers = [
          { check: 'config.nmstate', target: `${NET}.interfaces[0].State`, reason: 'Newer.' },
        ];
      },
      finds: [
        `waived config.nmstate ${NET}.interfaces[0].State bad-key`,
        `fail config.nmstate ${NET}.dns-resolver.config.server no-nameserver`,
      ],
    },
  ]);

  describe('vSphere', () => {
    const gives = (status, key, code) => [
      `${status} config.nmstate platform.vsphere.hosts[1].networkDevice.${key} ${code}`,
    ];
    // prettier-ignore
    testCases(offlineVSphere, [
      { when: 'passes static hosts', change: staticVSphere({}), finds: [] },
      { when: 'fails a gateway off the subnet', change: staticVSphere({ gateway: '192.0.3.1' }), finds: gives('fail', 'gateway', 'bad-gateway') },
      { when: 'fails a gateway that is the host', change: staticVSphere({ gateway: '192.0.2.101' }), finds: gives('fail', 'gateway', 'bad-gateway') },
      { when: 'gives no verdict without a gateway', change: staticVSphere({ gateway: undefined }), finds: gives('inconclusive', 'gateway', 'no-default-route') },
      { when: 'fails no DNS server', change: staticVSphere({ nameservers: [] }), finds: gives('fail', 'nameservers', 'no-nameserver') },
    ]);
  });
});
