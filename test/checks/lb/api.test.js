import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import {
  ADDRESS,
  API,
  API_INT,
  awsIpi,
  awsUpi,
  outside,
  singleNode,
  upi,
  userManagedIpi,
  vsphereIpi,
} from '../../support/sites.js';

const apiPort =
  (service) =>
  ({ servers }) =>
    (servers[ADDRESS.api][6443] = service);

/** Both names lead to the one listener, which is reported once. */
function onePort(status, code) {
  return [`${status} lb.api ${API}:6443 ${code}`, `blocked lb.api ${API_INT}:6443`];
}

describe('lb.api', () => {
  testCases(upi, [
    { when: 'passes when the balancer accepts and stays silent', change: apiPort('stays-silent'), finds: [] },
    {
      when: 'passes when it accepts and resets',
      change: apiPort((socket) => socket.resetAndDestroy()),
      finds: [],
    },
    ...['refused', 'silent', 'unreachable'].map((state) => ({
      when: `fails when the port is ${state}`,
      change: apiPort(state),
      waits: state === 'silent',
      finds: onePort('fail', state),
      says: [state === 'refused' ? /whenEmpty: refuses/ : /firewall\.$/m, /nc -vz -w 5 192\.0\.2\.10 6443/],
    })),
    ...['silent', 'unreachable'].map((state) => ({
      when: `fails a balancer that is ${state}, although it is known to refuse while empty`,
      change(scenario) {
        apiPort(state)(scenario);
        scenario.settings.loadBalancer = { whenEmpty: 'refuses' };
      },
      waits: state === 'silent',
      finds: onePort('fail', state),
    })),
    {
      when: 'only warns of a refusal from that balancer',
      change(scenario) {
        apiPort('refused')(scenario);
        scenario.settings.loadBalancer = { whenEmpty: 'refuses' };
      },
      finds: onePort('warn', 'refused'),
    },
    {
      when: 'fails from outside the machine network too',
      on: () => outside(upi()),
      change: apiPort('refused'),
      finds: onePort('fail', 'refused'),
    },
    {
      when: 'fails on plain HTTP',
      change: apiPort('plain-http'),
      finds: onePort('fail', 'plain-http'),
      says: /mode tcp/,
    },
    {
      when: 'fails when the balancer terminates TLS',
      change: apiPort('terminates-tls'),
      finds: onePort('fail', 'tls-terminated'),
    },
    {
      when: 'fails when an old cluster answers',
      change: apiPort('old-cluster'),
      finds: onePort('fail', 'old-cluster'),
      says: /kube-apiserver-lb-signer/,
    },
    {
      when: "fails when one of the name's addresses is dead",
      change({ records, servers }) {
        Object.assign(records, { [API]: [ADDRESS.api, ADDRESS.spare], [ADDRESS.spare]: { PTR: API } });
        servers[ADDRESS.spare] = { 6443: 'refused' };
      },
      finds: [`fail lb.api ${API}:6443 refused`],
      says: /but 192\.0\.2\.99 refuses/,
    },
    {
      when: 'tests a separate internal balancer',
      change({ records, servers }) {
        Object.assign(records, { [API_INT]: ADDRESS.spare, [ADDRESS.spare]: { PTR: API_INT } });
        servers[ADDRESS.spare] = { 6443: 'refused', 22623: 'closes' };
      },
      finds: [`fail lb.api ${API_INT}:6443 refused`],
    },
    {
      when: "tests a user-managed balancer's VIP",
      on: userManagedIpi,
      change: apiPort('refused'),
      finds: onePort('fail', 'refused'),
    },
    {
      when: 'only warns of a cloud balancer that has no members yet',
      on: awsUpi,
      change({ records, servers }) {
        Object.assign(records, upi().records);
        Object.assign(servers, upi().servers);
        apiPort('refused')({ servers });
      },
      finds: onePort('warn', 'refused'),
    },
    ...Object.entries({ 'managed VIPs': vsphereIpi, 'a single node': singleNode, 'cloud IPI': awsIpi }).map(
      ([kind, on]) => ({
        when: `is skipped for ${kind}, as the other ports are`,
        on,
        finds: [],
        also(outcome) {
          for (const id of ['lb.api', 'lb.machine-config', 'lb.ingress']) {
            assert.match(resultsOf(outcome, id).join(), /^skip [^,]+$/);
          }
        },
      }),
    ),
  ]);
});
