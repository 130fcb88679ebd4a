import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import { ADDRESS, agentWithVips, APPS, upi, userManagedIpi } from '../../support/sites.js';

const BLOCKED_PORTS = [`blocked lb.ingress ${APPS}:443`, `blocked lb.ingress ${APPS}:80`];
const OPERATOR_ROUTES = ['oauth-openshift', 'console-openshift-console', 'canary-openshift-ingress-canary'];

function replaceWildcard(records, names) {
  delete records[APPS];
  for (const name of names) records[name] = ADDRESS.ingress;
}

describe('dns.apps', () => {
  testCases(upi, [
    {
      when: 'fails when the wildcard is missing',
      wholeSite: true,
      change: ({ records }) => delete records[APPS],
      finds: [`fail dns.apps ${APPS} nxdomain`, ...BLOCKED_PORTS],
    },
    {
      when: 'says that only users miss it where agent hosts answer for it themselves',
      on: agentWithVips,
      change: ({ records }) => delete records[APPS],
      finds: [`warn dns.apps ${APPS} nxdomain`],
      also: ({ report }) =>
        assert.match(report.results.find(({ status }) => status === 'warn').consequence, /users cannot open/),
    },
    {
      when: 'gives the wildcard as BIND and dnsmasq lines',
      on: userManagedIpi,
      change: ({ records }) => delete records[APPS],
      finds: [`fail dns.apps ${APPS} nxdomain`],
      says: [
        /\*\.apps\.ocp\.example\.com\. IN A 192\.0\.2\.11/,
        /address=\/apps\.ocp\.example\.com\/192\.0\.2\.11/,
      ],
    },
    {
      when: "fails when only the operators' routes have records",
      change: ({ records }) =>
        replaceWildcard(
          records,
          OPERATOR_ROUTES.map((label) => APPS.replace('*', label)),
        ),
      finds: [`fail dns.apps ${APPS} not-a-wildcard`],
    },
    ...OPERATOR_ROUTES.map((label) => ({
      when: `fails when a stale record for ${label} hides the wildcard`,
      on: userManagedIpi,
      change: ({ records }) => (records[APPS.replace('*', label)] = ADDRESS.spare),
      finds: [`fail dns.apps ${APPS} wrong-address`],
      says: new RegExp(`^${label}\\.apps\\S+ should point to 192\\.0\\.2\\.11`),
    })),
    {
      when: 'fails when it is the API VIP',
      on: userManagedIpi,
      change: ({ records }) => (records[APPS] = ADDRESS.api),
      finds: [`fail dns.apps ${APPS} wrong-address`],
    },
    ...[
      ['*.apps.example.com', /lacks the cluster name/],
      [`${APPS}.example.com`, /lacks the final dot/],
      ['apps.ocp.example.com', /not a wildcard/],
    ].map(([name, says]) => ({
      when: `names the near miss ${name}`,
      change: ({ records }) => replaceWildcard(records, [name]),
      finds: [`fail dns.apps ${APPS} nxdomain`, ...BLOCKED_PORTS],
      says: [says, /IN A 192\.0\.2\.11/],
    })),
    {
      when: 'fails when the routes are only in /etc/hosts',
      change({ records, workstation }) {
        delete records[APPS];
        for (const label of OPERATOR_ROUTES)
          workstation.hostsFile[APPS.replace('*', label)] = ADDRESS.ingress;
      },
      finds: [`fail dns.apps ${APPS} hosts-file-only`, ...BLOCKED_PORTS],
    },
    {
      when: 'fails when /etc/hosts overrides the console',
      change: ({ workstation }) =>
        (workstation.hostsFile[APPS.replace('*', OPERATOR_ROUTES[1])] = ADDRESS.spare),
      finds: [`fail dns.apps ${APPS} hosts-file-override`],
      says: /console-openshift-console/,
    },
    {
      when: 'accepts a wildcard CNAME',
      wholeSite: true,
      change({ records }) {
        records[APPS] = { CNAME: 'lb.example.com' };
        records['lb.example.com'] = ADDRESS.ingress;
      },
      finds: [],
    },
  ]);
});
