// Reads a live node's interfaces, default routes, DNS servers and host name.
import { canonicalAddress, isRoutable, parseRange, type Family, type Range } from '../../util/addresses.js';
import { parseJson, pick, pickList, pickText } from '../../util/json.js';
import { distinct } from '../../util/lists.js';
import { canonicalMac } from '../../util/macs.js';
import { readResolverFile } from '../dns/resolver-files.js';
import type { ReadNode } from '../host.js';

export const NETWORK_COMMANDS = {
  interfaces: 'ip -json -details address show',
  routes4: 'ip -json -4 route show default',
  routes6: 'ip -json -6 route show default',
  resolver: 'cat /etc/resolv.conf',
  upstreamResolver: 'cat /run/systemd/resolve/resolv.conf',
  hostName: 'uname -n',
  system: 'grep ^ID= /etc/os-release',
};

const MOST_INTERFACES = 512;
const MOST_ADDRESSES = 32;
/** The kernel's own limits. */
const LONGEST_NIC_NAME = 15;
const LONGEST_HOST_NAME = 64;
const STACKED_KINDS = ['bond', 'team', 'bridge', 'openvswitch', 'vlan'];

export interface LiveAddress {
  address: string;
  subnet: Range;
  /** From DHCP or a router's advertisement. */
  isLeased: boolean;
}

export interface LiveInterface {
  name: string;
  /** Its permanent MAC comes first. A bond's port uses the bond's. */
  macs: string[];
  /** A bond, bridge or VLAN, which borrows the MAC of a NIC. */
  isStacked: boolean;
  /** An interface that is switched off does not show whether it would have a link. */
  lacksLink: boolean;
  /** Without link-local ones. */
  addresses: LiveAddress[];
}

export interface NodeNetwork {
  interfaces: LiveInterface[];
  /** Of all those interfaces. */
  macs: string[];
  /** The families that have a default route through a gateway. Undefined if the routes could not be read. */
  routedFamilies?: Family[];
  nameservers: string[];
  /** Empty if it could not be read. */
  hostName: string;
  isFedora: boolean;
}

function readAddress(entry: unknown): LiveAddress[] {
  const address = canonicalAddress(pickText(entry, 'local'));
  const prefix = pick(entry, 'prefixlen');
  const subnet = typeof prefix === 'number' && parseRange(`${address}/${prefix}`);
  if (!address || !subnet || !isRoutable(address) || address.startsWith('169.254.')) return [];
  return [{ address, subnet, isLeased: pick(entry, 'dynamic') === true }];
}

function readInterface(entry: unknown): LiveInterface {
  const macs = [
    pickText(entry, 'linkinfo', 'info_slave_data', 'perm_hwaddr'),
    pickText(entry, 'permaddr'),
    pickText(entry, 'address'),
  ];
  return {
    name: pickText(entry, 'ifname').slice(0, LONGEST_NIC_NAME),
    macs: distinct(macs.flatMap((mac) => canonicalMac(mac) ?? [])),
    isStacked: STACKED_KINDS.includes(pickText(entry, 'linkinfo', 'info_kind')),
    lacksLink: pickList(entry, 'flags').includes('NO-CARRIER'),
    addresses: pickList(entry, 'addr_info').slice(0, MOST_ADDRESSES).flatMap(readAddress),
  };
}

function hasGateway(route: unknown): boolean {
  return [route, ...pickList(route, 'nexthops')].some(
    (hop) => pickText(hop, 'gateway') || pickText(hop, 'via', 'host'),
  );
}

/** Undefined if the node did not list its interfaces. */
export async function readNetwork(read: ReadNode): Promise<NodeNetwork | undefined> {
  const output = await read(NETWORK_COMMANDS);
  if (!output) return undefined;
  const interfaces = pickList(parseJson(output.interfaces))
    .slice(0, MOST_INTERFACES)
    .map(readInterface)
    .filter(({ name }) => name !== '' && name !== 'lo');
  if (interfaces.length === 0) return undefined;
  const routes = { 4: parseJson(output.routes4), 6: parseJson(output.routes6) };
  const routedFamilies = ([4, 6] as const).filter((family) => pickList(routes[family]).some(hasGateway));
  // systemd-resolved's stub is there even when it knows no server. A link-local server has a zone after its address.
  const hasStub = /^nameserver 127\.0\.0\.53$/m.test(output.resolver);
  const resolver = ((hasStub && output.upstreamResolver) || output.resolver).replace(/%.*/g, '');
  return {
    interfaces,
    macs: distinct(interfaces.flatMap(({ macs }) => macs)),
    routedFamilies: Array.isArray(routes[4]) ? routedFamilies : undefined,
    nameservers: readResolverFile({ systemFile: () => resolver }, 'resolv.conf').nameservers,
    hostName: output.hostName.trim().slice(0, LONGEST_HOST_NAME),
    isFedora: /^ID="?fedora/.test(output.system),
  };
}
