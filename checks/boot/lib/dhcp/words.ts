// The phrases and commands that boot.dhcp's findings share.
import type { Stated } from '../../../../src/formats/site-files.js';
import { lineOf } from '../../../../src/util/location.js';
import type { NodeLease } from '../../../shared/dhcp/leases.js';

export const RESTART = 'Then restart the DHCP server.';
export const INSTALL_TIMES_OUT =
  'A machine gets no address, and the install waits for it until it times out.';
export const NUTANIX_UNCERTAINTY = "Nutanix's own IPAM may serve the machines instead.";

export function labelWithMac({ label, macs }: NodeLease): string {
  return macs.length > 0 ? `${label} (${macs.join(' or ')})` : label;
}

/** The server or the line that gives this value, as the subject of a sentence. */
export function leaseSourceText({ server }: NodeLease, stated?: Stated<unknown>): string {
  const line = stated?.location && lineOf(stated.location);
  if (!server) return line ?? 'The DHCP file';
  return `The DHCP server ${server}${line ? ` (${line})` : ''}`;
}

/** nmap, like the probe, sends a DISCOVER and takes no lease. */
export function discoverCommand(mac?: string): string {
  return `sudo nmap --script broadcast-dhcp-discover${mac ? ` --script-args broadcast-dhcp-discover.mac=${mac}` : ''}`;
}

export function commandIfLive(entry: NodeLease): string | undefined {
  return entry.server && discoverCommand(entry.macs[0]);
}
