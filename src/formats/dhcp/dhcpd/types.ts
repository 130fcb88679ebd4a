// What a dhcpd.conf declares.
import type { Range } from '../../../util/addresses.js';
import type { Location } from '../../../util/location.js';
import type { DhcpFile } from '../lease.js';
import type { Setting } from '../server-files.js';
import type { Expression } from './expressions.js';
import type { Key } from './settings.js';

export interface Branch {
  /** Absent for `else`. */
  test?: Expression;
  steps: Step[];
  location: Location;
}
export type Step = { key: Key; setting: Setting } | { branches: Branch[] };

export interface DhcpdScope {
  parent?: DhcpdScope;
  steps: Step[];
}

export interface AddressPool {
  scope: DhcpdScope;
  /** Such as `known clients` or `members of NAME`. */
  allow: string[];
  deny: string[];
  range?: DhcpFile['dynamicRanges'][number];
}

export interface SharedNetwork {
  scope: DhcpdScope;
  subnets: { range: Range; netmask: Setting; scope: DhcpdScope }[];
  pools: AddressPool[];
}

export interface HostDeclaration {
  label: string;
  scope: DhcpdScope;
  mac?: string;
  badMac?: string;
  fixed?: { words: string[]; location: Location };
  /** Set when something other than its MAC can select it. */
  identifier?: Location;
  location: Location;
}

export interface Class {
  scope: DhcpdScope;
  test?: Expression;
  /** Gives the bytes that select a subclass. */
  key?: Expression;
  spawns?: boolean;
  subclasses: Map<string, DhcpdScope>;
  location: Location;
}

export interface Declarations extends Pick<DhcpFile, 'dynamicRanges' | 'unresolved' | 'secrets'> {
  networks: SharedNetwork[];
  hosts: Map<string, HostDeclaration>;
  classes: Map<string, Class>;
}
