// Follows a client's connection through an HAProxy file, from each listener on its port to a backend.
import type { Bind, ClientConnection, HaproxyFile, HaproxySection } from '../../formats/haproxy/types.js';
import type { Stated, Unresolved } from '../../formats/site-files.js';
import { distinct } from '../../util/lists.js';

/** A listener, and the backend that it chooses for one host name. */
export interface HaproxyRoute {
  frontend: HaproxySection;
  bind: Bind;
  client: ClientConnection;
  backend?: HaproxySection;
  /** The line that chooses the backend. It may name a backend that the file lacks. */
  choice?: Stated<string>;
  /** A rule chooses the backend for this cluster's name, and would not for another cluster's. */
  isByName: boolean;
  unresolved: Unresolved[];
}

/** `api.ocp.example.com` becomes `api.other.invalid`, and `a.apps.ocp.example.com` becomes `a.apps.other.invalid`. */
function inAnotherCluster(name: string): string {
  return name.replace(/^(.*\.apps|[^.]+)\..*/, '$1.other.invalid');
}

function follow(
  backends: Map<string, HaproxySection>,
  frontend: HaproxySection,
  bind: Bind,
  client: ClientConnection,
): HaproxyRoute {
  const rule = frontend.backendRules.find((each) => each.applies(client) !== false);
  if (rule && rule.applies(client) === undefined) {
    const what = 'a use_backend rule that only HAProxy can evaluate';
    return { frontend, bind, client, isByName: false, unresolved: [{ what, location: rule.location }] };
  }
  const choice = rule ? { value: rule.backend, location: rule.location } : frontend.defaultBackend;
  const ownBackend = frontend.kind === 'listen' ? frontend : undefined;
  const backend = choice ? backends.get(choice.value) : ownBackend;
  const isByName = rule?.applies({ ...client, name: inAnotherCluster(client.name) }) === false;
  const unresolved = distinct([...frontend.unresolved, ...(backend?.unresolved ?? [])]);
  return { frontend, bind, client, backend, choice, isByName, unresolved };
}

function tlsAt({ endsTls }: Bind, port: number): ClientConnection['tls'] {
  if (endsTls) return 'ended';
  return port === 80 ? 'none' : 'passed';
}

/** One route for each listener on the client's port, whatever address it is bound to. */
export function routesFor({ sections }: HaproxyFile, client: Omit<ClientConnection, 'tls'>): HaproxyRoute[] {
  const enabled = sections.filter(({ isDisabled }) => !isDisabled);
  const backends = new Map(
    enabled.filter(({ kind }) => kind !== 'frontend').map((each) => [each.name, each]),
  );
  return enabled.flatMap((frontend) =>
    frontend.binds
      .filter(({ firstPort, lastPort }) => firstPort <= client.port && client.port <= lastPort)
      .map((bind) => {
        const address = bind.address ?? client.address;
        return follow(backends, frontend, bind, { ...client, address, tls: tlsAt(bind, client.port) });
      }),
  );
}

/** The address or name in each server line of the route's backend. */
export function serverHosts(route: HaproxyRoute | undefined): string[] {
  return route?.backend?.servers.map(({ host }) => host) ?? [];
}
