// Checks that an ingress backend lists the nodes that run the routers.
import type { Context, Finding } from '../../../../src/built-in.js';
import { serverNames, type BackendMachine } from '../../../../src/cluster/haproxy/backends.js';
import { roleInName } from '../../../../src/cluster/nodes/names.js';
import { routerRoles } from '../../../../src/cluster/routers.js';
import { list } from '../../../shared/words.js';
import { backendProblem, type BackendContents, type NodeInventory } from './backend-contents.js';
import { unverifiedAt } from './findings.js';

/** The bootstrap machine may come back as a worker. */
function mayBeWorker({ role, entries }: BackendMachine, inventory: NodeInventory): boolean {
  const hosts = entries.map(({ server }) => server.host);
  const isNamedWorker =
    entries.some(({ server }) => serverNames(server).some((name) => roleInName(name) === 'worker')) ||
    inventory.known.some((node) => node.role === 'worker' && hosts.includes(node.address ?? ''));
  return role === 'bootstrap' ? isNamedWorker : role !== 'master';
}

const NO_ROUTES =
  'No route can be reached; without 443 the authentication and console operators never become available.';

/** The finding for a backend of workers alone, where routers may run on the masters. */
function withoutMasters({ cluster: { routers } }: Context, contents: BackendContents): Finding | undefined {
  const { backend, present, absent } = contents;
  if (
    !routers?.roles.includes('master') ||
    present.some(({ role }) => role !== 'worker' && role !== 'bootstrap')
  )
    return undefined;
  const masters = absent.filter(({ role }) => role === 'master');
  return backendProblem(contents, masters, {
    message: `must lead to the nodes that run routers, but backend ${backend.name} has no master, and ${routers.reason}.`,
    consequence: NO_ROUTES,
    uncertainty: routers.roles.includes('worker')
      ? 'A router may start on a worker, but the masters are usually ready first.'
      : undefined,
    fix: 'Add a server line for each master, or keep the routers off the masters.',
    restsOn: ['compute[].replicas'],
  });
}

/** The finding for a backend on whose servers no router will run. */
function withoutRouters(
  context: Context,
  contents: BackendContents,
  inventory: NodeInventory,
): Finding | undefined {
  const { routers, replicas } = context.cluster;
  if (contents.present.some((machine) => mayBeWorker(machine, inventory)))
    return withoutMasters(context, contents);
  const workers = contents.absent.filter(({ role }) => role === 'worker');
  const opening = `must lead to the nodes that run routers, but backend ${contents.backend.name}`;
  const base = {
    consequence: NO_ROUTES,
    fix: 'Add a server line for each worker, or for each master if there are no workers.',
    restsOn: ['compute[].replicas'],
  };
  if (!contents.present.some(({ role }) => role === 'master')) {
    const message = `${opening} ${contents.present.length > 0 ? 'has only the bootstrap machine' : 'is empty'}.`;
    return backendProblem(contents, workers, { ...base, message, restsOn: [] });
  }
  if (routers?.roles.includes('master')) return undefined;
  if (routers)
    return backendProblem(contents, workers, {
      ...base,
      message: `${opening} has no worker, and ${routers.reason}.`,
      fix: 'Add a server line for each worker. If there will be none, set mastersSchedulable to true.',
    });
  const message = `${opening} has no worker.`;
  if (replicas.workers > 0) return backendProblem(contents, workers, { ...base, message });
  if (!inventory.expectsWorkers) return undefined;
  return backendProblem(contents, workers, {
    ...base,
    message,
    uncertainty:
      'With no replicas under compute, routers run on masters only if the masters stay schedulable.',
    step: 'If the workers join only after the install, waive this.',
  });
}

export function checkRouters(
  context: Context,
  contents: BackendContents,
  inventory: NodeInventory,
): Finding[] {
  const none = withoutRouters(context, contents, inventory);
  if (none) return [none];
  const namesWorkers = [...inventory.machines, ...inventory.known].some(({ role }) => role === 'worker');
  const roles = routerRoles(context.cluster, namesWorkers);
  const absent = contents.absent.filter(({ role }) => roles.some((each) => each === role));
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
