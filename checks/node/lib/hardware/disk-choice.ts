// Finds what chooses a node's install disk, and the disks that it accepts.
import type { Context, Finding, Location } from '../../../../src/built-in.js';
import type { RootDeviceHints as Hints } from '../../../../src/cluster/nodes/host-networks.js';
import { hasTrait } from '../../../../src/config/releases.js';
import type { Disk } from '../../../../src/probes/node/hardware-disks.js';
import { shownUrl } from '../../../../src/util/urls.js';
import { bootPathsOf } from '../../../shared/boot/follow-paths.js';
import { mayTakeAnotherPath } from '../../../shared/boot/path.js';
import { locateInHost } from '../configured-host.js';
import { ASSISTED, driveType, IRONIC, matchesHints, PROFILE_HINTS, type HintReader } from './hints.js';
import type { Machine } from './machine.js';

/** With no hints, Ironic takes the smallest disk of at least this size. */
const IRONIC_LEAST_BYTES = 4 * 2 ** 30;

export interface DiskChoice extends Pick<Finding, 'uncertainty' | 'dependsOn'> {
  /** The setting that chooses, for messages. Absent when there is none. */
  by?: string;
  /** A name alone counts as a deviceName. */
  hints: Hints;
  /** The disks that it matches, the preferred one first. */
  matches: Disk[];
  location: Location;
  fix: string;
}

const HINTS_FIX =
  "Name one of the host's disks in rootDeviceHints. Its wwn and serialNumber, which --verbose shows, stay the same from boot to boot.";
const NAME_FIX =
  "Name one of the node's disks. A name under /dev/disk/by-path stays the same from boot to boot.";
export const ADD_DISK = 'Give the machine a disk. A RAID controller shows none until it has a volume.';

function compare(a: string | number | boolean, b: typeof a): number {
  return Number(a > b) - Number(a < b);
}

/** assisted-service's ListEligibleDisks. */
function inAssistedOrder({ cluster }: Context, disks: Disk[]): Disk[] {
  const wantsBootSector =
    hasTrait(cluster.openshiftVersion, 'agent: prefers a disk with a boot sector') === 'yes';
  return disks.toSorted(
    (a, b) =>
      (wantsBootSector ? compare(b.hasPartitionTable, a.hasPartitionTable) : 0) ||
      compare(a.path.startsWith('/dev/nvme'), b.path.startsWith('/dev/nvme')) ||
      compare(driveType(a), driveType(b)) ||
      a.bytes - b.bytes ||
      compare(a.hctl ?? '', b.hctl ?? ''),
  );
}

function byHints(
  context: Context,
  { node, host }: Machine,
  reader: HintReader,
  hints: Hints,
  disks: Disk[],
): DiskChoice {
  const shown = Object.entries(hints).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  const hintsAt = host && locateInHost(context, host, 'rootDeviceHints');
  return {
    by: shown.length > 0 ? `rootDeviceHints (${shown.join(', ')})` : undefined,
    hints,
    matches: disks.filter((disk) => matchesHints(reader, hints, disk)),
    location: hintsAt ?? node.location,
    fix: shown.length > 0 ? HINTS_FIX : ADD_DISK,
    dependsOn: hintsAt ? [{ check: 'config.hosts', target: `${hintsAt.path}.deviceName` }] : [],
  };
}

/** The agent installer keeps its own favourite if the hints match that, and otherwise takes the first match by name. */
function agentChoice(context: Context, machine: Machine, disks: Disk[]): DiskChoice {
  const byName = disks.toSorted((a, b) => compare(a.path, b.path));
  const choice = byHints(context, machine, ASSISTED, machine.host?.rootDeviceHints ?? {}, byName);
  const [favourite] = inAssistedOrder(
    context,
    disks.filter((disk) => !whyIneligible(context, machine, disk)),
  );
  const matches = choice.matches.toSorted((a, b) => compare(b === favourite, a === favourite));
  return { ...choice, matches };
}

