// The rules of config.nmstate for a host's interfaces, and how they stack.
import type { ConfiguredHost } from '../../../src/model/host-networks.js';
import { groupBy } from '../../../src/model/lists.js';
import { booleanOf, isUp, liveStacks, numberOf, type Link } from '../../../src/model/nmstate.js';
import { child, textOf, type Spot } from '../../../src/model/spot.js';
import { list } from '../../shared/words.js';
import { about, eachLink, type HostContext, type HostRule } from './nmstate-form.js';
import type { Row } from './rules.js';

/** Names that the kernel gives by a NIC's place, which need no entry in the MAC table. */
const PREDICTABLE = /^en[PsvxXbucaipod]/;
const VIRTUAL = /^(bond|br|team|vlan)/;
const MAC = /^([\da-f]{2}:){5}[\da-f]{2}$/i;

export function linkNamed({ links }: ConfiguredHost, name: string): Link | undefined {
  return links.findLast((link) => link.name === name);
}

function portsOf({ links }: ConfiguredHost): Spot[] {
  return links.filter(isUp).flatMap(({ ports }) => ports);
}

function isInTable({ nics }: ConfiguredHost, name: string): boolean {
  return nics.some((nic) => nic.name === name);
}

function isFoundByMac(link: Link | undefined): boolean {
  return link !== undefined && textOf(child(link.spot, 'identifier')) === 'mac-address';
}

/** The interfaces that the host names, and then puts to no use. One of them is what a stray name meant. */
function idleNames(host: ConfiguredHost): string[] {
  const up = host.links.filter(isUp);
  const used = new Set([
    ...[...portsOf(host), ...up.map(({ base }) => base)].map(textOf),
    ...host.links
      .filter((link) => !isUp(link) || liveStacks([link]).length > 0 || child(link.spot, 'controller').tree)
      .map(({ name }) => name),
  ]);
  return [...new Set([...up, ...host.nics].map(({ name = '' }) => name))].filter((name) => !used.has(name));
}

/** A table with a missing or repeated name is for config.hosts to report. */
function hasSoundTable({ host: { nics } }: HostContext): boolean {
  return nics.length > 0 && new Set(nics.flatMap(({ name }) => name || [])).size === nics.length;
}

/** A VLAN takes its base's MTU unless it sets one. */
export function mtuOf(link: Link, host: ConfiguredHost): number {
  return link.mtu ?? linkNamed(host, textOf(link.base))?.mtu ?? 1500;
}

