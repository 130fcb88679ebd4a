// Compares the NICs that a host's settings use with those that the node has.
import type { Finding, Location } from '../../../../src/built-in.js';
import type { ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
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
import { checkMacs } from './macs.js';
import { nicProblem, nicsOf, nicWithMac, type Fault, type NodeContext, type SeenNode } from './seen.js';

const NO_NETWORK = 'The host comes up without its network, and never joins the cluster.';
const LINK_FIX = 'Connect the NIC and switch on its port, or name the NIC that is connected.';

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

function nicFault(seen: SeenNode, { name, mac, nic }: NamedNic): Fault | undefined {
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
  const unknown = checkMacs(context);
  // If this is another machine, its NICs say nothing about the host's settings.
  if (unknown && !unknown.uncertainty) return [unknown];
  const configured = host && host.list !== 'vsphere' ? configuredNics(context, host) : [];
  return [...(unknown ? [unknown] : []), ...configured, ...bootNicLink(context)];
}
