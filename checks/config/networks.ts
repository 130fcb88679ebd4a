import { defineBuiltIn, type Cluster, type Network } from '../../src/built-in.js';
import { groupBy } from '../../src/util/lists.js';
import { orPass } from '../shared/findings.js';
import { PLUGIN_RULES } from './lib/networks/plugin.js';
import { networkType, RANGE_RULES } from './lib/networks/ranges.js';
import { applyRules, codesOf, type Maybe, type Row, type Rule, type Violation } from './lib/rules.js';

const SERVICE = 'networking.serviceNetwork';
const IPV6_PLATFORMS = ['baremetal', 'vsphere', 'openstack', 'nutanix', 'none', 'external'];
const ADDRESS_BITS = { 4: 32, 6: 128 };
const SHORTEST_SERVICE_PREFIX = { 4: 12, 6: 108 };
const USUAL_HOST_PREFIX = { 4: 23, 6: 64 };

interface PodRange extends Network {
  hostPrefix?: number;
  hostPrefixPath: string;
}

/** Whether the network plugin is known to cut the pod ranges into a subnet for each node. */
function usesHostPrefix(cluster: Cluster): boolean {
  return ['ovnkubernetes', 'openshiftsdn'].includes(networkType(cluster));
}

function podRanges(cluster: Cluster): PodRange[] {
  const { clusterNetwork = [], clusterNetworks = [] } = cluster.config.networking ?? {};
  const entries = clusterNetwork.length > 0 ? clusterNetwork : clusterNetworks;
  return cluster.networks.pod.map((network) => {
    const { path } = network.location;
    const entry = entries[Number(/\[(\d+)\]/.exec(path)?.[1])];
    if (!entry) return { ...network, hostPrefix: USUAL_HOST_PREFIX[4], hostPrefixPath: path };
    const fromLength = entry.hostSubnetLength && ADDRESS_BITS[network.family] - entry.hostSubnetLength;
    return {
      ...network,
      hostPrefix: entry.hostPrefix ?? fromLength,
      hostPrefixPath: path.replace(/cidr$/, 'hostPrefix'),
    };
  });
}

function hasValidHostPrefix(range: PodRange): range is PodRange & { hostPrefix: number } {
  const { family, prefix, hostPrefix } = range;
  if (hostPrefix === undefined || hostPrefix < prefix) return false;
  return family === 4 ? hostPrefix <= 30 : hostPrefix === 64;
}

const SIZE_RULES: Rule[] = [
  {
    code: 'too-large',
    source: 'installer: ServiceSubnetCIDR',
    fix: 'Use a smaller range.',
    find: ({ cluster }) =>
      cluster.networks.service.map(({ cidr, family, prefix, location }) => {
        const shortest = SHORTEST_SERVICE_PREFIX[family];
        return (
          prefix < shortest && {
            at: location,
            message: `The service network ${cidr} may be no larger than /${shortest}.`,
          }
        );
      }),
  },
  {
    code: 'host-prefix',
    source: 'installer: validateClusterNetwork',
    restsOn: ['networking.clusterNetworks[].hostSubnetLength'],
    find: ({ cluster }) =>
      podRanges(cluster)
        .filter((range) => !hasValidHostPrefix(range))
        // With another plugin it may be left out, and has no upper limit for IPv4.
        .filter(
          ({ family, hostPrefix = 0 }) =>
            usesHostPrefix(cluster) || (hostPrefix !== 0 && (family === 6 || hostPrefix <= 30)),
        )
        .map(({ cidr, family, prefix, hostPrefix, hostPrefixPath }) => ({
          at: hostPrefixPath,
          message: `${cidr} needs a hostPrefix ${family === 4 ? `from ${prefix} to 30` : 'of 64'}, and has ${hostPrefix ?? 'none'}.`,
          fix: `The usual value is ${USUAL_HOST_PREFIX[family]}.`,
        })),
  },
  {
    code: 'host-prefix',
    source: 'installer: validateClusterNetwork',
    releases: { from: '4.19' },
    fix: 'Make them agree.',
    find({ cluster }) {
      const ranges = podRanges(cluster).filter((range) => range.family === 4 && hasValidHostPrefix(range));
      const message = 'Every IPv4 range of clusterNetwork must have the same hostPrefix.';
      return ranges.map(
        ({ hostPrefix, hostPrefixPath }) =>
          hostPrefix !== ranges[0]?.hostPrefix && { at: hostPrefixPath, message },
      );
    },
  },
  {
    code: 'host-prefix',
    source: 'assisted-service: VerifyClusterCidrSize',
    fix: 'The usual value is 23.',
    when: ({ cluster }) => cluster.method === 'agent' && usesHostPrefix(cluster),
    find: ({ cluster }) =>
      podRanges(cluster)
        .filter(hasValidHostPrefix)
        .filter(({ family, hostPrefix }) => family === 4 && hostPrefix > 25)
        .map(({ hostPrefixPath }) => ({
          at: hostPrefixPath,
          message: 'An agent install needs a hostPrefix of at most 25.',
        })),
  },
  {
    code: 'too-few-subnets',
    source: 'docs: Network configuration parameters',
    fix: 'Use a larger range, or a higher hostPrefix.',
    when: ({ cluster }) => usesHostPrefix(cluster),
    find({ cluster }) {
      const nodes =
        cluster.replicas.controlPlane + cluster.replicas.workers + (cluster.config.arbiter?.replicas ?? 0);
      // assisted-service's VerifyClusterCidrSize asks for at least four, unless the node is alone.
      const needed = cluster.method === 'agent' && nodes > 1 ? Math.max(nodes, 4) : nodes;
      return [...groupBy(podRanges(cluster), ({ family }) => `IPv${family}`)].map(([family, ranges]) => {
        const valid = ranges.filter(hasValidHostPrefix);
        if (valid.length < ranges.length) return undefined;
        const room = valid.reduce((sum, { hostPrefix, prefix }) => sum + 2 ** (hostPrefix - prefix), 0);
        const message = `The ${family} pod network has room for ${room} nodes, and the cluster ${needed > nodes ? 'needs room for' : 'has'} ${needed}.`;
        return room < needed && { at: ranges[0].location, message };
      });
    },
  },
];

