// Whether each pool of the HAProxy file holds the machines that belong in it.
import type { Cluster, Context } from '../../../src/built-in.js';
import { canonicalAddress, familyOf } from '../../../src/model/addresses.js';
import type { Section } from '../../../src/model/haproxy.js';
import { namesOf, type PooledMachine } from '../../../src/model/haproxy-pools.js';
import type { Entrance } from '../../../src/model/haproxy-routes.js';
import { lineOf } from '../../../src/model/location.js';
import type { NamedMachine } from '../../../src/model/site-files.js';
import { list, methodHint } from '../../shared/words.js';
import { doubt, type Fault } from './config-judges.js';

export interface Roster {
  machines: PooledMachine[];
  /** The nodes that the other inputs name. */
  known: NamedMachine[];
}

/** A machine that a pool lacks, and the line that names it. */
type Absentee = NamedMachine & { label: string; isPooled: boolean };

function formOf(host: string): string {
  return canonicalAddress(host) ? `IPv${familyOf(host)}` : 'name';
}

function isIn({ listings }: PooledMachine, entrance: Entrance): boolean {
  return listings.some((each) => each.entrance === entrance);
}

/** Those of the side's other pool and of the other inputs. One that the pool may list in another form is left out. */
function absentFrom(entrance: Entrance, { machines, known }: Roster): Absentee[] {
  const present = machines.filter((machine) => isIn(machine, entrance));
  const mayBeListed = (hosts: (string | undefined)[]): boolean => {
    const forms = hosts.flatMap((host) => (host ? formOf(host) : []));
    const unknown = present.filter((machine) => !machine.known).flatMap(({ listings }) => listings);
    return unknown.some(({ member }) => !forms.includes(formOf(member.host)));
  };
  const pooled = machines.flatMap((machine): Absentee[] => {
    const { member } = machine.listings.find((each) => each.entrance.side === entrance.side) ?? {};
    if (!member || present.includes(machine)) return [];
    return [
      {
        label: `${namesOf(member).at(-1) ?? member.label} (${member.host})`,
        role: machine.role,
        location: member.location,
        isPooled: true,
      },
    ];
  });
  const isOnSide = (node: NamedMachine): boolean =>
    machines.some(
      (each) =>
        each.known === node && each.listings.some((listing) => listing.entrance.side === entrance.side),
    );
  const stated = known
    .filter((node) => !isOnSide(node) && !mayBeListed([node.address ?? node.name]))
    .map((node) => ({ ...node, label: node.name ?? node.address ?? '', isPooled: false }));
  return [...pooled, ...stated];
}

function lacking(entrance: Entrance, backend: Section, absent: Absentee[]): Omit<Fault, 'message'> {
  return {
    entrance,
    status: 'problem',
    code: 'member-missing',
    target: backend.name,
    location: backend.location,
    evidence: absent.map(({ label, location }) => `${label} is at ${lineOf(location)}.`),
    fix: 'Add a server line for each, or enable the one that is there.',
  };
}

function mastersFault(
  { replicas, method }: Cluster,
  entrance: Entrance,
  backend: Section,
  roster: Roster,
): Fault | undefined {
  const present = roster.machines.filter((machine) => isIn(machine, entrance));
  const count = present.filter(
    ({ role }) => role !== 'worker' && (role !== 'bootstrap' || method === 'agent'),
  ).length;
  // One of several machines without a telling name is the bootstrap machine.
  const wanted = replicas.controlPlane + Number(method === 'upi' && present.some(({ role }) => !role));
  const areAllNeeded = roster.known.filter(({ role }) => role === 'master').length <= replicas.controlPlane;
  const absent = absentFrom(entrance, roster).filter(({ role, isPooled }) =>
    isPooled ? count < wanted && (role ?? 'master') === 'master' : role === 'master' && areAllNeeded,
  );
  if (absent.length === 0 && count >= replicas.controlPlane) return undefined;
  const message =
    absent.length > 0
      ? `must lead to every master, but the pool lacks ${list(absent.map(({ label }) => label))}.`
      : `must lead to the ${replicas.controlPlane} masters that controlPlane.replicas asks for, but the pool has ${count}.`;
  return { ...lacking(entrance, backend, absent), message, restsOn: ['controlPlane.replicas'] };
}

