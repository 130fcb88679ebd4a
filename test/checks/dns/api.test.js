import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import {
  addSecondNameserver,
  ADDRESS,
  API,
  API_INT,
  upi,
  userManagedIpi,
  vsphereIpi,
} from '../../support/sites.js';

const BLOCKED_PORT = `blocked lb.api ${API}:6443`;

function disagree(scenario, balancer) {
  const second = addSecondNameserver(scenario);
  second.records[API] = ADDRESS.spare;
  for (const records of [scenario.records, second.records]) records[ADDRESS.spare] = { PTR: API };
  scenario.servers[ADDRESS.spare] = { 6443: balancer };
}

function openStackIpi() {
  const scenario = vsphereIpi();
  scenario.config.platform = {
    openstack: {
      cloud: 'example',
      externalNetwork: 'public',
      apiVIPs: [ADDRESS.api],
      ingressVIPs: [ADDRESS.ingress],
      apiFloatingIP: '203.0.113.50',
      ingressFloatingIP: '203.0.113.51',
    },
  };
  Object.assign(scenario.records, { [API]: '203.0.113.50', '*.apps.ocp.example.com': '203.0.113.51' });
  return scenario;
}

describe('dns.api', () => {
  const lookupFailures = [
    ['nxdomain', 'NXDOMAIN', /does not exist \(NXDOMAIN\)/],
    ['no-data', [], /knows the name but has no record of that type/],
    ['servfail', 'SERVFAIL', /SERVFAIL/],
    ['refused', 'REFUSED', /REFUSED/],
    ['silent', 'silent', [/nodes cannot resolve api.*does not answer this query/, /check the forwarders/]],
  ];

  testCases(upi, [
    ...lookupFailures.map(([code, answer, says]) => ({
      when: `tells ${code} from the other ways to get no address`,
      change: ({ records }) => (records[API] = answer),
      waits: answer === 'silent',
      finds: [`fail dns.api ${API} ${code}`, BLOCKED_PORT],
      says,
    })),
    {
      when: 'gives the missing record as BIND and dnsmasq lines, and points at the VIP in the config',
      on: userManagedIpi,
      change: ({ records }) => delete records[API],
      finds: [`fail dns.api ${API} nxdomain`],
      says: [
        /^ {2}api\.ocp\.example\.com\. IN A 192\.0\.2\.10$/m,
        /^ {2}host-record=api\.ocp\.example\.com,192\.0\.2\.10$/m,
        /^dig @192\.0\.2\.53 api\.ocp\.example\.com$/m,
        /--nameserver/,
      ],
      also({ report }) {
        const { location } = report.results.find(({ check }) => check === 'dns.api');
        assert.equal(location.path, 'platform.vsphere.apiVIPs[0]');
      },
    },
    {
      when: 'fails when just one DNS server lacks it',
      wholeSite: true,
      change: (scenario) => delete addSecondNameserver(scenario).records[API],
      finds: [`fail dns.api ${API} nxdomain`],
      says: /DNS server 192\.0\.2\.54 says .* resolves on 192\.0\.2\.53/,
    },
    {
      when: 'fails when DNS servers share no address and one address is dead',
      change: (scenario) => disagree(scenario, 'refused'),
      finds: [`fail dns.api ${API} servers-disagree`, BLOCKED_PORT],
      says: /No load balancer answers on 192\.0\.2\.99/,
    },
    {
      when: 'warns when they share no address but a load balancer answers on each',
      change: (scenario) => disagree(scenario, 'closes'),
      finds: [`warn dns.api ${API} servers-disagree`],
    },
    {
      when: 'fails when it is not the VIP',
      on: userManagedIpi,
      change({ records, servers }) {
        records[API] = ADDRESS.spare;
        servers[ADDRESS.spare] = { '*': 'refused' };
      },
      finds: [`fail dns.api ${API} wrong-address`],
      says: /should point to 192\.0\.2\.10, but .* 192\.0\.2\.99/,
    },
    { when: 'expects the floating IP on OpenStack', wholeSite: true, on: openStackIpi, finds: [] },
    {
      when: 'fails when it is the VIP on OpenStack',
      on: openStackIpi,
      change: ({ records }) => (records[API] = ADDRESS.api),
      finds: [`fail dns.api ${API} wrong-address`],
      says: /should point to 203\.0\.113\.50/,
    },
    {
      when: 'fails when only /etc/hosts has it',
      change({ records, workstation }) {
        delete records[API];
        workstation.hostsFile[API] = ADDRESS.api;
      },
      finds: [`fail dns.api ${API} hosts-file-only`, BLOCKED_PORT],
      says: [/only in this host's \/etc\/hosts/, /IN A 192\.0\.2\.10/],
    },
    {
      when: 'fails when /etc/hosts overrides it',
      change({ workstation, servers }) {
        workstation.hostsFile[API] = ADDRESS.spare;
        servers[ADDRESS.spare] = { '*': 'refused' };
      },
      finds: [`fail dns.api ${API} hosts-file-override`, BLOCKED_PORT],
    },
    {
      when: 'accepts a line in /etc/hosts that agrees with DNS',
      change: ({ workstation }) => (workstation.hostsFile[API] = ADDRESS.api),
      finds: [],
    },
    {
      when: 'fails when the nodes can resolve it but this host cannot',
      change(scenario) {
        addSecondNameserver(scenario);
        scenario.workstation.nameservers = [ADDRESS.nameserver];
        scenario.settings.nameservers = [ADDRESS.secondNameserver];
        delete scenario.records[API];
      },
      finds: [`fail dns.api ${API} installer-cannot-resolve`],
    },
    {
      when: 'fails on a loopback address',
      change: ({ records }) => (records[API] = '127.0.0.1'),
      finds: [`fail dns.api ${API} loopback`, BLOCKED_PORT],
    },
    { when: 'follows a CNAME', change: ({ records }) => (records[API] = { CNAME: API_INT }), finds: [] },
    {
      when: 'shows a CNAME chain that leads nowhere',
      change({ records }) {
        records[API] = { CNAME: 'lb.example.com' };
        records['lb.example.com'] = { CNAME: 'gone.example.com' };
      },
      finds: [`fail dns.api ${API} nxdomain`, BLOCKED_PORT],
      says: /CNAME lb\.example\.com -> CNAME gone\.example\.com/,
    },
    {
      when: 'names a record whose origin is doubled',
      change({ records }) {
        delete records[API];
        records[`${API}.example.com`] = ADDRESS.api;
      },
      finds: [`fail dns.api ${API} nxdomain`, BLOCKED_PORT],
      says: /api\.ocp\.example\.com\.example\.com, .* final dot/,
    },
    {
      when: 'warns of an address family that the cluster lacks',
      change: ({ records }) => (records[API] = [ADDRESS.api, '2001:db8::10']),
      finds: [`warn dns.api ${API} foreign-family`],
      says: /2001:db8::10/,
    },
    {
      when: 'warns once when the UPI load balancer has no PTR record',
      change: ({ records }) => delete records[ADDRESS.api],
      finds: [`warn dns.api ${API} no-ptr`],
      says: /10\.2\.0\.192\.in-addr\.arpa\. IN PTR api\.ocp\.example\.com\./,
    },
  ]);

  testCases(vsphereIpi, [
    {
      when: "warns when the VIP of a dual-stack cluster's first family has no record",
      change({ config, args }) {
        const { networking, platform } = config;
        networking.machineNetwork.unshift({ cidr: '2001:db8::/64' });
        networking.serviceNetwork.unshift('fd02::/112');
        platform.vsphere.apiVIPs.unshift('2001:db8::10');
        args.push('--only', 'dns.api');
      },
      finds: [`warn dns.api ${API} no-primary-family`],
      says: /IN AAAA 2001:db8::10/,
    },
  ]);
});
