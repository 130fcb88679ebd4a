import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import { ADDRESS, API, awsIpi } from '../../support/sites.js';

describe('dns.zone', () => {
  testCases(awsIpi, [
    {
      when: 'passes a delegated zone, and never asks for api with recursion',
      wholeSite: true,
      finds: [],
      also: ({ log }) =>
        assert.deepEqual(
          log.dns.filter(({ name }) => name === API).map(({ recurse }) => recurse),
          [false],
        ),
    },
    {
      when: 'fails a base domain that is no zone',
      wholeSite: true,
      change: ({ records }) => delete records['example.com'],
      finds: ['fail dns.zone example.com no-zone'],
    },
    {
      when: 'is inconclusive where public names are refused',
      change: ({ records }) => (records['example.com'] = 'REFUSED'),
      finds: ['inconclusive dns.zone example.com no-public-dns'],
    },
    {
      when: "fails when api exists on the zone's own server",
      change({ records, site }) {
        records['ns1.example.com'] = ADDRESS.secondNameserver;
        site.nameservers[ADDRESS.secondNameserver] = { records: { [API]: '203.0.113.99' } };
      },
      finds: [`fail dns.zone ${API} api-exists`],
    },
    {
      when: 'passes when only a wildcard answers for it',
      change: ({ records }) => (records['*.example.com'] = '203.0.113.99'),
      finds: [],
    },
    {
      when: 'does not apply to an internal cluster',
      change({ records, config }) {
        delete records['example.com'];
        config.publish = 'Internal';
      },
      finds: [],
    },
    {
      when: 'is unverified for a compact cluster that was taken for UPI',
      change({ config, args }) {
        config.compute[0].replicas = 0;
        args.push('--only', 'config.names,dns.zone');
      },
      finds: [],
      also: ({ report }) =>
        assert.match(report.unverified.find(({ check }) => check === 'dns.zone').reason, /--method ipi/),
    },
  ]);
});
