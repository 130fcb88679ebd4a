// One node for each machine, however many inputs name it.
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

export interface NodeSource extends NamedMachine {
  kind: 'settings' | 'config' | 'dhcp' | 'haproxy';
}

/** Each field is that of the first statement to give it. `name` is a host name, and never a mere label. */
export interface KnownNode extends ClusterNode {
  /** What messages call it. */
  label: string;
  mac?: string;
  /** What each input says of it, in the order of `source` above. They may disagree. */
  sources: NodeSource[];
}

export type NodeInputs = Pick<Sources, 'install' | 'agent' | 'settings'>;

export function isOnlyIn({ sources }: KnownNode, ...kinds: NodeSource['kind'][]): boolean {
  return sources.every(({ kind }) => kinds.includes(kind));
}

function statedNodes({ nodes }: Cluster, inputs: NodeInputs): KnownNode[] {
  const listed = new Map(itemsAt(inputs.settings.value.nodes, 'nodes').map(([node, path]) => [path, node]));
  const nicsAt = new Map(configuredHosts(inputs).map(({ location, nics }) => [location.path, nics]));
  return nodes.map((node) => {
    const { name, addresses, role, location } = node;
    const setting = listed.get(location.path);
    const said = { name, address: addresses[0], role, location };
    const [nic, ...otherNics] = nicsAt.get(location.path) ?? [];
    const statement: NodeSource = setting
      ? { ...said, kind: 'settings', mac: setting.mac }
      : {
          ...said,
          kind: 'config',
          mac: otherNics.length === 0 ? canonicalMac(nic?.macAddress ?? '') : undefined,
        };
    // A static host's MAC finds its reservation, but is no sign that it will ask for a lease.
    return { ...node, label: name ?? addresses[0] ?? '', mac: setting?.mac, sources: [statement] };
  });
}

function hasName({ name: own, sources }: KnownNode, { name }: NamedMachine): boolean {
  const names = [own, ...sources.map((each) => each.name)];
  return (
    name !== undefined && names.some((each) => each !== undefined && shortName(each) === shortName(name))
  );
}

function hasAddress({ addresses, sources }: KnownNode, { address }: NamedMachine): boolean {
  return address !== undefined && [...addresses, ...sources.map((each) => each.address)].includes(address);
}

/** The address comes last, so that a swapped lease stays with the node that would get it. */
function holderOf(nodes: KnownNode[], host: NamedMachine): KnownNode | undefined {
  const free = nodes.filter(({ sources }) => sources.every(({ kind }) => kind !== 'dhcp'));
  return (
    free.find(({ sources }) => host.mac && sources.some(({ mac }) => mac === host.mac)) ??
    free.find((node) => hasName(node, host)) ??
    nodes.find((node) => hasAddress(node, host))
  );
}

/** The address comes first, since a label means nothing to HAProxy. */
function nodeBehind(nodes: KnownNode[], member: NamedMachine): KnownNode | undefined {
  const fits = ({ role }: KnownNode): boolean =>
    !member.address || !role || !member.role || role === member.role;
  return (
    nodes.find((node) => hasAddress(node, member)) ??
    nodes.find((node) => hasName(node, member) && fits(node))
  );
}

function absorb(node: KnownNode, statement: NodeSource, hostName?: string): void {
  const { name, address, mac, role } = statement;
  node.sources.push(statement);
  node.name ??= dnsName(hostName ?? '');
  node.mac ??= mac;
  node.role ??= role;
  if (node.addresses.length === 0 && address) node.addresses = [address];
  node.label =
    node.name ?? node.sources.find((each) => each.name)?.name ?? node.addresses[0] ?? name ?? mac ?? '';
}

function withSources(
  { replicas }: Cluster,
  earlier: KnownNode[],
  sources: NodeSource[],
  find: (nodes: KnownNode[], machine: NamedMachine) => KnownNode | undefined,
  hostNameOf: (machine: NamedMachine) => string | undefined,
): KnownNode[] {
  const nodes = [...earlier];
  const byMarks = new MachineIndex<KnownNode>();
  const note = (node: KnownNode): void =>
    byMarks.add(
      node,
      { name: node.name },
      ...node.addresses.map((address) => ({ address })),
      ...node.sources,
    );
  earlier.forEach(note);
  for (const statement of sources) {
    const same = find(byMarks.candidatesFor(statement), statement);
    const node = same ?? { label: '', addresses: [], location: statement.location, sources: [] };
    absorb(node, statement, hostNameOf(statement));
    note(node);
    if (!same) nodes.push(node);
  }
  // A master too many is a mistake in its file, which that file's check reports.
  const places = { bootstrap: 1, master: replicas.controlPlane, worker: Infinity };
  const hasPlace = ({ role = 'worker' }: KnownNode): boolean =>
    earlier.filter((node) => node.role === role).length < places[role];
  return nodes.filter((node, index) => index < earlier.length || hasPlace(node));
}

/**
 * Ties the nodes that are known by name alone to the reservations for the addresses that DNS gives them.
 * A reservation that two names lead to, as under a wildcard, is nobody's.
 */
export function withReservations(
  nodes: KnownNode[],
  resolved: Map<KnownNode, string[]>,
  reservations: NamedMachine[],
): KnownNode[] {
  const byAddress = MachineIndex.fromMachines(reservations.filter(({ mac }) => mac));
  const claims = [...resolved].flatMap(([node, addresses]) =>
    byAddress
      .candidatesFor(...addresses.map((address) => ({ address })))
      .slice(0, 1)
      .map((host) => ({ node, host })),
  );
  const byMac = groupBy(claims, ({ host }) => host.mac ?? '');
  const own = new Map(
    [...byMac.values()].flatMap(([{ node, host }, rival]) => (rival ? [] : [[node, host]])),
  );
  const taken = new Set(nodes.map(({ mac }) => mac));
  return nodes.flatMap((node) => {
    const host = own.get(node);
    if (!host) return [node];
    // Its reservation is a node already, under another name.
    if (taken.has(host.mac)) return [];
    const leased = { ...node, sources: [...node.sources] };
    absorb(leased, { ...host, kind: 'dhcp' });
    return [leased];
  });
}

export function knownNodes(
  cluster: Cluster,
  inputs: NodeInputs,
  members: NamedMachine[],
  dhcp?: DhcpFile,
): KnownNode[] {
  const stated = statedNodes(cluster, inputs);
  const known = [...stated.flatMap(({ sources }) => sources), ...members];
  const reservations = dhcp ? ownReservations(cluster, known, dhcp.reservations) : [];
  const roleOf = ({ name, address }: NamedMachine): ClusterNode['role'] =>
    roleInName(name) ?? members.find((member) => address && member.address === address)?.role;
  const leased = withSources(
    cluster,
    stated,
    reservations.map((host) => ({ ...host, role: roleOf(host), kind: 'dhcp' })),
    holderOf,
    ({ mac, name, address }) =>
      (mac && dhcp?.leaseFor({ mac, as: 'system' }, address)?.hostName?.value) ??
      (!address && name?.includes('.') ? name : undefined),
  );
  return withSources(
    cluster,
    leased,
    members.map((member) => ({ ...member, kind: 'haproxy' })),
    nodeBehind,
    ({ name, address }) => (address ? undefined : name),
  );
}
