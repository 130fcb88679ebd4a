// What the site's own HAProxy and DHCP files say, once they are read.
import type { Location } from './location.js';

export const SITE_FILE_KINDS = ['haproxy', 'dhcpd', 'dnsmasq'] as const;
export type SiteFileKind = (typeof SITE_FILE_KINDS)[number];

/** A value and the line that gives it. One from a live offer has no line. */
export interface Stated<T> {
  value: T;
  location?: Location;
}

/** Something that only the running daemon could evaluate, such as an environment variable or a Lua rule. */
export interface Unresolved {
  what: string;
  location: Location;
}

/** A machine that a site file names. It may belong to something other than this cluster. */
export interface NamedMachine {
  name?: string;
  address?: string;
  mac?: string;
  /** What stands in the place of its MAC, and is none. */
  badMac?: string;
  role?: 'bootstrap' | 'master' | 'worker';
  location: Location;
}

export interface SiteFileReading {
  /** As it is shown. */
  file: string;
  unresolved: Unresolved[];
  secrets: string[];
}

export interface DhcpClient {
  mac: string;
  /** Who asks: the firmware's PXE code, iPXE once it has loaded, or the booted system. */
  as: 'bios' | 'uefi' | 'ipxe' | 'system';
}

/** What a DHCP server gives one client, by its file or by a live offer. A field that it does not give is absent. */
export interface Lease {
  /** Absent for an address from a dynamic range, which a file cannot foretell. */
  address?: Stated<string>;
  prefix?: Stated<number>;
  hostName?: Stated<string>;
  routers?: Stated<string[]>;
  nameservers?: Stated<string[]>;
  searchDomains?: Stated<string[]>;
  ntpServers?: Stated<string[]>;
  nextServer?: Stated<string>;
  /** A TFTP path, or a URL. */
  bootFile?: Stated<string>;
  /** PXELINUX's options 209 and 210. */
  menuFile?: Stated<string>;
  pathPrefix?: Stated<string>;
  /** What might change this lease, and could not be evaluated. */
  unresolved: LeaseDoubt[];
}

export type LeaseField = Exclude<keyof Lease, 'unresolved'>;

export interface LeaseDoubt extends Unresolved {
  /** The one field that is absent because of it. Without this, anything may differ, even that there is an offer. */
  field?: LeaseField;
}

export interface DhcpFile extends SiteFileReading {
  reservations: NamedMachine[];
  dynamicRanges: { first: string; last: string; location: Location }[];
  /** `near` is an address on the client's segment, which picks the subnet. Undefined when it would get no offer. */
  leaseFor(client: DhcpClient, near?: string): Lease | undefined;
}

/** Gives the files that a path or a directory names, in the order that the daemon reads them. */
export type ReadIncluded = (path: string, from: Location) => { file: string; text: string }[] | undefined;
