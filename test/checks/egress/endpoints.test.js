import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';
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

  it('leaves a port unverified that was not tried, after many silent ones', async () => {
    const scenario = withEndpoints();
    const silent = Array.from({ length: 130 }, (_, index) => 7000 + index);
    for (const port of silent) scenario.ports[port] = 'silent';
    scenario.settings.endpoints = [...silent, 636].map((port) => ({ url: `tcp://ldap.example.com:${port}` }));
    scenario.args.push(...SHORT_TIMEOUT, '--only', 'egress.endpoints');
    const { report } = await check(scenario);

    const kinds = new Set(
      report.results
        .filter((each) => each.check === 'egress.endpoints')
        .map(({ status, code }) => `${status} ${code}`),
    );
    assert.deepEqual([...kinds].sort(), ['fail silent', 'skip untried']);
    const healthy = report.results.find(({ target }) => target === 'ldap.example.com:636');
    assert.equal(healthy.status, 'skip');
    assert.equal(healthy.fix, undefined);
    assert.ok(report.unverified.some(({ target }) => target === healthy.target));
  });
});
