import { testCases } from '../../support/cases.js';
import {
  offline,
  offlineMetalIpi,
  offlineVSphere,
  rewrites,
  sets,
  setsMetal,
} from '../../support/configs.js';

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
        ...['vCenter', 'apiVIP', 'ingressVIP']
          .filter((each) => each !== key)
          .map((each) => `warn config.fields platform.vsphere.${each} deprecated`),
      ],
      blocks: key === 'apiVIP' ? ['config.machine-network'] : [],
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

describe('a lost field hides no failure', () => {
  const waives = (target, change) => (scenario) => {
    scenario.settings.waivers = [{ check: 'config.fields', target, reason: 'Known.' }];
    change(scenario);
  };

  testCases(offline, [
    {
      when: 'once its misspelt key is waived',
      change: waives('pullSecrets', rewrites('pullSecret:', 'pullSecrets:')),
      finds: ['waived config.fields pullSecrets near-miss', 'fail config.fields pullSecret missing'],
    },
    {
      when: 'once its unreadable value is waived',
      change: waives('arbiter', sets({ controlPlane: { name: 'master', replicas: 2 }, arbiter: 'one' })),
      finds: ['waived config.fields arbiter mistyped', 'fail config.machines controlPlane.replicas replicas'],
    },
    {
      when: 'behind a key that only warns',
      change: sets({
        controlPlane: { name: 'master', replicas: 2 },
        arbiter: { name: 'arbiter', replica: 1 },
      }),
      finds: [
        'warn config.fields arbiter.replica near-miss',
        'fail config.machines controlPlane.replicas replicas',
      ],
      blocks: ['config.platform'],
    },
  ]);

  testCases(offlineVSphere, [
    {
      when: 'and a misspelt section that an older installer drops is still one',
      change: rewrites('topology:', 'topolgy:'),
      finds: ['fail config.fields platform.vsphere.failureDomains[0].topolgy near-miss'],
      blocks: ['config.fields'],
    },
    {
      when: 'and a machine network in the wrong place fails, since the VIPs go unjudged',
      change({ config: { platform, networking } }) {
        platform.vsphere.machineNetwork = networking.machineNetwork;
        delete networking.machineNetwork;
      },
      finds: ['fail config.fields platform.vsphere.machineNetwork misplaced'],
    },
  ]);
});
