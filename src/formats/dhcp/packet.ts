// Encodes a DISCOVER and decodes an OFFER (RFC 2131, 2132). Nothing here can make a REQUEST, so no lease is taken.
import type { Stated } from '../site-files.js';
import type { DhcpClient, DhcpOffer, Lease } from './lease.js';
import { OPTION } from './options.js';

const OFFSET = {
  xid: 4,
  flags: 10,
  yiaddr: 16,
  siaddr: 20,
  chaddr: 28,
  sname: 44,
  file: 108,
  cookie: 236,
  options: 240,
};
const COOKIE = 0x63825363;
const BOOT_REQUEST = 1;
const BOOT_REPLY = 2;
const ETHERNET = 1;
const DISCOVER = 1;
const OFFER = 2;
/** The bits of option 52, each of which says that a header field holds more options. */
const OVERLOAD = { file: 1, sname: 2 };
const BROADCAST_FLAG = 0x8000;
/** Some relays drop anything shorter than a BOOTP packet. */
const MIN_BYTES = 300;
const MAX_BYTES = 1472;
const MAX_NAME_STEPS = 128;

type Option = [code: number, bytes: Iterable<number>];

function pxeOptions(as: DhcpClient['as']): Option[] {
  const architecture = as === 'uefi' ? 7 : 0;
  const ipxe: Option[] = [
    [OPTION.userClass, Buffer.from('iPXE')],
    // iPXE's feature flags for HTTP, TFTP, bzImage and PXE, which some files test in place of the class.
    [OPTION.ipxe, [19, 1, 1, 21, 1, 1, 24, 1, 1, 33, 1, 1]],
  ];
  return [
    [OPTION.vendorClass, Buffer.from(`PXEClient:Arch:0000${architecture}:UNDI:002001`)],
    [OPTION.architecture, [0, architecture]],
    [OPTION.undi, [1, 2, 1]],
    [OPTION.uuid, Buffer.alloc(17)],
    ...(as === 'ipxe' ? ipxe : []),
  ];
}

/** Asks for a broadcast reply, since the MAC is another machine's. */
export function encodeDiscover(xid: number, { mac, as }: DhcpClient): Buffer {
  const hardware = Buffer.from(mac.replaceAll(':', ''), 'hex');
  const { netmask, routers, nameservers, hostName, domain, ntpServers, search, mtu, routes } = OPTION;
  const forAll = [netmask, routers, nameservers, hostName, domain, ntpServers, search, mtu, routes];
  const forBoot =
    as === 'system' ? [] : [OPTION.vendorOptions, OPTION.vendorClass, OPTION.tftpServer, OPTION.bootFile];
  const options: Option[] = [
    [OPTION.type, [DISCOVER]],
    [OPTION.maxSize, [MAX_BYTES >> 8, MAX_BYTES & 0xff]],
    [OPTION.wanted, [...forAll, ...forBoot]],
    ...(as === 'system' ? [[OPTION.clientId, [ETHERNET, ...hardware]] satisfies Option] : pxeOptions(as)),
  ];
  const tail = [...options.flatMap(([code, [...bytes]]) => [code, bytes.length, ...bytes]), OPTION.end];
  const packet = Buffer.alloc(Math.max(MIN_BYTES, OFFSET.options + tail.length));
  packet.set([BOOT_REQUEST, ETHERNET, hardware.length]);
  packet.writeUInt32BE(xid, OFFSET.xid);
  packet.writeUInt16BE(BROADCAST_FLAG, OFFSET.flags);
  packet.set(hardware, OFFSET.chaddr);
  packet.writeUInt32BE(COOKIE, OFFSET.cookie);
  packet.set(tail, OFFSET.options);
  return packet;
}

/** A repeated option continues the earlier one (RFC 3396). A truncated option is dropped. */
function readOptions(area: Buffer, options: Map<number, Buffer>): void {
  for (let at = 0; at + 1 < area.length && area[at] !== OPTION.end;) {
    const code = area.readUInt8(at++);
    if (code === OPTION.pad) continue;
    const end = at + 1 + area.readUInt8(at);
    if (end > area.length) return;
    options.set(code, Buffer.concat([options.get(code) ?? Buffer.alloc(0), area.subarray(at + 1, end)]));
    at = end;
  }
}

function textIn(bytes?: Buffer): string | undefined {
  return bytes?.toString().split('\0')[0] || undefined;
}

function addressesIn(bytes: Buffer = Buffer.alloc(0)): string[] {
  return Array.from({ length: bytes.length >> 2 }, (_, index) =>
    bytes.subarray(index * 4, index * 4 + 4).join('.'),
  ).filter((address) => address !== '0.0.0.0');
}

/** Each classless route is a prefix length, that much of a network, and a router (RFC 3442). */
function defaultRouteIn(routes: Buffer = Buffer.alloc(0)): Buffer | undefined {
  for (let at = 0; at < routes.length; at += 5 + Math.ceil(routes.readUInt8(at) / 8))
    if (routes[at] === 0) return routes.subarray(at + 1, at + 5);
  return undefined;
}

