// Merges what the settings, the config, the DHCP file and HAProxy say into one node for each machine.
import { itemsAt } from '../../config/paths.js';
import type { DhcpFile } from '../../formats/dhcp/lease.js';
import type { NamedMachine } from '../../formats/site-files.js';
import { groupBy } from '../../util/lists.js';
import { canonicalMac } from '../../util/macs.js';
import { dnsName } from '../../util/names.js';
import type { Cluster, ClusterNode } from '../cluster.js';
import type { Sources } from '../sources.js';
import { configuredHosts } from './host-networks.js';
import { MachineIndex } from './machine-index.js';
import { roleInName, shortName } from './names.js';
import { ownReservations } from './reservations.js';

/** What one input says about a node. */
export interface NodeSource extends NamedMachine {
  kind: 'settings' | 'config' | 'dhcp' | 'haproxy';
}

/** Each field comes from the first source that gives it. `name` is a host name, never just a label in a file. */
export interface KnownNode extends ClusterNode {
  /** What messages call the node. */
  label: string;
  mac?: string;
  /** In the order of the kinds in `NodeSource`. Sources may disagree. */
  sources: NodeSource[];
}

export type NodeInputs = Pick<Sources, 'install' | 'agent' | 'settings'>;

export function isOnlyIn({ sources }: KnownNode, ...kinds: NodeSource['kind'][]): boolean {
  return sources.every(({ kind }) => kinds.includes(kind));
}

export function hasReservation({ sources }: KnownNode): boolean {
  return sources.some(({ kind }) => kind === 'dhcp');
}

/** The nodes that the settings or the config name. */
function configuredNodes({ nodes }: Cluster, inputs: NodeInputs): KnownNode[] {
  const listed = new Map(itemsAt(inputs.settings.value.nodes, 'nodes').map(([node, path]) => [path, node]));
  const nicsAt = new Map(configuredHosts(inputs).map(({ location, nics }) => [location.path, nics]));
  return nodes.map((node) => {
    const { name, addresses, role, location } = node;
    const setting = listed.get(location.path);
    const machine = { name, address: addresses[0], role, location };
    const [nic, ...otherNics] = nicsAt.get(location.path) ?? [];
    const onlyMac = otherNics.length === 0 ? canonicalMac(nic?.macAddress ?? '') : undefined;
    const source: NodeSource = setting
      ? { ...machine, kind: 'settings', mac: setting.mac }
      : { ...machine, kind: 'config', mac: onlyMac };
    // A MAC in the config stays in the source: it finds a reservation, but does not mean that the host uses DHCP.
    return { ...node, label: name ?? addresses[0] ?? '', mac: setting?.mac, sources: [source] };
  });
}

function hasName(node: KnownNode, { name }: NamedMachine): boolean {
  if (name === undefined) return false;
  const names = [node.name, ...node.sources.map((source) => source.name)];
  return names.some((each) => each !== undefined && shortName(each) === shortName(name));
}

function hasAddress({ addresses, sources }: KnownNode, { address }: NamedMachine): boolean {
  return address !== undefined && [...addresses, ...sources.map((each) => each.address)].includes(address);
}

/** The address is tried last, so that a swapped lease stays with the node that would get it. */
function nodeOfReservation(nodes: KnownNode[], host: NamedMachine): KnownNode | undefined {
  const unreserved = nodes.filter((node) => !hasReservation(node));
  return (
    unreserved.find(({ sources }) => host.mac && sources.some(({ mac }) => mac === host.mac)) ??
    unreserved.find((node) => hasName(node, host)) ??
    nodes.find((node) => hasAddress(node, host))
  );
}

/** The address is tried first, since HAProxy ignores a server's label. */
function nodeOfBackendServer(nodes: KnownNode[], server: NamedMachine): KnownNode | undefined {
  const roleFits = ({ role }: KnownNode): boolean =>
    !server.address || !role || !server.role || role === server.role;
  return (
    nodes.find((node) => hasAddress(node, server)) ??
    nodes.find((node) => hasName(node, server) && roleFits(node))
  );
}

/** Adds the source to the node, and fills the fields that the node still lacks. */
function addSource(node: KnownNode, source: NodeSource, hostName?: string): void {
  const { name, address, mac, role } = source;
  node.sources.push(source);
  node.name ??= dnsName(hostName ?? '');
  node.mac ??= mac;
  node.role ??= role;
  if (node.addresses.length === 0 && address) node.addresses = [address];
  node.label =
    node.name ?? node.sources.find((each) => each.name)?.name ?? node.addresses[0] ?? name ?? mac ?? '';
}

