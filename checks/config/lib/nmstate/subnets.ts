// The rules of config.nmstate for the gateways, subnets and DNS servers of a host that comes up.
import { linkNamed, type ConfiguredHost } from '../../../../src/cluster/nodes/host-networks.js';
import {
  liveAddresses,
  liveStacks,
  mayAutoConfigure,
  type Link,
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
function nodeOutsideCauses({ name, links }: ConfiguredHost): Violation['dependsOn'] {
  const addresses = liveAddresses(links).map(({ address }) => address);
  return ['networking.machineNetwork', ...(name ? [name] : addresses)].map((target) => ({
    check: 'config.machine-network',
    target,
    code: 'node-outside',
  }));
}

/** Why this address cannot be the gateway of the route, whatever the subnet's size. */
function whyUnusable(gateway: string, { destination }: StaticRoute, link: Link): Maybe<string> {
  const own = liveAddresses([link]);
  if (own.some(({ address }) => address === gateway)) return "is the host's own address";
  if (own.some(({ subnet }) => subnet && isNetworkOrBroadcast(subnet, gateway)))
    return "is its subnet's network or broadcast address";
  if (destination && destination.family !== familyOf(gateway))
    return `is not in the same address family as the route's destination, ${destination.cidr}`;
  return undefined;
}

/** Says nothing when the interface's subnets are not all known, as with DHCP. */
function whyUnreachable(gateway: string, link: Link, host: ConfiguredHost): Maybe<string> {
  const own = liveAddresses([link]);
  const subnets = own.flatMap(({ subnet }) => subnet ?? []);
  const usesDhcp = liveStacks([link]).some(
    ({ isDynamic, family }) => isDynamic && family === familyOf(gateway),
  );
  if (usesDhcp || own.length === 0 || subnets.length < own.length) return undefined;
  // A route without a gateway makes its destination directly reachable.
  const onLink = host.routes
    .filter((route) => !route.gateway)
    .flatMap(({ destination }) => destination ?? []);
  const isReachable = [...subnets, ...onLink].some((subnet) => subnet.contains(gateway));
  return !isReachable && `is outside its subnet, ${list(subnets.map(({ cidr }) => cidr))}`;
}

function badGateway(route: StaticRoute, { host, cluster }: HostContext): Maybe<Violation> {
  const link = linkNamed(host, route.link);
  // A link-local or all-zero gateway is in no subnet.
  if (!route.gateway || !link || /^(fe80:|[0.:]+$)/.test(route.gateway.address)) return undefined;
  const { address: gateway, location: at } = route.gateway;
  const subject = `The gateway ${gateway} of ${hostLabel(host)}`;
  const unusable = whyUnusable(gateway, route, link);
  if (unusable) return { at, message: `${subject} ${unusable}.` };
  const unreachable = whyUnreachable(gateway, link, host);
  if (!unreachable) return undefined;
  // If the gateway is in the machine network and the host is not, the host's address is the mistake.
  const isInside = (address: string): boolean =>
    cluster.networks.machine.some((each) => each.contains(address));
  const isHostOutside = isInside(gateway) && !liveAddresses([link]).some(({ address }) => isInside(address));
  return {
    at,
    message: `${subject} ${unreachable}.`,
    dependsOn: isHostOutside ? nodeOutsideCauses(host) : [],
  };
}

export const SUBNET_RULES: HostRule[] = [
  {
    code: 'bad-gateway',
    source: 'RFC 1122: 3.3.1',
    consequence: 'The host has no route out of its subnet, and never joins the cluster.',
    fix: "Name the router of the host's own subnet, or correct the address or its prefix length.",
    find: eachRoute((route, context) => {
      const found = badGateway(route, context);
      const isSecondaryRoute = route.destination !== undefined && route.destination.prefix > 0;
      return (
        found && {
          ...found,
          survivable: isSecondaryRoute ? 'The host comes up without that route.' : undefined,
        }
      );
    }),
  },
  {
    code: 'subnets-overlap',
    source: 'assisted-service: nonOverlappingSubnets',
    fix: 'Bond the interfaces, or give each its own subnet.',
    when: isAgent,
    find({ host, cluster }) {
      const links = host.links.filter(({ type }) => ['ethernet', 'bond', 'vlan'].includes(type));
      const subnets = links.flatMap((link) =>
        liveAddresses([link])
          .filter(({ address }) => isRoutable(address) && !address.startsWith('169.254.'))
          .flatMap(({ subnet, location }) => (subnet ? { ...subnet, link, location } : [])),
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
      'The host asks its other DNS servers.',
    fix: "Name the site's DNS server, not the local resolver of another machine.",
    find: ({ host }) =>
      host.nameservers.map(
        ({ address, location: at }) =>
          leadsToSelf(address) && {
            at,
            message: `The DNS server ${address} of ${hostLabel(host)} is the host itself.`,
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
          message: `${hostLabel(host)} has no DNS server, and gets none from DHCP.`,
          fix: `List one under ${keys.join('.')}.`,
        }
      );
    },
  },
];
