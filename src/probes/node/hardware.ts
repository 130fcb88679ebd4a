// Reads a node's processors, memory, maker and disks.
import type { ReadNode } from '../host.js';
import { DISK_COMMANDS, parseDisks, printable, type Disk } from './hardware-disks.js';

const DMI = '/sys/class/dmi/id';

export const HARDWARE_COMMANDS = {
  lscpu: 'lscpu',
  // CoreOS need not have dmidecode. udev has read the same table at boot.
  dimms: `udevadm info --query=property --path=${DMI} | grep -E '^MEMORY_DEVICE_[0-9]+_SIZE='`,
  lsmem: 'lsmem --bytes --summary=only',
  memTotal: 'grep ^MemTotal: /proc/meminfo',
  dmi: `grep -H . ${DMI}/sys_vendor ${DMI}/product_name ${DMI}/chassis_asset_tag`,
  ...DISK_COMMANDS,
};

export interface Memory {
  bytes: number;
  /** It is the sum of the DIMMs. The kernel's figures leave out what the firmware and the kernel keep. */
  isExact: boolean;
}

/** A field is undefined when the node did not say. */
export interface Hardware {
  /** As the kernel spells it, such as x86_64. */
  architecture?: string;
  /** Logical processors. */
  cpus?: number;
  cpuModel?: string;
  cpuFlags?: string[];
  hasHypervisor: boolean;
  memory?: Memory;
  maker?: string;
  product?: string;
  assetTag?: string;
  disks?: Disk[];
}

/** What follows `name:` on the first line that has it. A path may come before the name. */
function field(text: string, name: string): string | undefined {
  const starts = [`${name}:`, `${DMI}/${name}:`];
  const line = text.split('\n').find((each) => starts.some((start) => each.trimStart().startsWith(start)));
  return line?.slice(line.indexOf(':') + 1).trim() || undefined;
}

function positive(text = ''): number | undefined {
  return /^[1-9]\d{0,15}$/.test(text) ? Number(text) : undefined;
}

/** The same three sources as assisted-installer-agent's, in its order. */
function parseMemory(dimms: string, lsmem: string, memTotal: string): Memory | undefined {
  const sum = dimms.split('\n').reduce((total, line) => total + (positive(line.split('=')[1]) ?? 0), 0);
  if (sum > 0) return { bytes: sum, isExact: true };
  const usableKiB = positive(field(memTotal, 'MemTotal')?.split(' ')[0]);
  const bytes = positive(field(lsmem, 'Total online memory')) ?? (usableKiB && usableKiB * 1024);
  return bytes ? { bytes, isExact: false } : undefined;
}

/** Undefined when the node did not finish. */
export async function readHardware(read: ReadNode): Promise<Hardware | undefined> {
  const output = await read(HARDWARE_COMMANDS);
  if (!output) return undefined;
  const { lscpu, dmi } = output;
  return {
    architecture: /^\w{3,16}$/.exec(field(lscpu, 'Architecture') ?? '')?.[0],
    cpus: positive(field(lscpu, 'CPU(s)')),
    cpuModel: printable(field(lscpu, 'Model name')),
    cpuFlags: field(lscpu, 'Flags')?.split(' '),
    hasHypervisor: field(lscpu, 'Hypervisor vendor') !== undefined,
    memory: parseMemory(output.dimms, output.lsmem, output.memTotal),
    maker: printable(field(dmi, 'sys_vendor')),
    product: printable(field(dmi, 'product_name')),
    assetTag: printable(field(dmi, 'chassis_asset_tag')),
    disks: parseDisks(output),
  };
}