function ironicChoice(context: Context, machine: Machine, disks: Disk[]): DiskChoice {
  const { rootDeviceHints, hardwareProfile } = machine.host ?? {};
  const hints = rootDeviceHints ?? PROFILE_HINTS.get(hardwareProfile || 'default') ?? {};
  const choice = byHints(context, machine, IRONIC, hints, disks);
  if (choice.by) return rootDeviceHints ? choice : { ...choice, by: `the default ${choice.by}` };
  const matches = disks
    .filter(({ bytes }) => bytes >= IRONIC_LEAST_BYTES)
    .sort((a, b) => a.bytes - b.bytes || compare(a.path, b.path));
  return { ...choice, matches };
}

/** coreos-installer takes any link to a disk. */
function byName(setting: string, name: string, location: Location, disks: Disk[]): DiskChoice {
  const deviceName = name.includes('/') ? name : `/dev/${name}`;
  const matches = disks.filter(({ path, links }) => path === deviceName || links.includes(deviceName));
  return { by: `${setting} (${shownUrl(name)})`, hints: { deviceName }, matches, location, fix: NAME_FIX };
}

async function menuChoices(context: Context, { node, macs }: Machine, disks: Disk[]): Promise<DiskChoice[]> {
  const all = await bootPathsOf(context);
  const own =
    all.find((each) => macs.includes(each.node.mac ?? '')) ??
    all.find((each) => each.node.label === node.label);
  return (own?.paths ?? []).flatMap(({ entry, uncertainty }) =>
    entry?.args.installDevice
      ? {
          ...byName('coreos.inst.install_dev', entry.args.installDevice, entry.location, disks),
          uncertainty: uncertainty && mayTakeAnotherPath(uncertainty),
          dependsOn: [{ check: 'boot.pxe', code: 'bad-arguments' }],
        }
      : [],
  );
}

/** Why the agent installer does not take the disk, whatever the hints say. */
export function whyIneligible(
  { cluster }: Context,
  machine: Machine,
  disk: Disk,
): 'medium' | 'size' | 'path' | undefined {
  if (disk.isLiveMedium) return 'medium';
  if (disk.bytes < machine.minimum.disk * 1e9) return 'size';
  const { deviceName, hctl } = machine.host?.rootDeviceHints ?? {};
  // The agent's image joins the paths, and other hints than these then match the joined device.
  const isPath = disk.pathOf ?? ((deviceName ?? hctl) && isLoosePath(disk, machine));
  const refusesPaths =
    hasTrait(cluster.openshiftVersion, 'agent: a path of a multipath device is refused') !== 'no';
  return isPath && refusesPaths && isOnSan(disk) ? 'path' : undefined;
}

function isOnSan(disk: Disk): boolean {
  return ['FC', 'iSCSI'].includes(driveType(disk));
}

/** One of several paths to a LUN, which this live system has not joined into a multipath device. */
export function isLoosePath(disk: Disk, { disks = [] }: Machine): boolean {
  return !disk.pathOf && !!disk.wwn && disks.some((other) => other !== disk && other.wwn === disk.wwn);
}

/** Several when the node's boot menus name several disks, and none when a person will choose. */
export async function diskChoices(context: Context, machine: Machine, disks: Disk[]): Promise<DiskChoice[]> {
  const { method, platform, config, locate } = context.cluster;
  if (method === 'agent') return [agentChoice(context, machine, disks)];
  if (method === 'ipi')
    return platform === 'baremetal' && machine.host ? [ironicChoice(context, machine, disks)] : [];
  // The value goes into a command line, so some users put options before the disk.
  const inPlace = config.bootstrapInPlace?.installationDisk
    ?.split(' ')
    .findLast((word) => word.startsWith('/dev/'));
  const setting = 'bootstrapInPlace.installationDisk';
  if (inPlace && machine.role === 'master') return [byName(setting, inPlace, locate(setting), disks)];
  return menuChoices(context, machine, disks);
}
