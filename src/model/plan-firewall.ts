// The firewall team's part of the plan.
import type { Cluster } from './cluster.js';
import type { Connection, Flows, Need } from './flows.js';
import { NODE_FLOWS } from './node-flows.js';

export interface FirewallRule {
  source: string;
  destination: string;
  protocol: string;
  ports: string;
  need: Need;
  why: string;
}

type Service = [protocol: string, ports: string | number, why: string, need?: Need];

const INSTALLER = 'installer host';
const CLUSTERS_OWN: Connection['kind'][] = ['api', 'api-int', 'machine-config', 'ingress'];

function allow(source: string, destination: string, ...services: Service[]): FirewallRule[] {
  return services.map(([protocol, ports, why, need = 'required']) => ({
    source,
    destination,
    protocol,
    ports: String(ports),
    need,
    why,
  }));
}

function labelled(name: string, addresses: string[]): string {
  return addresses.length > 0 ? `${name} (${addresses.join(', ')})` : name;
}

function nodesLabel({ networks }: Cluster): string {
  return labelled('nodes', networks.machineIsDefault ? [] : networks.machine.map(({ cidr }) => cidr));
}

/** Where one of the cluster's own names leads: to its VIPs, or else where its record must point. */
export function addressesOf({ vips }: Cluster, { names }: Flows, host: string): string[] {
  const own = vips[host.startsWith('*') ? 'ingress' : 'api'].map(({ address }) => address);
  return own.length > 0 ? own : (names.find(({ name }) => name === host)?.addresses ?? []);
}

function sourceOf(cluster: Cluster, { from, route }: Connection): string {
  if (route.via !== 'direct') return 'proxy';
  return from === 'node' ? nodesLabel(cluster) : INSTALLER;
}

function destinationOf(cluster: Cluster, flows: Flows, { kind, from, host }: Connection): string {
  if (!CLUSTERS_OWN.includes(kind)) return host;
  const floating = from === 'installer' ? cluster.floatingIps.api.map(({ address }) => address) : [];
  return labelled(host, floating.length > 0 ? floating : addressesOf(cluster, flows, host));
}

function forConnections(cluster: Cluster, flows: Flows): FirewallRule[] {
  return flows.connections.flatMap((connection) => {
    const { protocol, port, why, need } = connection;
    const service: Service = [protocol === 'udp' ? 'udp' : 'tcp', port, why, need];
    return allow(sourceOf(cluster, connection), destinationOf(cluster, flows, connection), service);
  });
}

function forEsxi(cluster: Cluster): FirewallRule[] {
  if (cluster.failureDomains.length === 0) return [];
  const upload = allow(INSTALLER, 'every ESXi host', ['tcp', 443, 'the upload of the boot image']);
  return [
    ...(cluster.method === 'ipi' ? upload : []),
    ...allow(nodesLabel(cluster), 'every ESXi host', ['tcp', 443, 'the control plane needs it']),
  ];
}

function forPools(cluster: Cluster, { pools }: Flows): FirewallRule[] {
  return pools.flatMap(({ port, healthCheck }) => {
    const services: Service[] = [['tcp', port, 'the members of its pool']];
    if (port === 80) services.push(['tcp', healthCheck.port, "the routers' health check"]);
    return allow('balancer', nodesLabel(cluster), ...services);
  });
}

function forIronic(cluster: Cluster): FirewallRule[] {
  if (cluster.platform !== 'baremetal' || cluster.method !== 'ipi') return [];
  const nodes = nodesLabel(cluster);
  return [
    ...allow('BMCs', nodes, ['tcp', '6180, 6183', 'virtual media']),
    ...allow(nodes, nodes, ['tcp', '5050, 6385, 9999', 'Ironic and its agent install the hosts']),
  ];
}

function betweenNodes(cluster: Cluster): FirewallRule[] {
  if (cluster.singleNode) return [];
  const nodes = nodesLabel(cluster);
  const sides = { all: nodes, control: cluster.method === 'agent' ? 'masters' : 'masters and bootstrap' };
  return [
    ...allow(nodes, nodes, ['icmp', '', 'reachability tests']),
    ...NODE_FLOWS.flatMap(({ from, to, protocol, ports, why }) =>
      allow(sides[from], sides[to], [protocol, ports, why]),
    ),
    ...(cluster.balancer === 'cluster' ? allow(nodes, nodes, ['vrrp', '', 'keepalived moves the VIPs']) : []),
    ...allow(nodes, nodes, ['udp', '500, 4500', 'IPsec, if you turn it on', 'advised']),
    ...allow(nodes, nodes, ['esp', '', 'IPsec, if you turn it on', 'advised']),
  ];
}

export function planFirewall(cluster: Cluster, flows: Flows, nameservers: string[]): FirewallRule[] {
  return [
    ...allow(
      nodesLabel(cluster),
      labelled('nameservers', nameservers),
      ['udp', 53, 'DNS'],
      ['tcp', 53, 'DNS'],
    ),
    ...forConnections(cluster, flows),
    ...forEsxi(cluster),
    ...forPools(cluster, flows),
    ...forIronic(cluster),
    ...betweenNodes(cluster),
  ];
}
