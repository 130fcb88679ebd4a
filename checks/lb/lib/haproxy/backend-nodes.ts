// Whether each pool of the HAProxy file holds the machines that belong in it.
import type { Context, Finding, FindingBody } from '../../../../src/built-in.js';
import { mayBalanceOneMaster } from '../../../../src/cluster/flows/pools.js';
import { serverNames, type BackendMachine } from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import { roleInName } from '../../../../src/cluster/nodes/names.js';
import type { HaproxySection } from '../../../../src/formats/haproxy/types.js';
import type { NamedMachine } from '../../../../src/formats/site-files.js';
import { canonicalAddress, familyOf } from '../../../../src/util/addresses.js';
import { lineOf } from '../../../../src/util/location.js';
import { leaseCauses } from '../../../shared/dhcp/causes.js';
import { list, methodHint } from '../../../shared/words.js';
import { ONE_MASTER } from '../no-balancer.js';
import { NEEDS_BOOTSTRAP, problemAt, unsettled } from './findings.js';

export interface Roster {
  machines: BackendMachine[];
  /** The nodes that the other inputs name. */
  known: NamedMachine[];
  /** Whether workers are to boot with the masters, whatever the config asks for. */
  expectsWorkers: boolean;
}

/** A machine that a pool lacks, and the line that names it. */
type Absentee = NamedMachine & { label: string; isPooled: boolean };

interface Pool {
  clusterPort: ClusterPort;
  backend: HaproxySection;
  present: BackendMachine[];
  absent: Absentee[];
}

function formOf(host: string): string {
  return canonicalAddress(host) ? `IPv${familyOf(host)}` : 'name';
}

function isIn({ entries }: BackendMachine, clusterPort: ClusterPort): boolean {
  return entries.some((each) => each.clusterPort === clusterPort);
}

/** Those of the side's other pool and of the other inputs. One that the pool may list in another form is left out. */
function absentFrom(clusterPort: ClusterPort, { machines, known }: Roster): Absentee[] {
  const present = machines.filter((machine) => isIn(machine, clusterPort));
  const mayBeListed = (hosts: (string | undefined)[]): boolean => {
    const forms = hosts.flatMap((host) => (host ? formOf(host) : []));
    const unknown = present.filter((machine) => !machine.known).flatMap(({ entries }) => entries);
    return unknown.some(({ server }) => !forms.includes(formOf(server.host)));
  };
  const pooled = machines.flatMap((machine): Absentee[] => {
    const { server } = machine.entries.find((each) => each.clusterPort.side === clusterPort.side) ?? {};
    if (!server || present.includes(machine)) return [];
    return [
      {
        label: `${serverNames(server).at(-1) ?? server.label} (${server.host})`,
        role: machine.role,
        location: server.location,
        isPooled: true,
      },
    ];
  });
  const isOnSide = (node: NamedMachine): boolean =>
    machines.some(
      (each) =>
        each.known === node && each.entries.some((entry) => entry.clusterPort.side === clusterPort.side),
    );
  const stated = known
    .filter((node) => !isOnSide(node) && !mayBeListed([node.address ?? node.name]))
    .map((node) => ({ ...node, label: node.name ?? node.address ?? '', isPooled: false }));
  return [...pooled, ...stated];
}

function lacking(
  { clusterPort, backend }: Pool,
  absent: Absentee[],
  body: Omit<FindingBody, 'status'>,
): Finding {
  const base = {
    code: 'member-missing',
    location: backend.location,
    evidence: absent.map(({ label, location }) => `${label} is at ${lineOf(location)}.`),
    fix: 'Add its server line, or enable the one that is there.',
  };
  return problemAt(clusterPort, { ...base, ...body }, backend.name);
}

