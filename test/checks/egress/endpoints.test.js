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
    {
      when: 'takes any answer, and names its status',
      wholeSite: true,
      finds: [],
      also: ({ report }) =>
        assert.equal(
          report.results.find(({ target }) => target === 'git.example.net:443').message,
          'Answers 404.',
        ),
    },
    {
      when: 'passes the status that is expected',
      change: ({ settings }) => (settings.endpoints[1].status = 404),
      finds: [],
    },
    {
      when: 'fails another, even from outside',
      wholeSite: true,
      change: (scenario) => (outside(scenario).settings.endpoints[1].status = 200),
      finds: ['fail egress.endpoints git.example.net:443 wrong-status'],
      says: /\/health must answer 200 .* but answers 404/,
    },
    {
      when: 'asks for each URL of one server, with its query, which it does not show',
      wholeSite: true,
      change({ settings, ports }) {
        ports[443].handler = ({ url }, response) =>
          response.writeHead(url === '/ready?key=invented' ? 503 : 200).end();
        settings.endpoints.push({ url: 'https://git.example.net/ready?key=invented', status: 200 });
      },
      finds: ['fail egress.endpoints git.example.net:443 wrong-status'],
      also: ({ stdout }) => assert.doesNotMatch(stdout, /key=/),
    },
    {
      when: 'checks the status behind an unknown CA too',
      change({ settings, ports }) {
        ports[443].certificate.issuer = 'Other';
        settings.endpoints[1].status = 200;
      },
      finds: [
        'fail egress.endpoints git.example.net:443 wrong-status',
        'warn egress.endpoints git.example.net:443 unknown-issuer',
      ],
    },
    {
      when: 'fails a closed port',
      change: ({ ports }) => (ports[636] = 'refused'),
      finds: ['fail egress.endpoints ldap.example.com:636 refused'],
      says: /\(login\)/,
    },
    {
      when: 'is inconclusive on it from outside',
      change: (scenario) => (outside(scenario).ports[636] = 'refused'),
      finds: ['inconclusive egress.endpoints ldap.example.com:636 refused'],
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

  it('refuses a status that no reply could have', async () => {
    for (const [index, status] of [
      [0, 200],
      [1, 2000],
    ]) {
      const scenario = withEndpoints();
      scenario.settings.endpoints[index].status = status;
      const { exitCode, stderr } = await check(scenario);
      assert.equal(exitCode, 2);
      assert.match(stderr, /endpoints\[\d\]\.status must be an HTTP status/);
    }
  });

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
        .map(({ status, code }) => [status, code].join(' ').trim()),
    );
    assert.deepEqual([...kinds].sort(), ['fail silent', 'skip']);
    const healthy = report.results.find(({ target }) => target === 'ldap.example.com:636');
    assert.equal(healthy.status, 'skip');
    assert.equal(healthy.fix, undefined);
    assert.ok(report.unverified.some(({ target }) => target === healthy.target));
  });
});
