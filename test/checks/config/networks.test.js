import { offline, offlineMetalIpi, setsMetal } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';
import { prismFields } from '../../support/sites.js';

const POD = 'networking.clusterNetwork[0]';
const SERVICE = 'networking.serviceNetwork';
const DUAL_STACK = {
  machineNetwork: [{ cidr: '192.0.2.0/24' }, { cidr: '2001:db8::/64' }],
  clusterNetwork: [
    { cidr: '10.128.0.0/14', hostPrefix: 23 },
    { cidr: 'fd01::/48', hostPrefix: 64 },
  ],
  serviceNetwork: ['172.30.0.0/16', 'fd02::/112'],
};

const networking = (fields, settings) => (scenario) => {
  Object.assign(scenario.config.networking, fields);
  Object.assign(scenario.settings, settings);
};
const pods = (cidr, hostPrefix, fields) => networking({ clusterNetwork: [{ cidr, hostPrefix }], ...fields });
const fails = (target, code) => [`fail config.networks ${target} ${code}`];

describe('config.networks', () => {
  const ON_422 = { openshiftVersion: '4.22' };
  const TYPE = 'networking.networkType';
  const JOIN = 'networking.ovnKubernetesConfig.ipv4.internalJoinSubnet';
  const join = (internalJoinSubnet) => ({ ovnKubernetesConfig: { ipv4: { internalJoinSubnet } } });
  const podRange = (cidr, hostPrefix) => ({ clusterNetwork: [{ cidr, hostPrefix }] });
  // prettier-ignore
  const ROWS = [
    ['a misspelt network type', { networkType: 'OVNKubernets' }, `fail ${TYPE} misspelt-plugin`],
    ['one cut short', { networkType: 'OVN' }, `fail ${TYPE} misspelt-plugin`],
    ["a third party's", { networkType: 'KubeOVN' }],
    ['an empty one as OVN', { networkType: '', ...podRange('100.64.0.0/14', 23) }, `fail ${POD}.cidr ovn-overlap`],
    ["OVN's settings for Cilium", { networkType: 'Cilium', ...join('100.65.0.0/16') }, `fail ${TYPE} ovn-config`],
    ['a join range with host bits', join('100.65.0.1/16'), `fail ${JOIN} ovn-config`],
    ['one too small', join('100.65.0.0/23'), `fail ${JOIN} ovn-config`],
    ['one just large enough', join('100.65.0.0/22')],
    ['an MTU outside aws', { clusterNetworkMTU: 1400 }, 'fail networking.clusterNetworkMTU mtu'],
    ['a wide hostPrefix for Calico', { networkType: 'Calico', ...podRange('10.128.0.0/14', 12) }, `fail ${POD}.hostPrefix host-prefix`],
    ['none for Calico', { networkType: 'Calico', ...podRange('10.128.0.0/14') }],
    ['dual stack but for the services', { ...DUAL_STACK, serviceNetwork: ['172.30.0.0/16'] }, `fail ${SERVICE} families`],
    ['hostPrefix 26 for UPI', podRange('10.128.0.0/14', 26)],
    ['it for the agent', podRange('10.128.0.0/14', 26), `fail ${POD}.hostPrefix host-prefix`, { method: 'agent' }],
  ];

  testCases(offline, [
    ...ROWS.map(([title, fields, finding, settings]) => ({
      when: `${finding ? 'reports' : 'passes'} ${title}`,
      change: networking(fields, { ...ON_422, ...settings }),
      finds: finding ? [finding.replace(' ', ' config.networks ')] : [],
    })),
    {
      when: 'fails a range without a prefix',
      change: networking({ serviceNetwork: ['172.30.0.0'] }),
      finds: fails(`${SERVICE}[0]`, 'bad-cidr'),
    },
    {
      when: 'fails host bits',
      change: pods('10.129.0.0/14', 23),
      finds: fails(`${POD}.cidr`, 'host-bits'),
      says: /10\.128\.0\.0\/14/,
    },
    {
      when: 'fails ranges that overlap',
      change: networking({ serviceNetwork: ['10.130.0.0/16'] }),
      finds: fails(`${POD}.cidr`, 'overlap'),
    },
    {
      when: "fails OVN's join range",
      change: pods('100.64.0.0/14', 23),
      finds: fails(`${POD}.cidr`, 'ovn-overlap'),
    },
    {
      when: 'passes it once it is moved',
      change: pods('100.64.0.0/14', 23, {
        ovnKubernetesConfig: { ipv4: { internalJoinSubnet: '100.99.0.0/16' } },
      }),
      finds: [],
    },
    {
      when: 'passes it with another plugin',
      change: pods('100.64.0.0/14', 23, { networkType: 'Calico' }),
      finds: [],
    },
    {
      when: 'fails a hostPrefix wider than its range',
      change: pods('10.128.0.0/24', 23),
      finds: fails(`${POD}.hostPrefix`, 'host-prefix'),
    },
    {
      when: 'fails a missing hostPrefix',
      change: pods('10.128.0.0/14'),
      finds: fails(`${POD}.hostPrefix`, 'host-prefix'),
    },
    {
      when: 'fails too few node subnets',
      change: pods('10.128.0.0/22', 23),
      finds: fails(`${POD}.cidr`, 'too-few-subnets'),
    },
    {
      when: 'fails a service network that is too large',
      change: networking({ serviceNetwork: ['10.0.0.0/11'] }),
      finds: fails(`${SERVICE}[0]`, 'too-large'),
    },
    {
      when: 'fails two IPv4 service networks',
      change: networking({ serviceNetwork: ['172.30.0.0/16', '172.31.0.0/16'] }),
      finds: fails(SERVICE, 'families'),
    },
    ...[
      ['4.20', fails('networking.clusterNetwork[1].hostPrefix', 'host-prefix')],
      [undefined, ['warn config.networks networking.clusterNetwork[1].hostPrefix host-prefix']],
      ['4.18', []],
    ].map(([openshiftVersion, finds]) => ({
      when: `checks unequal hostPrefixes on ${openshiftVersion ?? 'an unknown release'}`,
      change: networking(
        {
          clusterNetwork: [
            { cidr: '10.128.0.0/14', hostPrefix: 23 },
            { cidr: '10.132.0.0/14', hostPrefix: 24 },
          ],
        },
        { openshiftVersion },
      ),
      finds,
    })),
    ...[
      ['100.88.0.0/16', '4.14', 'fail'],
      ['100.88.0.0/16', undefined, 'inconclusive'],
      ['100.88.0.0/16', '4.13'],
      ['169.254.0.0/24', '4.17', 'fail'],
      ['169.254.0.0/24', '4.16'],
      ['169.254.169.0/24', '4.16', 'fail'],
      ['169.254.169.0/24', '4.17'],
      ['169.254.0.0/16', undefined, 'warn'],
    ].map(([cidr, openshiftVersion, status]) => ({
      when: `holds ${cidr} against OVN's ranges on ${openshiftVersion ?? 'an unknown release'}`,
      change: networking({ serviceNetwork: [cidr] }, { openshiftVersion }),
      finds: status ? [`${status} config.networks ${SERVICE}[0] ovn-overlap`] : [],
    })),
    { when: 'passes dual stack', change: networking(DUAL_STACK), finds: [] },
    {
      when: 'fails dual stack with one pod family',
      change: networking({ ...DUAL_STACK, clusterNetwork: DUAL_STACK.clusterNetwork.slice(0, 1) }),
      finds: fails('networking.clusterNetwork', 'families'),
    },
    {
      when: 'gives no verdict on OpenShiftSDN when the release is unknown',
      change: networking({ networkType: 'OpenShiftSDN' }),
      finds: ['inconclusive config.networks networking.networkType removed-plugin'],
    },
    {
      when: 'fails it from 4.15',
      change: networking({ networkType: 'OpenShiftSDN' }, { openshiftVersion: '4.15' }),
      finds: fails('networking.networkType', 'removed-plugin'),
    },
    {
      when: 'passes it on 4.9',
      change: networking({ networkType: 'OpenShiftSDN' }, { openshiftVersion: '4.9' }),
      finds: [],
    },
    {
      when: "warns of Docker's range",
      change: networking({ serviceNetwork: ['172.17.0.0/16'] }),
      finds: [`warn config.networks ${SERVICE}[0] docker-overlap`],
    },
    {
      when: 'fails IPv6 first on Nutanix',
      change({ config }) {
        for (const [field, ranges] of Object.entries(DUAL_STACK))
          config.networking[field] = ranges.toReversed();
        config.platform = { nutanix: prismFields() };
      },
      finds: fails(SERVICE, 'families'),
    },
    {
      when: 'fails a provisioning network without its prefix length',
      on: offlineMetalIpi,
      change: setsMetal({ provisioningNetworkCIDR: '172.22.0.0' }),
      finds: fails('platform.baremetal.provisioningNetworkCIDR', 'bad-cidr'),
    },
    ...Object.entries({
      Managed: fails('platform.baremetal.provisioningNetworkCIDR', 'overlap'),
      Disabled: [],
    }).map(([provisioningNetwork, finds]) => ({
      when: `checks a provisioning network that is ${provisioningNetwork} on the machine network`,
      change({ config, args }) {
        config.platform = { baremetal: { provisioningNetwork, provisioningNetworkCIDR: '192.0.2.0/24' } };
        args.push('--method', 'ipi', '--skip', 'config.machines,config.hosts');
      },
      finds,
    })),
  ]);
});
