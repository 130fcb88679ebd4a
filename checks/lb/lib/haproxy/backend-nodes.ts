// Checks that each backend of the HAProxy file lists the machines that belong in it.
import type { Context, Finding, FindingBody } from '../../../../src/built-in.js';
import { mayBalanceOneMaster } from '../../../../src/cluster/flows/pools.js';
import {
  serverNames,
  type BackendEntry,
  type BackendMachine,
} from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import { roleInName } from '../../../../src/cluster/nodes/names.js';
import type { HaproxySection } from '../../../../src/formats/haproxy/types.js';
import type { NamedMachine } from '../../../../src/formats/site-files.js';
import { canonicalAddress, familyOf } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { leaseCauses } from '../../../shared/dhcp/causes.js';
import { list, methodHint } from '../../../shared/words.js';
import { ONE_MASTER } from '../no-balancer.js';
import { NEEDS_BOOTSTRAP, problemAt, unverifiedAt } from './findings.js';

export interface NodeInventory {
  /** The machines in this cluster's backends. */
  machines: BackendMachine[];
  /** The nodes that the other inputs name. */
  known: NamedMachine[];
  /** Whether workers will boot with the masters, whatever the config asks for. */
  expectsWorkers: boolean;
}

/** A machine that a backend lacks. Its location is the line that names it elsewhere. */
type MissingMachine = NamedMachine & { label: string; isInOtherBackend: boolean };

/** Which machines the backend of one cluster port has, and which it lacks. */
interface BackendContents {
  clusterPort: ClusterPort;
  backend: HaproxySection;
  present: BackendMachine[];
  absent: MissingMachine[];
}

/** IPv4, IPv6 or a name. Two hosts in different forms may be the same machine. */
function formOf(host: string): string {
  return canonicalAddress(host) ? `IPv${familyOf(host)}` : 'name';
}

function hostsOf(machines: BackendMachine[]): string[] {
  return machines.flatMap(({ entries }) => entries.map(({ server }) => server.host));
}

/** The machines that the side's other backend lists, and then the nodes that only the other inputs name. */
function missingFrom(
  { side }: ClusterPort,
  present: BackendMachine[],
  { machines, known }: NodeInventory,
): MissingMachine[] {
  const entryOnSide = ({ entries }: BackendMachine): BackendEntry | undefined =>
    entries.find(({ clusterPort }) => clusterPort.side === side);
  const inOtherBackend = machines.flatMap((machine): MissingMachine[] => {
    const server = entryOnSide(machine)?.server;
    if (!server || present.includes(machine)) return [];
    const label = `${serverNames(server).at(-1) ?? server.label} (${server.host})`;
    return [{ label, role: machine.role, location: server.location, isInOtherBackend: true }];
  });
  const unidentifiedForms = distinct(hostsOf(present.filter((machine) => !machine.known)).map(formOf));
  const mayBeListedInOtherForm = ({ address, name }: NamedMachine): boolean => {
    const host = address ?? name;
    return unidentifiedForms.some((form) => !host || form !== formOf(host));
  };
  const isOnSide = (node: NamedMachine): boolean =>
    machines.some((each) => each.known === node && entryOnSide(each));
  const inOtherInputs = known
    .filter((node) => !isOnSide(node) && !mayBeListedInOtherForm(node))
    .map((node) => ({ ...node, label: node.name ?? node.address ?? '', isInOtherBackend: false }));
  return [...inOtherBackend, ...inOtherInputs];
}