export const LINK_RULES: HostRule[] = [
  {
    code: 'missing',
    source: 'assisted-service: createNMConnectionFiles',
    fix: 'List them, or remove networkConfig to use DHCP.',
    when: ({ cluster }) => cluster.method === 'agent',
    find: ({ host }) => host.links.length === 0 && about(host.spot, 'has no interfaces'),
  },
  {
    code: 'bad-link',
    source: 'nmstate: validate_new_iface_with_no_mode',
    fix: 'Add link-aggregation.mode, such as active-backup or 802.3ad.',
    find: eachLink(
      (link) =>
        link.type === 'bond' &&
        isUp(link) &&
        !child(link.spot, 'link-aggregation', 'mode').tree &&
        about(link.spot, 'is a bond with no mode'),
    ),
  },
  {
    code: 'bad-link',
    source: 'nmstate: validate_miimon_and_arp_interval',
    fix: 'Keep one.',
    find: eachLink(({ spot }) => {
      const options = child(spot, 'link-aggregation', 'options');
      const hasBoth = ['miimon', 'arp_interval'].every((key) => numberOf(child(options, key)));
      return hasBoth && about(options, 'cannot have both miimon and arp_interval');
    }),
  },
  {
    code: 'bad-link',
    source: 'nmstate: is_port_overbook',
    fix: 'Keep it in one.',
    find({ host }) {
      const claims = host.links
        .filter(isUp)
        .flatMap(({ name, ports }) => ports.map((port) => ({ name, port })));
      return [...groupBy(claims, ({ port }) => textOf(port)).values()].map(([first, ...rest]) => {
        const second = rest.find(({ name }) => name !== first.name);
        return (
          second && about(second.port, `is ${textOf(second.port)}, which is already a port of ${first.name}`)
        );
      });
    },
  },
  {
    code: 'bad-link',
    source: 'nmstate: validate_can_have_ip',
    fix: 'Set enabled: false there, and put the addresses on the bond or bridge.',
    find: eachLink(
      (link, host) =>
        link.type !== 'ovs-interface' &&
        portsOf(host).some((port) => textOf(port) === link.name) &&
        liveStacks([link])
          .slice(0, 1)
          .map(({ spot }) => about(spot, `is enabled, but ${link.name} is a port of a bond or bridge`)),
    ),
  },
  {
    code: 'bad-link',
    source: 'nmstate: gen_nm_ipv6_setting',
    fix: 'Set dhcp: true as well, or autoconf: false.',
    find: eachLink((link) =>
      liveStacks([link]).map(
        ({ spot, isDynamic }) =>
          isDynamic && !booleanOf(child(spot, 'dhcp')) && about(child(spot, 'autoconf'), 'needs dhcp: true'),
      ),
    ),
  },
  {
    code: 'mtu',
    source: 'nmstate: BaseInterface sanitize',
    find: eachLink(
      (link) =>
        (link.mtu ?? Infinity) < 1280 &&
        liveStacks([link]).some(({ family }) => family === 6) &&
        about(child(link.spot, 'mtu'), 'must be at least 1280 for IPv6'),
    ),
  },
];

const NAME_RULES: HostRule[] = [
  {
    code: 'not-in-table',
    source: 'assisted-service: validateInterfaceNamesExistenceYAML',
    releases: { from: '4.18' },
    fix: "Use the same name in networkConfig and in the host's interfaces list, beside its macAddress.",
    when: hasSoundTable,
    find: eachLink(({ spot, type, ports }, host) =>
      (type === 'ethernet'
        ? [child(spot, 'name')]
        : ports.filter(
            (port) =>
              /\.port\[\d+\]$/.test(port.at.path) && linkNamed(host, textOf(port))?.type !== 'ethernet',
          )
      ).map((at) => {
        const name = textOf(at);
        const isFound =
          isInTable(host, name) || PREDICTABLE.test(name) || isFoundByMac(linkNamed(host, name));
        return !isFound && about(at, `is ${name}, which the host's table of MACs lacks`);
      }),
    ),
  },
  {
    code: 'not-in-table',
    source: 'installer: warnInterfaceNamesNotInNetworkConfig',
    status: 'warn',
    fix: "Use the same name in networkConfig and in the host's interfaces list.",
    when: hasSoundTable,
    find: eachLink((link, host) => {
      const spare = host.nics.map(({ name = '' }) => name).filter((name) => !linkNamed(host, name));
      // A predictable name may well be the NIC's real one, and then needs no table.
      const isStray = link.type === 'ethernet' && !isInTable(host, link.name) && !isFoundByMac(link);
      return (
        isStray &&
        spare.some((name) => PREDICTABLE.test(name) || !PREDICTABLE.test(link.name)) &&
        about(child(link.spot, 'name'), `is ${link.name}, but the host's table of MACs has ${list(spare)}`)
      );
    }),
  },
  {
    code: 'no-such-interface',
    source: 'nmstate: set_missing_port_to_eth',
    status: 'warn',
    fix: 'Correct the name, or define that interface.',
    find: eachLink(({ ports, base }, host) => {
      const isKnown = (spot: Spot): boolean =>
        isInTable(host, textOf(spot)) || !!linkNamed(host, textOf(spot));
      // Without a table, NICs go by their real names, and need not be defined.
      const named = [
        ...(host.nics.length > 0 || ports.some(isKnown) ? ports : []),
        ...(base.tree ? [base] : []),
      ];
      return named
        .filter((spot) => !isKnown(spot) && (VIRTUAL.test(textOf(spot)) || idleNames(host).length > 0))
        .map((spot) => about(spot, `is ${textOf(spot)}, but the host defines no such interface`));
    }),
  },
];

