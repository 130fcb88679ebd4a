// What a dhcpd.conf declares.
import type { Range } from '../../../util/addresses.js';
import type { Location } from '../../../util/location.js';
import type { DhcpFile, DynamicRange } from '../lease.js';
import type { Setting } from '../server-files.js';
import type { Expression } from './expressions.js';
import type { Assignment } from './settings.js';

interface Branch {
  /** Absent for `else`. */
  test?: Expression;
  steps: Step[];
  location: Location;
}
/** Sets a value, or is an `if` with its `elsif` and `else` branches. */
export type Step = Assignment | { branches: Branch[] };

export interface DhcpdScope {
  parent?: DhcpdScope;
  steps: Step[];
}

export interface AddressPool {
  scope: DhcpdScope;
  /** Such as `known clients` or `members of NAME`. */
  allow: string[];
  deny: string[];
  range?: DynamicRange;
}

export interface Subnet {
  range: Range;
  netmask: Setting;
  scope: DhcpdScope;
}

export interface SharedNetwork {
  scope: DhcpdScope;
  subnets: Subnet[];
  pools: AddressPool[];
}

export interface HostDeclaration {
  label: string;
  scope: DhcpdScope;
  mac?: string;
  badMac?: string;
  /** The addresses or names of `fixed-address`. */
  fixed?: { words: string[]; location: Location };
  /** The line that matches the host by something other than its MAC. */
  identifier?: Location;
  location: Location;
}

export interface ClientClass {
  scope: DhcpdScope;
  test?: Expression;
  /** Gives the bytes that select a subclass. */
  key?: Expression;
  /** `spawn with` makes a subclass for any value of `key`. */
  spawns?: boolean;
  subclasses: Map<string, DhcpdScope>;
  location: Location;
}

export interface Declarations extends Pick<DhcpFile, 'dynamicRanges' | 'unresolved' | 'secrets'> {
  networks: SharedNetwork[];
  hosts: Map<string, HostDeclaration>;
  classes: Map<string, ClientClass>;
}
