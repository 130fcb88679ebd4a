import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { defineBuiltIn, type Cluster, type ClusterNode } from '../../src/built-in.js';
import { configFindings, isAtLeast, valueAt, type ConfigFindings } from './lib/config-findings.js';
import { nodesWithAddresses, vipsWithDefaults } from '../shared/known-addresses.js';
import { SERVICE_NETWORK_DARK } from '../shared/symptoms.js';
import { list } from '../shared/words.js';

const WIDEN = "List the nodes' real subnets under networking.machineNetwork.";

function isInside({ networks }: Cluster, address: string): boolean {
  return networks.machine.some((network) => network.contains(address));
}

function named({ networks }: Cluster): string {
  return `the ${networks.machineIsDefault ? 'default ' : ''}machine network ${list(networks.machine.map(({ cidr }) => cidr))}`;
}

function judgeNodes(cluster: Cluster, nodes: ClusterNode[], findings: ConfigFindings): void {
  const seen = new Set<string>();
  for (const {
    addresses: [address],
    location,
  } of cluster.nodes) {
    if (address && seen.size === seen.add(address).size)
      findings.fail(
        location,
        'duplicate-address',
        `Two nodes have the address ${address}.`,
        'Give each its own.',
      );
  }
  // A node may have more interfaces, for storage or provisioning.
  const strays = nodes.filter(
    ({ addresses }) => addresses.length > 0 && !addresses.some((address) => isInside(cluster, address)),
  );
  if (strays.length === 0) return;
  const names = strays.map(({ name, addresses: [address] }) =>
    name ? `${name} (${address})` : `${address}`,
  );
  const isHarmless = cluster.platform === 'none' && !cluster.proxy;
  findings[isHarmless ? 'warn' : 'fail'](
    'networking.machineNetwork',
    'node-outside',
    `Every node must lie in ${named(cluster)}, but not so ${list(names)}.`,
    WIDEN,
  );
}

function judgeVipLists(cluster: Cluster, { fail }: ConfigFindings): void {
  const { platform, vips, method } = cluster;
  const section = `platform.${platform}`;
  const written = (side: string): [string, string][] => {
    const listed = ((valueAt(cluster, `${section}.${side}VIPs`) ?? []) as string[]).map(
      (text, index): [string, string] => [text, `${section}.${side}VIPs[${index}]`],
    );
    const single = valueAt(cluster, `${section}.${side}VIP`) as string | undefined;
    if (single && listed.length > 0 && !listed.some(([text]) => text === single))
      fail(`${section}.${side}VIP`, 'bad-vips', `${side}VIP is not among ${side}VIPs.`, `Remove ${side}VIP.`);
    return listed.length === 0 && single ? [[single, `${section}.${side}VIP`]] : listed;
  };
  const sides = { api: written('api'), ingress: written('ingress') };
  const isNeeded =
    (sides.api.length + sides.ingress.length > 0 && !['baremetal', 'openstack'].includes(platform)) ||
    (method === 'agent' && ['vsphere', 'nutanix'].includes(platform)) ||
    (platform === 'openstack' && cluster.balancer === 'user');
  for (const side of ['api', 'ingress'] as const) {
    const path = `${section}.${side}VIPs`;
    const families = vips[side].map(({ address }) => isIP(address));
    for (const [, at] of sides[side].filter(([text]) => !isIP(text)))
      fail(at, 'bad-vips', `${at} must be an IP address, with no prefix length.`, 'Correct it.');
    if (isNeeded && sides[side].length === 0)
      fail(path, 'bad-vips', `${side}VIPs is missing: the API and ingress VIPs come together.`, 'Add it.');
    else if (new Set(families).size < families.length)
      fail(path, 'bad-vips', `${side}VIPs may hold one address for each family.`, 'Remove the other.');
  }
}

/** Installers by 4.20 want one family first in the three networks and the VIP lists. */
function judgeOrder(cluster: Cluster, findings: ConfigFindings): void {
  const { networks, vips, platform } = cluster;
  // On Nutanix the installer sorts the VIPs, and config.networks wants IPv4 first.
  const isSettled = platform === 'nutanix' && networks.families[0] === 6;
  if (
    networks.families.length < 2 ||
    vips.api.length === 0 ||
    isSettled ||
    isAtLeast(cluster, '4.19') === false
  )
    return;
  const ranges = [networks.service, networks.machine, networks.pod].filter(
    (each) => new Set(each.map(({ family }) => family)).size > 1,
  );
  const addresses = (platform === 'nutanix' ? [] : [vips.api, vips.ingress]).flatMap((each) =>
    each.slice(0, 1).map(({ address, location }) => ({ family: isIP(address), location })),
  );
  const firsts = [...ranges.flatMap((each) => each.slice(0, 1)), ...addresses];
  const usual =
    firsts.filter(({ family }) => family === 6).length * 2 > firsts.length && platform !== 'nutanix' ? 6 : 4;
  const odd = firsts.filter(({ family }) => family !== usual);
  if (!odd[0]) return;
  findings[isAtLeast(cluster, '4.20') ? 'fail' : 'warn'](
    odd[0].location,
    'family-order',
    `Installers from 4.20 want the same family first in the networks and the VIPs, but IPv${usual} is not first in ${list(odd.map(({ location }) => location.path.replace(/\[.*/, '')))}.`,
    'Put the lists in the same order.',
  );
}

