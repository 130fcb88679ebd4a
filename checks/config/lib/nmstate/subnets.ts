// The rules of config.nmstate for the gateways, subnets and nameservers of a host that comes up.
import { linkNamed, type ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import {
  liveAddresses,
  liveStacks,
  mayAutoConfigure,
  type StaticRoute,
} from '../../../../src/cluster/nodes/nmstate.js';
import { child } from '../../../../src/config/yaml-node.js';
import {
  earlierOverlaps,
  familyOf,
  isNetworkOrBroadcast,
  isRoutable,
  leadsToSelf,
} from '../../../../src/util/addresses.js';
import { list } from '../../../shared/words.js';
import { isAgent } from '../conditions.js';
import type { Maybe, Violation } from '../rules.js';
import {
  configuresMainNic,
  eachRoute,
  hasAddress,
  hostLabel,
  type HostContext,
  type HostRule,
} from './host-rules.js';

/** The targets under which config.machine-network may report the host. */
function astrayCauses({ name, links }: ConfiguredHost): Violation['dependsOn'] {
  const addresses = liveAddresses(links).map(({ address }) => address);
  return ['networking.machineNetwork', ...(name ? [name] : addresses)].map((target) => ({
    check: 'config.machine-network',
    target,
    code: 'node-outside',
  }));
}

function badGateway(
  { gateway, destination, link: name }: StaticRoute,
  { host, cluster }: HostContext,
): Maybe<Violation> {
  const link = linkNamed(host, name);
  if (!gateway || !link || /^(fe80:|[0.:]+$)/.test(gateway.address)) return undefined;
  const { address: hop, location: at } = gateway;
  const own = liveAddresses([link]);
  const subject = `The gateway ${hop} of ${hostLabel(host)}`;
  if (own.some(({ address }) => address === hop))
    return { at, message: `${subject} is the host's own address.` };
  if (own.some(({ subnet }) => subnet && isNetworkOrBroadcast(subnet, hop)))
    return { at, message: `${subject} is its subnet's network or broadcast address.` };
  if (destination && destination.family !== familyOf(hop))
    return { at, message: `${subject} is of another family than its destination, ${destination.cidr}.` };
  const subnets = own.flatMap(({ subnet }) => subnet ?? []);
  const onLink = host.routes.flatMap((route) => (!route.gateway && route.destination) || []);
  const isDynamic = liveStacks([link]).some((stack) => stack.isDynamic && stack.family === familyOf(hop));
  if (isDynamic || own.length === 0 || subnets.length < own.length) return undefined;
  const isInside = (address: string): boolean =>
    cluster.networks.machine.some((each) => each.contains(address));
  const isHostAstray = isInside(hop) && !own.some(({ address }) => isInside(address));
  return (
    ![...subnets, ...onLink].some((subnet) => subnet.contains(hop)) && {
      at,
      message: `${subject} lies outside its subnet, ${list(subnets.map(({ cidr }) => cidr))}.`,
      dependsOn: isHostAstray ? astrayCauses(host) : [],
    }
  );
}

export const SUBNET_RULES: HostRule[] = [
  {
    code: 'bad-gateway',
    source: 'RFC 1122: 3.3.1',
    consequence: 'The host has no way out of its subnet, and never joins the cluster.',
    fix: "Name the router of the host's own subnet, or correct the address or its prefix length.",
    find: eachRoute((route, context) => {
      const found = badGateway(route, context);
      const isSide = route.destination !== undefined && route.destination.prefix > 0;
      return found && { ...found, survivable: isSide ? 'The host comes up without that route.' : undefined };
    }),
  },
  {
    code: 'subnets-overlap',
    source: 'assisted-service: nonOverlappingSubnets',
    fix: 'Bond the interfaces, or give each a subnet of its own.',
    when: isAgent,
    find({ host, cluster }) {
      const subnets = host.links.flatMap((link) =>
        liveAddresses([link]).flatMap(({ address, subnet, location }) =>
          subnet &&
          isRoutable(address) &&
          !address.startsWith('169.254.') &&
          ['ethernet', 'bond', 'vlan'].includes(link.type)
            ? { ...subnet, link, location }
            : [],
        ),
      );
      return [...earlierOverlaps(subnets)].map(
        ([{ link, cidr, family, location }, other]) =>
          link.name !== other.link.name &&
          cluster.networks.machine.some((network) => network.family === family) && {
            at: location,
            message: `On ${hostLabel(host)}, ${cidr} of ${link.name} overlaps ${other.cidr} of ${other.link.name}.`,
          },
      );
    },
  },
  {
    code: 'bad-nameserver',
    source: 'docs: Networking requirements',
    survivable: ({ host }) =>
      (mayAutoConfigure(host.links, 'auto-dns') ||
        host.nameservers.some(({ address }) => !leadsToSelf(address))) &&
      'The host asks its other nameservers.',
    fix: "Name the site's DNS server, not the local resolver of another machine.",
    find: ({ host }) =>
      host.nameservers.map(
        ({ address, location: at }) =>
          leadsToSelf(address) && {
            at,
            message: `The nameserver ${address} of ${hostLabel(host)} is the host itself.`,
          },
      ),
  },
  {
    code: 'no-nameserver',
    source: 'docs: Networking requirements',
    consequence: 'The host cannot look up the API or a registry.',
    when: (context) => configuresMainNic(context) && hasAddress(context.host),
    find({ host }) {
      const keys = host.list === 'vsphere' ? ['nameservers'] : ['dns-resolver', 'config', 'server'];
      const { tree, at } = child(host.yaml, ...keys);
      const isEmpty = !tree || (tree.kind === 'list' && tree.items.length === 0);
      return (
        isEmpty &&
        host.nameservers.length === 0 &&
        !mayAutoConfigure(host.links, 'auto-dns') && {
          at,
          message: `${hostLabel(host)} has no nameserver, and gets none from DHCP.`,
          fix: `List one under ${keys.join('.')}.`,
        }
      );
    },
  },
];
