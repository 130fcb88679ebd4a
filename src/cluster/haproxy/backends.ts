// The machines in this cluster's pools, and their roles.
import type { BackendServer, HaproxyFile } from '../../formats/haproxy/types.js';
import type { NamedMachine } from '../../formats/site-files.js';
import { canonicalAddress } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { ClusterNode } from '../cluster.js';
import { MachineIndex } from '../nodes/machine-index.js';
import { roleInName, shortName } from '../nodes/names.js';
import type { ClusterPort, Way } from './routes.js';

type Role = NonNullable<NamedMachine['role']>;

/** One machine, which several pools may list. */
export interface PooledMachine {
  role?: Role;
  listings: [BackendEntry, ...BackendEntry[]];
  /** What the settings or the DHCP file say of it. */
  known?: NamedMachine;
}

export interface BackendEntry {
  clusterPort: ClusterPort;
  member: BackendServer;
}

/** Every name that the line gives the machine. Labels often add the pool, as in `worker0-http-router0`. */
export function namesOf({ label, host }: BackendServer): string[] {
  const names = [host, label].filter((each) => !canonicalAddress(each)).map(shortName);
  return names.map((name) => name.replace(/[-_](https?|api|mcs|6443|22623|443|80)([-_].*)?$/, ''));
}

/** A node as a machine, by the address that the file uses for it. */
export function asMachine({ sections }: HaproxyFile, node: ClusterNode): NamedMachine {
  const { name, addresses, role, location } = node;
  const isListed = (address: string): boolean =>
    sections.some(({ members }) => members.some(({ host }) => host === address));
  return { name, address: addresses.find(isListed) ?? addresses[0], role, location };
}

function byHost(known: NamedMachine[], { host }: BackendServer): NamedMachine | undefined {
  const short = canonicalAddress(host) ? undefined : shortName(host);
  const isSame = ({ name }: NamedMachine): boolean =>
    !!name && shortName(name) === short && !(name.includes('.') && host.includes('.'));
  return known.find(({ name, address }) => address === host || name === host) ?? known.find(isSame);
}

/**
 * A label names a known machine only if its pool lacks that machine's address, and some line has a known one:
 * else the labels are merely numbered differently, or the names are another cluster's.
 */
function identify(listings: BackendEntry[], known: NamedMachine[]): (NamedMachine | undefined)[] {
  const byMarks = MachineIndex.fromMachines(known);
  const found = listings.map(({ member }) =>
    byHost(byMarks.candidatesFor({ name: member.host, address: member.host }), member),
  );
  const isAnyPlaced = found.some(Boolean);
  return listings.map(({ clusterPort, member }, index) => {
    if (found[index] || !canonicalAddress(member.host)) return found[index];
    const names = namesOf(member);
    const named = byMarks
      .candidatesFor(...names.map((name) => ({ name })))
      .filter(({ name }) => name && names.includes(shortName(name)));
    const addresses = distinct(named.flatMap(({ address }) => address ?? []));
    const isInPool = clusterPort.way?.backend?.members.some(({ host }) => addresses.includes(host));
    return !isInPool && addresses.length <= (isAnyPlaced ? 1 : 0) ? named[0] : undefined;
  });
}

function namedRole({ listings, known }: PooledMachine): Role | undefined {
  const control = listings.filter(({ clusterPort }) => clusterPort.side === 'control');
  const names = (control.length > 0 ? control : listings).flatMap(({ member }) => namesOf(member));
  // In a pool, even a name such as okdmaster1 tells the role.
  const spaced = [...names, known?.name].map((name) => name?.replace(/bootstrap|master|worker/, '-$&-'));
  const role = spaced.map((name) => roleInName(name)).find(Boolean);
  // A worker-to-be often serves as the bootstrap machine first.
  return role === 'bootstrap' ? role : (known?.role ?? role);
}

function giveRoles(machines: PooledMachine[], masters: number): void {
  for (const machine of machines) machine.role = namedRole(machine);
  const isControl = ({ listings }: PooledMachine): boolean =>
    listings.some(({ clusterPort }) => clusterPort.side === 'control');
  const control = machines.filter((each) => isControl(each) && each.role !== 'worker');
  const unnamed = control.filter(({ role }) => !role);
  if (control.length > masters && !control.some(({ role }) => role === 'bootstrap')) {
    const backups = unnamed.filter(({ listings }) => listings[0].member.isBackup);
    const [bootstrap, ...others] = backups.length > 0 ? backups : unnamed;
    if (bootstrap && others.length === 0) bootstrap.role = 'bootstrap';
  }
  const mayHideBootstrap = control.length > masters && !control.some(({ role }) => role === 'bootstrap');
  if (!mayHideBootstrap) for (const machine of unnamed) machine.role ??= 'master';
  if (control.length > 0)
    for (const machine of machines.filter((each) => !isControl(each))) machine.role ??= 'worker';
}

/** Where the API has a rule or an address of its own, a catch-all with none of its members is another cluster's. */
function isStray({ side, way }: ClusterPort, api: Way | undefined): boolean {
  if (side !== 'control' || !api || !way?.backend || way.isByName) return false;
  const isCatchAll = api.isByName
    ? way.frontend.switches.length > 0
    : !!api.bind.address && !way.bind.address;
  return (
    isCatchAll &&
    !way.backend.members.some(({ host }) => api.backend?.members.some((each) => each.host === host))
  );
}

function isListedIn({ way }: ClusterPort, { listings }: PooledMachine): boolean {
  return !!way?.backend?.members.some(({ host }) => listings.some(({ member }) => member.host === host));
}

export function pooledMachines(
  clusterPorts: ClusterPort[],
  masters: number,
  known: NamedMachine[],
): PooledMachine[] {
  const listings = clusterPorts
    .filter(
      (clusterPort) =>
        clusterPort.way?.unresolved.length === 0 && !isStray(clusterPort, clusterPorts[0]?.way),
    )
    .flatMap(
      (clusterPort) => clusterPort.way?.backend?.members.map((member) => ({ clusterPort, member })) ?? [],
    )
    .filter(({ member }) => !member.isDisabled);
  const identities = identify(listings, known);
  const machines: PooledMachine[] = [];
  const byKey = new Map<unknown, PooledMachine>();
  for (const [index, listing] of listings.entries()) {
    const { member, clusterPort } = listing;
    const identity = identities[index];
    // Between the two pools of one side, a label still ties a mistyped address to its machine.
    const label = `${clusterPort.side} ${namesOf(member).at(-1) ?? member.host}`;
    const namesake = byKey.get(label);
    const isOther = namesake && ((identity && namesake.known) || isListedIn(clusterPort, namesake));
    const same =
      byKey.get(identity ?? member.host) ?? byKey.get(member.host) ?? (isOther ? undefined : namesake);
    const machine: PooledMachine = same ?? { listings: [listing] };
    if (same) same.listings.push(listing);
    else machines.push(machine);
    machine.known ??= identity;
    for (const key of [identity ?? member.host, member.host, label]) byKey.set(key, machine);
  }
  giveRoles(machines, masters);
  return machines;
}
