import { offline, offlineVSphere, sets } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';

const REPLICAS = ['fail config.machines controlPlane.replicas replicas'];
const masters = (replicas, fields, settings) =>
  sets({ controlPlane: { name: 'master', replicas }, ...fields }, settings);
const sized =
  (vsphere) =>
  ({ config }) =>
    (config.controlPlane.platform = { vsphere });
const NO_WORKERS = { compute: [{ name: 'worker', replicas: 0 }] };

describe('config.machines', () => {
  testCases(offline, [
    { when: 'fails no masters', change: masters(0), finds: REPLICAS },
    {
      when: 'warns of a single worker',
      change: sets({ compute: [{ name: 'worker', replicas: 1 }] }),
      finds: ['warn config.machines compute one-worker'],
    },
    {
      when: 'takes two fenced masters with no hosts for an agent install',
      change({ config }) {
        const credentials = [1, 2].map((index) => ({
          hostName: `master-${index}`,
          username: 'admin',
          password: 'invented-password',
          address: `redfish://bmc${index}.example.com/redfish/v1/Systems/1`,
        }));
        config.controlPlane = { name: 'master', replicas: 2, fencing: { credentials } };
        config.platform = { baremetal: { apiVIPs: ['192.0.2.10'], ingressVIPs: ['192.0.2.11'] } };
      },
      finds: [],
    },
    { when: 'fails two masters alone', change: masters(2), finds: REPLICAS },
    {
      when: 'passes two masters with an arbiter',
      change: masters(2, { arbiter: { name: 'arbiter', replicas: 1 } }),
      finds: [],
    },
    {
      when: 'passes a single node',
      change: masters(1, { bootstrapInPlace: { installationDisk: '/dev/sda' } }),
      finds: [],
    },
    {
      when: 'fails bootstrapInPlace with three masters',
      change: masters(3, { bootstrapInPlace: { installationDisk: '/dev/sda' } }),
      finds: REPLICAS,
    },
    {
      when: 'fails a single agent node with the default workers',
      change: masters(1, { compute: [] }, { method: 'agent' }),
      finds: ['fail config.machines compute single-node-workers'],
      says: /3 workers, which is the default/,
    },
    {
      when: 'does not call a written number of workers the default',
      change: masters(1, { compute: [{ name: 'worker', replicas: 1 }] }),
      finds: ['warn config.machines compute single-node-workers'],
      says: /asks for 1 worker\./,
    },
  ]);

  testCases(offlineVSphere, [
    { when: 'fails one master on vSphere', change: masters(1, NO_WORKERS), finds: REPLICAS },
    { when: 'passes the minimum size', change: sized({ cpus: 4, memoryMB: 16384 }), finds: [] },
    {
      when: 'warns a little below it',
      change: sized({ memoryMB: 12288 }),
      finds: ['warn config.machines controlPlane.platform too-small'],
    },
    {
      when: 'fails at half of it',
      change: sized({ memoryMB: 8192 }),
      finds: ['fail config.machines controlPlane.platform too-small'],
    },
    {
      when: 'fails static hosts without a bootstrap machine',
      change({ config }) {
        Object.assign(config, NO_WORKERS);
        config.platform.vsphere.hosts = [101, 102, 103].map((host) => ({
          role: 'control-plane',
          networkDevice: {
            ipAddrs: [`192.0.2.${host}/24`],
            gateway: '192.0.2.1',
            nameservers: ['192.0.2.53'],
          },
        }));
      },
      finds: ['fail config.machines platform.vsphere.hosts host-count'],
    },
  ]);
});
