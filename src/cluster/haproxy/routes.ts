// Which listener and backend of an HAProxy file serve each of this cluster's names and ports.
import type { Bind, ClientConnection, HaproxyFile, HaproxySection } from '../../formats/haproxy/types.js';
import type { Stated, Unresolved } from '../../formats/site-files.js';
import { canonicalAddress } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { Cluster } from '../cluster.js';

type ClusterFacts = Pick<Cluster, 'domain' | 'networks' | 'nodes'>;

/** Where each name points, as far as that is known. */
type BalancerAddresses = Partial<Record<'api' | 'api-int' | 'ingress', string[]>>;

/** One way through the balancer. */
export interface Way {
  frontend: HaproxySection;
  bind: Bind;
  backend?: HaproxySection;
  /** The line that chooses the backend, which may name one that the file lacks. */
  choice?: Stated<string>;
  /** A rule picks it for this cluster's name, and would not for another's. */
  isByName: boolean;
  unresolved: Unresolved[];
}

/** A name and port of this cluster, and what the file does with it. */
export interface ClusterPort {
  host: string;
  port: number;
  side: 'control' | 'ingress';
  addresses: string[];
  /** Absent when no listener is this cluster's, or there is no telling which. */
  way?: Way;
  /** Where there is no telling: the ways that might be this cluster's. */
  rivals: Way[];
  /** The way is this cluster's by its members, but is bound to none of the addresses. */
  isBoundElsewhere: boolean;
}

const CLUSTER_PORTS = [
  { label: 'api', port: 6443, side: 'control', record: 'api' },
  { label: 'api-int', port: 6443, side: 'control', record: 'api-int' },
  { label: 'api-int', port: 22623, side: 'control', record: 'api-int' },
  { label: '*.apps', port: 443, side: 'ingress', record: 'ingress' },
  { label: '*.apps', port: 80, side: 'ingress', record: 'ingress' },
] as const;

function follow(
  backends: Map<string, HaproxySection>,
  frontend: HaproxySection,
  bind: Bind,
  visit: ClientConnection,
): Way {
  const rule = frontend.switches.find((each) => each.applies(visit) !== false);
  if (rule && rule.applies(visit) === undefined) {
    const uncertainty = {
      what: 'a use_backend rule that only HAProxy can evaluate',
      location: rule.location,
    };
    return { frontend, bind, isByName: false, unresolved: [uncertainty] };
  }
  const choice = rule ? { value: rule.backend, location: rule.location } : frontend.defaultBackend;
  const own = frontend.kind === 'listen' ? frontend : undefined;
  const backend = choice ? backends.get(choice.value) : own;
  const stranger = { ...visit, name: visit.name.replace(/^(.*\.apps|[^.]+)\..*/, '$1.other.invalid') };
  const isByName = rule?.applies(stranger) === false;
  const unresolved = distinct([...frontend.unresolved, ...(backend?.unresolved ?? [])]);
  return { frontend, bind, backend, choice, isByName, unresolved };
}

function waysTo({ sections }: HaproxyFile, visit: Omit<ClientConnection, 'tls'>): Way[] {
  const running = sections.filter(({ isDisabled }) => !isDisabled);
  const backends = new Map(
    running.filter(({ kind }) => kind !== 'frontend').map((each) => [each.name, each]),
  );
  return running.flatMap((frontend) =>
    frontend.binds
      .filter(({ firstPort, lastPort }) => firstPort <= visit.port && visit.port <= lastPort)
      .map((bind) => {
        const tls = bind.endsTls ? 'ended' : visit.port === 80 ? 'none' : 'passed';
        return follow(backends, frontend, bind, { ...visit, tls, address: bind.address ?? visit.address });
      }),
  );
}

function hostsOf(way: Way | undefined): string[] {
  return way?.backend?.members.map(({ host }) => host) ?? [];
}

/** Signs that a way is this cluster's, the surest first. `settled` are the ways that are known to be. */
function signsOf({ domain, nodes, networks }: ClusterFacts, settled: Way[]): ((way: Way) => boolean)[] {
  const known = new Set([
    ...nodes.flatMap(({ name, addresses }) => [name, ...addresses]),
    ...settled.flatMap(hostsOf),
  ]);
  const isInNetwork = (host: string): boolean =>
    !networks.machineIsDefault &&
    !!canonicalAddress(host) &&
    networks.machine.some((each) => each.contains(host));
  return [
    ({ isByName }) => isByName,
    (way) => hostsOf(way).some((host) => known.has(host) || host.endsWith(`.${domain}`)),
    ({ bind }) => bind.address !== undefined && settled.some((each) => each.bind.address === bind.address),
    (way) => hostsOf(way).some(isInNetwork),
  ];
}

function leadAlike(ways: Way[]): boolean {
  return distinct(ways.map(({ backend, frontend }) => backend ?? frontend)).length === 1;
}

/** The kernel prefers a socket that is bound to the address to a wildcard. */
function reachedAt(addresses: string[], ways: Way[]): Way[] {
  const exact = ways.filter(({ bind }) => addresses.includes(bind.address ?? ''));
  return exact.length > 0 ? exact : ways.filter(({ bind }) => bind.address === undefined);
}

export function clusterPortsOf(
  config: HaproxyFile,
  cluster: ClusterFacts,
  known: BalancerAddresses,
): ClusterPort[] {
  const settled: Way[] = [];
  /** Addresses on which another cluster's API is served. */
  const foreign = new Set<string>();
  let isApiUnsure = false;
  return CLUSTER_PORTS.map(({ label, port, side, record }): ClusterPort => {
    const host = `${label}.${cluster.domain}`;
    const addresses = known[record] ?? (record === 'api-int' ? known.api : undefined) ?? [];
    const all = waysTo(config, { name: host.replace('*', 'oauth-openshift'), port, address: addresses[0] });
    const signs = signsOf(cluster, settled);
    const reached = reachedAt(addresses, all);
    const isPlaced = addresses.length > 0 && reached.length > 0;
    const isBoundElsewhere = addresses.length > 0 && !isPlaced;

    let rivals = isPlaced
      ? reached
      : all.filter((way) => way.isByName || !foreign.has(way.bind.address ?? ''));
    for (const sign of signs) if (rivals.some(sign)) rivals = rivals.filter(sign);
    const [first] = rivals;
    // The last sign, the machine network, did not tell the APIs apart either.
    const hasSign = (isApiUnsure ? signs.slice(0, -1) : signs).some((sign) => rivals.some(sign));
    // Where rules tell clusters apart by name, the backend for all the rest may be another cluster's.
    const mayBeLeftover =
      !!first?.backend && first.frontend.switches.length > 0 && settled.some(({ isByName }) => isByName);
    const needsSign = isBoundElsewhere || (isApiUnsure && !isPlaced) || (mayBeLeftover && side === 'ingress');
    if (!first || !leadAlike(rivals) || (needsSign && !hasSign)) {
      isApiUnsure ||= label === 'api' && rivals.length > 1;
      return { host, port, side, addresses, rivals, isBoundElsewhere: false };
    }

    if (label === 'api') {
      const own = rivals.map(({ bind }) => bind.address);
      for (const { bind, backend } of all)
        if (bind.address && backend !== first.backend && !own.includes(bind.address))
          foreign.add(bind.address);
    }
    settled.push(first);
    return { host, port, side, addresses, way: first, rivals: [], isBoundElsewhere };
  });
}
