// The machines in this cluster's HAProxy backends, and their roles.
import type { BackendServer, HaproxyFile } from '../../formats/haproxy/types.js';
import type { NamedMachine } from '../../formats/site-files.js';
import { canonicalAddress, familyOf } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { ClusterNode } from '../cluster.js';
import { MachineIndex } from '../nodes/machine-index.js';
import { roleInName, shortName } from '../nodes/names.js';
import type { ClusterPort } from './cluster-ports.js';
import { serverHosts, type HaproxyRoute } from './routes.js';

type Role = NonNullable<NamedMachine['role']>;

/** A server line, and the cluster port that leads to it. */
export interface BackendEntry {
  clusterPort: ClusterPort;
  server: BackendServer;
}

/** One machine, which several backends may list. */
export interface BackendMachine {
  role?: Role;
  entries: [BackendEntry, ...BackendEntry[]];
  /** What the settings or the DHCP file say about the machine. */
  known?: NamedMachine;
}

/** Every name that the line gives the machine. Labels often add the backend, as in `worker0-http-router0`. */
export function serverNames({ label, host }: BackendServer): string[] {
  const names = [host, label].filter((each) => !canonicalAddress(each)).map(shortName);
  return names.map((name) => name.replace(/[-_](https?|api|mcs|6443|22623|443|80)([-_].*)?$/, ''));
}

/** IPv4, IPv6 or a name. Two hosts in different forms may be the same machine. */
export function formOf(host: string): string {
  return canonicalAddress(host) ? `IPv${familyOf(host)}` : 'name';
}

/** Of a node's addresses, this keeps the one that the file uses. */
export function asMachine({ sections }: HaproxyFile, node: ClusterNode): NamedMachine {
  const { name, addresses, role, location } = node;
  const isListed = (address: string): boolean =>
    sections.some(({ servers }) => servers.some(({ host }) => host === address));
  return { name, address: addresses.find(isListed) ?? addresses[0], role, location };
}

function findByHost(index: MachineIndex<NamedMachine>, { host }: BackendServer): NamedMachine | undefined {
  const known = index.candidatesFor({ name: host, address: host });
  const short = canonicalAddress(host) ? undefined : shortName(host);
  // Two full names that differ are two machines, even with the same short name.
  const hasSameShortName = ({ name }: NamedMachine): boolean =>
    !!name && shortName(name) === short && !(name.includes('.') && host.includes('.'));
  return known.find(({ name, address }) => address === host || name === host) ?? known.find(hasSameShortName);
}

/** For a line with an unknown address: the known machine that its label names. The address is then probably a typo. */
function findByLabel(
  index: MachineIndex<NamedMachine>,
  { clusterPort, server }: BackendEntry,
  hasKnownHost: boolean,
  controlOnly: string[],
): NamedMachine | undefined {
  if (!canonicalAddress(server.host)) return undefined;
  const names = serverNames(server);
  const named = index
    .candidatesFor(...names.map((name) => ({ name })))
    .filter(({ name }) => name && names.includes(shortName(name)));
  const addresses = distinct(named.flatMap(({ address }) => address ?? []));
  if (addresses.length === 0) return named[0];
  // If no line at all has a known host, the names may be another cluster's.
  if (addresses.length > 1 || !hasKnownHost) return undefined;
  // If another line has the machine's address, the labels are only numbered differently, or were copied from the API's.
  const listed = [...serverHosts(clusterPort.route), ...(clusterPort.side === 'ingress' ? controlOnly : [])];
  return listed.some((host) => addresses.includes(host)) ? undefined : named[0];
}

/** The known machine of each entry. */
function identify(entries: BackendEntry[], known: NamedMachine[]): (NamedMachine | undefined)[] {
  const index = MachineIndex.fromMachines(known);
  const byHost = entries.map(({ server }) => findByHost(index, server));
  const hasKnownHost = byHost.some(Boolean);
  const ingress = new Set(entries.filter((each) => !isOnControlSide(each)).map(({ server }) => server.host));
  const controlOnly = entries.map(({ server }) => server.host).filter((host) => !ingress.has(host));
  return entries.map((entry, at) => byHost[at] ?? findByLabel(index, entry, hasKnownHost, controlOnly));
}

function isOnControlSide({ clusterPort }: BackendEntry): boolean {
  return clusterPort.side === 'control';
}

function roleInLabel(name?: string): Role | undefined {
  // In a backend, even a name such as okdmaster1 tells the role.
  return roleInName(name?.replace(/bootstrap|master|worker/, '-$&-'));
}

