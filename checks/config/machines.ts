import { defineBuiltIn, type Cluster, type Settings } from '../../src/built-in.js';
import { configFindings, type ConfigFindings } from './lib/config-findings.js';
import { methodHint, step } from '../shared/words.js';

const MINIMUM = {
  master: { cpus: 4, memory: 16384, disk: 100 },
  worker: { cpus: 2, memory: 8192, disk: 100 },
};
const UNITS = { cpus: 'vCPUs', memory: 'MiB of memory', disk: 'GB of disk' };

function judgeReplicas(
  { config, replicas, platform, method, isCloud }: Cluster,
  { fail, warn }: ConfigFindings,
): void {
  const { controlPlane, workers } = replicas;
  const path = 'controlPlane.replicas';
  const hasPartner = config.arbiter?.replicas || config.controlPlane?.fencing?.credentials?.length === 2;
  if (controlPlane < 1)
    fail(path, 'replicas', 'The control plane needs at least one machine.', 'Use 3, or 1 for a single node.');
  else if (controlPlane === 1 && ['vsphere', 'baremetal', 'nutanix', 'openstack'].includes(platform)) {
    fail(
      path,
      'replicas',
      `The installer refuses a single control-plane machine on ${platform}.`,
      'Use 3, or the platform "none: {}" for a single node.',
    );
  } else if (controlPlane === 2 && !hasPartner)
    fail(
      path,
      'replicas',
      'Two control-plane machines need an arbiter, or fencing credentials for both.',
      'Use 3.',
    );
  else if (controlPlane > 5)
    (method === 'agent' ? fail : warn)(
      path,
      'replicas',
      'At most five control-plane machines are supported.',
      'Use 3.',
    );
  else if (controlPlane !== 1 && config.bootstrapInPlace && method !== 'agent')
    fail(path, 'replicas', 'bootstrapInPlace is for a single node.', 'Use 1, or remove bootstrapInPlace.');

  if (workers < 0) fail('compute', 'replicas', 'The number of workers cannot be negative.', 'Use 0 or more.');
  else if (controlPlane === 1 && workers > 0 && !isCloud) {
    (method === 'agent' ? fail : warn)(
      'compute',
      'single-node-workers',
      `A single node is installed alone, but the config asks for ${workers} workers, which is the default.`,
      step('Write:', 'compute: [{ name: worker, replicas: 0 }]'),
    );
  } else if (workers === 1 && controlPlane > 1) {
    warn(
      'compute',
      'one-worker',
      'With one worker, the second router has nowhere to run.',
      'Use 0 workers, or 2 or more.',
      { consequence: 'The ingress operator stays degraded unless the masters are schedulable.' },
    );
  }
}

function judgeHostCounts(
  { config, replicas, method }: Cluster,
  { fail }: ConfigFindings,
  settings: Settings,
): void {
  const { vsphere, baremetal } = config.platform ?? {};
  const wanted = { bootstrap: 1, 'control-plane': replicas.controlPlane, compute: replicas.workers };
  for (const [role, count] of vsphere?.hosts?.length ? Object.entries(wanted) : []) {
    const listed = vsphere?.hosts?.filter((host) => host.role === role).length;
    if (listed !== count)
      fail(
        'platform.vsphere.hosts',
        'host-count',
        `hosts must have ${count} with the role ${role}, and has ${listed}.`,
        'Make the hosts and the replicas agree.',
      );
  }
  const [listed, needed] = [baremetal?.hosts?.length ?? 0, replicas.controlPlane + replicas.workers];
  if (baremetal && method === 'ipi' && listed < needed) {
    fail(
      'platform.baremetal.hosts',
      'host-count',
      `The replicas need ${needed} hosts, and ${listed} are listed.`,
      `Add hosts, or lower the number of workers.${methodHint(settings, 'agent')}`,
    );
  }
}

function judgeSizes({ config, method }: Cluster, findings: ConfigFindings): void {
  const pools = [
    { pool: config.controlPlane, path: 'controlPlane', role: 'master' as const },
    ...(config.compute ?? []).map((pool, index) => ({
      pool,
      path: `compute[${index}]`,
      role: 'worker' as const,
    })),
  ];
  for (const { pool, path, role } of method === 'ipi'
    ? pools.filter((each) => each.pool?.replicas !== 0)
    : []) {
    const { nutanix } = pool?.platform ?? {};
    const vsphere = { ...config.platform?.vsphere?.defaultMachinePlatform, ...pool?.platform?.vsphere };
    const size = {
      cpus: vsphere.cpus,
      memory: vsphere.memoryMB ?? nutanix?.memoryMiB,
      disk: vsphere.osDisk?.diskSizeGB,
    };
    for (const measure of ['cpus', 'memory', 'disk'] as const) {
      const [given, minimum] = [size[measure], MINIMUM[role][measure]];
      // 16000 for 16 GB is near enough. A little less is unsupported but installs; half does not.
      if (!given || given >= minimum * 0.95) continue;
      const isFatal = measure === 'disk' ? given < 25 : given <= minimum / 2;
      findings[isFatal ? 'fail' : 'warn'](
        `${path}.platform`,
        'too-small',
        `A ${role} needs ${minimum} ${UNITS[measure]}, and gets ${given}.`,
        'Raise it.',
      );
    }
    if (vsphere.cpus && vsphere.coresPerSocket && vsphere.cpus % vsphere.coresPerSocket !== 0) {
      findings.fail(
        `${path}.platform`,
        'cores',
        `cpus (${vsphere.cpus}) must be a multiple of coresPerSocket (${vsphere.coresPerSocket}).`,
        'Change one of them.',
      );
    }
  }
}

export default defineBuiltIn({
  id: 'config.machines',
  title: 'The numbers and sizes of machines can work',
  consequence: 'The installer refuses the file, or the cluster never has the machines that it waits for.',
  offline: true,
  explain: {
    does: 'Checks the replica counts against the platform and the listed hosts and, for IPI on vSphere and Nutanix, the sizes against the minimums. Below a minimum warns; half of it fails.',
    fix: 'Use three masters of 4 vCPUs and 16 GB, and no workers or at least two.',
    waive: 'In a lab that you know to run on less.',
  },
  symptoms: [
    { pattern: /Insufficient (cpu|memory)/, cause: 'The machines are too small.', likelihood: 'possible' },
  ],
  run({ cluster, settings }) {
    const findings = configFindings(cluster);
    for (const judge of [judgeReplicas, judgeHostCounts, judgeSizes]) judge(cluster, findings, settings);
    return findings.orPass(
      'controlPlane',
      `${cluster.replicas.controlPlane} control-plane machines and ${cluster.replicas.workers} workers can work.`,
    );
  },
});
