// Checks the disk that the install will write to, and lists the node's disks.
import type { Context } from '../../../../src/built-in.js';
import { releasesWith } from '../../../../src/config/releases.js';
import type { Disk } from '../../../../src/probes/node/hardware-disks.js';
import { CLOSE_ENOUGH, SMALLEST_DISK } from '../../../shared/sizes.js';
import { unlessOtherRelease } from '../../../shared/unknown-release.js';
import { ADD_DISK, diskChoices, isLoosePath, whyIneligible, type DiskChoice } from './disk-choice.js';
import { ASSISTED, hintsFor, IRONIC } from './hints.js';
import { sound, unread, type Machine, type Verdict } from './machine.js';
import { tooSmall } from './sizes.js';

const MAX_LISTED = 16;
const UNTIMED = 'Its speed was not verified, since that means writing to it.';
/** Hypervisors and RAID controllers call a disk rotational whatever is behind it. */
const VIRTUAL_DISK = /virtual|logical|volume|raid|perc|boss|qemu|vbox/i;
const MULTIPATH_NAME = /^\/dev\/(mapper\/|dm-|disk\/by-id\/dm-)/;

const gigabytes = ({ bytes }: Disk): number => Math.floor(bytes / 1e9);
const named = (disk: Disk): string => `${disk.path} (${gigabytes(disk)} GB)`;

function listDisks({ cluster }: Context, disks: Disk[]): string[] {
  const lines = disks.slice(0, MAX_LISTED).map((disk) => {
    const facts = hintsFor(cluster.method === 'agent' ? ASSISTED : IRONIC, disk);
    if (disk.kind !== 'disk') facts.unshift(disk.kind);
    if (disk.pathOf) facts.unshift(`a path of ${disk.pathOf}`);
    if (disk.isLiveMedium) facts.unshift('the live medium');
    return [named(disk), ...facts].join(', ');
  });
  return disks.length > MAX_LISTED ? [...lines, `and ${disks.length - MAX_LISTED} more`] : lines;
}

function spins({ hasHypervisor }: Machine, { isRotational, transport = '', model = '' }: Disk): boolean {
  return (
    isRotational && !hasHypervisor && ['sata', 'sas', 'ata'].includes(transport) && !VIRTUAL_DISK.test(model)
  );
}

function noDisk({ location, fix, uncertainty, dependsOn }: DiskChoice, message: string): Verdict {
  const consequence = 'The system is not written to a disk, so the node never joins.';
  return { status: 'problem', code: 'no-disk', location, message, consequence, fix, uncertainty, dependsOn };
}

function checkNoMatch(machine: Machine, choice: DiskChoice): Verdict {
  const { label, disks = [] } = machine;
  const { deviceName = '', model, serialNumber, wwn, wwnWithExtension, wwnVendorExtension } = choice.hints;
  const needsUdev =
    /^\/dev\/.*\//.test(deviceName) ||
    [model, serialNumber, wwn, wwnWithExtension, wwnVendorExtension].some(Boolean);
  if (needsUdev && disks.some(({ udev }) => !udev)) return unread(machine, "udev's names for its disks");
  if (MULTIPATH_NAME.test(deviceName) && disks.some((disk) => isLoosePath(disk, machine)))
    return {
      ...unread(machine, `${choice.by}: its disks have several paths, but multipath is off`),
      step: 'Boot the live system with the kernel argument rd.multipath=default, and check again.',
    };
  return noDisk(
    choice,
    choice.by ? `${label} has no disk that matches ${choice.by}.` : `${label} has no disk to install on.`,
  );
}

