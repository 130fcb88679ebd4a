// What a dnsmasq file declares, and the indexes that are built from it.
import type { Range } from '../../../util/addresses.js';
import type { Location } from '../../../util/location.js';
import type { Unresolved } from '../../site-files.js';
import type { Request, Setting } from '../server-files.js';
import type { Directive } from './lines.js';

/** The tags that a client has (true) or may have (null). */
export type Tags = Map<string, true | null>;

/** Applies to a client that has all of `needs`, where `!tag` is a tag that it must lack. */
export interface Tagged {
  needs: string[];
  location: Location;
}

export interface DhcpRange extends Tagged {
  sets: string[];
  kind: 'dynamic' | 'static' | 'proxy';
  first: string;
  last: string;
  netmask?: string;
}

export interface DhcpHost extends Tagged {
  sets: string[];
  /** An octet may be `*`. */
  macs: string[];
  name?: string;
  address?: string;
  isIgnored?: boolean;
}

/** A `dhcp-boot` or a `pxe-service`. */
export interface BootDirective extends Tagged {
  file: string;
  server: string;
}

export interface DnsmasqConfig {
  ranges: DhcpRange[];
  hosts: DhcpHost[];
  /** The line that reserves each address. */
  reserved: Map<string, Location>;
  options: (Tagged & { code: number; setting: Setting })[];
  boots: BootDirective[];
  services: (BootDirective & { architecture: number })[];
  /** `holds` is null where it cannot be known. */
  matchers: { tag: string; holds: (request: Request) => boolean | null }[];
  macTags: { tag: string; mac: string }[];
  tagRules: (Tagged & { sets: string[] })[];
  ignores: Tagged[];
  /** The directives that have no field above, by keyword. */
  otherDirectives: Map<string, Directive[]>;
  unresolved: Unresolved[];
}

export type NameLookUp = (name: string, from: Location) => Setting | undefined;

/** `fixedAddress` is the address in the `dhcp-host`, or else the one that its name resolves to. */
export type ResolvedHost = DhcpHost & { fixedAddress?: Setting };
export type RangeOnNetwork = DhcpRange & { network?: Range };

export interface DnsmasqServer {
  config: DnsmasqConfig;
  ranges: RangeOnNetwork[];
  /** The addresses of the host that runs dnsmasq, if they are known. */
  addresses: string[];
  /** Hosts with a wildcard MAC are under `*`, and hosts without a MAC under the empty string. */
  hostsByMac: Map<string, { mac: string; host: ResolvedHost }[]>;
  lookUp: NameLookUp;
  tagsOf: (request: Request) => Tags;
  optionsFor: (tags: Tags) => DnsmasqConfig['options'];
  bootsFor: (tags: Tags) => DnsmasqConfig['boots'];
}
