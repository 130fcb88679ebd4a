import assert from 'node:assert/strict';
import { NEED_DNS, NEED_INTERNET } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import {
  addSecondNameserver,
  ADDRESS,
  agent,
  awsIpi,
  behindProxy,
  outside,
  upi,
  userManagedIpi,
} from '../../support/sites.js';

const STUB = '127.0.0.53';

function useLocalResolver({ site, workstation, nameserver }, address) {
  workstation.nameservers = [address];
  site.nameservers[address] = { records: { ...nameserver.records } };
}

function listDeadServer(scenario, others) {
  addSecondNameserver(scenario).udp = 'refused';
  for (const { networkConfig } of scenario.files['agent-config.yaml'].hosts.slice(1))
    networkConfig['dns-resolver'].config.server = [ADDRESS.secondNameserver, ...others];
}

function askedServers({ log }) {
  return [...new Set(log.dns.map(({ nameserver }) => nameserver))].sort();
}

describe('dns.servers', () => {
  testCases(upi, [
    {
      when: 'fails when the only DNS server is closed',
      wholeSite: true,
      on: awsIpi,
      change: ({ nameserver }) => Object.assign(nameserver, { udp: 'refused', tcp: 'refused' }),
      finds: ['fail dns.servers nameservers no-answer'],
      blocks: ['dns.zone', ...NEED_INTERNET],
      says: [/192\.0\.2\.53 is closed/, /--nameserver/, /dig @192\.0\.2\.53/],
    },
    {
      when: 'fails when resolv.conf lists no DNS server',
      on: awsIpi,
      change: ({ workstation }) => (workstation.nameservers = []),
      finds: ['fail dns.servers nameservers none-known'],
      blocks: ['dns.zone', ...NEED_INTERNET],
    },
    {
      when: "is inconclusive from outside when the nodes' own DNS server is closed",
      on: () => outside(upi()),
      change(scenario) {
        Object.assign(addSecondNameserver(scenario), { udp: 'refused', tcp: 'refused' });
        scenario.workstation.nameservers = [ADDRESS.nameserver];
        scenario.args.push('--nameserver', ADDRESS.secondNameserver);
      },
      finds: ['inconclusive dns.servers nameservers no-answer'],
      blocks: NEED_DNS,
    },
    {
      when: 'fails from outside when this host has no other DNS server',
      on: () => outside(upi()),
      change({ nameserver, args }) {
        Object.assign(nameserver, { udp: 'refused', tcp: 'refused' });
        args.push('--nameserver', ADDRESS.nameserver);
      },
      finds: ['fail dns.servers nameservers no-answer'],
      blocks: NEED_DNS,
    },
    {
      when: 'warns when one of two is closed',
      change: (scenario) => (addSecondNameserver(scenario).udp = 'refused'),
      finds: ['warn dns.servers nameservers some-no-answer'],
      says: /192\.0\.2\.54 is closed/,
    },
    {
      when: 'fails once for the static hosts whose only DNS server is closed',
      on: agent,
      change: (scenario) => listDeadServer(scenario, []),
      finds: ['fail dns.servers nameservers some-no-answer'],
      says: /no DNS server for master1\.ocp\.example\.com \(line \d+\) and master2/,
    },
    {
      when: 'only warns when those hosts list a live one too',
      on: agent,
      change: (scenario) => listDeadServer(scenario, [ADDRESS.nameserver]),
      finds: ['warn dns.servers nameservers some-no-answer'],
    },
    {
      when: 'warns when the first of two is silent, and blames neither the proxy nor vCenter for the wait',
      on: () => behindProxy(userManagedIpi()),
      change(scenario) {
        addSecondNameserver(scenario);
        scenario.nameserver.udp = 'silent';
      },
      waits: true,
      finds: ['warn dns.servers nameservers some-no-answer'],
      says: /192\.0\.2\.53 is silent/,
    },
    {
      when: 'still sees a rejected proxy login after waiting for a silent DNS server',
      on: () => behindProxy(upi()),
      change(scenario) {
        addSecondNameserver(scenario).udp = 'silent';
        scenario.proxy.login = 'installer:another';
      },
      waits: true,
      finds: [
        'warn dns.servers nameservers some-no-answer',
        'fail proxy.connect proxy.example.com:3128 login-rejected',
      ],
      blocks: NEED_INTERNET,
    },
    {
      when: 'warns when only TCP is missing',
      change: ({ nameserver }) => (nameserver.tcp = 'refused'),
      finds: ['warn dns.servers nameservers no-tcp'],
      says: /\+tcp/,
    },
    {
      when: 'asks again after packets are lost',
      wholeSite: true,
      change: ({ nameserver }) => (nameserver.dropsFirst = 6),
      finds: [],
    },
    {
      when: "turns to TCP when a rate limit drops queries, this host's own included",
      change: ({ nameserver }) => (nameserver.answersOnly = 12),
      finds: [],
    },
    {
      when: 'turns to TCP after a truncated reply',
      change: ({ nameserver }) => (nameserver.truncates = true),
      finds: [],
      also: ({ log }) =>
        assert.ok(log.dns.some(({ protocol, type }) => protocol === 'tcp' && type === 'PTR')),
    },
    {
      when: 'accepts a DNS server that refuses names outside its zones',
      change: ({ nameserver }) => (nameserver.otherwise = 'REFUSED'),
      finds: [],
    },
    {
      when: 'accepts a forwarder whose upstream is dead',
      change: ({ nameserver }) => (nameserver.otherwise = 'silent'),
      waits: true,
      finds: [],
    },
    {
      when: 'warns of a loopback resolver that it cannot look through',
      change: (scenario) => useLocalResolver(scenario, '127.0.0.1'),
      finds: ['warn dns.servers nameservers loopback-resolver'],
      says: /--nameserver/,
    },
    {
      when: "looks through systemd-resolved's stub to its upstream",
      change(scenario) {
        useLocalResolver(scenario, STUB);
        scenario.workstation.files = {
          '/run/systemd/resolve/resolv.conf': `nameserver ${ADDRESS.nameserver}\n`,
        };
      },
      finds: [],
      also: (outcome) => assert.deepEqual(askedServers(outcome), [STUB, ADDRESS.nameserver]),
    },
    {
      when: 'asks the server and port that --nameserver names',
      change(scenario) {
        addSecondNameserver(scenario).port = 5353;
        scenario.workstation.nameservers = [ADDRESS.nameserver];
        scenario.args.push('--nameserver', `${ADDRESS.secondNameserver}:5353`);
      },
      finds: [],
      also: ({ log }) => assert.ok(log.dials.includes(`udp ${ADDRESS.secondNameserver}:5353`)),
    },
    {
      when: "takes the nodes' DNS servers from agent-config.yaml",
      on: agent,
      change: (scenario) => useLocalResolver(scenario, '127.0.0.1'),
      finds: [],
      also: (outcome) => assert.deepEqual(askedServers(outcome), ['127.0.0.1', ADDRESS.nameserver]),
    },
  ]);
});
