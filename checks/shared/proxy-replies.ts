// What a proxy does with this host's other requests. That tells a denial of one host from a denial of this client.
import type { Connection, Context, HttpObservation, ProxyServer } from '../../src/built-in.js';
import { hostPort } from '../../src/util/addresses.js';

export function isSameProxy(a: ProxyServer, b: ProxyServer | undefined): boolean {
  return a.host === b?.host && a.port === b.port;
}

export function isPublic({ kind }: Connection): boolean {
  return kind === 'egress' || kind === 'cdn';
}

/** What nodes will send through httpsProxy, public hosts first. Without one, the public hosts alone. */
export function proxiedConnections({ cluster, flows }: Context): Connection[] {
  return flows.connections
    .filter(({ from, kind, protocol }) => from === 'node' && kind !== 'api' && protocol === 'https')
    .filter((each) => each.route.via === 'proxy' || (isPublic(each) && !cluster.proxy?.https))
    .sort((a, b) => Number(isPublic(b)) - Number(isPublic(a)));
}

/** The request that tests httpProxy. */
export function askPlainly(context: Context, proxy: ProxyServer): Promise<HttpObservation> {
  const { hostname } = new URL(proxiedConnections(context)[0]?.url ?? `http://${hostPort(proxy.host, 80)}`);
  return context.probes.node.http(`http://${hostname}/`, { via: proxy, brief: true });
}

/** A proxy that says it cannot reach a server has admitted the request. A re-signed 403 may be its own. */
function wasAdmitted({ failure, response }: HttpObservation): boolean {
  if (!failure) return !(response?.status === 403 && response.trustedByBundle);
  return failure.at === 'server' ? failure.kind !== 'untried' : (failure.status ?? 0) >= 500;
}

/** Whether the cluster's proxy takes any request from this host. Other checks make the same requests. */
export async function admitsThisHost(context: Context, proxy: ProxyServer): Promise<boolean> {
  const { cluster, probes } = context;
  const { http, https } = cluster.proxy ?? {};
  if (http && !isSameProxy(proxy, https)) return wasAdmitted(await askPlainly(context, http));
  // On a cloud, *.apps does not exist yet, and asking would have the proxy cache that.
  const asked = proxiedConnections(context).filter(({ kind }) => kind !== 'ingress' || !cluster.isCloud);
  const replies = await Promise.all(
    asked.map(({ url, kind }) => probes.node.http(url, kind === 'ingress' ? { brief: true } : {})),
  );
  return replies.some(wasAdmitted);
}

/** Whether a node's request ended at a proxy that takes none from this host. */
export async function wasTurnedAway(context: Context, seen: HttpObservation): Promise<boolean> {
  const { route } = seen;
  return route.via === 'proxy' && !wasAdmitted(seen) && !(await admitsThisHost(context, route.proxy));
}