function checkMasters(context: Context, pool: Pool, { known }: Roster): Finding[] {
  const { replicas, method } = context.cluster;
  const { present } = pool;
  const count = present.filter(
    ({ role }) => role !== 'worker' && (role !== 'bootstrap' || method === 'agent'),
  ).length;
  // One of several machines without a telling name is the bootstrap machine.
  const wanted = replicas.controlPlane + Number(method === 'upi' && present.some(({ role }) => !role));
  const areAllNeeded = known.filter(({ role }) => role === 'master').length <= replicas.controlPlane;
  const absent = pool.absent.filter(({ role, isPooled }) =>
    isPooled ? count < wanted && (role ?? 'master') === 'master' : role === 'master' && areAllNeeded,
  );
  const isShort = count < replicas.controlPlane;
  const restsOn = ['controlPlane.replicas'];
  if (isShort && absent.length === 0) {
    const message = `must lead to the ${replicas.controlPlane} masters that controlPlane.replicas asks for, but the pool has ${count}.`;
    return [lacking(pool, [], { message, restsOn, fix: 'Add a server line for each master.' })];
  }
  return absent.map((master) =>
    lacking(pool, [master], {
      message: `must lead to every master, but the pool lacks ${master.label}.`,
      restsOn,
      // A pool that is short lacks a line, whatever the leases say.
      dependsOn: isShort || master.isPooled ? [] : leaseCauses(context, master.location),
    }),
  );
}

function checkBootstrap({ cluster, settings }: Context, pool: Pool): Finding[] {
  const { clusterPort, backend, present } = pool;
  if (cluster.method === 'agent' || present.some(({ role }) => !role || role === 'bootstrap')) return [];
  if (cluster.balancer === 'none') return mayBalanceOneMaster(cluster) ? [ONE_MASTER] : [];
  if (cluster.method !== 'upi') {
    const why = 'no server is named as the bootstrap machine, whose address the installer chooses.';
    const step =
      'See that the backends of ports 6443 and 22623 will hold the address that the bootstrap machine gets.';
    return [unsettled(clusterPort, why, backend.location, step)];
  }
  const absent = pool.absent.filter(({ role }) => role === 'bootstrap');
  return [
    lacking(pool, absent, {
      code: 'no-bootstrap',
      message:
        'must lead to the bootstrap machine until bootstrap completes, but no enabled server line names it.',
      consequence: NEEDS_BOOTSTRAP,
      fix: `Add its server line, or uncomment the one that an earlier install left.${methodHint(settings, 'agent')}`,
    }),
  ];
}

/** The bootstrap machine may come back as a worker, and a copied line may call a worker a master. */
function mayBeWorker({ role, entries, known }: BackendMachine, roster: Roster): boolean {
  const hosts = entries.map(({ server }) => server.host);
  const isNamedWorker =
    entries.some(({ server }) => serverNames(server).some((name) => roleInName(name) === 'worker')) ||
    roster.known.some((node) => node.role === 'worker' && hosts.includes(node.address ?? ''));
  if (role === 'bootstrap') return isNamedWorker;
  if (role !== 'master') return true;
  const control = roster.machines
    .flatMap((machine) => machine.entries)
    .filter(({ clusterPort }) => clusterPort.side === 'control')
    .map(({ server }) => server.host);
  const isUnlikeAll = (host: string): boolean =>
    !control.includes(host) && control.some((each) => formOf(each) === formOf(host));
  return !known?.role && hosts.every(isUnlikeAll);
}

