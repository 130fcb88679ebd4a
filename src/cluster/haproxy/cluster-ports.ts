// Decides which listener of an HAProxy file serves each port of this cluster. One file may serve several clusters.
import type { HaproxyFile } from '../../formats/haproxy/types.js';
import { canonicalAddress } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { Cluster } from '../cluster.js';
import { routesFor, serverHosts, type HaproxyRoute } from './routes.js';

type ClusterFacts = Pick<Cluster, 'domain' | 'networks' | 'nodes'>;

/** Where each name points, as far as that is known. */
type NameAddresses = Partial<Record<'api' | 'api-int' | 'ingress', string[]>>;

/** A name and port of this cluster, and what the file does with it. */
export interface ClusterPort {
  host: string;
  port: number;
  side: 'control' | 'ingress';
  /** Where the name points. Empty when that is unknown. */
  addresses: string[];
  /** Absent when the file has no listener for this cluster, or we cannot tell which listener that is. */
  route?: HaproxyRoute;
  /** When we cannot tell: the routes that might be this cluster's. */
  candidates: HaproxyRoute[];
  /** The route is this cluster's, but its listener is bound to none of `addresses`. */
  isBoundElsewhere: boolean;
}

interface RouteChoice extends Pick<ClusterPort, 'route' | 'candidates' | 'isBoundElsewhere'> {
  /** The chosen route, and the others that fit as well. All lead to one backend. */
  chosen: HaproxyRoute[];
}

/** What the earlier ports showed, which helps to decide the later ports. */
interface EarlierPorts {
  ownRoutes: HaproxyRoute[];
  /** The addresses on which the file serves another cluster's API. */
  foreignAddresses: string[];
  /** Several listeners might be this cluster's API. */
  isApiAmbiguous: boolean;
}

/** A reason to believe that a route is this cluster's. */
type Clue = (route: HaproxyRoute) => boolean;

/** In the order in which they are decided. */
const CLUSTER_PORTS = [
  { label: 'api', port: 6443, side: 'control', record: 'api' },
  { label: 'api-int', port: 6443, side: 'control', record: 'api-int' },
  { label: 'api-int', port: 22623, side: 'control', record: 'api-int' },
  { label: '*.apps', port: 443, side: 'ingress', record: 'ingress' },
  { label: '*.apps', port: 80, side: 'ingress', record: 'ingress' },
] as const;

/** The strongest first. The machine network is weak, since several clusters often share one. */
function cluesFor(
  { domain, nodes, networks }: ClusterFacts,
  { ownRoutes }: EarlierPorts,
): { strong: Clue[]; weak: Clue } {
  const ownHosts = new Set([
    ...nodes.flatMap(({ name, addresses }) => [name, ...addresses]),
    ...ownRoutes.flatMap(serverHosts),
  ]);
  const machineNetworks = networks.machineIsDefault ? [] : networks.machine;
  const isChosenByName: Clue = ({ isByName }) => isByName;
  const leadsToOwnNode: Clue = (route) =>
    serverHosts(route).some((host) => ownHosts.has(host) || host.endsWith(`.${domain}`));
  const sharesBindAddress: Clue = ({ bind }) =>
    bind.address !== undefined && ownRoutes.some((own) => own.bind.address === bind.address);
  const leadsIntoMachineNetwork: Clue = (route) =>
    serverHosts(route).some(
      (host) => canonicalAddress(host) && machineNetworks.some((each) => each.contains(host)),
    );
  return { strong: [isChosenByName, leadsToOwnNode, sharesBindAddress], weak: leadsIntoMachineNetwork };
}

/** Each clue in turn keeps the routes that have it. A clue that no route has is ignored. */
function narrow(routes: HaproxyRoute[], clues: Clue[]): HaproxyRoute[] {
  return clues.reduce((left, clue) => (left.some(clue) ? left.filter(clue) : left), routes);
}

/** The routes that a connection to these addresses takes. The kernel prefers an exact bind to a wildcard. */
function listeningAt(addresses: string[], routes: HaproxyRoute[]): HaproxyRoute[] {
  if (addresses.length === 0) return [];
  const exact = routes.filter(({ bind }) => addresses.includes(bind.address ?? ''));
  return exact.length > 0 ? exact : routes.filter(({ bind }) => bind.address === undefined);
}

