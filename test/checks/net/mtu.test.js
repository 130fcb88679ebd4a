import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { ADDRESS, upi } from '../../support/sites.js';

const GATEWAY = '192.0.2.1';
const paths =
  (paths) =>
  ({ site }) =>
    (site.segment = { paths });
const gives =
  (...expected) =>
  (outcome) =>
    assert.deepEqual(
      resultsOf(outcome, 'net.mtu')
        .filter((each) => each.endsWith(' paths'))
        .sort(),
      expected,
    );

describe('net.mtu, by ping', () => {
  testCases(upi, [
    { when: 'passes when full-size packets arrive', wholeSite: true, finds: [], also: gives('pass paths') },
    {
      when: 'names the largest packet that arrives, for each path',
      wholeSite: true,
      change: paths({ [ADDRESS.api]: { mtu: 1400 }, [ADDRESS.ingress]: { mtu: 1400 } }),
      finds: [ADDRESS.api, ADDRESS.ingress].map((address) => `inconclusive net.mtu ${address} black-hole`),
      says: [/the load balancer 192\.0\.2\.11 are lost.*has 1400\./, /-M do -s 1472 192/],
    },
    {
      when: "tests this host's gateway",
      change: paths({ [GATEWAY]: { mtu: 1496 } }),
      finds: [`inconclusive net.mtu ${GATEWAY} black-hole`],
      says: /has 1496\./,
    },
    {
      when: 'only warns a host with jumbo frames where the usual size arrives',
      change: ({ site }) => (site.segment = { ownMtu: 9000 }),
      finds: [GATEWAY, ADDRESS.api, ADDRESS.ingress].map((address) => `warn net.mtu ${address} black-hole`),
    },
    {
      when: 'passes a path that reports its smaller MTU',
      change: paths({ [GATEWAY]: { mtu: 1400, reports: true } }),
      finds: [],
      also: gives('pass paths'),
    },
    ...[1, 2, 4].map((drops) => ({
      when: `passes a path that loses its first ${drops} pings by chance`,
      change: paths({ [GATEWAY]: { drops } }),
      finds: [],
      also: gives('pass paths'),
    })),
    ...Object.entries({ 'all pings': 0, 'large pings': 1024 }).map(([what, mtu]) => ({
      when: `is unverified where a firewall drops ${what}`,
      change: paths({ [GATEWAY]: { mtu } }),
      finds: [],
      also: gives('pass paths', 'skip paths'),
    })),
    {
      when: 'is unverified without the programs',
      change: ({ site }) => (site.segment = { lacksPrograms: true }),
      finds: [],
      also: gives('skip paths'),
    },
  ]);
});