function doubt(code: string, source: string, fix: string, judge: Parameters<typeof eachLink>[0]): HostRule {
  return { code, source, status: 'warn', fix, find: eachLink(judge) };
}

/** What nmstate accepts, and what leaves the host's addresses and routes as they are. */
export const LINK_DOUBTS: Row<HostContext>[] = [
  { firstOf: NAME_RULES },
  doubt(
    'bad-link',
    'nmstate: BondConfig',
    'List its NICs under link-aggregation.port.',
    (link, { links }) => {
      const isJoined = links.some(({ spot }) => textOf(child(spot, 'controller')) === link.name);
      return (
        link.type === 'bond' &&
        link.ports.length === 0 &&
        !isJoined &&
        about(link.spot, 'is a bond with no ports')
      );
    },
  ),
  doubt('bad-link', 'nmstate: BondConfig', 'Name each NIC once.', ({ ports }) =>
    [...groupBy(ports, textOf)].map(([name, [, again]]) => again && about(again, `names ${name} again`)),
  ),
  doubt('bad-link', 'IEEE 802.1Q', 'Give it vlan.base-iface, and a vlan.id up to 4094.', ({ spot, type }) => {
    const id = numberOf(child(spot, 'vlan', 'id')) ?? Infinity;
    return type === 'vlan' && id > 4094 && about(child(spot, 'vlan', 'id'), 'is missing or too high');
  }),
  doubt('bad-link', 'nmstate: VlanConfig', 'Correct the id or the name.', ({ spot, name, base }) => {
    const id = child(spot, 'vlan', 'id');
    const [, parent, tag] = /^(.+)\.(\d+)$/.exec(name) ?? [];
    const differs = parent === textOf(base) && Number(tag) !== numberOf(id);
    return differs && about(id, `is ${textOf(id)}, but the interface is called ${name}`);
  }),
  doubt('mac', 'nmstate: InterfaceIdentifier', 'Add mac-address.', (link) => {
    const lacksMac = isFoundByMac(link) && !child(link.spot, 'mac-address').tree;
    return lacksMac && about(child(link.spot, 'identifier'), 'is mac-address, but the interface has none');
  }),
  doubt('mac', 'nmstate: gen_nm_wired_setting', "Write the NIC's own MAC in both places.", (link, host) => {
    const index = host.nics.findIndex(({ name }) => name === link.name);
    const own = child(link.spot, 'mac-address');
    const [written, listed] = [textOf(own), host.nics[index]?.macAddress ?? ''];
    return (
      link.type === 'ethernet' &&
      MAC.test(listed) &&
      written !== '' &&
      written.toLowerCase() !== listed.toLowerCase() && {
        ...about(own, `is ${written}, but the host's table gives ${link.name} the MAC ${listed}`),
      }
    );
  }),
  doubt(
    'mtu',
    'Linux: vlan_dev_change_mtu',
    'Give the interfaces below it at least that MTU.',
    (link, host) => {
      const below = [link.base, ...link.ports].flatMap((spot) => linkNamed(host, textOf(spot)) ?? []);
      // A bond hands its MTU to ports that set none, and a bridge takes theirs.
      const smaller = below.find(
        ({ mtu, type }) =>
          (mtu ?? (link.type === 'vlan' && ['ethernet', 'bond'].includes(type) ? 1500 : Infinity)) <
          (link.mtu ?? 0),
      );
      return (
        smaller &&
        about(
          child(link.spot, 'mtu'),
          `is ${link.mtu}, but ${smaller.name} below it has ${smaller.mtu ?? 1500}`,
        )
      );
    },
  ),
];