/** HAProxy ignores a label, so it counts for less than the other inputs, a host name and the backend itself. */
function statedRole({ entries, known }: BackendMachine, controlForms: string[]): Role | undefined {
  const control = entries.filter(isOnControlSide);
  const servers = (control.length > 0 ? control : entries).map(({ server }) => server);
  const labelled = servers.flatMap(serverNames).map(roleInLabel);
  const byName = servers.filter(({ host }) => !canonicalAddress(host)).map(({ host }) => roleInLabel(host));
  const given = [known?.role, roleInLabel(known?.name), ...byName].find(Boolean);
  // A future worker often serves as the bootstrap machine first.
  const label = labelled.find((role) => role && role !== 'worker');
  if (given !== 'master' && control.length > 0 && label === 'bootstrap') return label;
  // A worker would be behind the ingress ports too.
  if (!given && control.length === entries.length) return label;
  // A master would be behind the API too, unless it is there under its name or another address.
  const isNoMaster = control.length === 0 && servers.every(({ host }) => controlForms.includes(formOf(host)));
  return given ?? (isNoMaster ? 'worker' : (label ?? labelled.find(Boolean)));
}

/** Among machines with no role, the only backup server, or else the only machine. */
function guessBootstrap(withoutRole: BackendMachine[]): BackendMachine | undefined {
  const backups = withoutRole.filter(({ entries }) => entries[0].server.isBackup);
  const candidates = backups.length > 0 ? backups : withoutRole;
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** If one of the machines behind the API is the bootstrap machine, and we cannot tell which, none gets a role. */
function guessControlRoles(control: BackendMachine[], masters: number): void {
  const withoutRole = control.filter(({ role }) => !role);
  if (control.length > masters && !control.some(({ role }) => role === 'bootstrap')) {
    const bootstrap = guessBootstrap(withoutRole);
    if (!bootstrap) return;
    bootstrap.role = 'bootstrap';
  }
  for (const machine of withoutRole) machine.role ??= 'master';
}

function assignRoles(machines: BackendMachine[], masters: number): void {
  const controlEntries = machines.flatMap(({ entries }) => entries.filter(isOnControlSide));
  const controlForms = distinct(controlEntries.map(({ server }) => formOf(server.host)));
  for (const machine of machines) machine.role = statedRole(machine, controlForms);
  const control = machines.filter(({ entries, role }) => entries.some(isOnControlSide) && role !== 'worker');
  if (control.length === 0) return;
  guessControlRoles(control, masters);
  for (const machine of machines) if (!machine.entries.some(isOnControlSide)) machine.role ??= 'worker';
}

/** Where the API has its own rule or address, a catch-all route with none of the API's servers is another cluster's. */
function isForeignCatchAll({ side, route }: ClusterPort, api: HaproxyRoute | undefined): boolean {
  if (side !== 'control' || !api || !route?.backend || route.isByName) return false;
  const isCatchAll = api.isByName
    ? route.frontend.backendRules.length > 0
    : api.bind.address !== undefined && route.bind.address === undefined;
  const apiHosts = serverHosts(api);
  return isCatchAll && !serverHosts(route).some((host) => apiHosts.includes(host));
}

function enabledEntries(clusterPorts: ClusterPort[]): BackendEntry[] {
  const [api] = clusterPorts;
  return clusterPorts
    .filter((each) => each.route?.unresolved.length === 0 && !isForeignCatchAll(each, api?.route))
    .flatMap(
      (clusterPort) => clusterPort.route?.backend?.servers.map((server) => ({ clusterPort, server })) ?? [],
    )
    .filter(({ server }) => !server.isDisabled);
}

/** Whether the machine with the same label is still another machine: both are known, or this backend lists both. */
function isOtherMachine(namesake: BackendMachine, { route }: ClusterPort, identity?: NamedMachine): boolean {
  if (identity && namesake.known) return true;
  return serverHosts(route).some((host) => namesake.entries.some(({ server }) => server.host === host));
}

function groupByMachine(entries: BackendEntry[], known: NamedMachine[]): BackendMachine[] {
  const identities = identify(entries, known);
  const machines: BackendMachine[] = [];
  const byKey = new Map<NamedMachine | string, BackendMachine>();
  for (const [index, entry] of entries.entries()) {
    const { server, clusterPort } = entry;
    const identity = identities[index];
    // Between the two backends of one side, the label ties a mistyped address to its machine.
    const label = `${clusterPort.side} ${serverNames(server).at(-1) ?? server.host}`;
    const namesake = byKey.get(label);
    let machine = byKey.get(identity ?? server.host) ?? byKey.get(server.host);
    if (!machine && namesake && !isOtherMachine(namesake, clusterPort, identity)) machine = namesake;
    if (machine) {
      machine.entries.push(entry);
    } else {
      machine = { entries: [entry] };
      machines.push(machine);
    }
    machine.known ??= identity;
    for (const key of [identity ?? server.host, server.host, label]) byKey.set(key, machine);
  }
  return machines;
}

/** `masters` is how many the cluster has, and `known` are the machines that the other inputs name. */
export function backendMachines(
  clusterPorts: ClusterPort[],
  masters: number,
  known: NamedMachine[],
): BackendMachine[] {
  const machines = groupByMachine(enabledEntries(clusterPorts), known);
  assignRoles(machines, masters);
  return machines;
}
