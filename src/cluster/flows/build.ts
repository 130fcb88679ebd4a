import type { Settings } from '../../config/settings.js';
import { hostPort, parseHost } from '../../util/addresses.js';
import type { Cluster } from '../cluster.js';
import { isReleaseMirrored, mirrorsOf, parseImage } from '../images.js';
import type { ProxyRules, Route } from '../proxy/rules.js';
import type { Connection, Flows } from './flows.js';
import { buildNameRecords } from './names.js';
import { buildPools } from './pools.js';
import { publicHosts } from './public-hosts.js';

/** A connection before its route is known. */
export type PlannedConnection = Omit<Connection, 'target' | 'url' | 'route' | 'need'> & {
  need?: Connection['need'];
  path?: string;
  /** The client ignores the proxy settings. */
  alwaysDirect?: boolean;
};

const DIRECT: Route = { via: 'direct', reason: 'no-proxy-set' };

function clusterConnections(cluster: Cluster): PlannedConnection[] {
  if (cluster.domain === '') return [];
  const api = `api.${cluster.domain}`;
  const internal = `api-int.${cluster.domain}`;
  const apps = `*.apps.${cluster.domain}`;
  const secure = { protocol: 'https', from: 'node' } as const;
  return [
    { ...secure, kind: 'api', host: api, port: 6443, why: 'the Kubernetes API, by its outside name' },
    {
      ...secure,
      kind: 'api',
      host: api,
      port: 6443,
      from: 'installer',
      why: 'the installer watches the install',
    },
    { ...secure, kind: 'api-int', host: internal, port: 6443, why: 'kubelets join the cluster' },
    {
      ...secure,
      kind: 'machine-config',
      host: internal,
      port: 22623,
      alwaysDirect: true,
      why: 'new nodes fetch their Ignition config',
    },
    {
      ...secure,
      kind: 'ingress',
      host: apps,
      port: 443,
      why: 'operators check the OAuth, console and canary routes',
    },
    { kind: 'ingress', from: 'node', protocol: 'http', host: apps, port: 80, why: 'plain HTTP routes' },
  ];
}

function proxyConnections({ proxy, ...cluster }: Cluster): PlannedConnection[] {
  return (['https', 'http'] as const).flatMap((scheme): PlannedConnection[] => {
    const server = proxy?.[scheme];
    if (!server) return [];
    const { host, port } = server;
    const location = cluster.locate(`proxy.${scheme}Proxy`);
    return [
      { kind: 'proxy', from: 'node', protocol: 'tcp', host, port, location, why: 'the cluster-wide proxy' },
    ];
  });
}

function platformConnections(cluster: Cluster): PlannedConnection[] {
  const vcenters = cluster.vcenters.flatMap(({ server: host, port, location }): PlannedConnection[] => {
    const vcenter = {
      kind: 'vcenter',
      protocol: 'https',
      host,
      location,
      path: '/sdk/vimServiceVersions.xml',
    } as const;
    return [
      {
        ...vcenter,
        from: 'installer',
        port: 443,
        why: 'the installer checks the inventory and creates machines',
      },
      { ...vcenter, from: 'node', port, why: 'the cluster manages its machines and volumes' },
    ];
  });
  const prism = cluster.prism.flatMap(({ role, host, port, location }): PlannedConnection[] => {
    const endpoint = { kind: 'prism', protocol: 'https', host, port, location } as const;
    const fromNodes: PlannedConnection = {
      ...endpoint,
      from: 'node',
      why: 'the cluster manages its machines and volumes',
    };
    return role === 'central'
      ? [{ ...endpoint, from: 'installer', why: 'the installer creates machines' }, fromNodes]
      : [fromNodes];
  });
  const bmcs = cluster.bmcs.map(({ host, port, protocol, location }): PlannedConnection => ({
    kind: 'bmc',
    from: 'node',
    protocol: protocol === 'ipmi' ? 'udp' : protocol,
    host,
    port,
    location,
    path: '/redfish/v1/',
    why: 'the cluster powers and boots its hosts',
  }));
  return [...vcenters, ...prism, ...bmcs];
}

function imageConnections(cluster: Cluster, shell: ProxyRules): PlannedConnection[] {
  const outside = publicHosts(cluster).map((host): PlannedConnection => ({ ...host, protocol: 'https' }));
  const registry = { from: 'node', protocol: 'https', path: '/v2/' } as const;
  const mirrors = cluster.mirrors
    .flatMap((rule) => rule.mirrors)
    .flatMap(({ repository, location }): PlannedConnection[] => {
      const server = parseHost(repository.split('/')[0] ?? '', 443);
      return server ? [{ ...registry, ...server, kind: 'mirror', location, why: 'mirrored images' }] : [];
    });
  if (!isReleaseMirrored(cluster)) return [...mirrors, ...outside];
  // Without a proxy, a site that mirrors the release is taken to be disconnected.
  const optional = outside.filter(({ from }) => (from === 'node' ? cluster.proxy : shell.https));
  return [...mirrors, ...optional.map((host): PlannedConnection => ({ ...host, need: 'advised' }))];
}

function siteConnections({ ntpServers }: Cluster, { endpoints = [] }: Settings): PlannedConnection[] {
  const named = endpoints.flatMap(({ url: text, why = 'named in the settings' }): PlannedConnection[] => {
    const url = URL.parse(text);
    const protocol = (['https', 'http', 'tcp'] as const).find((scheme) => url?.protocol === `${scheme}:`);
    const server = url && parseHost(url.host, protocol === 'http' ? 80 : 443);
    return url && protocol && server
      ? [{ kind: 'endpoint', from: 'node', protocol, ...server, path: url.pathname, why }]
      : [];
  });
  const time = ntpServers.map(({ host, location }): PlannedConnection => ({
    kind: 'ntp',
    from: 'node',
    protocol: 'udp',
    host,
    port: 123,
    location,
    need: 'advised',
    why: 'time',
  }));
  return [...named, ...time];
}

export function routeConnection(
  { path = '/', alwaysDirect, need = 'required', ...flow }: PlannedConnection,
  rules: ProxyRules | undefined,
): Connection {
  const target = hostPort(flow.host, flow.port);
  const url = `${flow.protocol}://${target.replace('*', 'oauth-openshift')}${path}`;
  return { ...flow, need, target, url, route: (alwaysDirect ? undefined : rules?.route(url)) ?? DIRECT };
}

/** Every name that must resolve and every connection that the install will make. */
export function buildFlows(cluster: Cluster, settings: Settings, shell: ProxyRules): Flows {
  const planned = [
    ...clusterConnections(cluster),
    ...proxyConnections(cluster),
    ...platformConnections(cluster),
    ...imageConnections(cluster, shell),
    ...siteConnections(cluster, settings),
  ];
  const connections = new Map<string, Connection>();
  for (const flow of planned) {
    const connection = routeConnection(flow, flow.from === 'installer' ? shell : cluster.proxy);
    const key = `${flow.kind} ${flow.from} ${connection.target}`;
    if (!connections.has(key)) connections.set(key, connection);
  }
  return {
    pools: buildPools(cluster),
    names: buildNameRecords(cluster, settings),
    connections: [...connections.values()],
    release: parseImage(cluster.releaseImage ?? ''),
    bootImageHost: publicHosts(cluster).find(({ from }) => from === 'installer')?.host,
    releaseIsMirrored: isReleaseMirrored(cluster),
    mirrorsOf: (repository) => mirrorsOf(cluster.mirrors, repository),
  };
}
