// What the site's files supply where the flags, the settings and the config are silent.
import type { Settings } from '../config/settings.js';
import type { DhcpFile, Lease } from '../formats/dhcp/lease.js';
import type { HaproxyFile } from '../formats/haproxy/types.js';
import type { NamedMachine } from '../formats/site-files.js';
import { canonicalAddress, leadsToSelf } from '../util/addresses.js';
import { distinct, groupBy } from '../util/lists.js';
import { dnsName, hostName } from '../util/names.js';
import type { Cluster } from './cluster.js';
import { asMachine, backendMachines, serverNames } from './haproxy/backends.js';
import { clusterPortsOf } from './haproxy/cluster-ports.js';
import { isOnlyIn, knownNodes, type KnownNode, type NodeInputs } from './nodes/known-nodes.js';

export interface SiteFiles {
  haproxy?: HaproxyFile;
  dhcp?: DhcpFile;
}

/** The lists are empty where another input gives them. */
export interface LeasedDns {
  file?: string;
  nameservers: string[];
  searchDomains: string[];
  /** The one among the assumptions that names these nameservers. */
  assumption?: string;
}

/** From the range for documentation, so that no file reserves it. */
export const PLACEHOLDER_MAC = '00:00:5e:00:53:ff';
const NAMES_SHOWN = 12;

function settledLeases({ networks }: Cluster, nodes: KnownNode[], dhcp?: DhcpFile): Lease[] {
  const near =
    nodes.flatMap(({ addresses }) => addresses)[0] ??
    (networks.machineIsDefault ? undefined : networks.machine.find(({ family }) => family === 4)?.first);
  const clients = nodes.flatMap(({ mac, addresses }) => (mac ? [{ mac, near: addresses[0] ?? near }] : []));
  // Nodes that have addresses, and no reservation, get them elsewhere.
  if (clients.length === 0 && nodes.some(({ addresses }) => addresses.length > 0)) return [];
  return (clients.length > 0 ? clients : [{ mac: PLACEHOLDER_MAC, near }])
    .flatMap((client) => dhcp?.leaseFor({ mac: client.mac, as: 'system' }, client.near) ?? [])
    .filter(({ unresolved }) => unresolved.every(({ field }) => field));
}

function aboutNodes(nodes: KnownNode[], { haproxy, dhcp }: SiteFiles): string[] {
  const supplied = nodes.filter((node) => isOnlyIn(node, 'dhcp', 'haproxy'));
  const named = supplied.slice(0, NAMES_SHOWN).map(({ label }) => label);
  const more = supplied.length > NAMES_SHOWN ? ` and ${supplied.length - NAMES_SHOWN} more` : '';
  const isIn = (among: KnownNode[], source: string): boolean =>
    among.some(({ sources }) => sources.some((each) => each.kind === source));
  const files = [isIn(supplied, 'haproxy') && haproxy?.file, isIn(supplied, 'dhcp') && dhcp?.file].filter(
    Boolean,
  );
  const said = `These nodes come from ${files.join(' and ')}: ${named.join(', ')}${more}.`;
  const unused = nodes.some(({ name, addresses }) => name && addresses.length === 0)
    ? `A host in ${dhcp?.file} is taken for a node only if DNS gives that node's name its address.`
    : `No host in ${dhcp?.file} is clearly this cluster's; nodes in the settings say which are.`;
  return [
    ...(supplied.length > 0 ? [said] : []),
    ...(dhcp?.reservations.length && !isIn(nodes, 'dhcp') ? [unused] : []),
  ];
}

export function supplyFromSiteFiles(
  cluster: Cluster,
  inputs: NodeInputs,
  files: SiteFiles,
): { cluster: Cluster; nodes: KnownNode[]; leasedDns: LeasedDns; assumptions: string[] } {
  const { dhcp } = files;
  const { staticDns, ntpServers } = cluster;
  const settings = inputs.settings.value;
  const nodes = knownNodes(cluster, inputs, poolMembers(cluster, settings, files), dhcp);
  const leases = settledLeases(cluster, nodes, dhcp);
  const offered = (
    field: 'nameservers' | 'searchDomains' | 'ntpServers',
    read: (text: string) => string | undefined,
    others: unknown[],
  ): string[] =>
    settings[field] || others.length > 0
      ? []
      : distinct(leases.flatMap((lease) => lease[field]?.value ?? []).flatMap((text) => read(text) ?? []));
  // To dnsmasq, 0.0.0.0 means its own address, which the file does not give.
  const isServer = (host: string): boolean => !canonicalAddress(host) || !leadsToSelf(host);
  const nameservers = offered('nameservers', canonicalAddress, staticDns.nameservers).filter(isServer);
  const searchDomains = offered('searchDomains', dnsName, staticDns.searchDomains);
  const clocks = offered('ntpServers', hostName, ntpServers).filter(isServer);
  const placeOf = (host: string): Cluster['ntpServers'][number]['location'] =>
    leases.find((lease) => lease.ntpServers?.value.includes(host))?.ntpServers?.location ??
    cluster.locate('');
  const given = Object.entries({ 'search domains': searchDomains, 'NTP servers': clocks })
    .filter(([, values]) => values.length > 0)
    .map(([what, values]) => `${what} (${values.join(', ')})`);
  const assumption =
    nameservers.length > 0
      ? `${dhcp?.file} gives the nodes their nameservers (${nameservers.join(', ')}).`
      : undefined;
  return {
    cluster: {
      ...cluster,
      nodes: nodes
        .filter(({ name, addresses }) => name !== undefined || addresses.length > 0)
        .map(({ name, addresses, role, location }) => ({ name, addresses, role, location })),
      ntpServers: [...ntpServers, ...clocks.map((host) => ({ host, location: placeOf(host) }))],
    },
    nodes,
    leasedDns: { file: dhcp?.file, nameservers, searchDomains, assumption },
    assumptions: [
      ...aboutNodes(nodes, files),
      ...(assumption ? [assumption] : []),
      ...(given.length > 0 ? [`${dhcp?.file} gives the nodes their ${given.join(', ')}.`] : []),
    ],
  };
}

/** What this cluster's pools themselves say of each machine: one entry for each host that they give it. */
export function poolMembers(
  cluster: Cluster,
  { loadBalancer }: Settings,
  { haproxy, dhcp }: SiteFiles,
): NamedMachine[] {
  if (!haproxy || cluster.balancer === 'cluster' || cluster.balancer === 'cloud') return [];
  const clusterPorts = clusterPortsOf(haproxy, cluster, {
    api: loadBalancer?.api,
    ingress: loadBalancer?.ingress,
  });
  const known = [...cluster.nodes.map((node) => asMachine(haproxy, node)), ...(dhcp?.reservations ?? [])];
  return backendMachines(clusterPorts, cluster.replicas.controlPlane, known)
    .filter(({ role }) => role !== 'bootstrap' || cluster.method !== 'agent')
    .flatMap(({ role, entries }) =>
      [...groupBy(entries, ({ server }) => server.host).values()].map(([{ server }]) => {
        const address = canonicalAddress(server.host);
        return {
          name: address ? serverNames(server)[0] : server.host,
          address,
          role,
          location: server.location,
        };
      }),
    )
    .filter(({ name, address }) => (address ? !leadsToSelf(address) : name !== 'localhost'));
}
