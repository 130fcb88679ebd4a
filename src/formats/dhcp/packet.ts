// The two DHCP messages that a look needs (RFC 2131, 2132). Nothing here can make a REQUEST, so no lease is taken.
import type { Stated } from '../site-files.js';
import type { DhcpClient, DhcpOffer, Lease } from './lease.js';

const AT = {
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
const OPTION = {
  pad: 0,
  mask: 1,
  routers: 3,
  nameservers: 6,
  hostName: 12,
  domain: 15,
  ntpServers: 42,
  vendorOptions: 43,
  overload: 52,
  type: 53,
  server: 54,
  wanted: 55,
  maxSize: 57,
  vendorClass: 60,
  clientId: 61,
  tftpServer: 66,
  bootFile: 67,
  userClass: 77,
  architecture: 93,
  undi: 94,
  uuid: 97,
  search: 119,
  ipxe: 175,
  menuFile: 209,
  pathPrefix: 210,
  end: 255,
};
const COOKIE = 0x63825363;
const [BOOT_REQUEST, BOOT_REPLY, ETHERNET, DISCOVER, OFFER] = [1, 2, 1, 1, 2];
const BROADCAST_FLAG = 0x8000;
/** Some relays drop anything shorter than a BOOTP packet. */
const LEAST_BYTES = 300;
const MOST_BYTES = 1472;
const MOST_NAME_STEPS = 128;

type Option = [code: number, bytes: Iterable<number>];

function pxeOptions(as: DhcpClient['as']): Option[] {
  const architecture = as === 'uefi' ? 7 : 0;
  const ipxe: Option[] = [
    [OPTION.userClass, Buffer.from('iPXE')],
    // Its feature flags for HTTP, TFTP, bzImage and PXE, which some files test in place of the class.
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

/** It asks for a broadcast reply, since the MAC is another machine's. */
export function encodeDiscover(xid: number, { mac, as }: DhcpClient): Buffer {
  const hardware = Buffer.from(mac.replaceAll(':', ''), 'hex');
  const { mask, routers, nameservers, hostName, domain, ntpServers, search } = OPTION;
  const forBoot =
    as === 'system' ? [] : [OPTION.vendorOptions, OPTION.vendorClass, OPTION.tftpServer, OPTION.bootFile];
  const options: Option[] = [
    [OPTION.type, [DISCOVER]],
    [OPTION.maxSize, [MOST_BYTES >> 8, MOST_BYTES & 0xff]],
    [OPTION.wanted, [mask, routers, nameservers, hostName, domain, ntpServers, search, ...forBoot]],
    ...(as === 'system' ? [[OPTION.clientId, [ETHERNET, ...hardware]] satisfies Option] : pxeOptions(as)),
  ];
  const tail = [...options.flatMap(([code, [...bytes]]) => [code, bytes.length, ...bytes]), OPTION.end];
  const packet = Buffer.alloc(Math.max(LEAST_BYTES, AT.options + tail.length));
  packet.set([BOOT_REQUEST, ETHERNET, hardware.length]);
  packet.writeUInt32BE(xid, AT.xid);
  packet.writeUInt16BE(BROADCAST_FLAG, AT.flags);
  packet.set(hardware, AT.chaddr);
  packet.writeUInt32BE(COOKIE, AT.cookie);
  packet.set(tail, AT.options);
  return packet;
}

/** An option that comes again continues the first (RFC 3396). One that is cut short is dropped. */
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

/** Option 119 holds names as DNS writes them, with pointers to earlier ones (RFC 3397). */
function namesIn(bytes: Buffer): string[] {
  const names: string[] = [];
  for (let start = 0; start < bytes.length;) {
    const labels: string[] = [];
    let [at, next] = [start, 0];
    for (let steps = 0; bytes[at] !== 0; steps++) {
      if (at + 1 >= bytes.length || steps === MOST_NAME_STEPS) return names;
      const length = bytes.readUInt8(at);
      if (length >= 0xc0) {
        next ||= at + 2;
        at = bytes.readUInt16BE(at) & 0x3fff;
      } else {
        labels.push(bytes.toString('latin1', at + 1, (at += 1 + length)));
      }
    }
    names.push(labels.join('.'));
    start = next || at + 1;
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

/** Undefined for anything but an OFFER. `sender` stands in for a server that does not name itself. */
export function decodeOffer(packet: Buffer, sender: string): (DhcpOffer & { xid: number }) | undefined {
  if (packet.length < AT.options || packet[0] !== BOOT_REPLY || packet.readUInt32BE(AT.cookie) !== COOKIE)
    return undefined;
  const options = new Map<number, Buffer>();
  readOptions(packet.subarray(AT.options, MOST_BYTES), options);
  const overload = options.get(OPTION.overload)?.[0] ?? 0;
  const file = packet.subarray(AT.file, AT.cookie);
  if (overload & 1) readOptions(file, options);
  if (overload & 2) readOptions(packet.subarray(AT.sname, AT.file), options);
  if (options.get(OPTION.type)?.[0] !== OFFER) return undefined;

  const addressAt = (at: number): string | undefined => addressesIn(packet.subarray(at, at + 4))[0];
  const mask = options.get(OPTION.mask);
  const lease: Lease = {
    address: stated(addressAt(AT.yiaddr)),
    prefix: mask?.length === 4 ? { value: Math.clz32(~mask.readUInt32BE()) } : undefined,
    hostName: stated(textIn(options.get(OPTION.hostName))),
    routers: stated(addressesIn(options.get(OPTION.routers))),
    nameservers: stated(addressesIn(options.get(OPTION.nameservers))),
    searchDomains: stated(searchDomainsIn(options)),
    ntpServers: stated(addressesIn(options.get(OPTION.ntpServers))),
    nextServer: stated(addressAt(AT.siaddr) ?? textIn(options.get(OPTION.tftpServer))),
    // dnsmasq leaves the field empty when the option was asked for, and ISC dhcpd fills only the field.
    bootFile: stated(textIn(options.get(OPTION.bootFile)) ?? (overload & 1 ? undefined : textIn(file))),
    menuFile: stated(textIn(options.get(OPTION.menuFile))),
    pathPrefix: stated(textIn(options.get(OPTION.pathPrefix))),
    unresolved: [],
  };
  return {
    xid: packet.readUInt32BE(AT.xid),
    server: addressesIn(options.get(OPTION.server))[0] ?? sender,
    isBootService: textIn(options.get(OPTION.vendorClass))?.startsWith('PXEClient') ?? false,
    lease,
  };
}