/** The machines of one site file, and how to match them to nodes. */
interface FileSources {
  sources: NodeSource[];
  findNode: (candidates: KnownNode[], machine: NamedMachine) => KnownNode | undefined;
  hostNameOf: (machine: NamedMachine) => string | undefined;
}

/** Adds each source to its node among `earlier`, or makes a new node for it. */
function mergeSources(
  { replicas }: Cluster,
  earlier: KnownNode[],
  { sources, findNode, hostNameOf }: FileSources,
): KnownNode[] {
  const added: KnownNode[] = [];
  const index = new MachineIndex<KnownNode>();
  const addToIndex = (node: KnownNode): void =>
    index.add(node, { name: node.name }, ...node.addresses.map((address) => ({ address })), ...node.sources);
  earlier.forEach(addToIndex);
  for (const source of sources) {
    const existing = findNode(index.candidatesFor(source), source);
    const node = existing ?? { label: '', addresses: [], location: source.location, sources: [] };
    addSource(node, source, hostNameOf(source));
    addToIndex(node);
    if (!existing) added.push(node);
  }
  // An extra master is not a node but a mistake in the file, which that file's check reports.
  const limits = { bootstrap: 1, master: replicas.controlPlane, worker: Infinity };
  const hasRoomFor = ({ role = 'worker' }: KnownNode): boolean =>
    earlier.filter((node) => node.role === role).length < limits[role];
  return [...earlier, ...added.filter(hasRoomFor)];
}

/**
 * Gives each node that is known only by name the reservation for the address that DNS gives that name.
 * When two names lead to one reservation, as under a wildcard record, neither node gets it.
 */
export function withReservations(
  nodes: KnownNode[],
  resolved: Map<KnownNode, string[]>,
  reservations: NamedMachine[],
): KnownNode[] {
  const index = MachineIndex.fromMachines(reservations.filter(({ mac }) => mac));
  const matches = [...resolved].flatMap(([node, addresses]) => {
    const [host] = index.candidatesFor(...addresses.map((address) => ({ address })));
    return host ? [{ node, host }] : [];
  });
  const unique = [...groupBy(matches, ({ host }) => host.mac ?? '').values()].filter(
    (sameMac) => sameMac.length === 1,
  );
  const reservationOf = new Map(unique.flat().map(({ node, host }) => [node, host]));
  const listedByMac = new Map(unique.flat().map(({ node, host }) => [host.mac, node]));
  const knownMacs = new Set(nodes.map(({ mac }) => mac));
  return nodes.flatMap((node) => {
    const host = reservationOf.get(node);
    // The backends say more of a machine's role than the name of its reservation does.
    const listed = isOnlyIn(node, 'dhcp') ? listedByMac.get(node.mac) : undefined;
    if (!host) return [listed?.role ? { ...node, role: listed.role } : node];
    // The same machine is already in the list, under the name of its reservation.
    if (knownMacs.has(host.mac)) return [];
    const copy = { ...node, sources: [...node.sources] };
    addSource(copy, { ...host, kind: 'dhcp' });
    return [copy];
  });
}

export function knownNodes(
  cluster: Cluster,
  inputs: NodeInputs,
  backendServers: NamedMachine[],
  dhcp?: DhcpFile,
): KnownNode[] {
  const configured = configuredNodes(cluster, inputs);
  const known = [...configured.flatMap(({ sources }) => sources), ...backendServers];
  const reservations = dhcp ? ownReservations(cluster, known, dhcp.reservations) : [];
  const roleOf = ({ name, address }: NamedMachine): ClusterNode['role'] =>
    roleInName(name) ?? backendServers.find((server) => address && server.address === address)?.role;
  const withDhcp = mergeSources(cluster, configured, {
    sources: reservations.map((host) => ({ ...host, role: roleOf(host), kind: 'dhcp' })),
    findNode: nodeOfReservation,
    hostNameOf({ mac, name, address }) {
      const leasedName = mac && dhcp?.leaseFor({ mac, as: 'system' }, address)?.hostName?.value;
      // dhcpd's fixed-address may be a DNS name, which is then the reservation's name.
      return leasedName ?? (!address && name?.includes('.') ? name : undefined);
    },
  });
  return mergeSources(cluster, withDhcp, {
    sources: backendServers.map((server) => ({ ...server, kind: 'haproxy' })),
    findNode: nodeOfBackendServer,
    hostNameOf: ({ name, address }) => (address ? undefined : name),
  });
}
