import assert from 'node:assert/strict';
import { redfishSite } from './support/bmcs.js';
import { testCases } from './support/cases.js';
import { disconnected } from './support/registries.js';
import * as sites from './support/sites.js';

const { ADDRESS, API, API_INT, APPS, behindProxy, outside, upi, vsphereIpi } = sites;

/** So that a site cannot look healthy by having everything skipped. */
function healthy(when, on, kind, passingGroups) {
  return {
    when,
    on,
    finds: [],
    also({ report }) {
      const passes = report.results.filter(({ status }) => status === 'pass');
      const groups = new Set(passes.map(({ check }) => check.split('.')[0]));
      assert.equal(`${report.cluster.platform} ${report.cluster.method}`, kind);
      assert.deepEqual(
        passingGroups.filter((group) => !groups.has(group)),
        [],
      );
    },
  };
}

describe('a healthy site', () => {
  testCases(upi, [
    healthy('UPI', upi, 'none upi', ['config', 'dns', 'lb']),
    healthy('vSphere UPI', sites.vsphereUpi, 'vsphere upi', ['dns', 'lb', 'vsphere']),
    healthy('vSphere IPI, with no api-int record and silent VIPs', vsphereIpi, 'vsphere ipi', [
      'dns',
      'vip',
      'vsphere',
    ]),
    healthy('IPI with a user-managed balancer', sites.userManagedIpi, 'vsphere ipi', [
      'dns',
      'lb',
      'vsphere',
    ]),
    healthy('a single node', sites.singleNode, 'none upi', ['dns']),
    healthy('the agent installer on platform none', sites.agent, 'none agent', ['dns', 'lb']),
    healthy('the agent installer with VIPs', sites.agentWithVips, 'baremetal agent', ['dns', 'vip']),
    healthy('AWS IPI', sites.awsIpi, 'aws ipi', ['config', 'dns']),
    healthy('UPI behind an authenticating proxy, with no public DNS', () => behindProxy(upi()), 'none upi', [
      'proxy',
    ]),
    healthy('vSphere IPI behind that proxy', () => behindProxy(vsphereIpi()), 'vsphere ipi', [
      'proxy',
      'vsphere',
    ]),
    healthy(
      'vSphere IPI, seen from outside the machine network',
      () => outside(vsphereIpi()),
      'vsphere ipi',
      ['vip'],
    ),
    {
      when: 'UPI, seen from outside, with port 22623 open to the nodes alone',
      on: () => outside(upi()),
      change: ({ servers }) => (servers[ADDRESS.api][22623] = 'silent'),
      waits: true,
      finds: [`inconclusive lb.machine-config ${API_INT}:22623 silent`],
    },
    {
      when: 'AWS UPI, before its records and balancers are made',
      on: sites.awsUpi,
      finds: [],
    },
    {
      when: 'mirrored bare-metal IPI, seen from outside, with four steps left',
      on: () => outside(disconnected(Object.assign(redfishSite(), { args: [] }))),
      change: ({ config }) => (config.platform.baremetal.provisioningNetwork = 'Disabled'),
      finds: [],
      also: ({ report }) => assert.equal(new Set(report.unverified.map(({ step }) => step)).size, 4),
    },
    {
      when: 'dual-stack UPI',
      change({ config: { networking }, records, servers, workstation }) {
        networking.machineNetwork.push({ cidr: '2001:db8::/64' });
        networking.clusterNetwork.push({ cidr: 'fd01::/48', hostPrefix: 64 });
        networking.serviceNetwork.push('fd02::/112');
        workstation.addresses.push('2001:db8::5/64');
        for (const name of [API, API_INT, APPS]) records[name] = [records[name], '2001:db8::10'];
        records['2001:db8::10'] = { PTR: API };
        servers['2001:db8::10'] = { '*': 'closes' };
      },
      finds: [],
      also: ({ log }) => assert.ok(log.dials.includes('tcp [2001:db8::10]:6443')),
    },
  ]);
});
