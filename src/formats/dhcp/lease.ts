// What a DHCP server gives a client, whether that is read from its file or from a live offer.
import { toNumber } from '../../util/addresses.js';
import type { Location } from '../../util/location.js';
import type { NamedMachine, SiteFileReading, Stated, Unresolved } from '../site-files.js';

export interface DhcpClient {
  mac: string;
  /** Who asks: the firmware's PXE code, iPXE once it has loaded, or the booted system. */
  as: 'bios' | 'uefi' | 'ipxe' | 'system';
  /** What the firmware, or iPXE after it, sends in option 93, where that is not implied by `as`. */
  architecture?: number;
}

/** A field that the server does not give is absent. */
export interface Lease {
  /** Absent for an address from a dynamic range, which a file cannot predict. */
  address?: Stated<string>;
  prefix?: Stated<number>;
  hostName?: Stated<string>;
  routers?: Stated<string[]>;
  nameservers?: Stated<string[]>;
  searchDomains?: Stated<string[]>;
  ntpServers?: Stated<string[]>;
  mtu?: Stated<string>;
  nextServer?: Stated<string>;
  /** A TFTP path, or a URL. `isOnlyInOption`: it is in option 67, and the packet's own file field is empty. */
  bootFile?: Stated<string> & { isOnlyInOption?: boolean };
  /** PXELINUX's options 209 and 210. */
  menuFile?: Stated<string>;
  pathPrefix?: Stated<string>;
  /** What might change this lease, and could not be evaluated. */
  unresolved: LeaseUncertainty[];
}

export type LeaseField = Exclude<keyof Lease, 'unresolved'>;

export interface LeaseUncertainty extends Unresolved {
  /** The one field that is unknown, and so absent. Without `field`, anything may differ, even whether there is an offer. */
  field?: LeaseField;
}

export interface DynamicRange {
  first: string;
  last: string;
  location: Location;
}

export function isInRange({ first, last }: Pick<DynamicRange, 'first' | 'last'>, address: string): boolean {
  const number = toNumber(address);
  return toNumber(first) <= number && number <= toNumber(last);
}

/** An interface of the server's host. */
export interface Nic {
  name: string;
  addresses: string[];
}

export interface DhcpFile extends SiteFileReading {
  reservations: NamedMachine[];
  dynamicRanges: DynamicRange[];
  /** The file has no `subnet` or `dhcp-range`, and includes nothing that might. */
  servesNoNetwork: boolean;
  /** The line that starts dnsmasq's own TFTP server. */
  tftpLine?: Location;
  /** The line that keeps the server off this interface or, where that is not known, off all that the file names. */
  lineThatExcludes?(nic?: Nic): Location | undefined;
  /** `near` is an address on the client's segment, which picks the subnet. Undefined when the client would get no offer. */
  leaseFor(client: DhcpClient, near?: string): Lease | undefined;
}

export interface DhcpOffer {
  server: string;
  /** The server calls itself a PXE boot service. If it offers no address, it is a proxy DHCP server. */
  isBootService: boolean;
  lease: Lease;
}
