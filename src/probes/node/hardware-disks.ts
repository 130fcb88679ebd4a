// Reads a node's disks: lsblk lists them, and udev has the names by which the installers know them.
import { parseJson, pick, pickList, pickText } from '../../util/json.js';

const UDEV_KEYS = 'DEVNAME|DEVLINKS|ID_PATH|ID_MODEL|(ID|DM)_(WWN|SERIAL).*|ID_SCSI_SERIAL|SCSI_IDENT_SERIAL';

export const DISK_COMMANDS = {
  lsblk:
    'lsblk --json --bytes --output NAME,KNAME,TYPE,SIZE,ROTA,TRAN,HCTL,VENDOR,MODEL,SERIAL,WWN,PTTYPE,MOUNTPOINT',
  udev: `for disk in /sys/block/*; do udevadm info --query=property --path="$disk"; echo; done | grep -E '^(${UDEV_KEYS})=|^$'`,
  diskIds:
    'grep -q VMware /sys/class/dmi/id/sys_vendor && sg_inq --version && for disk in /dev/sd*[a-z]; do if test -r "$disk"; then sg_inq -p 0x83 "$disk" >/dev/null; echo "$disk $?"; fi; done',
};

/** A whole disk, a software RAID or a multipath device. */
export interface Disk {
  /** By the kernel's name, such as /dev/sda or /dev/dm-0. */
  path: string;
  kind: 'disk' | 'raid' | 'multipath';
  bytes: number;
  /** What it claims. Most virtual disks claim it too. */
  isRotational: boolean;
  hasPartitionTable: boolean;
  /** The live system booted from it. */
  isLiveMedium: boolean;
  /** For one path of a multipath device: that device. */
  pathOf?: string;
  transport?: string;
  hctl?: string;
  vendor?: string;
  model?: string;
  serial?: string;
  wwn?: string;
  /** Its other names under /dev. */
  links: string[];
  /** udev's properties, if udev knows the disk. */
  udev?: Record<string, string | undefined>;
  /** On VMware, whether it has SCSI's identification page. Undefined if it was not asked. */
  hasUuid?: boolean;
}

const MAX_TEXT = 256;

/** Plain ASCII of a bounded length, or undefined for no text. */
export function printable(text = ''): string | undefined {
  return (
    text
      .slice(0, MAX_TEXT)
      .replace(/[^ -~]/g, '?')
      .trim() || undefined
  );
}

/** Each device's properties, by its path. */
function parseUdev(text: string): Map<string | undefined, Record<string, string>> {
  const records = text.split('\n\n').map((block) => {
    const lines = block.split('\n').map((line) => line.split(/=(.*)/, 2));
    return Object.fromEntries(lines) as Record<string, string>;
  });
  return new Map(records.map((record) => [record.DEVNAME, record]));
}

/** The device and all that is built on it. */
function withChildren(device: unknown): unknown[] {
  return [device, ...pickList(device, 'children').flatMap(withChildren)];
}

function pathOf(device: unknown): string | undefined {
  const name = pickText(device, 'kname');
  return /^[\w!-]{1,32}$/.test(name) ? `/dev/${name.replaceAll('!', '/')}` : undefined;
}

function kindOf(device: unknown): Disk['kind'] | undefined {
  const type = pickText(device, 'type');
  if (type === 'mpath') return 'multipath';
  if (type.startsWith('raid')) return 'raid';
  return type === 'disk' && !/^(z?ram|fd)\d/.test(pickText(device, 'kname')) ? 'disk' : undefined;
}

/** Undefined when lsblk's output cannot be read, since a disk that we missed could be the one that is meant. */
export function parseDisks(output: Record<keyof typeof DISK_COMMANDS, string>): Disk[] | undefined {
  const roots = pick(parseJson(output.lsblk), 'blockdevices');
  if (!Array.isArray(roots)) return undefined;
  const udevOf = parseUdev(output.udev);
  const exitCodes = new Map(output.diskIds.split('\n').map((line) => line.split(' ', 2) as [string, string]));
  // lsblk lists a multipath device or a RAID once under each of its members.
  const disks = new Map<string, Disk>();
  for (const device of roots.flatMap(withChildren)) {
    const path = pathOf(device);
    const kind = kindOf(device);
    // Before util-linux 2.33, numbers and booleans are strings.
    const size = pick(device, 'size') ?? 0;
    const bytes = typeof size === 'string' ? Number(size) : size;
    if (!path || typeof bytes !== 'number' || !Number.isSafeInteger(bytes)) return undefined;
    if (!kind || bytes <= 0) continue;
    const text = (column: string): string | undefined => printable(pickText(device, column));
    const { DEVLINKS = '', ...properties } = udevOf.get(path) ?? {};
    const udev = Object.entries(properties).map(([key, value]) => [key, printable(value)] as const);
    disks.set(path, {
      path,
      kind,
      bytes,
      isRotational: pick(device, 'rota') === true || text('rota') === '1',
      hasPartitionTable: text('pttype') !== undefined,
      isLiveMedium: withChildren(device).some((each) => pickText(each, 'mountpoint') === '/run/media/iso'),
      pathOf: pathOf(pickList(device, 'children').find((child) => kindOf(child) === 'multipath')),
      transport: text('tran'),
      hctl: text('hctl'),
      vendor: text('vendor'),
      model: text('model'),
      serial: text('serial'),
      wwn: text('wwn'),
      links: DEVLINKS.split(' ').filter(Boolean),
      udev: udevOf.has(path) ? Object.fromEntries(udev) : undefined,
      hasUuid: exitCodes.has(path) ? exitCodes.get(path) === '0' : undefined,
    });
  }
  return [...disks.values()];
}
