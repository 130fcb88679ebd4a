import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import { ADDRESS, API_INT, outside, upi, userManagedIpi } from '../../support/sites.js';

const TARGET = `${API_INT}:22623`;
const port =
  (service) =>
  ({ servers }) =>
    (servers[ADDRESS.api][22623] = service);

describe('lb.machine-config', () => {
  testCases(upi, [
    ...[
      ['refused', 'refused'],
      ['silent', 'silent'],
      ['plain-http', 'plain-http'],
      ['terminates-tls', 'tls-terminated'],
      ['old-cluster', 'old-cluster'],
    ].map(([service, code]) => ({
      when: `fails with ${code}`,
      change: port(service),
      waits: service === 'silent',
      finds: [`fail lb.machine-config ${TARGET} ${code}`],
    })),
    {
      when: "tests a user-managed balancer's VIP, though api-int has no record",
      on: userManagedIpi,
      change: port('refused'),
      finds: [`fail lb.machine-config ${TARGET} refused`],
    },
    {
      when: 'is inconclusive from outside the machine network',
      on: () => outside(upi()),
      change: port('refused'),
      finds: [`inconclusive lb.machine-config ${TARGET} refused`],
      says: /outside the machine network/,
      also: ({ report }) => assert.ok(report.unverified.some(({ target }) => target === TARGET)),
    },
    {
      when: 'fails on plain HTTP from outside too',
      wholeSite: true,
      on: () => outside(upi()),
      change: port('plain-http'),
      finds: [`fail lb.machine-config ${TARGET} plain-http`],
    },
  ]);
});