function allowsIpv6({ platform, networks, config }: Cluster): boolean {
  if (platform === 'unknown' || IPV6_PLATFORMS.includes(platform)) return true;
  return networks.families.length === 2 && (platform === 'azure' || Boolean(config.platform?.aws?.ipFamily));
}

function lackingFamily({ networks }: Cluster, field: string, ranges: Network[]): Maybe<Violation> {
  const lacking = networks.families.find((family) => !ranges.some((range) => range.family === family));
  if (ranges.length === 0 || lacking === undefined) return undefined;
  return {
    at: `networking.${field}`,
    message: `The service network has IPv${lacking}, but ${field} does not.`,
  };
}

/** The service network alone decides the cluster's families. */
const SERVICE_FAMILY_RULES: Rule[] = [
  {
    code: 'families',
    source: 'installer: validateNetworkingIPVersion',
    fix: 'Remove the other.',
    find: ({ cluster: { networks } }) =>
      networks.service.length > networks.families.length && {
        at: SERVICE,
        message: 'There may be only one service network for each address family.',
      },
  },
  {
    code: 'families',
    source: 'installer: validateNetworkingIPVersion',
    fix: 'Use IPv4 alone.',
    when: ({ cluster }) => cluster.networks.families.includes(6),
    find: ({ cluster }) =>
      !allowsIpv6(cluster) && {
        at: SERVICE,
        message: `The installer does not support this use of IPv6 on ${cluster.platform}.`,
      },
  },
  {
    code: 'families',
    source: 'installer: validateNetworkEntryOrder',
    fix: 'Put it first in all three networks.',
    when: ({ cluster }) => cluster.platform === 'nutanix' && cluster.networks.families.length === 2,
    find: ({ cluster: { networks } }) =>
      [networks.service, networks.machine, networks.pod].some(
        (ranges) => ranges[0]?.family === 6 && ranges.some(({ family }) => family === 4),
      ) && { at: SERVICE, message: 'On nutanix, IPv4 must come first.' },
  },
];

const RULES: Row[] = [
  ...RANGE_RULES,
  ...SIZE_RULES,
  { firstOf: SERVICE_FAMILY_RULES },
  {
    code: 'families',
    source: 'installer: validateNetworkingIPVersion',
    dependsOn: [{ check: 'config.networks', target: SERVICE, code: 'families' }],
    fix: 'Give all three networks the same families.',
    when: ({ cluster }) => cluster.networks.service.length > 0,
    find({ cluster }) {
      const { machine, pod, families } = cluster.networks;
      const inMachines = cluster.platform !== 'aws' && lackingFamily(cluster, 'machineNetwork', machine);
      // The installer compares them only for dual stack. The network operator always compares the pods'.
      const uncertainty =
        families.length < 2
          ? 'The installer accepts it, and the nodes may have addresses that it does not list.'
          : undefined;
      return [inMachines && { ...inMachines, uncertainty }, lackingFamily(cluster, 'clusterNetwork', pod)];
    },
  },
  {
    code: 'families',
    source: 'cluster-network-operator: validateOVNKubernetes',
    consequence: 'The installer accepts it, but the network operator does not, and no node turns ready.',
    survivable: ({ cluster }) =>
      !usesHostPrefix(cluster) &&
      'The service network decides the families, so the cluster is not dual-stack.',
    fix: 'Give all three networks the same families.',
    // config.machine-network holds an agent install to this.
    when: ({ cluster }) => cluster.method !== 'agent' && cluster.networks.service.length === 1,
    find: ({ cluster: { networks } }) =>
      new Set(networks.pod.map(({ family }) => family)).size === 2 && {
        at: SERVICE,
        message: `clusterNetwork has both families, but serviceNetwork has only IPv${networks.families[0]}.`,
      },
  },
  ...PLUGIN_RULES,
];

export default defineBuiltIn({
  id: 'config.networks',
  title: 'The machine, pod and service networks fit together',
  consequence: 'The installer refuses the file, or pods and services cannot be reached.',
  offline: true,
  misreadCodes: ['bad-cidr'],
  codes: codesOf(RULES),
  explain: {
    does: "Checks that the ranges are well formed and overlap neither each other nor OVN's own, that hostPrefix leaves a subnet for every node, that the address families agree, and that the network type and its settings can work.",
    fix: 'Move the pod and service ranges to addresses that the site does not use.',
    waive: "When you move OVN's ranges with a manifest of your own.",
  },
  run: (context) =>
    orPass(applyRules(RULES, context), 'networking', 'The ranges are sound and do not overlap.'),
});
