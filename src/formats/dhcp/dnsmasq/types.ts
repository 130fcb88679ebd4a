// What a dnsmasq file declares, and the server that is made of it.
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

export interface Config {
  ranges: DhcpRange[];
  hosts: DhcpHost[];
  reserved: Map<string, Location>;
  options: (Tagged & { code: number; setting: Setting })[];
  boots: (Tagged & { file: string; server: string })[];
  services: (Tagged & { architecture: number; file: string; server: string })[];
  /** `holds` is null where it cannot be known. */
  matchers: { tag: string; holds: (request: Request) => boolean | null }[];
  macTags: { tag: string; mac: string }[];
  tagRules: (Tagged & { sets: string[] })[];
  ignores: Tagged[];
  /** The directives that need no reading here, by keyword. */
  plain: Map<string, Directive[]>;
  unresolved: Unresolved[];
}

export type LookUp = (name: string, from: Location) => Setting | undefined;

export type MatchedHost = DhcpHost & { given?: Setting };
export type Segment = DhcpRange & { network?: Range };

export interface Server {
  config: Config;
  segments: Segment[];
  /** Of the host that runs it, where that is known. */
  addresses: string[];
  hostsByMac: Map<string, { mac: string; host: MatchedHost }[]>;
  lookUp: LookUp;
  tagsOf: (request: Request) => Tags;
  optionsFor: (tags: Tags) => Config['options'];
  bootsFor: (tags: Tags) => Config['boots'];
}
