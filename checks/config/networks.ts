import { isIP } from 'node:net';
import { defineBuiltIn, type Cluster, type Network } from '../../src/built-in.js';
import { configFindings, isAtLeast, valueAt, type ConfigFindings } from './lib/config-findings.js';
import { SERVICE_NETWORK_DARK } from '../shared/symptoms.js';
import { step } from '../shared/words.js';

const LISTS = ['machineNetwork', 'clusterNetwork', 'clusterNetworks'] as const;
const IPV6_PLATFORMS = ['baremetal', 'vsphere', 'openstack', 'nutanix', 'none', 'external'];

function allOf({ networks }: Cluster): Network[] {
  return [...networks.machine, ...networks.service, ...networks.pod];
}

function networkType({ config }: Cluster): string {
  return (config.networking?.networkType ?? config.networking?.type ?? 'OVNKubernetes').toLowerCase();
}

function judgeSyntax(cluster: Cluster, { fail }: ConfigFindings): void {
  const { networking = {} } = cluster.config;
  const written = [
    ...LISTS.flatMap((field) =>
      (networking[field] ?? []).map((_, index) => `networking.${field}[${index}].cidr`),
    ),
    ...(networking.serviceNetwork ?? []).map((_, index) => `networking.serviceNetwork[${index}]`),
    ...['machineCIDR', 'serviceCIDR']
      .map((field) => `networking.${field}`)
      .filter((path) => valueAt(cluster, path) !== undefined),
  ];
  for (const path of written) {
    const [, address = '', prefix] = /^([^/]+)\/(\d{1,3})$/.exec(String(valueAt(cluster, path))) ?? [];
    if (!isIP(address) || Number(prefix) > (isIP(address) === 4 ? 32 : 128))
      fail(path, 'bad-cidr', `${path} must be a range such as 192.0.2.0/24.`, 'Correct it.');
  }
  for (const { cidr, first, prefix, family, location } of allOf(cluster)) {
    const address = cidr.replace(/\/.*/, '');
    if (first === '0.0.0.0' || first === '::')
      fail(location, 'bad-cidr', `${cidr} may not start at the zero address.`, 'Name the real range.');
    else if ((family === 4 ? address : new URL(`http://[${address}]`).hostname.slice(1, -1)) !== first) {
      fail(
        location,
        'host-bits',
        `${cidr} has host bits set.`,
        step('Write the network address:', `${first}/${prefix}`),
      );
    }
  }
}

function judgeOverlaps(cluster: Cluster, { fail, warn }: ConfigFindings): void {
  const all = allOf(cluster).filter(({ prefix }) => prefix > 0);
  const ownJoin = cluster.config.networking?.ovnKubernetesConfig?.ipv4?.internalJoinSubnet;
  const masquerade =
    isAtLeast(cluster, '4.17') === false
      ? ['169.254.169.0/29', 'fd69::/125']
      : ['169.254.0.0/17', 'fd69::/112'];
  const transit = isAtLeast(cluster, '4.14') === false ? [] : ['100.88.0.0/16', 'fd97::/64'];
  const reserved =
    networkType(cluster) === 'ovnkubernetes'
      ? [ownJoin ?? '100.64.0.0/16', 'fd98::/64', ...transit, ...masquerade]
      : [];
  const { provisioning, machine } = cluster.networks;
  const shared = provisioning && machine.find((network) => network.overlaps(provisioning.cidr));
  if (shared)
    fail(
      provisioning.location,
      'overlap',
      `The provisioning network ${provisioning.cidr} overlaps the machine network ${shared.cidr}.`,
      'Give it a range of its own, or set provisioningNetwork to Disabled.',
    );
  all.forEach((network, index) => {
    const { cidr, location } = network;
    const other = all.slice(0, index).find((each) => each.overlaps(cidr));
    const ovn = reserved.find((range) => network.overlaps(range));
    if (other)
      fail(
        location,
        'overlap',
        `${cidr} (${location.path}) overlaps ${other.cidr} (${other.location.path}).`,
        'Move the pod or service range to addresses that the site does not use.',
      );
    else if (ovn)
      fail(
        location,
        'ovn-overlap',
        `${cidr} overlaps ${ovn}, which OVN uses inside the cluster.`,
        'Pick another range. Only the join range can move, with networking.ovnKubernetesConfig.ipv4.internalJoinSubnet.',
      );
    else if (network.overlaps('172.17.0.0/16'))
      warn(
        location,
        'docker-overlap',
        `${cidr} overlaps 172.17.0.0/16, the default of Docker's bridge.`,
        'Pick another range if you can.',
        { consequence: 'Hosts that run Docker cannot reach those addresses.' },
      );
  });
}

