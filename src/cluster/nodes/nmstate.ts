// A host's `networkConfig` as `nmstatectl gc` reads it. What nmstate would refuse is left out.
import { child, itemsOf, textOf, type YamlNode } from '../../config/yaml-node.js';
import {
  canonicalAddress,
  parseRange,
  withoutPrefix,
  type Family,
  type Range,
} from '../../util/addresses.js';
import type { Location } from '../../util/location.js';
import type { LocatedAddress } from '../cluster.js';
import { addressAt } from '../sources.js';

interface StaticAddress extends LocatedAddress {
  subnet?: Range;
}

/** An interface's `ipv4` or `ipv6`. */
interface IpStack {
  yaml: YamlNode;
  family: Family;
  /** Without `enabled: true` the section is off, whatever else it says. */
  isEnabled: boolean;
  /** It gets addresses from DHCP or router advertisements. */
  isDynamic: boolean;
  addresses: StaticAddress[];
}

/** A network interface: a NIC, bond, bridge or VLAN. */
export interface Link {
  yaml: YamlNode;
  name: string;
  type: string;
  state: string;
  mtu?: number;
  stacks: IpStack[];
  /** The names of a bond's or a bridge's ports. */
  ports: YamlNode[];
  /** The name of the interface under a VLAN. */
  base: YamlNode;
}

export interface StaticRoute {
  yaml: YamlNode;
  destination?: Range;
  gateway?: LocatedAddress;
  /** The name of its interface. */
  link: string;
}

export interface HostNetwork {
  yaml: YamlNode;
  links: Link[];
  routes: StaticRoute[];
  nameservers: LocatedAddress[];
  searchDomains: string[];
}

/** nmstate accepts a number with or without quotes. */
export function numberOf(yaml: YamlNode): number | undefined {
  return /^(\+?\d+|0x[\da-f]+)$/i.test(textOf(yaml)) ? Number(textOf(yaml)) : undefined;
}

export function booleanOf(yaml: YamlNode): boolean | undefined {
  if (/^(true|yes|on|y|1)$/i.test(textOf(yaml))) return true;
  return /^(false|no|off|n|0)$/i.test(textOf(yaml)) ? false : undefined;
}

function locatedAddress(yaml: YamlNode): LocatedAddress[] {
  return addressAt(textOf(yaml), yaml.at);
}

export function staticAddress(cidr: string, location: Location): StaticAddress[] {
  return addressAt(withoutPrefix(cidr), location).map((each) => ({ ...each, subnet: parseRange(cidr) }));
}

/** A route's destination. An address without a prefix length means that single address. */
export function destinationOf(text: string): Range | undefined {
  return parseRange(canonicalAddress(text) ? `${text}/${text.includes(':') ? 128 : 32}` : text);
}

function readStack(link: YamlNode, family: Family): IpStack {
  const yaml = child(link, `ipv${family}`);
  const isOn = (key: string): boolean => booleanOf(child(yaml, key)) === true;
  return {
    yaml,
    family,
    isEnabled: isOn('enabled'),
    isDynamic: isOn('dhcp') || (family === 6 && isOn('autoconf')),
    addresses: itemsOf(child(yaml, 'address')).flatMap((item) => {
      const ip = child(item, 'ip');
      return staticAddress(`${textOf(ip)}/${numberOf(child(item, 'prefix-length'))}`, ip.at);
    }),
  };
}

function readLink(yaml: YamlNode): Link {
  const listed = (section: string, ...keys: string[]): YamlNode[] =>
    keys.flatMap((key) => itemsOf(child(yaml, section, key)));
  const bonded = listed('link-aggregation', 'port', 'ports', 'slaves');
  const namedInItems = [
    ...listed('bridge', 'port', 'ports'),
    ...(bonded.length > 0 ? [] : listed('link-aggregation', 'ports-config')),
  ];
  return {
    yaml,
    name: textOf(child(yaml, 'name')),
    type: textOf(child(yaml, 'type')),
    state: textOf(child(yaml, 'state')) || 'up',
    mtu: numberOf(child(yaml, 'mtu')),
    stacks: [readStack(yaml, 4), readStack(yaml, 6)],
    ports: [...bonded, ...namedInItems.map((port) => child(port, 'name'))],
    base: child(yaml, 'vlan', 'base-iface'),
  };
}

export function readNmState(yaml: YamlNode): HostNetwork {
  const resolver = child(yaml, 'dns-resolver', 'config');
  return {
    yaml,
    links: itemsOf(child(yaml, 'interfaces')).map(readLink),
    routes: itemsOf(child(yaml, 'routes', 'config'))
      .filter((route) => textOf(child(route, 'state')) !== 'absent')
      .map((route) => ({
        yaml: route,
        destination: destinationOf(textOf(child(route, 'destination'))),
        gateway: locatedAddress(child(route, 'next-hop-address'))[0],
        link: textOf(child(route, 'next-hop-interface')),
      })),
    nameservers: itemsOf(child(resolver, 'server')).flatMap(locatedAddress),
    searchDomains: itemsOf(child(resolver, 'search')).map(textOf),
  };
}

export function isUp({ state }: Link): boolean {
  return !['down', 'absent', 'ignore'].includes(state);
}

/** The stacks that these interfaces bring up at boot. */
export function liveStacks(links: Link[]): IpStack[] {
  return links.filter(isUp).flatMap(({ stacks }) => stacks.filter(({ isEnabled }) => isEnabled));
}

export function liveAddresses(links: Link[]): StaticAddress[] {
  return liveStacks(links).flatMap(({ addresses }) => addresses);
}

/** Whether one of the interfaces uses DHCP or router advertisements, with none of these keys, such as `auto-dns`, set to false. */
export function mayAutoConfigure(links: Link[], ...keys: string[]): boolean {
  return liveStacks(links).some(
    ({ yaml, isDynamic }) => isDynamic && keys.every((key) => booleanOf(child(yaml, key)) !== false),
  );
}

export function defaultRoutes({ routes }: HostNetwork): StaticRoute[] {
  return routes.filter(({ destination }) => destination?.prefix === 0);
}
