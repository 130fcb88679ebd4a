// The types that the parsers of the site's HAProxy and DHCP files share.
import type { Location } from '../util/location.js';

export const SITE_FILE_KINDS = ['haproxy', 'dhcpd', 'dnsmasq'] as const;
export type SiteFileKind = (typeof SITE_FILE_KINDS)[number];

/** A value and the line that gives it. A value from a live offer has no line. */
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
  /** The text given as its MAC, when that is not a valid MAC. Empty when nothing tells the server which machine it is. */
  badMac?: string;
  role?: 'bootstrap' | 'master' | 'worker';
  location: Location;
}

export interface SiteFileReading {
  /** The path, as reports show it. */
  file: string;
  unresolved: Unresolved[];
  secrets: string[];
}

/** Gives the files that a path or a directory names, in the order that the daemon reads them. */
export type ReadIncluded = (path: string, from: Location) => { file: string; text: string }[] | undefined;

export type SiteFilePaths = Partial<Record<SiteFileKind, string>>;

export const USUAL_SITE_FILES: Record<SiteFileKind, string> = {
  haproxy: '/etc/haproxy/haproxy.cfg',
  dhcpd: '/etc/dhcp/dhcpd.conf',
  dnsmasq: '/etc/dnsmasq.conf',
};
