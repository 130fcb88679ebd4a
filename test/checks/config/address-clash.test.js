import { offline, sets } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';
import { API, VCENTER, vsphereUpi } from '../../support/sites.js';

const IN_PODS = ['fail config.address-clash networking.clusterNetwork[0].cidr clash'];
const IN_SERVICES = ['fail config.address-clash networking.serviceNetwork[0] clash'];

function online() {
  return { ...vsphereUpi(), args: ['--only', 'config'] };
}

describe('config.address-clash', () => {
  testCases(offline, [
    {
      when: 'fails a proxy',
      change: sets({ proxy: { httpProxy: 'http://10.128.0.8', httpsProxy: 'http://10.128.0.8' } }),
      finds: IN_PODS,
    },
    {
      when: 'fails a mirror',
      change: sets({ imageDigestSources: [{ source: 'quay.io/a', mirrors: ['172.30.0.9:5000/a'] }] }),
      finds: IN_SERVICES,
    },
    {
      when: 'fails a load balancer in the settings',
      change: sets({}, { loadBalancer: { api: ['10.130.0.10'] } }),
      finds: IN_PODS,
    },
    {
      when: 'fails a named DNS server',
      change: sets({}, { nameservers: ['172.30.0.53'] }),
      finds: IN_SERVICES,
    },
  ]);

  testCases(online, [
    {
      when: 'fails a vCenter that resolves into a range',
      change: ({ records }) => (records[VCENTER] = '172.30.4.4'),
      finds: IN_SERVICES,
      says: /vcenter\.example\.com \(172\.30\.4\.4\)/,
    },
    {
      when: 'fails an API name that does',
      change: ({ records }) => (records[API] = '10.128.0.10'),
      finds: IN_PODS,
    },
    {
      when: 'leaves a name that does not resolve to other checks',
      change: ({ records }) => delete records[VCENTER],
      finds: [],
    },
    {
      when: 'passes a DNS server that is only assumed',
      change({ config, settings }) {
        config.networking.machineNetwork = [{ cidr: '203.0.113.0/24' }];
        config.networking.serviceNetwork = ['192.0.2.48/28'];
        delete settings.nodes;
      },
      finds: [],
    },
  ]);
});
