// How each installer matches rootDeviceHints. They read other properties of a disk, so one hint may suit only one of them.
import type { RootDeviceHints as Hints } from '../../../../src/cluster/nodes/host-networks.js';
import type { Disk } from '../../../../src/probes/node/hardware-disks.js';

type TextHint = Exclude<keyof Hints, 'minSizeGigabytes' | 'rotational'>;

export interface HintReader {
  /** What each hint is compared with. Any one value may match. */
  valuesOf(disk: Disk): Partial<Record<TextHint, (string | undefined)[]>>;
  normalize(text: string): string;
  isRotational(disk: Disk): boolean;
  gigabyte: number;
}

/** assisted-installer-agent's name for the kind of a disk. */
export function driveType({ kind, udev, isRotational }: Disk): string {
  if (kind !== 'disk') return kind === 'raid' ? 'RAID' : 'Multipath';
  if (udev?.ID_PATH?.includes('-iscsi-')) return 'iSCSI';
  if (/(^|-)fc-/.test(udev?.ID_PATH ?? '')) return 'FC';
  return isRotational ? 'HDD' : 'SSD';
}

/** From assisted-service's GetAcceptableDisksWithHints, and ghw, which fills its inventory. */
export const ASSISTED: HintReader = {
  valuesOf: ({ path, hctl, vendor, udev = {} }) => ({
    deviceName: [path, udev.ID_PATH && `/dev/disk/by-path/${udev.ID_PATH}`],
    hctl: [hctl],
    vendor: [vendor],
    model: [udev.ID_MODEL],
    serialNumber: [udev.SCSI_IDENT_SERIAL ?? udev.ID_SCSI_SERIAL ?? udev.ID_SERIAL_SHORT ?? udev.ID_SERIAL],
    wwn: [udev.ID_WWN_WITH_EXTENSION ?? udev.ID_WWN ?? udev.DM_WWN],
  }),
  normalize: (text) => text,
  isRotational: (disk) => driveType(disk) === 'HDD',
  gigabyte: 1e9,
};

/** From baremetal-operator's MakeHintMap, and ironic-python-agent's list_all_block_devices and find_devices_by_hints. */
export const IRONIC: HintReader = {
  valuesOf: ({ path, links, hctl, vendor, model, serial, wwn, udev = {} }) => ({
    deviceName: [path, ...links.filter((link) => link.startsWith('/dev/disk/by-path/'))],
    hctl: [hctl],
    vendor: [vendor],
    model: [model],
    serialNumber: [serial, udev.ID_SERIAL_SHORT, udev.ID_SERIAL ?? udev.DM_SERIAL],
    wwn: [wwn, udev.ID_WWN ?? udev.DM_WWN],
    wwnWithExtension: [udev.ID_WWN_WITH_EXTENSION],
    wwnVendorExtension: [udev.ID_WWN_VENDOR_EXTENSION],
  }),
  normalize: (text) => text.trim().toLowerCase(),
  isRotational: ({ isRotational }) => isRotational,
  gigabyte: 2 ** 30,
};

/** baremetal-operator's hints for a host that has none, by its hardwareProfile. */
export const PROFILE_HINTS = new Map<string, Hints>([
  ['default', { deviceName: '/dev/sda' }],
  ['unknown', { deviceName: '/dev/sda' }],
  ['libvirt', { deviceName: '/dev/vda' }],
  ['openstack', { deviceName: '/dev/vdb' }],
  ['dell', { hctl: '0:0:0:0' }],
  ['dell-raid', { hctl: '0:2:0:0' }],
]);

export function matchesHints(reader: HintReader, hints: Hints, disk: Disk): boolean {
  const { minSizeGigabytes = 0, rotational = reader.isRotational(disk) } = hints;
  if (disk.bytes < minSizeGigabytes * reader.gigabyte || rotational !== reader.isRotational(disk))
    return false;
  return Object.entries(reader.valuesOf(disk)).every(([name, values]) => {
    const hint = reader.normalize(hints[name as TextHint] ?? '');
    const seen = values.map((value) => reader.normalize(value ?? ''));
    const takesPart = name === 'model' || name === 'vendor';
    return hint === '' || seen.some((value) => (takesPart ? value.includes(hint) : value === hint));
  });
}

/** The disk's values for these hints, spelt as they would match it. */
export function hintsFor(reader: HintReader, disk: Disk, names: string[]): string[] {
  return Object.entries(reader.valuesOf(disk)).flatMap(([name, values]) => {
    const value = values.find((each) => each && each !== disk.path);
    return value && names.includes(name) ? `${name} "${value}"` : [];
  });
}
