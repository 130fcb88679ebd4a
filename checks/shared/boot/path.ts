import type { KnownNode } from '../../../src/built-in.js';
import type { Lease } from '../../../src/formats/dhcp/lease.js';
import { isStop } from './boot-files.js';
import type { Started } from './menu-entries.js';

/** How far a path got. */
export const [AT_LOADER, AT_MENU, AT_ENTRY] = [0, 1, 2];

export interface BootPath extends Started {
  firmware: string[];
  lease: Lease;
  progress: number;
  /** Of the first menu that the loader read. */
  menuUrl?: string;
  /** Why the node's real path may be another, as a clause. */
  uncertainty?: string;
}

export interface NodePaths {
  node: KnownNode;
  label: string;
  /** Empty for a node that is offered no boot file. */
  paths: BootPath[];
}

export function stateOf({ findings }: Started): 'broken' | 'unfollowed' | 'sound' {
  if (findings.some(isStop)) return 'broken';
  return findings.some(({ status }) => status === 'skip') ? 'unfollowed' : 'sound';
}

/** The sentence for a fault on a path that is in doubt. */
export function mayGoOtherwise(why: string): string {
  return `The node may take another path, since ${why}.`;
}