function backendProblem(
  { clusterPort, backend }: BackendContents,
  absent: MissingMachine[],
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

function checkMasters(context: Context, contents: BackendContents, { known }: NodeInventory): Finding[] {
  const { replicas, method } = context.cluster;
  const { present } = contents;
  const count = present.filter(
    ({ role }) => role !== 'worker' && (role !== 'bootstrap' || method === 'agent'),
  ).length;
  // If some machines have no role, then one of them is the bootstrap machine.
  const countsBootstrap = method === 'upi' && present.some(({ role }) => !role);
  const wanted = replicas.controlPlane + (countsBootstrap ? 1 : 0);
  // The other inputs may name spare masters.
  const areAllNeeded = known.filter(({ role }) => role === 'master').length <= replicas.controlPlane;
  const absent = contents.absent.filter(({ role, isInOtherBackend }) =>
    isInOtherBackend ? count < wanted && (role ?? 'master') === 'master' : role === 'master' && areAllNeeded,
  );
  const isShort = count < replicas.controlPlane;
  const restsOn = ['controlPlane.replicas'];
  if (isShort && absent.length === 0) {
    const message = `must lead to the ${replicas.controlPlane} masters that controlPlane.replicas asks for, but backend ${contents.backend.name} has ${count}.`;
    return [backendProblem(contents, [], { message, restsOn, fix: 'Add a server line for each master.' })];
  }
  return absent.map((master) =>
    backendProblem(contents, [master], {
      message: `must lead to every master, but backend ${contents.backend.name} lacks ${master.label}.`,
      restsOn,
      // A backend with too few masters lacks a line, whatever the leases say.
      dependsOn: isShort || master.isInOtherBackend ? [] : leaseCauses(context, master.location),
    }),
  );
}

function checkBootstrap({ cluster, settings }: Context, contents: BackendContents): Finding[] {
  const { clusterPort, backend, present } = contents;
  if (cluster.method === 'agent' || present.some(({ role }) => !role || role === 'bootstrap')) return [];
  if (cluster.balancer === 'none') return mayBalanceOneMaster(cluster) ? [ONE_MASTER] : [];
  if (cluster.method !== 'upi') {
    const why = 'no server line names the bootstrap machine, whose address the installer chooses.';
    const step =
      'Make sure that the backends of ports 6443 and 22623 will list the address that the bootstrap machine gets.';
    return [unverifiedAt(clusterPort, why, backend.location, step)];
  }
  const absent = contents.absent.filter(({ role }) => role === 'bootstrap');
  return [
    backendProblem(contents, absent, {
      code: 'no-bootstrap',
      message:
        'must lead to the bootstrap machine until bootstrap completes, but no enabled server line names it.',
      consequence: NEEDS_BOOTSTRAP,
      fix: `Add its server line, or uncomment the one that an earlier install left.${methodHint(settings, 'agent')}`,
    }),
  ];
}

/** The bootstrap machine may come back as a worker, and a copied line may call a worker a master. */
function mayBeWorker({ role, entries, known }: BackendMachine, inventory: NodeInventory): boolean {
  const hosts = entries.map(({ server }) => server.host);
  const isNamedWorker =
    entries.some(({ server }) => serverNames(server).some((name) => roleInName(name) === 'worker')) ||
    inventory.known.some((node) => node.role === 'worker' && hosts.includes(node.address ?? ''));
  if (role === 'bootstrap') return isNamedWorker;
  if (role !== 'master') return true;
  const control = inventory.machines
    .flatMap((machine) => machine.entries)
    .filter(({ clusterPort }) => clusterPort.side === 'control')
    .map(({ server }) => server.host);
  const isNoControlHost = (host: string): boolean =>
    !control.includes(host) && control.some((each) => formOf(each) === formOf(host));
  return !known?.role && hosts.every(isNoControlHost);
}

/** The finding for a backend on whose servers no router will run. */
function withoutRouters(
  { cluster }: Context,
  contents: BackendContents,
  inventory: NodeInventory,
): Finding | undefined {
  if (contents.present.some((machine) => mayBeWorker(machine, inventory))) return undefined;
  const workers = contents.absent.filter(({ role }) => role === 'worker');
  const opening = `must lead to the nodes that run routers, but backend ${contents.backend.name}`;
  const base = {
    consequence:
      'No route can be reached; without 443 the authentication and console operators never become available.',
    fix: 'Add a server line for each worker, or for each master if there are no workers.',
    restsOn: ['compute[].replicas'],
  };
  if (!contents.present.some(({ role }) => role === 'master')) {
    const message = `${opening} ${contents.present.length > 0 ? 'has only the bootstrap machine' : 'is empty'}.`;
    return backendProblem(contents, workers, { ...base, message, restsOn: [] });
  }
  const message = `${opening} has no worker.`;
  if (cluster.replicas.workers > 0) return backendProblem(contents, workers, { ...base, message });
  if (!inventory.expectsWorkers) return undefined;
  return backendProblem(contents, workers, {
    ...base,
    message,
    uncertainty:
      'With no replicas under compute, routers run on masters only if the masters stay schedulable.',
    step: 'If the workers join only after the install, waive this.',
  });
}

function checkRouters(context: Context, contents: BackendContents, inventory: NodeInventory): Finding[] {
  const none = withoutRouters(context, contents, inventory);
  if (none) return [none];
  const hasWorkers =
    context.cluster.replicas.workers > 0 ||
    [...inventory.machines, ...inventory.known].some(({ role }) => role === 'worker');
  const absent = contents.absent.filter(({ role }) => role === (hasWorkers ? 'worker' : 'master'));
  const onOtherPortOnly = absent.filter(({ isInOtherBackend }) => isInOtherBackend);
  if (onOtherPortOnly.length > 0)
    return onOtherPortOnly.map((node) =>
      backendProblem(contents, [node], {
        message: `should lead to ${node.label}, as the other ingress port does.`,
        survivable:
          'A router on that node gets no connections through this port, so the other routers take them all.',
      }),
    );
  if (absent.length === 0) return [];
  const labels = list(absent.map(({ label }) => label));
  const why = `backend ${contents.backend.name} lacks ${labels}, which is right only if no router will run there.`;
  return [
    unverifiedAt(
      contents.clusterPort,
      why,
      contents.backend.location,
      `Add ${labels} to the ingress backends, unless no router will run there.`,
    ),
  ];
}

/** The file and the other inputs have no machine in common, as with a sample file that was never edited. */
function noKnownNode(
  context: Context,
  contents: BackendContents,
  { machines, known }: NodeInventory,
): Finding | undefined {
  const master = known.find(({ role, address }) => role === 'master' && address);
  if (!master?.address || machines.length === 0 || machines.some((machine) => machine.known))
    return undefined;
  const form = formOf(master.address);
  if (hostsOf(machines).some((host) => formOf(host) !== form)) return undefined;
  return backendProblem(contents, [], {
    code: 'wrong-address',
    message: `must lead to the nodes, such as ${master.address} (${lineOf(master.location)}), but no server line has a node's address.`,
    uncertainty: 'The load balancer may reach the nodes on a second network.',
    fix: 'Correct the server lines. If the load balancer does use a second network, waive this.',
    dependsOn: leaseCauses(context, master.location),
  });
}

function checkRoles(context: Context, contents: BackendContents, inventory: NodeInventory): Finding[] {
  if (contents.clusterPort.side === 'ingress') return checkRouters(context, contents, inventory);
  const ofBootstrap = contents.present.length > 0 ? checkBootstrap(context, contents) : [];
  return [...checkMasters(context, contents, inventory), ...ofBootstrap];
}

export function checkBackendNodes(
  context: Context,
  clusterPort: ClusterPort,
  backend: HaproxySection,
  inventory: NodeInventory,
): Finding[] {
  const [unresolved] = backend.unresolvedServers;
  if (unresolved)
    return [
      unverifiedAt(clusterPort, `some backend servers come from ${unresolved.what}.`, unresolved.location),
    ];
  if (clusterPort.port === 80 && backend.answersItself && backend.servers.length === 0)
    return [unverifiedAt(clusterPort, 'the load balancer answers plain HTTP itself.', backend.location)];
  const present = inventory.machines.filter(({ entries }) =>
    entries.some((each) => each.clusterPort === clusterPort),
  );
  const unrelated = noKnownNode(context, { clusterPort, backend, present, absent: [] }, inventory);
  // The backends of an unrelated file can still be compared with each other.
  const relevant = unrelated ? { ...inventory, known: [] } : inventory;
  const absent = missingFrom(clusterPort, present, relevant);
  const findings = checkRoles(context, { clusterPort, backend, present, absent }, relevant);
  return unrelated ? [unrelated, ...findings] : findings;
}
