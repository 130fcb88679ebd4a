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

export interface Scope {
  parent?: Scope;
  steps: Step[];
}

export interface Pool {
  scope: Scope;
  /** Such as `known clients` or `members of NAME`. */
  allow: string[];
  deny: string[];
  range?: DhcpFile['dynamicRanges'][number];
}

export interface Network {
  scope: Scope;
  subnets: { range: Range; netmask: Setting; scope: Scope }[];
  pools: Pool[];
}

export interface Host {
  label: string;
  scope: Scope;
  mac?: string;
  badMac?: string;
  fixed?: { words: string[]; location: Location };
  /** Set when something other than its MAC can select it. */
  identifier?: Location;
  location: Location;
}

export interface Class {
  scope: Scope;
  test?: Expression;
  /** Gives the bytes that select a subclass. */
  key?: Expression;
  spawns?: boolean;
  subclasses: Map<string, Scope>;
  location: Location;
}

export interface Declarations extends Pick<DhcpFile, 'dynamicRanges' | 'unresolved' | 'secrets'> {
  networks: Network[];
  hosts: Map<string, Host>;
  classes: Map<string, Class>;
}
