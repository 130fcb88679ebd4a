// How a proxy treats this host's other requests. That tells whether it denies one server, or denies this host as a client.
import type { Connection, Context, HttpObservation, ProxyServer } from '../../src/built-in.js';
import { hostPort } from '../../src/util/addresses.js';

export function isSameProxy(a: ProxyServer, b: ProxyServer | undefined): boolean {
  return a.host === b?.host && a.port === b.port;
}

export function isPublic({ kind }: Connection): boolean {
  return kind === 'egress' || kind === 'cdn';
}

/** What nodes will send through httpsProxy, public hosts first. Without httpsProxy, only the public hosts. */
export function proxiedConnections({ cluster, flows }: Context): Connection[] {
  return flows.connections
    .filter(({ from, kind, protocol }) => from === 'node' && kind !== 'api' && protocol === 'https')
    .filter((each) => each.route.via === 'proxy' || (isPublic(each) && !cluster.proxy?.https))
    .sort((a, b) => Number(isPublic(b)) - Number(isPublic(a)));
}

/** The request that tests httpProxy. */
export function requestViaHttpProxy(context: Context, proxy: ProxyServer): Promise<HttpObservation> {
  const { hostname } = new URL(proxiedConnections(context)[0]?.url ?? `http://${hostPort(proxy.host, 80)}`);
  return context.probes.node.http(`http://${hostname}/`, { via: proxy, brief: true });
}

/** A proxy that says it cannot reach a server has accepted the request. A 403 under an intercepted certificate may be the proxy's own denial. */
function proxyAccepted({ failure, response }: HttpObservation): boolean {
  if (!failure) return !(response?.status === 403 && response.trustedByBundle);
  return failure.at === 'server' ? failure.kind !== 'untried' : (failure.status ?? 0) >= 500;
}

/** Whether the cluster's proxy accepts any request from this host. Other checks make the same requests. */
export async function proxyAcceptsThisHost(context: Context, proxy: ProxyServer): Promise<boolean> {
  const { cluster, probes } = context;
  const { http, https } = cluster.proxy ?? {};
  if (http && !isSameProxy(proxy, https)) return proxyAccepted(await requestViaHttpProxy(context, http));
  // On a cloud, *.apps does not exist yet, and asking would have the proxy cache that.
  const asked = proxiedConnections(context).filter(({ kind }) => kind !== 'ingress' || !cluster.isCloud);
  const replies = await Promise.all(
    asked.map(({ url, kind }) => probes.node.http(url, kind === 'ingress' ? { brief: true } : {})),
  );
  return replies.some(proxyAccepted);
}

/** Whether a node's request ended at a proxy that accepts no request from this host. */
export async function proxyRejectsThisHost(context: Context, seen: HttpObservation): Promise<boolean> {
  const { route } = seen;
  return route.via === 'proxy' && !proxyAccepted(seen) && !(await proxyAcceptsThisHost(context, route.proxy));
}
