// Writes DNS records in the syntax of BIND and of dnsmasq.
import { familyOf, reverseName } from '../util/addresses.js';

export function recordType(address: string): 'A' | 'AAAA' {
  return familyOf(address) === 6 ? 'AAAA' : 'A';
}

export function bindLine(name: string, address: string): string {
  return `${name}. IN ${recordType(address)} ${address}`;
}

export function bindPtrLine(name: string, address: string): string {
  return `${reverseName(address)}. IN PTR ${name}.`;
}

/** A host-record makes the PTR record too. */
export function dnsmasqLine(name: string, address: string): string {
  return name.startsWith('*.') ? `address=/${name.slice(2)}/${address}` : `host-record=${name},${address}`;
}
