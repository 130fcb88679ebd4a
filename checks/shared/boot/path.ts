// A boot path is one route from a node's DHCP lease to a kernel: a boot file, its loader's menu, and one entry.
import type { KnownNode, Location } from '../../../src/built-in.js';
import type { KernelArgs } from '../../../src/formats/boot/kernel-args.js';
import type { Lease } from '../../../src/formats/dhcp/lease.js';
import { stopsBoot, type PathFinding } from './path-findings.js';

/** The steps of a network boot, in order. */
const BOOT_STAGES = ['loader', 'menu', 'entry'] as const;

/** The menu entry that a path starts. */
interface StartedEntry {
  location: Location;
  args: KernelArgs;
  /** By the name of its Ignition file. */
  role: KnownNode['role'];
  /** The kernel's URL, if it could be fetched. */
  kernel?: string;
  /** The URLs of the initrds that could be fetched, and are not another kind of file. */
  initrds: string[];
}

export interface BootPath {
  /** The kinds of firmware that are offered this boot file: BIOS, UEFI or iPXE. */
  firmware: string[];
  lease: Lease;
  /** The step at which the path ends. */
  stage: (typeof BOOT_STAGES)[number];
  /** Empty when the path has no problem. */
  findings: PathFinding[];
  /** The first menu that the loader read. */
  menuUrl?: string;
  entry?: StartedEntry;
  /** The menu was understood, and is for another system or the local disk. */
  startsNoCoreOs?: boolean;
  /** Why the node may really take another path, as a clause. */
  uncertainty?: string;
}

export interface NodePaths {
  node: KnownNode;
  label: string;
  /** Empty for a node that is offered no boot file. */
  paths: BootPath[];
}

/** Higher for a path that gets further. */
export function bootProgress({ stage }: BootPath): number {
  return BOOT_STAGES.indexOf(stage);
}

/** `unknown` means that we could not follow the path to its end. */
export function pathState({ findings }: BootPath): 'works' | 'broken' | 'unknown' {
  if (findings.some(stopsBoot)) return 'broken';
  return findings.some(({ status }) => status === 'skip') ? 'unknown' : 'works';
}

/** The `uncertainty` of a problem on a path that the node may not take. */
export function mayTakeAnotherPath(why: string): string {
  return `The node may take another path, since ${why}.`;
}
