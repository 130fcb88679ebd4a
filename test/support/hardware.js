// Invented machines, as the output of each command in HARDWARE_COMMANDS.
export const V2_FLAGS = 'fpu cx8 cmov mmx sse sse2 lm pni ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm';
export const V3_FLAGS = `${V2_FLAGS} fma movbe xsave avx f16c abm bmi1 avx2 bmi2`;

export function lscpu({ architecture = 'x86_64', cpus = 16, flags = V3_FLAGS, hypervisor } = {}) {
  return `Architecture:            ${architecture}
Byte Order:              Little Endian
CPU(s):                  ${cpus}
On-line CPU(s) list:     0-${cpus - 1}
BIOS Model name:         Example socket
Model name:              Example CPU 4410
Flags:                   ${flags}
${hypervisor ? `Hypervisor vendor:       ${hypervisor}\n` : ''}NUMA node0 CPU(s):       0-${cpus - 1}
`;
}

export const dimms = (...mib) =>
  mib.map((each, slot) => `MEMORY_DEVICE_${slot}_SIZE=${each * 2 ** 20}\n`).join('');

export const dmi = (maker, product, assetTag = 'None') =>
  Object.entries({ sys_vendor: maker, product_name: product, chassis_asset_tag: assetTag })
    .map(([file, text]) => `/sys/class/dmi/id/${file}:${text}\n`)
    .join('');

/** lsblk's row for a device. `udev` has its udev properties. */
export function device(kname, gb, fields = {}) {
  const empty = { tran: null, hctl: null, vendor: null, model: null, serial: null, wwn: null, pttype: null };
  return {
    name: kname,
    kname,
    type: 'disk',
    size: gb * 1e9,
    rota: false,
    ...empty,
    mountpoint: null,
    ...fields,
  };
}

/** A SATA SSD. udev has its model with underscores. */
export function sata(kname, gb, fields = {}) {
  const port = kname.charCodeAt(2) - 'a'.charCodeAt(0);
  const { model = 'Example SSD 480' } = fields;
  const [serial, wwn, path] = [`S4EX${port}`, `0x5002538e0000000${port}`, `pci-0000:00:17.0-ata-${port + 1}`];
  const udev = {
    ID_MODEL: model.replaceAll(' ', '_'),
    ID_SERIAL_SHORT: serial,
    ID_WWN: wwn,
    ID_WWN_WITH_EXTENSION: wwn,
    ID_PATH: `${path}.0`,
    DEVLINKS: `/dev/disk/by-id/wwn-${wwn} /dev/disk/by-path/${path}.0 /dev/disk/by-path/${path}`,
  };
  return device(kname, gb, {
    tran: 'sata',
    hctl: `${port}:0:0:0`,
    vendor: 'ATA     ',
    model,
    serial,
    wwn,
    udev,
    ...fields,
  });
}

export const hdd = (kname, gb) => sata(kname, gb, { rota: true, model: 'Example HDD 7200' });

export function nvme(index, gb) {
  const [model, serial, wwn] = ['Example NVMe 960', `PHN${index}`, `eui.002538000000000${index}`];
  const path = `pci-0000:3${index}:00.0-nvme-1`;
  const udev = {
    ID_MODEL: model,
    ID_SERIAL_SHORT: serial,
    ID_WWN: wwn,
    ID_PATH: path,
    DEVLINKS: `/dev/disk/by-path/${path}`,
  };
  return device(`nvme${index}n1`, gb, { tran: 'nvme', model, serial, wwn, udev });
}

export const LUN_WWN = '0x600a098000000000000000000000beef';

/** Two Fibre Channel paths to one LUN, with or without the multipath device that joins them. */
export function lun({ isJoined }) {
  const udev = { DM_WWN: LUN_WWN, DEVLINKS: '/dev/mapper/mpatha /dev/disk/by-id/dm-name-mpatha' };
  const joined = device('dm-0', 200, { name: 'mpatha', type: 'mpath', rota: true, udev });
  return ['sda', 'sdb'].map((kname, port) =>
    device(kname, 200, {
      rota: true,
      tran: 'fc',
      hctl: `${port}:0:0:1`,
      model: 'LUN',
      wwn: LUN_WWN,
      udev: {
        ID_WWN: LUN_WWN.slice(0, 18),
        ID_WWN_WITH_EXTENSION: LUN_WWN,
        ID_PATH: `pci-0000:5e:00.${port}-fc-0x2001-lun-1`,
      },
      ...(isJoined && { children: [joined] }),
    }),
  );
}

/** A USB stick that holds the live ISO. */
export function stick(kname, gb) {
  const partition = device(`${kname}1`, 1.3, { type: 'part', mountpoint: '/run/media/iso' });
  return device(kname, gb, { tran: 'usb', rota: true, pttype: 'dos', children: [partition] });
}

/** `lsblk` and `udev` for these devices, and for those that every live system has. */
export function disks(...devices) {
  const blockdevices = [
    device('loop0', 8, { type: 'loop', mountpoint: '/run/ephemeral' }),
    device('loop1', 1, { type: 'loop', mountpoint: '/sysroot' }),
    ...devices,
    device('sr0', 1.3, { type: 'rom', rota: true }),
    device('zram0', 8),
  ];
  const properties = ({ kname, udev }) =>
    Object.entries({ DEVNAME: `/dev/${kname}`, ...udev }).map(([key, value]) => `${key}=${value}\n`);
  const all = blockdevices.flatMap((each) => [each, ...(each.children ?? [])]);
  return {
    lsblk: JSON.stringify({ blockdevices }, (key, value) => (key === 'udev' ? undefined : value), 3),
    udev: all.map((each) => `${properties(each).join('')}\n`).join(''),
  };
}

/** Enough for any role, release and method: 16 processors, 32 GiB and one SSD, /dev/sda. */
export function soundServer() {
  return {
    lscpu: lscpu(),
    dimms: dimms(16384, 16384),
    lsmem: 'Memory block size:       134217728\nTotal online memory:   34225520640\n',
    memTotal: 'MemTotal:       32468112 kB\n',
    dmi: dmi('Example Inc.', 'Rack 640'),
    ...disks(sata('sda', 480)),
    diskIds: '',
  };
}

/** sg_inq exits with 5 for a disk that has no UUID. */
export function vmware({ hasUuid = true } = {}) {
  return {
    ...soundServer(),
    lscpu: lscpu({ hypervisor: 'VMware' }),
    dmi: dmi('VMware, Inc.', 'VMware7,1'),
    ...disks(device('sda', 128, { rota: true, hctl: '0:0:0:0', vendor: 'VMware  ', model: 'Virtual disk' })),
    diskIds: `/dev/sda ${hasUuid ? 0 : 5}\n`,
  };
}
