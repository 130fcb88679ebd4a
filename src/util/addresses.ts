import { isIPv4 } from 'node:net';
import ipaddr from 'ipaddr.js';

export type Family = 4 | 6;

export interface Range {
  /** As written. */
  cidr: string;
  family: Family;
  prefix: number;
  /** The first address. It differs from the one in `cidr` when that has host bits set. */
  first: string;
  contains(address: string): boolean;
  overlaps(cidr: string): boolean;
}

export interface Endpoint {
  address: string;
  port: number;
}

const BITS = { 4: 32, 6: 128 };

/** The address in its canonical spelling. Undefined for text that Go would not accept as an address. */
export function canonicalAddress(text: string): string | undefined {
  if (!text.includes(':')) return isIPv4(text) ? text : undefined;
  // Not net.isIPv6, whose pattern takes a tenth of an offline run to compile.
  const url = /^[\da-f:.]+$/i.test(text) && URL.parse(`http://[${text}]`);
  if (!url) return undefined;
  // URL writes a dotted tail as hex; ipaddr.js would take `::1.2.3.4` for a mapped address.
  return ipaddr.process(unbracket(url.hostname)).toString();
}

export function familyOf(address: string): Family {
  return address.includes(':') ? 6 : 4;
}

export function isLoopback(text: string): boolean {
  const address = canonicalAddress(text);
  return address !== undefined && (address === '::1' || address.startsWith('127.'));
}

/** Loopback, or the unspecified address: whoever connects to it reaches itself. */
export function leadsToSelf(address: string): boolean {
  return isLoopback(address) || address === '0.0.0.0' || address === '::';
}

/** Neither loopback nor IPv6 link-local. An interface with such an address can reach other hosts. */
export function isRoutable(address: string): boolean {
  return !isLoopback(address) && !address.startsWith('fe80:');
}

export function withoutPrefix(cidr: string): string {
  return cidr.replace(/\/.*/, '');
}

export function toNumber(address: string): bigint {
  return ipaddr
    .parse(address)
    .toByteArray()
    .reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
}

let lastRead: { text: string; family?: Family; number: bigint } = { text: '', number: 0n };

/** Callers test one address against many ranges in turn, so the last address is cached. */
function readAddress(text: string): typeof lastRead {
  if (text === lastRead.text) return lastRead;
  const address = canonicalAddress(text);
  lastRead = address ? { text, family: familyOf(address), number: toNumber(address) } : { text, number: 0n };
  return lastRead;
}

export function parseRange(cidr: string): Range | undefined {
  const [, written = '', length] = /^([^/]+)\/(\d+)$/.exec(cidr) ?? [];
  const canonical = canonicalAddress(written);
  if (canonical === undefined) return undefined;
  // An IPv4-mapped range is an IPv4 one only while its prefix covers the mapping's 96 bits.
  const isMapped = familyOf(canonical) !== familyOf(written);
  const base = isMapped && Number(length) < 96 ? `::ffff:${canonical}` : canonical;
  const family = familyOf(base);
  const bits = BITS[family];
  const prefix = Number(length) - (isMapped && family === 4 ? 96 : 0);
  if (prefix > bits) return undefined;
  const hostBits = BigInt(bits - prefix);
  const network = toNumber(base) >> hostBits;
  const contains = (text: string): boolean => {
    const address = readAddress(text);
    return address.family === family && address.number >> hostBits === network;
  };
  const kind = family === 4 ? ipaddr.IPv4 : ipaddr.IPv6;
  const first = kind.networkAddressFromCIDR(`${base}/${prefix}`).toString();
  const overlaps = (text: string): boolean => {
    const other = parseRange(text);
    return other !== undefined && (contains(other.first) || other.contains(first));
  };
  return { cidr, family, prefix, first, contains, overlaps };
}

/**
 * Maps each range that overlaps an earlier one to the first such range. Two CIDR blocks overlap only if one holds
 * the other, so a lookup of each range's enclosing blocks replaces a comparison of every pair.
 */
export function earlierOverlaps<R extends Range>(ranges: R[]): Map<R, R> {
  const prefixes = [...new Set(ranges.map(({ prefix }) => prefix))];
  // For a block, the index of the first range that equals it, and of the first range inside it.
  const firstEqual = new Map<string, number>();
  const firstInside = new Map<string, number>();
  const overlaps = new Map<R, R>();
  ranges.forEach((range, index) => {
    const { family, prefix, first } = range;
    const number = toNumber(first);
    const block = (length: number): string =>
      `${family} ${length} ${number >> BigInt(BITS[family] - length)}`;
    const own = block(prefix);
    const enclosing = prefixes.filter((length) => length <= prefix).map(block);
    const earlier = [firstInside.get(own), ...enclosing.map((each) => firstEqual.get(each))];
    const other = ranges[Math.min(...earlier.filter((each) => each !== undefined))];
    if (other) overlaps.set(range, other);
    if (!firstEqual.has(own)) firstEqual.set(own, index);
    for (const each of enclosing) if (!firstInside.has(each)) firstInside.set(each, index);
  });
  return overlaps;
}

export function isNetworkOrBroadcast({ family, prefix, first }: Range, address: string): boolean {
  if (family !== 4 || prefix >= 31) return false;
  return (
    address === first || address === ipaddr.IPv4.broadcastAddressFromCIDR(`${first}/${prefix}`).toString()
  );
}

export function unbracket(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}

export function hostPort(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Reads `IP`, `IP:PORT` or `[IPv6]:PORT`. */
export function parseEndpoint(text: string, defaultPort: number): Endpoint | undefined {
  const [, host = text, port = defaultPort] = /^(\[.+\]|[^:]+):(\d+)$/.exec(text) ?? [];
  const address = canonicalAddress(unbracket(host));
  if (address === undefined || Number(port) < 1 || Number(port) > 65535) return undefined;
  return { address, port: Number(port) };
}

/** The name under which an address has its PTR record. */
export function reverseName(address: string): string {
  const bytes = ipaddr.parse(address).toByteArray();
  if (bytes.length === 4) return `${bytes.reverse().join('.')}.in-addr.arpa`;
  return `${[...Buffer.from(bytes).toString('hex')].reverse().join('.')}.ip6.arpa`;
}

/** Reads `HOST` or `HOST:PORT`, where the host is a name or an address. */
export function parseHost(text: string, defaultPort: number): { host: string; port: number } | undefined {
  const [, host, port = defaultPort] = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(text) ?? [];
  if (host === undefined || Number(port) < 1 || Number(port) > 65535) return undefined;
  return { host: canonicalAddress(unbracket(host)) ?? host.toLowerCase(), port: Number(port) };
}

/** What `ping -s` takes for a packet of this size, headers included. */
export function pingPayload(address: string, bytes: number): number {
  return bytes - (familyOf(address) === 4 ? 28 : 48);
}

/** The address at an offset from the start of a range. A negative offset counts back from its end. */
export function addressIn({ family, prefix, first }: Range, offset: bigint): string {
  const bits = BITS[family];
  const number = toNumber(first) + BigInt.asUintN(bits - prefix, offset);
  const hex = number.toString(16).padStart(bits / 4, '0');
  return ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString();
}
