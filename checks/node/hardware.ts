import { defineBuiltIn, type Context, type Finding, type LiveNode } from '../../src/built-in.js';
import { STEPS } from '../../src/results/steps.js';
import { unverified } from '../shared/findings.js';
import { eachNode } from './lib/each-node.js';
import { checkInstallDisk } from './lib/hardware/install-disk.js';
import { HARDWARE_CODES, machineOf } from './lib/hardware/machine.js';
import { checkDiskUuid, checkPlatform } from './lib/hardware/platform.js';
import { checkArchitecture, checkCpuLevel } from './lib/hardware/processors.js';
import { checkCpus, checkMemory } from './lib/hardware/sizes.js';

const UNTIMED: Finding = {
  ...unverified(
    'disk speed',
    "The install disks' speed was not measured, since that means writing to them. --verbose shows each node's disk.",
  ),
  isUntestable: true,
};

async function checkNode(context: Context, { node, machine: probes }: LiveNode): Promise<Finding[]> {
  const [hardware, network] = await Promise.all([probes.hardware(), probes.network()]);
  if (!hardware)
    return [unverified(node.label, `${node.label} did not finish listing its hardware.`, STEPS.timeout)];
  const machine = machineOf(context, node, hardware, network?.macs ?? []);
  const verdicts = {
    architecture: checkArchitecture(context, machine),
    'cpu-level': checkCpuLevel(context, machine),
    cpus: checkCpus(context, machine),
    memory: checkMemory(context, machine),
    disk: await checkInstallDisk(context, machine),
    'disk-uuid': checkDiskUuid(context, machine),
    platform: checkPlatform(context, machine),
  };
  return Object.entries(verdicts).flatMap(([part, verdict]) =>
    verdict ? { ...verdict, target: `${node.label} ${part}` } : [],
  );
}

const onEachNode = eachNode(checkNode);

export default defineBuiltIn({
  id: 'node.hardware',
  title: "Each node's processors, memory and install disk suit its role",
  consequence: 'The node is refused, or cannot be installed.',
  codes: HARDWARE_CODES,
  explain: {
    does: [
      "With --on-nodes, reads each node's processors, memory and disks, and shows the disk that rootDeviceHints, coreos.inst.install_dev or bootstrapInPlace will pick. It writes to no disk, so disk speed is always unverified, which --require accepts.",
      "Fails when the architecture is not the pool's, or the processor lacks the x86-64 level of the release's system. With a multi release, a UPI worker may have any architecture.",
      'Fails when no disk matches, and lists the disks. Fails when the disk has under 25 GB.',
      'In an agent install, fails when the processors, the memory or the disk are below the minimum for the role. Other methods warn.',
      "In an agent install, fails when a VMware machine lacks disk.EnableUUID, or the machine is not of the platform's maker. On vSphere UPI, a missing disk.EnableUUID warns.",
      'Warns when a master would be installed on a spinning disk.',
    ],
    fix: 'Change the machine, or the setting that chooses its disk.',
    waive:
      'When the hardware will change before the install, or the disk appears only with kernel arguments that the live system lacks, as with iSCSI. The target is the node and the part, such as "master0 disk".',
  },
  skip: onEachNode.skip,
  run: async (context) => [
    ...(await onEachNode.run(context)),
    ...(context.liveNodes?.reached.length ? [UNTIMED] : []),
  ],
});