/** Option 119 holds names as DNS writes them, with pointers to earlier ones (RFC 3397). */
function namesIn(bytes: Buffer): string[] {
  const names: string[] = [];
  for (let start = 0; start < bytes.length;) {
    const labels: string[] = [];
    let at = start;
    let afterPointer: number | undefined;
    for (let steps = 0; bytes[at] !== 0; steps++) {
      if (at + 1 >= bytes.length || steps === MAX_NAME_STEPS) return names;
      const length = bytes.readUInt8(at);
      if (length >= 0xc0) {
        afterPointer ??= at + 2;
        at = bytes.readUInt16BE(at) & 0x3fff;
      } else {
        labels.push(bytes.toString('latin1', at + 1, at + 1 + length));
        at += 1 + length;
      }
    }
    names.push(labels.join('.'));
    start = afterPointer ?? at + 1;
  }
  return names;
}

function searchDomainsIn(options: Map<number, Buffer>): string[] {
  const search = options.get(OPTION.search);
  const names = search ? namesIn(search) : (textIn(options.get(OPTION.domain))?.split(' ') ?? []);
  return names
    .map((name) => name.toLowerCase().replace(/\.$/, ''))
    .filter((name) => /^[\w.-]{1,253}$/.test(name));
}

function stated<T extends string | string[]>(value: T | undefined): Stated<T> | undefined {
  return value?.length ? { value } : undefined;
}

function isOverloaded(options: Map<number, Buffer>, bit: number): boolean {
  return ((options.get(OPTION.overload)?.[0] ?? 0) & bit) !== 0;
}

function optionsIn(packet: Buffer): Map<number, Buffer> {
  const options = new Map<number, Buffer>();
  readOptions(packet.subarray(OFFSET.options, MAX_BYTES), options);
  const [inFile, inSname] = [isOverloaded(options, OVERLOAD.file), isOverloaded(options, OVERLOAD.sname)];
  if (inFile) readOptions(packet.subarray(OFFSET.file, OFFSET.cookie), options);
  if (inSname) readOptions(packet.subarray(OFFSET.sname, OFFSET.file), options);
  return options;
}

function leaseIn(packet: Buffer, options: Map<number, Buffer>): Lease {
  const fileField = isOverloaded(options, OVERLOAD.file)
    ? undefined
    : packet.subarray(OFFSET.file, OFFSET.cookie);
  const addressAt = (at: number): string | undefined => addressesIn(packet.subarray(at, at + 4))[0];
  const [netmask, mtu] = [options.get(OPTION.netmask), options.get(OPTION.mtu)];
  // dnsmasq leaves the field empty when the option was asked for, and ISC dhcpd fills only the field.
  const bootFile = stated(textIn(options.get(OPTION.bootFile)) ?? textIn(fileField));
  return {
    address: stated(addressAt(OFFSET.yiaddr)),
    prefix: netmask?.length === 4 ? { value: Math.clz32(~netmask.readUInt32BE()) } : undefined,
    hostName: stated(textIn(options.get(OPTION.hostName))),
    routers: stated(addressesIn(defaultRouteIn(options.get(OPTION.routes)) ?? options.get(OPTION.routers))),
    nameservers: stated(addressesIn(options.get(OPTION.nameservers))),
    searchDomains: stated(searchDomainsIn(options)),
    ntpServers: stated(addressesIn(options.get(OPTION.ntpServers))),
    mtu: mtu?.length === 2 ? { value: String(mtu.readUInt16BE()) } : undefined,
    nextServer: stated(addressAt(OFFSET.siaddr) ?? textIn(options.get(OPTION.tftpServer))),
    bootFile: bootFile && !textIn(fileField) ? { ...bootFile, isOnlyInOption: true } : bootFile,
    menuFile: stated(textIn(options.get(OPTION.menuFile))),
    pathPrefix: stated(textIn(options.get(OPTION.pathPrefix))),
    unresolved: [],
  };
}

/** Undefined for anything but an OFFER. `sender` is used when the server does not name itself. */
export function decodeOffer(packet: Buffer, sender: string): (DhcpOffer & { xid: number }) | undefined {
  if (
    packet.length < OFFSET.options ||
    packet[0] !== BOOT_REPLY ||
    packet.readUInt32BE(OFFSET.cookie) !== COOKIE
  )
    return undefined;
  const options = optionsIn(packet);
  if (options.get(OPTION.type)?.[0] !== OFFER) return undefined;
  return {
    xid: packet.readUInt32BE(OFFSET.xid),
    server: addressesIn(options.get(OPTION.server))[0] ?? sender,
    isBootService: textIn(options.get(OPTION.vendorClass))?.startsWith('PXEClient') ?? false,
    lease: leaseIn(packet, options),
  };
}
