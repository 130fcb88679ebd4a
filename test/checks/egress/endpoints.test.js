import { testCases } from '../../support/cases.js';
import { ADDRESS, behindProxy, outside, upi } from '../../support/sites.js';

function withEndpoints(scenario = upi()) {
  scenario.settings.endpoints = [
    { url: 'tcp://ldap.example.com:636', why: 'login' },
    { url: 'https://git.example.net/health' },
  ];
  for (const records of [scenario.records, scenario.proxy?.records ?? {}])
    records['ldap.example.com'] = records['git.example.net'] = ADDRESS.spare;
  scenario.ports = scenario.servers[ADDRESS.spare] = {
    636: 'closes',
    443: { type: 'web', status: 404, certificate: { names: ['git.example.net'] } },
  };
  return scenario;
}

describe('egress.endpoints', () => {
  testCases(withEndpoints, [
    { when: 'takes any answer', finds: [] },
    {
      when: 'fails a closed port',
      change: ({ ports }) => (ports[636] = 'refused'),
      finds: ['fail egress.endpoints ldap.example.com:636 refused'],
      says: /\(login\)/,
    },
    {
      when: 'only warns of it from outside',
      change: (scenario) => (outside(scenario).ports[636] = 'refused'),
      finds: ['warn egress.endpoints ldap.example.com:636 refused'],
    },
    {
      when: 'fails a name that does not resolve',
      change: ({ records }) => delete records['git.example.net'],
      finds: ['fail egress.endpoints git.example.net:443 nxdomain'],
    },
    {
      when: 'warns of an unknown CA',
      change: ({ ports }) => (ports[443].certificate.issuer = 'Other'),
      finds: ['warn egress.endpoints git.example.net:443 unknown-issuer'],
    },
    {
      when: 'fails one that the proxy denies',
      on: () => withEndpoints(behindProxy(upi())),
      change: ({ proxy }) => (proxy.denies = ['git.example.net']),
      finds: ['fail egress.endpoints git.example.net:443 proxy-denied'],
    },
  ]);
});
