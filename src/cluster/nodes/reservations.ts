// Picks this cluster's hosts out of a DHCP file, which may also serve other clusters, printers and the helper.
import type { NamedMachine } from '../../formats/site-files.js';
import { groupBy } from '../../util/lists.js';
import type { Cluster } from '../cluster.js';
import { MachineIndex } from './machine-index.js';
import { domainOf, roleInName, shortName, stemOf } from './names.js';

const MACHINE_NETWORK = 'machine';

/** The machine network or, outside it or where the config gives none, the /24 of the address. */
function segmentOf({ networks }: Cluster, { address }: NamedMachine): string {
  const isInside = !address || networks.machine.some((network) => network.contains(address));
  return isInside && !networks.machineIsDefault
    ? MACHINE_NETWORK
    : (address ?? '').replace(/[.:][^.:]*$/, '');
}

/** Hosts with the same name stem, domain and segment form a group, such as lab-master0 and lab-worker1. */
function groupOf(cluster: Cluster, host: NamedMachine): string {
  const { name = '' } = host;
  return [stemOf(name), domainOf(name), segmentOf(cluster, host)].join(' ');
}

function groupsOf(cluster: Cluster, hosts: NamedMachine[]): [NamedMachine, ...NamedMachine[]][] {
  return [...groupBy(hosts, (host) => groupOf(cluster, host)).values()];
}

function isInClusterDomain({ domain }: Cluster, { name = '' }: NamedMachine): boolean {
  return domain !== '' && `.${domainOf(name)}`.endsWith(`.${domain}`);
}

/** False where the host's domain or segment shows that it is not this node, whatever its short name is. */
function couldBeNode(cluster: Cluster, host: NamedMachine, node: NamedMachine): boolean {
  if (isInClusterDomain(cluster, host)) return true;
  const domainFits = ['', cluster.baseDomain, domainOf(node.name ?? '')].includes(domainOf(host.name ?? ''));
  const segmentFits = !node.address || !host.address || segmentOf(cluster, host) === segmentOf(cluster, node);
  return domainFits && segmentFits;
}

/** The groups with a host whose name and address are both those of a node. */
function confirmedGroups(cluster: Cluster, nodes: NamedMachine[], hosts: NamedMachine[]): Set<string> {
  const keyOf = ({ name = '', address }: NamedMachine): string => `${shortName(name)} ${address}`;
  const nodeKeys = new Set(nodes.map(keyOf));
  const confirmed = hosts.filter((host) => host.address && nodeKeys.has(keyOf(host)));
  return new Set(confirmed.map((host) => groupOf(cluster, host)));
}

/** The hosts that best match a node. The name or the address alone can mislead, so stronger matches come first. */
function hostsMatching(
  cluster: Cluster,
  node: NamedMachine,
  hosts: NamedMachine[],
  confirmed: Set<string>,
): NamedMachine[] {
  const { name, address, mac, role } = node;
  const plausible = hosts.filter((host) => couldBeNode(cluster, host, node));
  const sameName = name ? plausible.filter((host) => shortName(host.name ?? '') === shortName(name)) : [];
  const sameAddress = address ? hosts.filter((host) => host.address === address) : [];
  const strongestFirst = [
    mac ? hosts.filter((host) => host.mac === mac) : [],
    sameName.filter((host) => sameAddress.includes(host)),
    // The node's address is mistyped, and may be another cluster's.
    sameName.filter((host) => confirmed.has(groupOf(cluster, host))),
    // The node's name is only an HAProxy label, such as master0, which another cluster's host may have.
    sameAddress.filter((host) => role && roleInName(host.name) === role && plausible.includes(host)),
    // The node has a second reservation on another network.
    sameName.filter((host) => segmentOf(cluster, host) === MACHINE_NETWORK),
    sameName,
    sameAddress,
  ];
  return strongestFirst.find((matches) => matches.length > 0) ?? [];
}

function looksLikeCluster({ replicas }: Cluster, group: NamedMachine[]): boolean {
  const roles = group.map(({ name }) => roleInName(name));
  const masters = roles.filter((role) => role === 'master');
  return roles.includes('bootstrap') || masters.length >= replicas.controlPlane;
}

/** The only group that looks like a cluster or, among several, the only one with this cluster's name. */
function guessOwnGroup(cluster: Cluster, hosts: NamedMachine[]): NamedMachine[] {
  const candidates = hosts.filter(
    (host) =>
      ['', cluster.baseDomain].includes(domainOf(host.name ?? '')) &&
      (cluster.networks.machineIsDefault || segmentOf(cluster, host) === MACHINE_NETWORK),
  );
  const clusters = groupsOf(cluster, candidates).filter((group) => looksLikeCluster(cluster, group));
  const named = clusters.filter(([{ name = '' }]) => `-${stemOf(name)}-`.includes(`-${cluster.name}-`));
  const best = named.length > 0 ? named : clusters;
  return best.length === 1 ? best.flat() : [];
}

/** Leaves out a host that is alone in its group, beside other groups: it may have matched by a mistyped address. */
function withoutOutliers(cluster: Cluster, hosts: NamedMachine[]): NamedMachine[] {
  const groups = groupsOf(cluster, hosts);
  return groups.length === 1 ? hosts : groups.filter((group) => group.length > 1).flat();
}

/**
 * The hosts that match a node or are in the cluster's domain, and the rest of their groups.
 * `nodes` are the machines that the settings, the config and HAProxy's backends name.
 */
export function ownReservations(
  cluster: Cluster,
  nodes: NamedMachine[],
  hosts: NamedMachine[],
): NamedMachine[] {
  const withRole = hosts.filter(({ name }) => roleInName(name));
  const confirmed = confirmedGroups(cluster, nodes, hosts);
  const index = MachineIndex.fromMachines(hosts);
  const matched = new Set([
    ...nodes.flatMap((node) => hostsMatching(cluster, node, index.candidatesFor(node), confirmed)),
    ...withRole.filter((host) => isInClusterDomain(cluster, host)),
  ]);
  const mustGuess = nodes.length === 0 && matched.size === 0 && cluster.method === 'upi';
  const examples = mustGuess ? guessOwnGroup(cluster, withRole) : withoutOutliers(cluster, [...matched]);
  const ownGroups = new Set(examples.map((host) => groupOf(cluster, host)));
  return hosts.filter(
    (host) => matched.has(host) || (roleInName(host.name) && ownGroups.has(groupOf(cluster, host))),
  );
}
