// The keys and values of nmstate that an install uses. nmstate has more, so a key that is not listed here is not an error.
import { booleanOf, destinationOf, numberOf } from '../../../../src/cluster/nodes/nmstate.js';
import { textOf, type YamlNode } from '../../../../src/config/yaml-node.js';
import { canonicalAddress } from '../../../../src/util/addresses.js';

interface SchemaValue {
  /** Ends the sentence "PATH must be". */
  wanted: string;
  accepts(yaml: YamlNode): boolean;
}

export interface SchemaSection {
  fields: Record<string, Schema>;
  /** Valid keys whose values are not checked. */
  uncheckedKeys?: string[];
  requiredKeys?: string[];
  mistakes?: Mistake[];
}

/** Keys that people write in a section although nmstate does not have them there. */
interface Mistake {
  keys: RegExp;
  fix: string;
}

/** A single value, a map, or a list with the schema of its items. */
export type Schema = SchemaValue | SchemaSection | [Schema];

function words(text: string): string[] {
  return text.split(/\s+/);
}

/** `aliases` are accepted too, but a message does not suggest them. */
function choice(offered: string, aliases = ''): SchemaValue {
  const all = words(`${offered} ${aliases}`.trim());
  return { wanted: `one of ${words(offered).join(', ')}`, accepts: (yaml) => all.includes(textOf(yaml)) };
}

function upTo(limit: number): SchemaValue {
  return { wanted: `a number from 0 to ${limit}`, accepts: (yaml) => (numberOf(yaml) ?? Infinity) <= limit };
}

function textThat(wanted: string, test: (text: string) => unknown): SchemaValue {
  return { wanted, accepts: (yaml) => Boolean(test(textOf(yaml))) };
}

const name = textThat('a name', (text) => text !== '');
const number: SchemaValue = { wanted: 'a whole number', accepts: (yaml) => numberOf(yaml) !== undefined };
const boolean: SchemaValue = { wanted: 'true or false', accepts: (yaml) => booleanOf(yaml) !== undefined };

const GATEWAY: Mistake = {
  keys: /^(default-?)?(gateway[46]?|gw)$/i,
  fix: 'Write the gateway as the next-hop-address of a route to 0.0.0.0/0 or ::/0, under routes.config.',
};
const DNS: Mistake = {
  keys: /^(dns|dns-?servers?|nameservers?)$/i,
  fix: 'List DNS servers under dns-resolver.config.server.',
};
const TOP_LEVEL_KEYS: Mistake = {
  keys: /^(routes|dns-resolver|interfaces)$/,
  fix: 'Move it out, directly under networkConfig.',
};
const INTERFACE_KEYS: Mistake = {
  keys: /^(ipv[46]|mtu|type|state|mac-address)$/,
  fix: 'Move it to the interface, level with its name.',
};

function stack(family: 4 | 6): SchemaSection {
  const ip = textThat(
    `an IPv${family} address, with no prefix length`,
    (text) => canonicalAddress(text) && text.includes(':') === (family === 6),
  );
  const address: SchemaSection = {
    fields: { ip, 'prefix-length': upTo(family === 4 ? 32 : 128) },
    uncheckedKeys: words(
      'mptcp-flags valid-life-time preferred-life-time valid-left valid-lft preferred-left preferred-lft',
    ),
    requiredKeys: ['ip', 'prefix-length'],
    mistakes: [
      GATEWAY,
      { keys: /^(prefix|(net|subnet-?)?mask|cidr)$/i, fix: 'Write prefix-length, as a number such as 24.' },
    ],
  };
  return {
    fields: {
      address: [address],
      enabled: boolean,
      dhcp: boolean,
      'auto-dns': boolean,
      'auto-gateway': boolean,
      'auto-routes': boolean,
      ...(family === 6 && { autoconf: boolean }),
    },
    uncheckedKeys: words(`auto-route-table-id auto-route-metric dhcp-client-id dhcp-duid addr-gen-mode token
      allow-extra-address dhcp-send-hostname dhcp-custom-hostname forwarding`),
    mistakes: [
      GATEWAY,
      DNS,
      TOP_LEVEL_KEYS,
      INTERFACE_KEYS,
      {
        keys: /^(ip|prefix-length|netmask)$/,
        fix: 'Write ip and prefix-length in an item of the address list.',
      },
      { keys: /^autoconf$/, fix: 'Remove it: only ipv6 has it.' },
      { keys: /^method$/, fix: 'Write enabled and dhcp instead.' },
    ],
  };
}

const bond: SchemaSection = {
  fields: {
    mode: choice(
      'balance-rr active-backup balance-xor broadcast 802.3ad balance-tlb balance-alb',
      '0 1 2 3 4 5 6 unknown',
    ),
    port: [name],
    ports: [name],
    slaves: [name],
    options: {
      fields: {
        miimon: number,
        lacp_rate: choice('slow fast', '0 1'),
        xmit_hash_policy: choice('layer2 layer2+3 layer3+4 encap2+3 encap3+4 vlan+srcmac', '0 1 2 3 4 5'),
      },
      uncheckedKeys:
        words(`ad_actor_sys_prio ad_actor_system ad_select ad_user_port_key all_slaves_active arp_all_targets
        arp_interval arp_ip_target arp_validate arp_missed_max downdelay fail_over_mac lp_interval min_links
        num_grat_arp num_unsol_na packets_per_slave primary primary_reselect resend_igmp tlb_dynamic_lb updelay
        use_carrier balance_slb balance-slb lacp_active ns_ip6_target`),
      mistakes: [{ keys: /^(mode|ports?|slaves)$/, fix: 'Move it out, directly under link-aggregation.' }],
    },
  },
  uncheckedKeys: ['ports-config'],
  mistakes: [
    INTERFACE_KEYS,
    { keys: /^(interfaces|members)$/, fix: 'Rename it to port.' },
    { keys: /^(miimon|lacp_rate|xmit_hash_policy|primary)$/, fix: 'Move it under options.' },
  ],
};