/** Another cluster's address may still serve this cluster, but only through a rule for this cluster's name. */
function withoutForeign(routes: HaproxyRoute[], { foreignAddresses }: EarlierPorts): HaproxyRoute[] {
  return routes.filter(({ isByName, bind }) => isByName || !foreignAddresses.includes(bind.address ?? ''));
}

function leadToOneBackend(routes: HaproxyRoute[]): boolean {
  return distinct(routes.map(({ backend, frontend }) => backend ?? frontend)).length === 1;
}

/** Where rules tell the clusters apart by name, the default backend may be another cluster's. */
function mayBeForeignDefault({ frontend, backend }: HaproxyRoute, { ownRoutes }: EarlierPorts): boolean {
  return (
    backend !== undefined && frontend.backendRules.length > 0 && ownRoutes.some(({ isByName }) => isByName)
  );
}

function chooseRoute(
  routes: HaproxyRoute[],
  { addresses, side }: Pick<ClusterPort, 'addresses' | 'side'>,
  cluster: ClusterFacts,
  earlier: EarlierPorts,
): RouteChoice {
  const listening = listeningAt(addresses, routes);
  const isAtAddress = listening.length > 0;
  const { strong, weak } = cluesFor(cluster, earlier);
  const candidates = narrow(isAtAddress ? listening : withoutForeign(routes, earlier), [...strong, weak]);
  const undecided = { candidates, chosen: [], isBoundElsewhere: false };
  const [route] = candidates;
  if (!route || !leadToOneBackend(candidates)) return undecided;

  // The only route left is usually this cluster's. In these three cases it may well not be, so a clue must confirm it.
  const isBoundElsewhere = addresses.length > 0 && !isAtAddress;
  const needsClue =
    isBoundElsewhere ||
    (earlier.isApiAmbiguous && !isAtAddress) ||
    (side === 'ingress' && mayBeForeignDefault(route, earlier));
  // If the machine network did not tell the APIs apart, it proves nothing here either.
  const clues = earlier.isApiAmbiguous ? strong : [...strong, weak];
  if (needsClue && !clues.some((clue) => candidates.some(clue))) return undecided;
  return { route, candidates: [], chosen: candidates, isBoundElsewhere };
}

/** The bind addresses from which some listener leads to another backend, except those of the `chosen` routes. */
function addressesOfOthers(chosen: HaproxyRoute[], routes: HaproxyRoute[]): string[] {
  const [own] = chosen;
  if (!own) return [];
  return routes
    .filter(({ backend }) => backend !== own.backend)
    .flatMap(({ bind }) => bind.address ?? [])
    .filter((address) => !chosen.some(({ bind }) => bind.address === address));
}

/** Port 6443 of api comes first. */
export function clusterPortsOf(
  file: HaproxyFile,
  cluster: ClusterFacts,
  known: NameAddresses,
): ClusterPort[] {
  const addressesOf = { ...known, 'api-int': known['api-int'] ?? known.api };
  const earlier: EarlierPorts = { ownRoutes: [], foreignAddresses: [], isApiAmbiguous: false };
  const clusterPorts: ClusterPort[] = [];
  for (const { label, port, side, record } of CLUSTER_PORTS) {
    const host = `${label}.${cluster.domain}`;
    const addresses = addressesOf[record] ?? [];
    const routes = routesFor(file, {
      name: host.replace('*', 'oauth-openshift'),
      port,
      address: addresses[0],
    });
    const { chosen, ...choice } = chooseRoute(routes, { addresses, side }, cluster, earlier);
    clusterPorts.push({ host, port, side, addresses, ...choice });
    if (choice.route) earlier.ownRoutes.push(choice.route);
    if (label === 'api') {
      earlier.isApiAmbiguous = choice.candidates.length > 1;
      earlier.foreignAddresses = addressesOfOthers(chosen, routes);
    }
  }
  return clusterPorts;
}
