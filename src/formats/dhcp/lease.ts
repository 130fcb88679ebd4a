import type { Location } from '../../util/location.js';
import type { NamedMachine, SiteFileReading, Stated, Unresolved } from '../site-files.js';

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
  unresolved: LeaseUncertainty[];
}

export type LeaseField = Exclude<keyof Lease, 'unresolved'>;

export interface LeaseUncertainty extends Unresolved {
  /** The one field that is absent because of it. Without this, anything may differ, even that there is an offer. */
  field?: LeaseField;
}

export interface DhcpFile extends SiteFileReading {
  reservations: NamedMachine[];
  dynamicRanges: { first: string; last: string; location: Location }[];
  /** `near` is an address on the client's segment, which picks the subnet. Undefined when it would get no offer. */
  leaseFor(client: DhcpClient, near?: string): Lease | undefined;
}

export interface DhcpOffer {
  server: string;
  /** It calls itself a PXE boot service. One that offers no address is a proxy. */
  isBootService: boolean;
  lease: Lease;
}
