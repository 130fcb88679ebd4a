// Compares the MACs and NIC names in the inputs with the NICs that a node has.
import type { Finding, Location } from '../../../../src/built-in.js';
import { configuredHosts, type ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import {
  defaultRoutes,
  isUp,
  liveAddresses,
  mayAutoConfigure,
} from '../../../../src/cluster/nodes/nmstate.js';
import { child, textOf } from '../../../../src/config/yaml-node.js';
import type { LiveInterface } from '../../../../src/probes/node/network.js';
import { distinct } from '../../../../src/util/lists.js';
import { canonicalMac } from '../../../../src/util/macs.js';
import { list } from '../../../shared/words.js';
import { locateInHost, macsOfHost } from '../configured-host.js';
import { problem, type NodeContext, type SeenNode } from './seen.js';

const MOST_NICS_NAMED = 8;
const NO_NETWORK = 'The host comes up without its network, and never joins the cluster.';
const UNKNOWN_HOST = 'The machine is not recognised as this host, and the install waits for it.';
const MAC_FIX = "Write the MAC of the node's NIC, or boot the right machine with this address.";
const LINK_FIX = 'Connect the NIC and switch on its port, or name the NIC that is connected.';

function nicsOf({ network }: SeenNode): LiveInterface[] {
  return network.interfaces.filter(({ isStacked, macs }) => !isStacked && macs.length > 0);
}

/** A bond's ports all use one MAC, so a NIC's permanent MAC counts first. */
function nicWithMac(seen: SeenNode, mac: string): LiveInterface | undefined {
  return (
    nicsOf(seen).find(({ macs }) => macs[0] === mac) ??
    seen.network.interfaces.find(({ macs }) => macs.includes(mac))
  );
}

function nicProblem(seen: SeenNode, subject: string, finding: Parameters<typeof problem>[2]): Finding {
  const nics = nicsOf(seen).map(
    ({ name, macs, lacksLink }) => `${name} (${macs[0]}${lacksLink ? ', no link' : ''})`,
  );
  const message = `${finding.message} It has ${list(nics, MOST_NICS_NAMED)}.`;
  return problem(seen, subject, { ...finding, message, reproduce: 'ip link' });
}

/** The MACs by which one input knows the node. Any one of them is enough. */
interface MacClaim extends Pick<Finding, 'consequence' | 'uncertainty' | 'dependsOn'> {
  by: string;
  macs: (string | undefined)[];
  location?: Location;
}

/** A reservation may have several MACs or a pattern, and the node's source has only the first. */
function isLeasedToNode({ siteFiles, seen }: NodeContext): boolean {
  return nicsOf(seen).some(
    ({ macs: [mac = ''] }) =>
      siteFiles.dhcp?.leaseFor({ mac, as: 'system' }, seen.address)?.address?.value === seen.address,
  );
}

/** Those that stop the install come first. */
function macClaims(context: NodeContext): MacClaim[] {
  const { node, host } = context.seen;
  const from = (kind: string): Pick<MacClaim, 'macs' | 'location'> => {
    const sources = node.sources.filter((source) => source.kind === kind);
    return { macs: sources.map(({ mac }) => mac), location: sources[0]?.location };
  };
  return [
    {
      by: 'agent-config.yaml',
      macs: (host?.nics ?? []).map(({ macAddress }) => macAddress),
      location: host && locateInHost(context, host, 'interfaces'),
      consequence: UNKNOWN_HOST,
    },
    {
      by: 'bootMACAddress',
      macs: [host?.bootMACAddress],
      location: host && locateInHost(context, host, 'bootMACAddress'),
      consequence: UNKNOWN_HOST,
    },
    {
      by: 'Its DHCP reservation',
      ...(isLeasedToNode(context) ? { macs: [] } : from('dhcp')),
      consequence: 'DHCP does not give the machine its address, its name or its boot menu.',
      uncertainty: 'The installed node may get its address without the reservation, as the live one did.',
      dependsOn: [{ check: 'boot.dhcp', target: node.label }],
    },
    {
      by: 'The settings file',
      ...from('settings'),
      consequence: 'A DHCP reservation or a boot menu for that MAC does not apply to the machine.',
      uncertainty: 'Either the MAC is wrong, or another machine has this address.',
    },
  ];
}

function unknownMacs(context: NodeContext): Finding[] {
  const { seen, all } = context;
  return macClaims(context).flatMap(({ by, macs: written, ...rest }) => {
    const macs = distinct(written.flatMap((mac = '') => canonicalMac(mac) ?? []));
    if (macs.length === 0 || macs.some((mac) => nicWithMac(seen, mac))) return [];
    const owner = all.find((other) => macs.some((mac) => nicWithMac(other, mac)));
    return nicProblem(seen, 'mac', {
      ...rest,
      code: 'wrong-mac',
      message: `${by} gives ${seen.node.label} the MAC ${list(macs, 4)}, but the machine at ${seen.address} has no such NIC${owner ? `; the one at ${owner.address} has` : ''}.`,
      fix: MAC_FIX,
    });
  });
}

/** A wrong MAC unties a host on DHCP from its node. If the config lists every machine, the node is one of the hosts left over. */
function unlistedMachine(context: NodeContext): Finding[] {
  const { seen, all, cluster } = context;
  const { label, role } = seen.node;
  if (seen.host || role === 'bootstrap' || cluster.method === 'upi') return [];
  const hosts = configuredHosts(context);
  if (hosts.length < cluster.replicas.controlPlane + cluster.replicas.workers) return [];
  const taken = all.map(({ host }) => host?.location.path);
  const left = hosts.filter(
    (host) => !taken.includes(host.location.path) && (!role || (host.role || role) === role),
  );
  const macs = left.flatMap(macsOfHost);
  if (macs.length === 0) return [];
  return [
    nicProblem(seen, 'mac', {
      code: 'wrong-mac',
      location: left[0]?.location,
      message: `No host in the config has a MAC of ${label}, and no node that was reached has ${list(macs, 4)}.`,
      uncertainty: 'The machine may not be meant for this install.',
      consequence: UNKNOWN_HOST,
      fix: MAC_FIX,
    }),
  ];
}

/** The NICs, by their names in networkConfig, that carry the traffic of these interfaces. */
function nicNamesUnder(host: ConfiguredHost, tops: string[]): string[] {
  const names = new Set(tops);
  const up = host.links.filter(isUp);
  for (const name of names) {
    const below = up.flatMap((link) => {
      if (link.name === name) return [...link.ports, link.base].map(textOf);
      return textOf(child(link.yaml, 'controller')) === name ? link.name : [];
    });
    for (const each of below.filter(Boolean)) names.add(each);
  }
  // A port or a VLAN's base needs no entry of its own.
  return [...names].filter((name) =>
    host.links.every((link) => link.name !== name || (isUp(link) && link.type === 'ethernet')),
  );
}

function mainLinkNames({ cluster, seen }: NodeContext, host: ConfiguredHost): string[] {
  if (!seen.isConfigured) return [];
  const isInside = (address: string): boolean =>
    cluster.networks.machine.some((each) => each.contains(address));
  const choices = [
    host.links.filter((link) => liveAddresses([link]).some(({ address }) => isInside(address))),
    host.links.filter(({ name }) => defaultRoutes(host).some(({ link }) => link === name)),
    host.links.filter((link) => mayAutoConfigure([link])),
  ];
  return (choices.find((links) => links.length > 0) ?? []).map(({ name }) => name);
}

/** A name in networkConfig or in the host's interfaces list, and the NIC that the install will take for it. */
interface NamedNic {
  name: string;
  mac?: string;
  nic?: LiveInterface;
  location: Location;
}

/** The agent method replaces a name with that of the NIC that has its MAC. If none has, the name stays. */
function findNic({ cluster, seen }: NodeContext, host: ConfiguredHost, name: string): NamedNic {
  const yaml = host.links.find((link) => link.name === name)?.yaml;
  const isByMac = yaml !== undefined && textOf(child(yaml, 'identifier')) === 'mac-address';
  const givesMac = yaml && (isByMac || (cluster.method === 'agent' && host.list === 'baremetal'));
  const written = givesMac
    ? textOf(child(yaml, 'mac-address'))
    : host.nics.find((nic) => nic.name === name)?.macAddress;
  const mac = canonicalMac(written ?? '');
  const byName = isByMac ? undefined : seen.network.interfaces.find((nic) => nic.name === name);
  return { name, mac, nic: nicWithMac(seen, mac ?? '') ?? byName, location: yaml?.at ?? host.location };
}

function nicFault(seen: SeenNode, { name, mac, nic }: NamedNic): Parameters<typeof problem>[2] | undefined {
  const { label } = seen.node;
  if (mac && !nic?.macs.includes(mac))
    return {
      code: 'wrong-mac',
      message: `${name} of ${label} is given the MAC ${mac}, but the node has no such NIC.`,
      fix: 'Write the MAC of the NIC that is meant.',
    };
  if (!nic)
    return {
      code: 'no-such-nic',
      message: `The networkConfig of ${label} uses ${name}, but the node has no such NIC.`,
      uncertainty: seen.network.isFedora
        ? 'The live system is Fedora, which may name a NIC differently.'
        : undefined,
      fix: "Use the node's own name for the NIC in networkConfig.",
    };
  const message = `The networkConfig of ${label} uses ${nic.name}, which has no link.`;
  return nic.lacksLink ? { code: 'no-link', message, fix: LINK_FIX } : undefined;
}

/** The live system shows which NIC is on the node's network. */
function addressOnOtherNic({ seen }: NodeContext, main: NamedNic[]): Finding[] {
  const holder = nicsOf(seen).find(({ addresses }) =>
    addresses.some(({ address }) => address === seen.address),
  );
  if (!holder || !main[0] || main.some(({ nic }) => nic === holder)) return [];
  const used = list(main.flatMap(({ nic }) => nic?.name ?? []));
  return [
    nicProblem(seen, 'address', {
      code: 'other-nic',
      location: main[0].location,
      message: `${seen.node.label} is reached at ${seen.address} on ${holder.name}, but its networkConfig uses ${used}.`,
      uncertainty: 'Both may lead to that network.',
      consequence: NO_NETWORK,
      fix: 'Name the NIC that is on that network, or boot the live system with the address on the configured one.',
    }),
  ];
}

function configuredNics(context: NodeContext, host: ConfiguredHost): Finding[] {
  const { seen } = context;
  const find = (name: string): NamedNic => findNic(context, host, name);
  const used = nicNamesUnder(
    host,
    host.links.filter(isUp).map(({ name }) => name),
  );
  const main = nicNamesUnder(host, mainLinkNames(context, host)).map(find);
  const comesUp = main.length === 0 || main.some(({ nic }) => nic && !nic.lacksLink);
  const names = distinct([...used, ...host.nics.flatMap(({ name }) => name || [])]);
  const faults = names.map(find).flatMap((each) => {
    const fault = nicFault(seen, each);
    if (!fault || (fault.code !== 'wrong-mac' && !used.includes(each.name))) return [];
    const isFatal = !comesUp && main.some(({ name }) => name === each.name);
    return nicProblem(seen, `nic ${each.name}`, {
      ...fault,
      location: each.location,
      consequence: NO_NETWORK,
      ...(!isFatal && {
        survivable: 'The host still reaches the machine network, but what rests on this NIC does not work.',
        uncertainty: undefined,
      }),
    });
  });
  return comesUp ? [...faults, ...addressOnOtherNic(context, main)] : faults;
}

function bootNicLink(context: NodeContext): Finding[] {
  const { seen, cluster } = context;
  const nic = nicWithMac(seen, canonicalMac(seen.host?.bootMACAddress ?? '') ?? '');
  if (!nic?.lacksLink || !cluster.networks.provisioning) return [];
  return [
    nicProblem(seen, 'boot nic', {
      code: 'no-link',
      message: `The bootMACAddress of ${seen.node.label} is that of ${nic.name}, which has no link.`,
      uncertainty: 'The host may boot from virtual media, over another NIC.',
      consequence: 'The host cannot boot from the provisioning network.',
      fix: LINK_FIX,
    }),
  ];
}

export function checkNics(context: NodeContext): Finding[] {
  const { host } = context.seen;
  const [unknown] = [...unknownMacs(context), ...unlistedMachine(context)];
  // If this is another machine, its NICs say nothing about the host's settings.
  if (unknown && !unknown.uncertainty) return [unknown];
  const configured = host && host.list !== 'vsphere' ? configuredNics(context, host) : [];
  return [...(unknown ? [unknown] : []), ...configured, ...bootNicLink(context)];
}
