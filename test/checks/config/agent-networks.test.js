import { testCases } from '../../support/cases.js';
import { offlineAgent, setsAgent } from '../../support/configs.js';

const machines = (cidrs, openshiftVersion) => (scenario) => {
  scenario.config.networking.machineNetwork = cidrs.map((cidr) => ({ cidr }));
  scenario.settings.openshiftVersion = openshiftVersion;
};

function dualStack(ipv6) {
  return ({ config: { networking, platform }, files }) => {
    networking.machineNetwork = [{ cidr: '192.0.2.0/24' }, { cidr: '2001:db8::/64' }];
    networking.serviceNetwork = ['172.30.0.0/16', 'fd02::/112'];
    networking.clusterNetwork = [
      { cidr: '10.128.0.0/14', hostPrefix: 23 },
      { cidr: 'fd01::/48', hostPrefix: 64 },
    ];
    delete platform.none;
    platform.baremetal = {
      apiVIPs: ['192.0.2.10', '2001:db8::10'],
      ingressVIPs: ['192.0.2.11', '2001:db8::11'],
    };
    files['agent-config.yaml'].hosts.forEach(({ networkConfig }, index) => {
      networkConfig.interfaces[0].ipv6 = index === 2 ? ipv6 : { enabled: true, dhcp: true, autoconf: true };
    });
  };
}

describe('the networks and fields of an agent install', () => {
  testCases(offlineAgent, [
    {
      when: 'fails dual stack in the machine network alone',
      change: machines(['192.0.2.0/24', '2001:db8::/64']),
      finds: ['fail config.machine-network networking.serviceNetwork half-dual-stack'],
    },
    {
      when: 'passes dual stack with a static address in each family',
      change: dualStack({ enabled: true, address: [{ ip: '2001:db8::103', 'prefix-length': 64 }] }),
      finds: [],
    },
    {
      when: 'fails a host that has only one of the two families',
      change: dualStack({ enabled: false }),
      finds: ['fail config.machine-network hosts[2].networkConfig half-dual-stack'],
    },
    {
      when: 'fails two machine networks of one family',
      change: machines(['192.0.2.0/24', '198.51.100.0/24'], '4.16'),
      finds: ['fail config.machine-network networking.machineNetwork several-networks'],
    },
    {
      when: 'fails a rendezvous host outside the machine network, on platform none too',
      change: machines(['198.51.100.0/24']),
      finds: ['fail config.machine-network networking.machineNetwork node-outside'],
    },
    {
      when: 'fails a file without apiVersion',
      change: setsAgent({ apiVersion: undefined }),
      finds: ['fail config.fields apiVersion missing'],
    },
    {
      when: 'fails a boot URL without a scheme',
      change: setsAgent({ bootArtifactsBaseURL: 'www.example.com/ocp' }),
      finds: ['fail config.fields bootArtifactsBaseURL bad-value'],
    },
  ]);
});
