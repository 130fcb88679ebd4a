import { defineBuiltIn } from '../../src/built-in.js';
import { orPass } from '../shared/findings.js';
import { methodHint, step } from '../shared/words.js';
import { isNotAgent } from './lib/conditions.js';
import { SIZE_RULES } from './lib/platform/vm-sizes.js';
import { applyRules, codesOf, type Row, type Rule } from './lib/rules.js';

const REPLICAS = 'controlPlane.replicas';
const WORKERS = 'compute[].replicas';
const NO_SINGLE_NODE = ['vsphere', 'baremetal', 'nutanix', 'openstack'];

const CONTROL_PLANE_RULES: Rule[] = [
  {
    code: 'replicas',
    source: 'installer: validateControlPlane',
    fix: 'Use 3, or 1 for a single node.',
    find: ({ cluster }) =>
      cluster.replicas.controlPlane < 1 && {
        at: REPLICAS,
        message: 'The control plane needs at least one machine.',
      },
  },
  {
    code: 'replicas',
    source: 'installer: supportedSingleNodePlatform',
    fix: 'Use 3, or the platform "none: {}" for a single node.',
    when: ({ cluster }) => cluster.replicas.controlPlane === 1,
    find: ({ cluster: { platform } }) =>
      NO_SINGLE_NODE.includes(platform) && {
        at: REPLICAS,
        message: `The installer refuses a single control-plane machine on ${platform}.`,
      },
  },
  {
    code: 'replicas',
    source: 'installer: validateCredentialsNumber',
    restsOn: ['arbiter.replicas', 'controlPlane.fencing.credentials'],
    fix: 'Use 3.',
    when: ({ cluster }) => cluster.replicas.controlPlane === 2,
    find({ cluster: { config } }) {
      const hasPartner = config.arbiter?.replicas || config.controlPlane?.fencing?.credentials?.length === 2;
      const message = 'Two control-plane machines need an arbiter, or fencing credentials for both.';
      return !hasPartner && { at: REPLICAS, message };
    },
  },
  {
    code: 'replicas',
    source: 'installer: validateControlPlaneConfiguration',
    survivable: (context) =>
      isNotAgent(context) && 'The installer accepts it, but the cluster is not supported.',
    fix: 'Use 3.',
    find: ({ cluster }) =>
      cluster.replicas.controlPlane > 5 && {
        at: REPLICAS,
        message: 'At most five control-plane machines are supported.',
      },
  },
  {
    code: 'replicas',
    source: 'installer: bootstrap_in_place.go',
    fix: 'Use 1, or remove bootstrapInPlace.',
    when: ({ cluster }) => cluster.method !== 'agent' && Boolean(cluster.config.bootstrapInPlace),
    find: ({ cluster }) =>
      cluster.replicas.controlPlane !== 1 && {
        at: REPLICAS,
        message: 'bootstrapInPlace is for a single node.',
      },
  },
];

const RULES: Row[] = [
  { firstOf: CONTROL_PLANE_RULES },
  {
    code: 'replicas',
    source: 'installer: ValidateMachinePool',
    fix: 'Use 0 or more.',
    find: ({ cluster }) =>
      cluster.replicas.workers < 0 && { at: 'compute', message: 'The number of workers cannot be negative.' },
  },
  {
    code: 'single-node-workers',
    source: 'installer: validateSNOConfiguration',
    survivable: (context) =>
      isNotAgent(context) && 'The installer accepts it, and the cluster counts on those workers to join.',
    restsOn: [WORKERS],
    fix: step('Write:', 'compute: [{ name: worker, replicas: 0 }]'),
    when: ({ cluster }) => cluster.replicas.controlPlane === 1 && !cluster.isCloud,
    find({
      cluster: {
        config,
        replicas: { workers },
      },
    }) {
      const isWritten = config.compute?.some(({ replicas }) => replicas !== undefined);
      const count = `${workers} ${workers === 1 ? 'worker' : 'workers'}${isWritten ? '' : ', which is the default'}`;
      return (
        workers > 0 && {
          at: 'compute',
          message: `A single node is installed alone, but the config asks for ${count}.`,
        }
      );
    },
  },
  {
    code: 'one-worker',
    source: 'docs: Required machines for cluster installation',
    severity: 'warn',
    consequence: 'The cluster has one working router, and its applications go down with that worker.',
    fix: 'Use 0 workers, or 2 or more.',
    when: ({ cluster }) => cluster.replicas.controlPlane > 1,
    find: ({ cluster }) =>
      cluster.replicas.workers === 1 && {
        at: 'compute',
        message: 'With one worker, the second router has nowhere to run.',
      },
  },
  {
    code: 'host-count',
    source: 'installer: vsphere validateHostsCount',
    restsOn: [REPLICAS, WORKERS],
    fix: 'Make the hosts and the replicas agree.',
    find({ cluster: { config, replicas } }) {
      const hosts = config.platform?.vsphere?.hosts ?? [];
      if (hosts.length === 0) return [];
      const wanted = { bootstrap: 1, 'control-plane': replicas.controlPlane, compute: replicas.workers };
      return Object.entries(wanted).map(([role, count]) => {
        const listed = hosts.filter((host) => host.role === role).length;
        const message = `hosts must have ${count} with the role ${role}, and has ${listed}.`;
        return listed !== count && { at: 'platform.vsphere.hosts', message };
      });
    },
  },
  {
    code: 'host-count',
    source: 'installer: baremetal validateHostsCount',
    restsOn: [REPLICAS, WORKERS],
    when: ({ cluster }) => cluster.method === 'ipi',
    find({ cluster: { config, replicas }, settings }) {
      const { baremetal } = config.platform ?? {};
      const [listed, needed] = [baremetal?.hosts?.length ?? 0, replicas.controlPlane + replicas.workers];
      if (!baremetal || listed >= needed) return undefined;
      return {
        at: 'platform.baremetal.hosts',
        message: `The replicas need ${needed} hosts, and ${listed} are listed.`,
        fix: `Add hosts, or lower the number of workers.${methodHint(settings, 'agent')}`,
      };
    },
  },
  ...SIZE_RULES,
];

export default defineBuiltIn({
  id: 'config.machines',
  title: 'The numbers and sizes of machines can work',
  consequence: 'The installer refuses the file, or the cluster never has the machines that it waits for.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: 'Checks the replica counts against the platform and the listed hosts and, for IPI on vSphere and Nutanix, the sizes against the minimums. Below a minimum warns; half of it fails.',
    fix: 'Use three masters of 4 vCPUs and 16 GB, and no workers or at least two.',
    waive: 'In a lab that you know to run on less.',
  },
  run(context) {
    const { controlPlane, workers } = context.cluster.replicas;
    const passed = `${controlPlane} control-plane machines and ${workers} workers can work.`;
    return orPass(applyRules(RULES, context), 'controlPlane', passed);
  },
});
