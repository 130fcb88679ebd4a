import { testCases } from '../../support/cases.js';
import { offline, offlineMetalIpi, offlineVSphere, sets, setsMetal } from '../../support/configs.js';

const FLAT = {
  vCenter: 'vcenter.example.com',
  username: 'installer@example.com',
  password: 'invented-password',
  datacenter: 'dc1',
  defaultDatastore: 'store1',
  cluster: 'cluster1',
  network: 'VM Network',
  apiVIP: '192.0.2.10',
  ingressVIP: '192.0.2.11',
};

describe('a field that is lost is one finding', () => {
  testCases(
    offlineVSphere,
    ['vCenter', 'apiVIP'].map((key) => ({
      when: `with a list for ${key}`,
      change: sets({ platform: { vsphere: { ...FLAT, [key]: [FLAT[key]] } } }),
      finds: [
        `fail config.fields platform.vsphere.${key} mistyped`,
        `warn config.fields platform.vsphere.${key === 'vCenter' ? 'apiVIP' : 'ingressVIP'} deprecated`,
      ],
    })),
  );

  testCases(offline, [
    {
      when: 'with two masters and a mistyped arbiter',
      change: sets({ controlPlane: { name: 'master', replicas: 2 }, arbiter: 'one' }),
      finds: ['fail config.fields arbiter mistyped'],
      blocks: ['config.machines'],
    },
    {
      when: 'with a mistyped join range, and pods in the default one',
      change: ({ config }) =>
        Object.assign(config.networking, {
          clusterNetwork: [{ cidr: '100.64.0.0/14', hostPrefix: 23 }],
          ovnKubernetesConfig: { ipv4: '100.99.0.0/16' },
        }),
      finds: ['fail config.fields networking.ovnKubernetesConfig.ipv4 mistyped'],
      blocks: ['config.networks'],
    },
  ]);

  testCases(offlineMetalIpi, [
    {
      when: 'with bmc under another name',
      change(scenario) {
        setsMetal({})(scenario);
        const [host] = scenario.config.platform.baremetal.hosts;
        host.ilo = host.bmc;
        delete host.bmc;
      },
      finds: ['fail config.fields platform.baremetal.hosts[0].ilo unknown-key'],
      blocks: ['config.hosts'],
    },
  ]);
});