const bridgePorts: Schema = [{ fields: { name }, requiredKeys: ['name'] }];

const link: SchemaSection = {
  fields: {
    name,
    type: name,
    state: choice('up down absent ignore', 'unknown'),
    identifier: choice('name mac-address pci-address'),
    mtu: number,
    ipv4: stack(4),
    ipv6: stack(6),
    'link-aggregation': bond,
    vlan: {
      fields: { id: upTo(65535), 'base-iface': name },
      uncheckedKeys: words(
        'protocol registration-protocol reorder-headers loose-binding ingress-qos-map egress-qos-map',
      ),
      requiredKeys: ['id', 'base-iface'],
      mistakes: [
        INTERFACE_KEYS,
        { keys: /^(vlan-?id|tag)$/i, fix: 'Rename it to id.' },
        { keys: /^(base-interface|parent|link)$/, fix: 'Rename it to base-iface.' },
      ],
    },
    bridge: {
      fields: { port: bridgePorts, ports: bridgePorts },
      uncheckedKeys: ['options'],
      mistakes: [INTERFACE_KEYS],
    },
  },
  uncheckedKeys:
    words(`description profile-name driver mac-address permanent-mac-address min-mtu max-mtu wait-ip mptcp
    controller accept-all-mac-addresses copy-mac-from ovs-db 802.1x lldp ethtool dispatch alt-names pci-address
    ethernet veth vrf vxlan mac-vlan mac-vtap infiniband macsec ipvlan`),
  requiredKeys: ['name'],
  mistakes: [
    GATEWAY,
    DNS,
    TOP_LEVEL_KEYS,
    { keys: /^(address(es)?|ip|prefix-length|dhcp|enabled)$/, fix: 'Move it under ipv4 or ipv6.' },
    { keys: /^(mode|ports?|slaves|options)$/, fix: 'Move it under link-aggregation or bridge.' },
    { keys: /^(id|base-iface)$/, fix: 'Move it under vlan.' },
    { keys: /^bond$/, fix: 'Rename it to link-aggregation.' },
    { keys: /^mac$/, fix: 'Rename it to mac-address.' },
  ],
};

const route: SchemaSection = {
  fields: {
    destination: textThat(
      'a network, such as 0.0.0.0/0 or ::/0 for the default route',
      (text) => destinationOf(text) && !(text.startsWith('0.') && (destinationOf(text)?.prefix ?? 0) >= 8),
    ),
    'next-hop-address': textThat(
      'an IP address, with no prefix length',
      (text) => !text || canonicalAddress(text),
    ),
    'next-hop-interface': name,
    metric: textThat('a whole number', (text) => /^(-?\d+|0x[\da-f]+)$/i.test(text)),
    'table-id': number,
    state: choice('absent'),
  },
  uncheckedKeys: words('weight route-type cwnd source initcwnd initrwnd mtu quickack advmss'),
  mistakes: [
    TOP_LEVEL_KEYS,
    { keys: /^(gateway|via|next-?hop)$/, fix: 'Rename it to next-hop-address.' },
    { keys: /^(interface|dev|device|next-hop-iface)$/, fix: 'Rename it to next-hop-interface.' },
    { keys: /^(to|dest)$/, fix: 'Rename it to destination.' },
  ],
};

const resolver: SchemaSection = {
  fields: {
    server: [textThat('an IP address', (text) => canonicalAddress(text.replace(/^(fe80:.*)%.+/i, '$1')))],
    search: [name],
  },
  uncheckedKeys: ['options'],
  mistakes: [
    TOP_LEVEL_KEYS,
    { keys: DNS.keys, fix: 'Rename it to server.' },
    { keys: /^(search-)?domains?$/, fix: 'Rename it to search.' },
  ],
};

function underConfig(config: Schema, innerKeys: RegExp): SchemaSection {
  return {
    fields: { config },
    uncheckedKeys: ['running'],
    mistakes: [TOP_LEVEL_KEYS, { keys: innerKeys, fix: 'Move it under config.' }],
  };
}

export const NMSTATE: SchemaSection = {
  fields: {
    interfaces: [link],
    routes: underConfig([route], /^(destination|next-hop-\w+)$/),
    'dns-resolver': underConfig(resolver, /^(servers?|search)$/),
  },
  uncheckedKeys: words('route-rules hostname ovs-db ovn description'),
  mistakes: [
    GATEWAY,
    DNS,
    INTERFACE_KEYS,
    { keys: /^config$/, fix: 'Indent it under routes or dns-resolver.' },
    {
      keys: /^(desiredState|network|spec)$/,
      fix: 'Remove this level, and put interfaces directly under networkConfig.',
    },
    { keys: /^(role|rootDeviceHints)$/, fix: 'Move it out, level with networkConfig.' },
  ],
};

export const LINK_TYPES =
  words(`ethernet bond vlan linux-bridge ovs-bridge ovs-interface dummy loopback veth vrf
  vxlan mac-vlan mac-vtap infiniband macsec ipsec xfrm hsr ipvlan ip-tunnel`);
