// The rules of node.network for a node's addresses, subnets and default route.
// config.machine-network and config.nmstate judge what the inputs say, so these judge what only the node can show.
import type { Cause, Finding } from '../../../../src/built-in.js';
import { liveAddresses } from '../../../../src/cluster/nodes/nmstate.js';
import type { LiveAddress } from '../../../../src/probes/node/network.js';
import { earlierOverlaps, type Range } from '../../../../src/util/addresses.js';
import { list } from '../../../shared/words.js';
import { problem, type NodeContext, type SeenNode } from './seen.js';

const NO_STATIC_ROUTE: Cause = { check: 'config.nmstate', code: 'no-default-route' };
const PREFIX_FIX = 'Correct the netmask that DHCP or ip= gives the node, or the subnet in the config.';

function addressesOf({ network }: SeenNode): LiveAddress[] {
  return network.interfaces.flatMap(({ addresses }) => addresses);
}

/** DHCPv6 gives an address without its subnet. */
function subnetIn(seen: SeenNode, network: Range): Range | undefined {
  return addressesOf(seen).find(({ address, subnet }) => network.contains(address) && subnet.prefix < 128)
    ?.subnet;
}

export function checkDefaultRoute({ seen, cluster }: NodeContext): Finding[] {
  const { node, network, isConfigured } = seen;
  const { families } = cluster.networks;
  if (network.routedFamilies?.some((family) => families.includes(family)) !== false) return [];
  return [
    problem(seen, 'route', {
      code: 'no-default-route',
      message: `${node.label} has no default route through a gateway.`,
      consequence:
        "The node reaches nothing beyond its subnet, and the cluster's network does not start on it.",
      uncertainty: isConfigured
        ? "The installed node gets the config's network settings, so only the live system may lack one."
        : undefined,
      fix: 'Give the node its gateway, by DHCP or in ip=, and boot it again.',
      reproduce: `ip -${families[0] ?? 4} route show default`,
      cutsNodeOff: true,
      dependsOn: [{ check: 'boot.dhcp', target: 'routers' }, ...(isConfigured ? [NO_STATIC_ROUTE] : [])],
    }),
  ];
}

function staticPrefixes({ seen }: NodeContext): Finding[] {
  return liveAddresses(seen.host?.links ?? []).flatMap(({ address, subnet, location }) => {
    const live = addressesOf(seen).find((each) => each.address === address && each.subnet.prefix < 128);
    if (!live || !subnet || live.subnet.prefix === subnet.prefix) return [];
    return problem(seen, `prefix ${address}`, {
      code: 'wrong-prefix',
      location,
      message: `${seen.node.label} will have ${subnet.cidr}, but ${live.isLeased ? 'DHCP gives it' : 'its live system has'} ${live.subnet.cidr}.`,
      survivable:
        "The install uses the config's prefix. If that is the wrong one, the node misses some of its neighbours.",
      fix: PREFIX_FIX,
    });
  });
}

/** On dual stack, the inputs often name only one of a node's two addresses. */
function missingFamily({ seen, cluster }: NodeContext): Finding[] {
  const { machine, families } = cluster.networks;
  const own = addressesOf(seen);
  const inside = machine.filter((network) => own.some(({ address }) => network.contains(address)));
  const isAgent = cluster.method === 'agent';
  const needsInside = isAgent && (cluster.balancer === 'cluster' || cluster.singleNode);
  const present = needsInside ? inside : own.map(({ subnet }) => subnet);
  const lacking = machine.filter(
    ({ family }) => families.includes(family) && !present.some((each) => each.family === family),
  );
  if (inside.length === 0 || !lacking[0]) return [];
  const isLeased = own.some((each) => each.address === seen.address && each.isLeased);
  return [
    problem(seen, `IPv${lacking[0].family}`, {
      code: 'no-address',
      message: `${seen.node.label} needs an address in ${list(lacking.map(({ cidr }) => cidr))}, but has only ${list(own.map(({ address }) => address))}.`,
      consequence: 'The node cannot join a dual-stack cluster.',
      uncertainty: isLeased
        ? undefined
        : 'The installed node may get an address that the live one was not given.',
      fix: 'Give the node an address of each family: by DHCP, by router advertisements or statically.',
    }),
  ];
}

function wrongPrefix({ seen, all, cluster }: NodeContext, network: Range): Finding[] {
  const { label, role } = seen.node;
  const subnet = subnetIn(seen, network);
  if (!subnet || subnet.prefix === network.prefix) return [];
  const base = { code: 'wrong-prefix', fix: PREFIX_FIX };
  const subject = `prefix ${network.cidr}`;
  const vip = cluster.vips.api.find(({ address }) => network.contains(address))?.address;
  // Outside the agent method, workers may be in other subnets.
  const holdsVip = cluster.balancer === 'cluster' && (cluster.method === 'agent' || role === 'master');
  if (holdsVip && vip && !subnet.contains(vip)) {
    const message = `${label} has ${subnet.cidr}, so the API VIP ${vip} is outside its subnet.`;
    const consequence = 'The node cannot take the VIP, and the agent method refuses it.';
    return [problem(seen, subject, { ...base, message, consequence })];
  }
  // machineNetwork may span several subnets, unless another node shows that it is one.
  const witness = all.find((other) => subnetIn(other, network)?.prefix === network.prefix);
  if (!witness && !(holdsVip && vip && cluster.method === 'agent')) return [];
  return [
    problem(seen, subject, {
      ...base,
      message: `${label} has ${subnet.cidr}, but machineNetwork is ${network.cidr}${witness ? `, as ${witness.node.label} has it` : ''}.`,
      survivable:
        'The install usually finishes, but the node may miss some of its neighbours, or reach them only through the router.',
    }),
  ];
}

function overlappingSubnets({ seen, cluster }: NodeContext): Finding[] {
  if (cluster.method !== 'agent') return [];
  const subnets = seen.network.interfaces.flatMap(({ name, addresses }) =>
    addresses.map(({ subnet }) => ({ ...subnet, name })),
  );
  const [one, other] =
    [...earlierOverlaps(subnets)].find(
      ([a, b]) => a.name !== b.name && cluster.networks.families.includes(a.family),
    ) ?? [];
  if (!one || !other) return [];
  return [
    problem(seen, 'subnets', {
      code: 'subnets-overlap',
      message: `On ${seen.node.label}, ${one.cidr} of ${one.name} overlaps ${other.cidr} of ${other.name}.`,
      consequence: 'assisted-service refuses the host after it has booted.',
      fix: "In the host's networkConfig, bond the interfaces or switch one off.",
    }),
  ];
}

export function checkAddresses(context: NodeContext): Finding[] {
  if (context.seen.isConfigured) return staticPrefixes(context);
  return [
    ...missingFamily(context),
    ...context.cluster.networks.machine.flatMap((network) => wrongPrefix(context, network)),
    ...overlappingSubnets(context),
  ];
}
