// Checks that each backend of the HAProxy file lists the machines that belong in it.
import type { Context, Finding } from '../../../../src/built-in.js';
import { mayBalanceOneMaster } from '../../../../src/cluster/flows/pools.js';
import { formOf } from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import type { HaproxySection } from '../../../../src/formats/haproxy/types.js';
import { lineOf } from '../../../../src/util/location.js';
import { leaseCauses } from '../../../shared/dhcp/causes.js';
import { methodHint } from '../../../shared/words.js';
import { ONE_MASTER } from '../no-balancer.js';
import {
  backendProblem,
  hostsOf,
  missingFrom,
  type BackendContents,
  type NodeInventory,
} from './backend-contents.js';
import { checkRouters } from './backend-routers.js';
import { NEEDS_BOOTSTRAP, unverifiedAt } from './findings.js';
import type { ServerFinding } from './survival.js';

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
  if (count === 0 || (isShort && absent.length === 0)) {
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

function checkRoles(context: Context, contents: BackendContents, inventory: NodeInventory): ServerFinding[] {
  if (contents.clusterPort.side === 'ingress') return checkRouters(context, contents, inventory);
  const ofBootstrap = contents.present.length > 0 ? checkBootstrap(context, contents) : [];
  const ofMasters = checkMasters(context, contents, inventory).map((finding) => ({
    ...finding,
    servers: [],
  }));
  return [...ofMasters, ...ofBootstrap];
}

export function checkBackendNodes(
  context: Context,
  clusterPort: ClusterPort,
  backend: HaproxySection,
  inventory: NodeInventory,
): ServerFinding[] {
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
