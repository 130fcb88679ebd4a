// Decides whether the install finishes although some of a backend's servers are wrong.
// It needs the bootstrap machine, and later one master, or one router, behind each port.
import type { Context, Finding } from '../../../../src/built-in.js';
import type { BackendMachine } from '../../../../src/cluster/haproxy/backends.js';
import type { ClusterPort } from '../../../../src/cluster/haproxy/cluster-ports.js';
import { routerRoles } from '../../../../src/cluster/routers.js';
import type { BackendServer, HaproxySection } from '../../../../src/formats/haproxy/types.js';

/** A finding that only some servers cause. `servers` is empty when it is about a missing one. */
export interface ServerFinding extends Finding {
  servers?: BackendServer[];
  /** Their health checks keep connections away from them. */
  areDown?: boolean;
}

export type Roles = Map<BackendServer, BackendMachine['role']>;

export function rolesOf(machines: BackendMachine[]): Roles {
  return new Map(machines.flatMap(({ entries, role }) => entries.map(({ server }) => [server, role])));
}

/** A client that tries again gets the same server, even with `option redispatch`. */
export function isSticky({ balance }: HaproxySection): boolean {
  return balance === 'source' || balance === 'first';
}

export const ENOUGH =
  'The other servers are enough for the install, but the cluster has fewer to fall back on.';

/** Lowers the severity of those of one port's findings that leave enough servers. */
export function allowForOtherServers(
  { cluster, agent }: Context,
  { side, route }: ClusterPort,
  findings: ServerFinding[],
  roles: Roles,
): Finding[] {
  const backend = route?.backend;
  const faulty = new Set(findings.flatMap(({ servers }) => servers ?? []));
  const sound = backend?.servers.filter((each) => !each.isDisabled && !faulty.has(each)) ?? [];
  const wanted: BackendMachine['role'][] =
    side === 'control' ? ['master'] : routerRoles(cluster, [...roles.values()].includes('worker'));
  // The agent installer's rendezvous host is a master that starts as the bootstrap machine.
  const hasFirstHost =
    side === 'ingress' ||
    cluster.method !== 'agent' ||
    sound.some(({ host }) => host === agent?.value.rendezvousIP);
  const isOneLeft =
    hasFirstHost && sound.some((each) => !roles.get(each) || wanted.includes(roles.get(each)));
  const hasBootstrap = side === 'ingress' || sound.some((each) => roles.get(each) === 'bootstrap');
  return findings.map(({ servers, areDown, ...finding }) => {
    if (!backend || !servers || !isOneLeft) return finding;
    const mayBeNeeded = hasBootstrap ? [] : servers.map((each) => roles.get(each));
    if (mayBeNeeded.includes('bootstrap')) return finding;
    if (mayBeNeeded.includes(undefined))
      return { ...finding, uncertainty: 'It may be the bootstrap machine.' };
    if (servers.length === 0 || areDown || !isSticky(backend))
      return { ...finding, survivable: ENOUGH, uncertainty: undefined, step: undefined };
    const uncertainty = `"balance ${backend.balance}" may keep a node on that server.`;
    return { uncertainty, ...finding };
  });
}