function judgeVips(cluster: Cluster, { fail, warn }: ConfigFindings): void {
  const { vips, platform, method, networks, nodes } = cluster;
  const isEdge = (address: string): boolean =>
    networks.machine.some(
      ({ family, first, prefix }) =>
        family === 4 &&
        prefix < 31 &&
        [first, ipaddr.IPv4.broadcastAddressFromCIDR(`${first}/${prefix}`).toString()].includes(address),
    );
  for (const vip of [...vips.api, ...vips.ingress]) {
    const { address, location } = vip;
    if (!vips.api.includes(vip) && vips.api.some((api) => api.address === address)) {
      fail(
        location,
        'same-vips',
        `The API and ingress VIPs must differ, but both are ${address}.`,
        'Pick a second address, or set loadBalancer.type to UserManaged if your balancer holds it.',
      );
    } else if (isEdge(address))
      fail(
        location,
        'unusable-vip',
        `The VIP ${address} is the network or broadcast address.`,
        'Pick a host address.',
      );
    else if (nodes.some(({ addresses }) => addresses.includes(address)))
      fail(
        location,
        'unusable-vip',
        `The VIP ${address} is also the address of a node.`,
        'Pick an unused address.',
      );
    else if (!isInside(cluster, address)) {
      const isChecked = platform === 'baremetal' || platform === 'openstack' || method === 'agent';
      (isChecked ? fail : warn)(
        location,
        'vip-outside',
        `The VIP ${address} must lie in ${named(cluster)}.`,
        WIDEN,
        {
          dependsOn: [{ check: 'config.machine-network', target: 'networking.machineNetwork' }],
        },
      );
    }
  }
}

export default defineBuiltIn({
  id: 'config.machine-network',
  title: 'The nodes and the VIPs lie in the machine network',
  consequence:
    'Nodes pick the wrong interface, cannot bring up the VIPs, or send their own traffic to the proxy.',
  offline: true,
  explain: {
    does: 'Holds each known node and each VIP against machineNetwork, and applies the rules for VIP lists. When machineNetwork is left to default and no node is known, warns if the API address lies outside it.',
    fix: WIDEN,
    waive: 'On platform none without a proxy, where little depends on it.',
  },
  symptoms: [
    {
      pattern:
        /failed (to )?find an? interface for the ip|no interface nor address found for the given VIPs/i,
      cause: "A VIP is outside the nodes' subnet.",
      likelihood: 'likely',
    },
    {
      pattern: SERVICE_NETWORK_DARK,
      cause: 'The nodes lie outside machineNetwork, so their traffic is proxied.',
      likelihood: 'possible',
    },
  ],
  async run(context) {
    const { cluster, probes, offline } = context;
    const findings = configFindings(cluster);
    const { networks, domain, isCloud } = cluster;
    const [nodes, vips] = await Promise.all([nodesWithAddresses(context), vipsWithDefaults(context)]);
    judgeVipLists(cluster, findings);
    judgeOrder(cluster, findings);
    if (networks.machine.length > 0) judgeNodes(cluster, nodes, findings);
    if (networks.machine.length > 0 && cluster.balancer === 'cluster')
      judgeVips({ ...cluster, vips }, findings);
    const isUnknown =
      networks.machineIsDefault &&
      !isCloud &&
      domain !== '' &&
      cluster.balancer !== 'cluster' &&
      nodes.every(({ addresses }) => addresses.length === 0);
    const lacksVips = cluster.balancer === 'cluster' && vips.api.length === 0;
    if (offline && (isUnknown || lacksVips)) {
      return findings
        .orPass('networking.machineNetwork', 'Needs the network (--offline).')
        .map((each) => (each.status === 'pass' ? { ...each, status: 'skip', unverified: true } : each));
    }
    const api = !isUnknown
      ? []
      : vips.api.length > 0
        ? vips.api.map(({ address }) => address)
        : (await probes.node.resolve(`api.${domain}`)).addresses;
    if (api.length > 0 && !api.some((address) => isInside(cluster, address))) {
      findings.warn(
        'networking.machineNetwork',
        'default-unlikely',
        `The API address ${list(api)} is not in ${named(cluster)}, so the nodes probably are not either.`,
        WIDEN,
      );
    }
    return findings.orPass('networking.machineNetwork', 'Every known node and VIP lies in it.');
  },
});
