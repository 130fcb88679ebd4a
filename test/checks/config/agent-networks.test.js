import { testCases } from '../../support/cases.js';
import { offlineAgent, setsAgent } from '../../support/configs.js';

const machines = (cidrs, openshiftVersion) => (scenario) => {
  scenario.config.networking.machineNetwork = cidrs.map((cidr) => ({ cidr }));
  scenario.settings.openshiftVersion = openshiftVersion;
};

describe('the networks and fields of an agent install', () => {
  testCases(offlineAgent, [
    {
      when: 'fails dual stack in the machine network alone',
      change: machines(['192.0.2.0/24', '2001:db8::/64']),
      finds: ['fail config.machine-network networking.serviceNetwork half-dual-stack'],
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
