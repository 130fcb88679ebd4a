import { defineBuiltIn } from '../../src/built-in.js';
import { orPass } from '../shared/findings.js';
import { methodHint, withLines } from '../shared/words.js';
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
    fix: 'Set controlPlane.replicas to 3, or to 1 for a single node.',
    find: ({ cluster }) =>
      cluster.replicas.controlPlane < 1 && {
        at: REPLICAS,
        message: 'The control plane needs at least one machine.',
      },
  },
  {
    code: 'replicas',
    source: 'installer: supportedSingleNodePlatform',
    fix: 'Set controlPlane.replicas to 3, or use the platform "none: {}" for a single node.',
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
    fix: 'Set controlPlane.replicas to 3.',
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
    fix: 'Set controlPlane.replicas to 3.',
    find: ({ cluster }) =>
      cluster.replicas.controlPlane > 5 && {
        at: REPLICAS,
        message: 'At most five control-plane machines are supported.',
      },
  },
  {
    code: 'replicas',
    source: 'installer: bootstrap_in_place.go',
    fix: 'Set controlPlane.replicas to 1, or remove bootstrapInPlace.',
    when: ({ cluster }) => cluster.method !== 'agent' && Boolean(cluster.config.bootstrapInPlace),
    find: ({ cluster }) =>
      cluster.replicas.controlPlane !== 1 && {
        at: REPLICAS,
        message: 'bootstrapInPlace works only with a single control-plane machine.',
      },
  },
];

const RULES: Row[] = [
  { worstOf: CONTROL_PLANE_RULES },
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
      isNotAgent(context) && 'The installer accepts it, but the cluster then expects those workers to join.',
    restsOn: [WORKERS],
    fix: withLines('Write:', 'compute: [{ name: worker, replicas: 0 }]'),
    when: ({ cluster }) => cluster.replicas.controlPlane === 1 && !cluster.isCloud,
    find({ cluster }) {
      const { workers } = cluster.replicas;
      const isWritten = cluster.config.compute?.some(({ replicas }) => replicas !== undefined);
      const count = `${workers} ${workers === 1 ? 'worker' : 'workers'}${isWritten ? '' : ', which is the default'}`;
      return (
        workers > 0 && {
          at: 'compute',
          message: `A single-node cluster is installed without workers, but the config asks for ${count}.`,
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
        message: 'The cluster has only one worker, so its second router has no node to run on.',
      },
  },
  {
    code: 'host-count',
    source: 'installer: vsphere validateHostsCount',
    restsOn: [REPLICAS, WORKERS],
    fix: 'Change the hosts or the replicas so that they match.',
    find({ cluster: { config, replicas } }) {
      const hosts = config.platform?.vsphere?.hosts ?? [];
      if (hosts.length === 0) return [];
      const wanted = { bootstrap: 1, 'control-plane': replicas.controlPlane, compute: replicas.workers };
      return Object.entries(wanted).map(([role, count]) => {
        const listed = hosts.filter((host) => host.role === role).length;
        const message = `platform.vsphere.hosts lists ${listed} with the role ${role}, but must list ${count}.`;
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
      const listed = baremetal?.hosts?.length ?? 0;
      const needed = replicas.controlPlane + replicas.workers;
      if (!baremetal || listed >= needed) return undefined;
      return {
        at: 'platform.baremetal.hosts',
        message: `The replicas need ${needed} hosts, but platform.baremetal.hosts lists ${listed}.`,
        fix: `Add hosts, or lower the number of workers.${methodHint(settings, 'agent')}`,
      };
    },
  },
  ...SIZE_RULES,
];

export default defineBuiltIn({
  id: 'config.machines',
  title: 'The numbers and sizes of the machines are supported',
  consequence: 'The installer refuses the file, or the cluster never has the machines that it waits for.',
  offline: true,
  codes: codesOf(RULES),
  explain: {
    does: [
      'Compares the replica counts with the platform and the listed hosts and, for IPI on vSphere and Nutanix, the machine sizes with the documented minimums.',
      'Fails when the platform or the install method does not allow that number of control-plane machines.',
      'Fails when the hosts under platform.vsphere do not match the replicas, or an IPI install on bare metal lists too few.',
      'Fails when a machine has half the minimum of vCPUs or memory or less, a disk under 25 GB, or cpus that are not a multiple of coresPerSocket.',
      'Fails an agent install, and warns otherwise, when a single node has workers or the control plane has more than five machines.',
      'Warns when a machine is below a minimum, or the cluster has exactly one worker.',
    ],
    fix: 'Use three masters of 4 vCPUs and 16 GB, and no workers or at least two.',
    waive: 'In a lab where you know that smaller machines work.',
  },
  run(context) {
    const { controlPlane, workers } = context.cluster.replicas;
    const passed = `${controlPlane} control-plane machines and ${workers} workers are a valid combination.`;
    return orPass(applyRules(RULES, context), 'controlPlane', passed);
  },
});