function judgeSizes(cluster: Cluster, { fail }: ConfigFindings): void {
  const { networks, replicas } = cluster;
  for (const { cidr, family, prefix, location } of networks.service) {
    const shortest = family === 4 ? 12 : 108;
    if (prefix < shortest)
      fail(
        location,
        'too-large',
        `The service network ${cidr} may be no larger than /${shortest}.`,
        'Use a smaller range.',
      );
  }
  if (!['ovnkubernetes', 'openshiftsdn'].includes(networkType(cluster))) return;
  const nodes = replicas.controlPlane + replicas.workers;
  const subnets = new Map<number, number>();
  const prefixes = new Set<number>();
  for (const { cidr, family, prefix, location } of networks.pod) {
    const bits = family === 4 ? 32 : 128;
    const path = location.path.replace(/cidr$/, 'hostPrefix');
    const length = valueAt(cluster, location.path.replace(/cidr$/, 'hostSubnetLength')) as number | undefined;
    const hostPrefix =
      path === location.path
        ? 23
        : ((valueAt(cluster, path) as number | undefined) ?? (length && bits - length));
    const isValid =
      hostPrefix !== undefined &&
      hostPrefix >= prefix &&
      (family === 4 ? hostPrefix <= 30 : hostPrefix === 64);
    if (!isValid)
      fail(
        path,
        'host-prefix',
        `${cidr} needs a hostPrefix ${family === 4 ? `from ${prefix} to 30` : 'of 64'}, and has ${hostPrefix ?? 'none'}.`,
        `The usual value is ${family === 4 ? 23 : 64}.`,
      );
    if (
      isValid &&
      family === 4 &&
      prefixes.add(hostPrefix).size > 1 &&
      isAtLeast(cluster, '4.20') !== false
    ) {
      fail(
        path,
        'host-prefix',
        'Every IPv4 range of clusterNetwork must have the same hostPrefix.',
        'Make them agree.',
      );
    }
    subnets.set(family, (subnets.get(family) ?? 0) + (isValid ? 2 ** (hostPrefix - prefix) : Infinity));
  }
  for (const [family, count] of subnets) {
    const location = networks.pod.find((each) => each.family === family)?.location ?? 'networking';
    if (count < nodes)
      fail(
        location,
        'too-few-subnets',
        `The IPv${family} pod network has room for ${count} nodes, and the cluster has ${nodes}.`,
        'Use a larger range, or a higher hostPrefix.',
      );
  }
}

function judgeFamilies(cluster: Cluster, { fail, warn }: ConfigFindings): void {
  const { networks, platform, config } = cluster;
  const { families, service, machine, pod } = networks;
  const path = 'networking.serviceNetwork';
  if (service.length > families.length)
    return fail(
      path,
      'families',
      'There may be only one service network for each address family.',
      'Remove the other.',
    );
  if (service.length === 0) return;
  const allowsIpv6 =
    IPV6_PLATFORMS.includes(platform) ||
    (families.length === 2 && (platform === 'azure' || config.platform?.aws?.ipFamily));
  if (families.includes(6) && !allowsIpv6 && platform !== 'unknown')
    return fail(
      path,
      'families',
      `The installer does not support this use of IPv6 on ${platform}.`,
      'Use IPv4 alone.',
    );
  if (platform === 'nutanix' && families.length === 2 && families[0] === 6)
    return fail(path, 'families', 'On nutanix, IPv4 must come first.', 'Put it first in all three networks.');
  for (const [field, ranges] of [
    ['machineNetwork', platform === 'aws' ? [] : machine],
    ['clusterNetwork', pod],
  ] as const) {
    const lacking = families.find(
      (family) => ranges.length > 0 && !ranges.some((range) => range.family === family),
    );
    if (lacking === undefined) continue;
    // The installer compares the families only for dual stack.
    (families.length === 2 ? fail : warn)(
      `networking.${field}`,
      'families',
      `The service network has IPv${lacking}, but ${field} does not.`,
      'Give all three networks the same families.',
    );
  }
}

export default defineBuiltIn({
  id: 'config.networks',
  title: 'The machine, pod and service networks fit together',
  consequence: 'The installer refuses the file, or pods and services cannot be reached.',
  offline: true,
  misreadCodes: ['bad-cidr'],
  explain: {
    does: "Checks that the ranges are well formed and overlap neither each other nor OVN's own, that hostPrefix leaves a subnet for every node, and that the address families agree.",
    fix: 'Move the pod and service ranges to addresses that the site does not use.',
    waive: "When you move OVN's ranges with a manifest of your own.",
  },
  symptoms: [
    {
      pattern: SERVICE_NETWORK_DARK,
      cause:
        'Ranges overlap, or a firewall between the nodes drops the overlay (UDP 6081; plan lists the ports).',
      likelihood: 'possible',
    },
  ],
  run({ cluster }) {
    const findings = configFindings(cluster);
    for (const judge of [judgeSyntax, judgeOverlaps, judgeSizes, judgeFamilies]) judge(cluster, findings);
    if (['openshiftsdn', 'kuryr'].includes(networkType(cluster)) && isAtLeast(cluster, '4.15') !== false) {
      findings[cluster.openshiftVersion ? 'fail' : 'warn'](
        'networking.networkType',
        'removed-plugin',
        'Installers from 4.15 refuse this network type.',
        step('Under networking, write:', 'networkType: OVNKubernetes'),
      );
    }
    return findings.orPass('networking', 'The ranges are sound and do not overlap.');
  },
});
