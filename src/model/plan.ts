// What each team must set up. It is read off the flows that the checks test.
import { hostPort, type Family } from './addresses.js';
import type { Cluster } from './cluster.js';
import type { Connection, Flows, NameRecord, Need, Pool } from './flows.js';
import type { Report } from './report.js';

/** In all of these, an empty list of addresses means that the inputs do not say. */
export interface PlannedRecord {
  name?: string;
  addresses: string[];
  ptr: boolean;
  need: Need;
  why: string;
}

export interface PlannedListener extends Pick<Pool, 'port' | 'host' | 'healthCheck' | 'unknownRoles'> {
  addresses: string[];
  families: Family[];
  members: { name?: string; address?: string; role?: string }[];
}

export interface FirewallRule {
  source: string;
  destination: string;
  protocol: string;
  ports: string;
  need: Need;
  why: string;
}

export interface Plan {
  schemaVersion: 1;
  cluster: Report['cluster'];
  assumptions: string[];
  dns: PlannedRecord[];
  balancer: PlannedListener[];
  firewall: FirewallRule[];
  proxy?: { allow: { host: string; port: number; need: Need; why: string }[]; noProxyLine: string };
}

const RECORD_WHY = {
  api: 'the Kubernetes API',
  'api-int': 'the API, for the nodes',
  apps: 'every route',
  node: 'a node',
};
const INSIDE: Connection['kind'][] = ['api', 'api-int', 'ingress', 'vcenter', 'prism', 'bmc', 'mirror'];

const BETWEEN_NODES: [protocol: string, ports: string, why: string][] = [
  ['icmp', '', 'reachability tests'],
  ['tcp', '1936', "the routers' metrics"],
  ['tcp', '9000-9999', 'host services'],
  ['tcp', '10250-10259', 'kubelets and Kubernetes components'],
  ['tcp', '22623', 'the machine config server'],
  ['tcp', '30000-32767', 'node ports'],
  ['udp', '6081', 'the Geneve overlay'],
  ['udp', '9000-9999', 'host services'],
  ['udp', '30000-32767', 'node ports'],
];

function needOf({ need }: NameRecord): Need {
  return Object.values(need).includes('required') ? 'required' : 'advised';
}

function planRecords(cluster: Cluster, { names, connections }: Flows): PlannedRecord[] {
  const qualified = (name?: string): string | undefined =>
    name && !name.includes('.') ? `${name}.${cluster.domain}` : name;
  const own = names.map((record) => ({
    name: qualified(record.name),
    addresses: record.addresses,
    ptr: record.reverse,
    need: needOf(record),
    why: RECORD_WHY[record.kind],
  }));
  const servers = connections.filter(
    ({ kind, host, route }) =>
      ['proxy', 'vcenter', 'prism', 'bmc', 'mirror', 'ntp', 'endpoint'].includes(kind) &&
      route.via === 'direct' &&
      /[a-z]$/.test(host) &&
      !host.includes(':'),
  );
  const others = new Map(
    servers.map(({ host, need, why }) => [
      host,
      { name: host, addresses: [], ptr: false, need, why: `must resolve already: ${why}` },
    ]),
  );
  return [...own, ...others.values()];
}

function addressesOf({ vips }: Cluster, { names }: Flows, host: string): string[] {
  const own = vips[host.startsWith('*') ? 'ingress' : 'api'].map(({ address }) => address);
  return own.length > 0 ? own : (names.find(({ name }) => name === host)?.addresses ?? []);
}

