// Checks that a node is the kind of machine that the platform needs, by the rules of assisted-service.
import type { Context } from '../../../../src/built-in.js';
import { list } from '../../../shared/words.js';
import { sound, unread, type Machine, type Verdict } from './machine.js';

const VMWARE = 'VMware, Inc.';
const ORACLE = 'OracleCloud.com';
/** By the platform, or by the name of an external one. */
const MAKERS = new Map([
  ['vsphere', VMWARE],
  ['nutanix', 'Nutanix'],
  ['oci', ORACLE],
]);

export function checkPlatform({ cluster }: Context, machine: Machine): Verdict | undefined {
  const { label, product, assetTag } = machine;
  const platform = cluster.config.platform?.external?.platformName === 'oci' ? 'oci' : cluster.platform;
  const wanted = MAKERS.get(platform);
  const maker = assetTag === ORACLE ? ORACLE : machine.maker;
  const refused = (clause: string): Verdict => ({
    status: 'problem',
    code: 'wrong-platform',
    location: cluster.locate(`platform.${cluster.platform}`),
    message: `${label} ${clause}.`,
    consequence: 'assisted-service refuses the host, and the install never starts.',
    fix: 'Use the platform none, or machines of the platform that the config names.',
    reproduce: 'cat /sys/class/dmi/id/sys_vendor /sys/class/dmi/id/product_name',
  });
  if (cluster.method !== 'agent') return undefined;
  if (platform === 'baremetal' && product === 'OpenStack Compute')
    return refused('is an OpenStack guest, which the platform baremetal does not take');
  if (!wanted) return undefined;
  if (!maker) return unread(machine, 'its maker');
  if (maker === wanted) return sound(`${label} is made by "${maker}", as the platform ${platform} needs.`);
  return refused(`is made by "${maker}", but the platform ${platform} needs "${wanted}"`);
}

/** assisted-service asks this of every VMware machine, whatever the platform. */
export function checkDiskUuid({ cluster }: Context, machine: Machine): Verdict | undefined {
  const { label, maker, disks = [], minimum } = machine;
  const isAgent = cluster.method === 'agent';
  if (maker !== VMWARE || (!isAgent && cluster.platform !== 'vsphere')) return undefined;
  const scsi = disks.filter(
    ({ path, bytes, isLiveMedium }) =>
      path.startsWith('/dev/sd') && !isLiveMedium && (!isAgent || bytes >= minimum.disk * 1e9),
  );
  if (scsi.length === 0) return undefined;
  const without = scsi.filter(({ hasUuid }) => hasUuid === false).map(({ path }) => path);
  if (without.length === 0)
    return scsi.every(({ hasUuid }) => hasUuid)
      ? sound(`${label} has disk.EnableUUID.`)
      : unread(machine, 'whether it has disk.EnableUUID');
  return {
    status: 'problem',
    code: 'no-disk-uuid',
    location: machine.node.location,
    message: `${label} lacks disk.EnableUUID: VMware gives no UUID for ${list(without)}.`,
    consequence: 'assisted-service refuses the host, and the install never starts.',
    survivable: isAgent
      ? undefined
      : 'It usually installs, but vSphere volumes cannot be attached to the node.',
    fix: 'Power the VM off, and set disk.EnableUUID to TRUE in its advanced parameters.',
    reproduce: `sudo sg_inq -p 0x83 ${without[0]}`,
  };
}
