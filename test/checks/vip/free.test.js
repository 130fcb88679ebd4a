import assert from 'node:assert/strict';
import { ROUTER_MAC } from '../../site/segment.ts';
import { resultsOf, testCases } from '../../support/cases.js';
import { ADDRESS, outside, userManagedIpi, vsphereIpi } from '../../support/sites.js';

const API_VIP = 'platform.vsphere.apiVIPs[0]';
const INGRESS_VIP = 'platform.vsphere.ingressVIPs[0]';
const holds =
  (address, ports) =>
  ({ servers }) =>
    Object.assign(servers[address], ports);
const HOLDER = { mac: '00:00:5e:00:53:77' };
const segment =
  (description) =>
  ({ site }) =>
    (site.segment = description);
const isProxied = (outcome) =>
  assert.deepEqual(resultsOf(outcome, 'vip.free'), [`skip ${API_VIP}`, `skip ${INGRESS_VIP}`]);

describe('vip.free', () => {
  testCases(vsphereIpi, [
    {
      when: 'passes on silence, and says that it is not proof',
      wholeSite: true,
      finds: [],
      also({ report }) {
        const messages = report.results
          .filter(({ check }) => check === 'vip.free')
          .map(({ message }) => message);
        assert.equal(messages.filter((message) => /not proof/.test(message)).length, 2);
      },
    },
    {
      when: 'passes when no host answers ARP',
      change: holds(ADDRESS.api, { '*': 'unreachable' }),
      finds: [],
    },
    {
      when: 'fails on a holder that drops every packet, and names its MAC',
      wholeSite: true,
      change: segment({ neighbours: { [ADDRESS.api]: HOLDER } }),
      finds: [`fail vip.free ${API_VIP} in-use`],
      says: /00:00:5e:00:53:77 answers ARP/,
    },
    {
      when: 'fails when one such machine holds both',
      change: segment({ neighbours: { [ADDRESS.api]: HOLDER, [ADDRESS.ingress]: HOLDER } }),
      finds: [`fail vip.free ${API_VIP} in-use`, `fail vip.free ${INGRESS_VIP} in-use`],
    },
    {
      when: 'fails when the router holds one alone',
      change: segment({ neighbours: { [ADDRESS.api]: { mac: ROUTER_MAC } } }),
      finds: [`fail vip.free ${API_VIP} in-use`],
    },
    {
      when: "knows proxy ARP by the gateway's MAC, and asks for no other address",
      wholeSite: true,
      change: segment({ proxy: ROUTER_MAC }),
      finds: [],
      also(outcome) {
        isProxied(outcome);
        assert.deepEqual(
          new Set(outcome.log.neighbours),
          new Set([ADDRESS.api, ADDRESS.ingress, '192.0.2.1']),
        );
      },
    },
    {
      when: 'knows proxy ARP from another router by spare addresses',
      change: segment({ proxy: HOLDER.mac }),
      finds: [],
      also: isProxied,
    },
    {
      when: 'fails on a reset',
      change: holds(ADDRESS.api, { '*': 'refused' }),
      finds: [`fail vip.free ${API_VIP} in-use`],
      says: /192\.0\.2\.10 must be unused, but something resets/,
    },
    {
      when: 'fails when a load balancer holds it, and names the setting for that',
      change: holds(ADDRESS.ingress, { 443: 'closes' }),
      finds: [`fail vip.free ${INGRESS_VIP} in-use`],
      says: /UserManaged/,
    },
    {
      when: 'fails when only SSH answers',
      change: holds(ADDRESS.api, { 22: (socket) => socket.resume().write('SSH-2.0-OpenSSH_9.6\r\n') }),
      finds: [`fail vip.free ${API_VIP} in-use`],
      says: /port 22\b/,
    },
    {
      when: 'waits longer for a slow holder under a longer --timeout',
      on: () => outside(vsphereIpi()),
      change(scenario) {
        const slow = (socket) => setTimeout(() => socket.resume().end('SSH-2.0-OpenSSH_9.6\r\n'), 2000);
        scenario.servers[ADDRESS.api][22] = slow;
        scenario.args.push('--timeout', '20s');
      },
      finds: [`fail vip.free ${API_VIP} in-use`],
    },
    {
      when: 'has no verdict on a reset from outside, where a firewall may send it',
      on: () => outside(vsphereIpi()),
      change: holds(ADDRESS.api, { '*': 'refused' }),
      finds: [`inconclusive vip.free ${API_VIP} in-use`],
    },
    {
      when: 'fails from outside when data comes back',
      on: () => outside(vsphereIpi()),
      change: holds(ADDRESS.api, { 6443: 'old-cluster' }),
      finds: [`fail vip.free ${API_VIP} in-use`],
      says: /certificate for "CN=api\.ocp\.example\.com"/,
    },
    {
      when: 'is skipped for a user-managed balancer, whose VIPs should answer',
      on: userManagedIpi,
      finds: [],
      also: (outcome) => assert.match(resultsOf(outcome, 'vip.free').join(), /^skip [^,]+$/),
    },
  ]);
});