function planFirewall(cluster: Cluster, flows: Flows, nameservers: string[]): FirewallRule[] {
  const nodes = cluster.networks.machineIsDefault
    ? 'nodes'
    : `nodes (${cluster.networks.machine.map(({ cidr }) => cidr).join(', ')})`;
  const rule = (
    source: string,
    destination: string,
    protocol: string,
    ports: string | number,
    why: string,
    need: Need = 'required',
  ): FirewallRule => ({ source, destination, protocol, ports: String(ports), need, why });
  const connections = flows.connections.map(({ kind, from, host, port, protocol, route, need, why }) => {
    const isOwn = ['api', 'api-int', 'machine-config', 'ingress'].includes(kind);
    const floating = from === 'installer' ? cluster.floatingIps.api.map(({ address }) => address) : [];
    const known = !isOwn ? [] : floating.length > 0 ? floating : addressesOf(cluster, flows, host);
    const source = route.via !== 'direct' ? 'proxy' : from === 'node' ? nodes : 'installer host';
    return rule(
      source,
      known.length > 0 ? `${host} (${known.join(', ')})` : host,
      protocol === 'udp' ? 'udp' : 'tcp',
      port,
      why,
      need,
    );
  });
  const esxi =
    cluster.failureDomains.length === 0
      ? []
      : [...(cluster.method === 'ipi' ? ['installer host'] : []), nodes];
  const pools = flows.pools.flatMap(({ port, healthCheck }) => [
    rule('balancer', nodes, 'tcp', port, 'the members of its pool'),
    ...(port === 80 ? [rule('balancer', nodes, 'tcp', healthCheck.port, "the routers' health check")] : []),
  ]);
  const control = cluster.method === 'agent' ? 'masters' : 'masters and bootstrap';
  const between = [
    ...BETWEEN_NODES.map(([protocol, ports, why]) => rule(nodes, nodes, protocol, ports, why)),
    rule(nodes, control, 'tcp', 6443, 'the Kubernetes API'),
    rule(control, control, 'tcp', '2379-2380', 'etcd'),
    ...(cluster.balancer === 'cluster' ? [rule(nodes, nodes, 'vrrp', '', 'keepalived moves the VIPs')] : []),
    rule(nodes, nodes, 'udp', '500, 4500', 'IPsec, if you turn it on', 'advised'),
    rule(nodes, nodes, 'esp', '', 'IPsec, if you turn it on', 'advised'),
  ];
  const media =
    cluster.platform === 'baremetal' && cluster.method === 'ipi'
      ? [
          rule('BMCs', nodes, 'tcp', '6180, 6183', 'virtual media'),
          rule(nodes, nodes, 'tcp', '5050, 6385, 9999', 'Ironic and its agent install the hosts'),
        ]
      : [];
  return [
    ...['udp', 'tcp'].map((protocol) =>
      rule(
        nodes,
        nameservers.length > 0 ? `nameservers (${nameservers.join(', ')})` : 'nameservers',
        protocol,
        53,
        'DNS',
      ),
    ),
    ...connections,
    ...esxi.map((source) =>
      rule(
        source,
        'every ESXi host',
        'tcp',
        443,
        source === nodes ? 'the control plane needs it' : 'the upload of the boot image',
      ),
    ),
    ...pools,
    ...media,
    ...(cluster.singleNode ? [] : between),
  ];
}

/** `noProxyLine` adds entries to the config's own. */
export function buildPlan(
  cluster: Cluster,
  flows: Flows,
  nameservers: string[],
  noProxyLine: (additions: string[]) => string,
): Pick<Plan, 'dns' | 'balancer' | 'firewall' | 'proxy'> {
  const proxied = flows.connections.filter(({ from, route }) => from === 'node' && route.via !== 'direct');
  const inside = proxied.filter(({ kind }) => INSIDE.includes(kind));
  const addresses = [
    ...cluster.nodes.flatMap((node) => node.addresses),
    ...[...cluster.vips.api, ...cluster.vips.ingress].map((vip) => vip.address),
  ];
  const { provisioning } = cluster.networks;
  const isProxied = (address: string): boolean =>
    cluster.proxy?.route(`https://${hostPort(address, 443)}`).via === 'proxy';
  const additions = [
    ...inside.map(({ host }) => (host.endsWith(`.${cluster.domain}`) ? `.${cluster.domain}` : host)),
    ...addresses.filter(isProxied),
    ...(provisioning && isProxied(provisioning.first) ? [provisioning.cidr] : []),
  ];
  // The plan describes the site once the suggested noProxy line is in place.
  const connections = flows.connections.map((each): Connection =>
    inside.includes(each) ? { ...each, route: { via: 'direct', reason: 'no-proxy-set' } } : each,
  );
  const planned = { ...flows, connections };
  return {
    dns: planRecords(cluster, planned),
    balancer: flows.pools.map(({ members, ...pool }) => ({
      ...pool,
      families: cluster.networks.families,
      addresses: [
        ...new Set(
          [pool.host, ...(pool.port === 6443 ? [`api-int.${cluster.domain}`] : [])].flatMap((host) =>
            addressesOf(cluster, flows, host),
          ),
        ),
      ],
      members: members.map(({ name, addresses: [address], role }) => ({ name, address, role })),
    })),
    firewall: planFirewall(cluster, planned, nameservers),
    proxy: cluster.proxy && {
      allow: proxied
        .filter((each) => !inside.includes(each))
        .map(({ host, port, need, why }) => ({ host, port, need, why })),
      noProxyLine: noProxyLine(additions),
    },
  };
}