/** `how` is a clause that says how the disk was chosen. */
function checkDisk(context: Context, machine: Machine, choice: DiskChoice, disk: Disk, how: string): Verdict {
  const { label, minimum } = machine;
  const { method, openshiftVersion } = context.cluster;
  const { location, uncertainty } = choice;
  const why = whyIneligible(context, machine, disk);
  const subject = `${label} ${choice.matches.length > 0 ? 'would' : 'could'} be installed on ${named(disk)}, ${how}`;
  if (why === 'medium')
    return {
      ...noDisk(choice, `${subject}, but that is the medium that it booted from.`),
      uncertainty: method === 'agent' ? undefined : 'Without that medium, the disks get other names.',
    };
  if (why === 'path' && method === 'agent') {
    const problem = noDisk(choice, `${subject}, but that is one path of a multipath device.`);
    const releases = releasesWith('agent: a path of a multipath device is refused');
    return unlessOtherRelease(
      { ...problem, fix: 'Choose the disk by its wwn alone.' },
      releases,
      openshiftVersion,
    );
  }
  if (why === 'size' && (method === 'agent' || gigabytes(disk) < minimum.disk * CLOSE_ENOUGH))
    return {
      ...tooSmall(
        context,
        machine,
        `${gigabytes(disk)} GB on ${disk.path}, ${how}`,
        `${minimum.disk} GB of disk`,
      ),
      ...(method !== 'agent' &&
        gigabytes(disk) < SMALLEST_DISK && {
          survivable: undefined,
          consequence: 'The disk fills up before the node has joined.',
        }),
      location,
      uncertainty,
    };
  if (!spins(machine, disk) || !['master', 'arbiter'].includes(machine.role))
    return sound(`${subject}. ${UNTIMED}`);
  return {
    status: 'problem',
    code: 'spinning-disk',
    location,
    message: `${subject}. That is a spinning disk. ${UNTIMED}`,
    consequence:
      'Most installs finish, but etcd needs each write synced within 10 ms, and keeps losing its leader.',
    fix: 'Install the control plane on SSD or NVMe disks.',
  };
}

function checkChoice(context: Context, machine: Machine, choice: DiskChoice): Verdict {
  const { by, matches } = choice;
  // Ironic and coreos-installer take a small disk as it comes. The agent installer passes over it.
  const usable = matches.filter((disk) =>
    context.cluster.method === 'agent' ? !whyIneligible(context, machine, disk) : !disk.isLiveMedium,
  );
  const disk =
    usable[0] ?? matches.filter((each) => by ?? !each.isLiveMedium).sort((a, b) => b.bytes - a.bytes)[0];
  if (!disk) return checkNoMatch(machine, choice);
  const byDefault = usable.length > 0 ? "the installer's own choice" : 'its largest disk';
  const several = usable.length > 1 ? ` among ${usable.length} that match` : '';
  return checkDisk(context, machine, choice, disk, by ? `chosen by ${by}${several}` : byDefault);
}

/** A person will choose, so the best disk stands for the machine. */
function checkAnyDisk(context: Context, machine: Machine, disks: Disk[]): Verdict {
  const choice = { hints: {}, matches: [], location: machine.node.location, fix: ADD_DISK };
  const verdicts = disks
    .filter(({ isLiveMedium }) => !isLiveMedium)
    .sort((a, b) => b.bytes - a.bytes)
    .map((disk) => checkDisk(context, machine, choice, disk, 'though no input names a disk'));
  return verdicts.find(({ status }) => status === 'pass') ?? verdicts[0] ?? checkNoMatch(machine, choice);
}

export async function checkInstallDisk(context: Context, machine: Machine): Promise<Verdict> {
  const { disks } = machine;
  if (!disks) return unread(machine, 'its disks');
  const verdicts = (await diskChoices(context, machine, disks)).map((each) =>
    checkChoice(context, machine, each),
  );
  // A node takes one boot path, and the menus for other firmware may be meant for other machines.
  const verdict =
    verdicts.find(({ code }) => code !== 'no-disk') ?? verdicts[0] ?? checkAnyDisk(context, machine, disks);
  return {
    ...verdict,
    evidence: listDisks(context, disks),
    reproduce: 'lsblk -o NAME,SIZE,ROTA,HCTL,VENDOR,MODEL,SERIAL,WWN',
  };
}