function bootstrapFault(
  { cluster, settings }: Context,
  entrance: Entrance,
  backend: Section,
  roster: Roster,
): Fault | undefined {
  const present = roster.machines.filter((machine) => isIn(machine, entrance));
  if (
    cluster.method === 'agent' ||
    cluster.balancer === 'none' ||
    present.some(({ role }) => !role || role === 'bootstrap')
  )
    return undefined;
  if (cluster.method !== 'upi')
    return doubt(
      entrance,
      'no member is named as the bootstrap machine, whose address the installer chooses.',
      backend.location,
    );
  const absent = absentFrom(entrance, roster).filter(({ role }) => role === 'bootstrap');
  return {
    ...lacking(entrance, backend, absent),
    code: 'no-bootstrap',
    message:
      'must lead to the bootstrap machine until bootstrap completes, but no enabled server line names it.',
    consequence:
      'Only the bootstrap machine serves the API and the Ignition configs at first, so no master ever starts.',
    fix: `Add its server line, or uncomment the one that an earlier install left.${methodHint(settings, 'agent')}`,
  };
}

function routersFault(
  { replicas }: Cluster,
  entrance: Entrance,
  backend: Section,
  roster: Roster,
): Fault | undefined {
  const present = roster.machines.filter((machine) => isIn(machine, entrance));
  const hasWorkers =
    replicas.workers > 0 || [...roster.machines, ...roster.known].some(({ role }) => role === 'worker');
  const absent = absentFrom(entrance, roster).filter(
    ({ role }) => role === (hasWorkers ? 'worker' : 'master'),
  );
  const base = {
    ...lacking(entrance, backend, absent),
    consequence: 'Routes cannot be reached while no router runs on a member.',
  };
  if (present.length === 0)
    return { ...base, message: 'must lead to the nodes that run routers, but the pool is empty.' };
  if (present.every(({ role }) => role === 'bootstrap' || (role === 'master' && replicas.workers > 0)))
    return {
      ...base,
      status: 'warn',
      message: 'should lead to the nodes that run routers, but the pool has no worker.',
    };
  const halfListed = absent.filter(({ isPooled }) => isPooled).map(({ label }) => label);
  if (halfListed.length > 0)
    return {
      ...base,
      status: 'warn',
      message: `should lead to ${list(halfListed)}, as the other ingress port does.`,
    };
  if (absent.length === 0) return undefined;
  return doubt(
    entrance,
    `the pool lacks ${list(absent.map(({ label }) => label))}, which is right only if no router will run there.`,
    backend.location,
  );
}

/** The file and the other inputs have no machine in common, as with a sample that was never edited. */
function strangersFault(
  entrance: Entrance,
  backend: Section,
  { machines, known }: Roster,
): Fault | undefined {
  const master = known.find(({ role, address }) => role === 'master' && address);
  const hosts = machines.flatMap(({ listings }) => listings.map(({ member }) => member.host));
  const areStrangers = hosts.length > 0 && machines.every((machine) => !machine.known);
  if (
    !master?.address ||
    !areStrangers ||
    hosts.some((host) => formOf(host) !== formOf(master.address ?? ''))
  )
    return undefined;
  return {
    ...lacking(entrance, backend, []),
    status: 'warn',
    code: 'wrong-address',
    message: `should lead to the nodes, such as ${master.address} (${lineOf(master.location)}), but no member has a node's address.`,
    fix: 'Correct the server lines, unless the balancer reaches the nodes on a second network.',
  };
}

export function memberFaults(
  context: Context,
  entrance: Entrance,
  backend: Section,
  roster: Roster,
): Fault[] {
  const { cluster } = context;
  const [unread] = backend.unresolvedMembers;
  if (unread) return [doubt(entrance, `some members come from ${unread.what}.`, unread.location)];
  if (entrance.port === 80 && backend.answersItself && backend.members.length === 0)
    return [doubt(entrance, 'the balancer answers plain HTTP itself.', backend.location)];
  const strangers = strangersFault(entrance, backend, roster);
  if (strangers) return [strangers];
  if (entrance.side === 'ingress') return [routersFault(cluster, entrance, backend, roster) ?? []].flat();
  const masters = mastersFault(cluster, entrance, backend, roster);
  if (masters && !roster.machines.some((machine) => isIn(machine, entrance))) return [masters];
  return [masters ?? [], bootstrapFault(context, entrance, backend, roster) ?? []].flat();
}
