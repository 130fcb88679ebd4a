import assert from 'node:assert/strict';
import { disagreement, missing } from '../../../checks/dns/lib/record-judges.ts';
import vipFree from '../../../checks/vip/free.ts';
import { testCases } from '../../support/cases.js';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';
import { API, upi } from '../../support/sites.js';

const view = (label, outcome, usable = []) => ({ nameserver: { label }, name: API, outcome, usable });

describe('a probe that met silence or was not sent', () => {
  testCases(upi, [
    {
      when: 'is not called a missing PTR record',
      change: ({ records }) => (records['10.2.0.192.in-addr.arpa'] = 'silent'),
      waits: true,
      finds: [`warn dns.api ${API} no-ptr`],
      says: [/does not answer the PTR query/, /check the forwarders/],
    },
  ]);

  it('fails only the nodes that were asked for, behind a dead forwarder', async () => {
    const scenario = upi();
    scenario.nameserver.otherwise = 'silent';
    scenario.settings.nodes = Array.from({ length: 120 }, (_, index) => ({ name: `n${index}.example.net` }));
    scenario.args.push('--only', 'dns.nodes', ...SHORT_TIMEOUT);
    const { report } = await check(scenario);
    const results = report.results.filter((result) => result.check === 'dns.nodes');
    assert.deepEqual(
      new Set(results.map(({ status, code }) => `${status} ${code}`)),
      new Set(['fail silent', 'skip untried']),
    );
  });

  it("leaves one of the cluster's names unverified", async () => {
    const { status, unverified } = await missing({ target: API, views: [view('a', 'untried')] });
    assert.deepEqual([status, unverified], ['skip', true]);
  });

  it('is no dead balancer where nameservers disagree', async () => {
    const { status, message } = await disagreement({
      context: {
        probes: { node: { tcp: async () => 'untried' } },
        site: {},
        cluster: { networks: { families: [4] } },
      },
      record: { kind: 'api', addresses: [], need: { node: 'required' } },
      target: API,
      views: [view('a', 'answered', ['192.0.2.10']), view('b', 'answered', ['192.0.2.12'])].map((each) => ({
        ...each,
        nameserver: { ...each.nameserver, address: '192.0.2.53', port: 53 },
      })),
    });
    assert.equal(status, 'warn');
    assert.match(message, /Not every address was tried/);
  });

  it('does not show a VIP to be free', async () => {
    const vip = { address: '192.0.2.10', location: { path: 'vip' } };
    const findings = await vipFree.run({
      cluster: { vips: { api: [vip], ingress: [vip] } },
      probes: { node: { tls: async () => ({ outcome: 'untried' }) } },
    });
    assert.deepEqual(
      findings.map(({ status, unverified }) => `${status} ${unverified}`),
      ['skip true', 'skip true'],
    );
  });
});