/** A pool on whose servers no router will run. */
function withoutRouters({ cluster }: Context, pool: Pool, roster: Roster): Finding | undefined {
  if (pool.present.some((machine) => mayBeWorker(machine, roster))) return undefined;
  const workers = pool.absent.filter(({ role }) => role === 'worker');
  const opening = 'must lead to the nodes that run routers, but the pool';
  const base = {
    consequence:
      'No route can be reached; without 443 the authentication and console operators never become available.',
    fix: 'Add a server line for each worker, or for each master if there are no workers.',
    restsOn: ['compute[].replicas'],
  };
  if (!pool.present.some(({ role }) => role === 'master')) {
    const message = `${opening} ${pool.present.length > 0 ? 'has only the bootstrap machine' : 'is empty'}.`;
    return lacking(pool, workers, { ...base, message, restsOn: [] });
  }
  const message = `${opening} has no worker.`;
  if (cluster.replicas.workers > 0) return lacking(pool, workers, { ...base, message });
  if (!roster.expectsWorkers) return undefined;
  return lacking(pool, workers, {
    ...base,
    message,
    uncertainty: 'With no replicas under compute, routers run on masters only if those stay schedulable.',
    step: 'If the workers join only after the install, waive this.',
  });
}

function checkRouters(context: Context, pool: Pool, roster: Roster): Finding[] {
  const none = withoutRouters(context, pool, roster);
  if (none) return [none];
  const hasWorkers =
    context.cluster.replicas.workers > 0 ||
    [...roster.machines, ...roster.known].some(({ role }) => role === 'worker');
  const absent = pool.absent.filter(({ role }) => role === (hasWorkers ? 'worker' : 'master'));
  const halfListed = absent.filter(({ isPooled }) => isPooled);
  if (halfListed.length > 0)
    return halfListed.map((node) =>
      lacking(pool, [node], {
        message: `should lead to ${node.label}, as the other ingress port does.`,
        survivable:
          'A router on that node gets no connections through this port, so the others carry them all.',
      }),
    );
  if (absent.length === 0) return [];
  const labels = list(absent.map(({ label }) => label));
  const why = `the pool lacks ${labels}, which is right only if no router will run there.`;
  return [
    unsettled(
      pool.clusterPort,
      why,
      pool.backend.location,
      `Add ${labels} to the ingress backends, unless no router will run there.`,
    ),
  ];
}

/** The file and the other inputs have no machine in common, as with a sample that was never edited. */
function ofStrangers(context: Context, pool: Pool, { machines, known }: Roster): Finding | undefined {
  const master = known.find(({ role, address }) => role === 'master' && address);
  const hosts = machines.flatMap(({ entries }) => entries.map(({ server }) => server.host));
  const areStrangers = hosts.length > 0 && machines.every((machine) => !machine.known);
  if (
    !master?.address ||
    !areStrangers ||
    hosts.some((host) => formOf(host) !== formOf(master.address ?? ''))
  )
    return undefined;
  return lacking(pool, [], {
    code: 'wrong-address',
    message: `must lead to the nodes, such as ${master.address} (${lineOf(master.location)}), but no server has a node's address.`,
    uncertainty: 'The balancer may reach the nodes on a second network.',
    fix: 'Correct the server lines, or waive this if it does.',
    dependsOn: leaseCauses(context, master.location),
  });
}

export function checkMembers(
  context: Context,
  clusterPort: ClusterPort,
  backend: HaproxySection,
  whole: Roster,
): Finding[] {
  const [unread] = backend.unresolvedServers;
  if (unread) return [unsettled(clusterPort, `some servers come from ${unread.what}.`, unread.location)];
  if (clusterPort.port === 80 && backend.answersItself && backend.servers.length === 0)
    return [unsettled(clusterPort, 'the balancer answers plain HTTP itself.', backend.location)];
  const present = whole.machines.filter((machine) => isIn(machine, clusterPort));
  const strangers = ofStrangers(context, { clusterPort, backend, present, absent: [] }, whole);
  // Such a file can still be held against itself.
  const roster = strangers ? { ...whole, known: [] } : whole;
  const pool = { clusterPort, backend, present, absent: absentFrom(clusterPort, roster) };
  const findings =
    clusterPort.side === 'ingress'
      ? checkRouters(context, pool, roster)
      : [
          ...checkMasters(context, pool, roster),
          ...(present.length > 0 ? checkBootstrap(context, pool) : []),
        ];
  return strangers ? [strangers, ...findings] : findings;
}
