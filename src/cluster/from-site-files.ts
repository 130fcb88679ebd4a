// Takes nodes, DNS servers and NTP servers from the site files, where the flags, the settings and the config give none.
import type { Settings } from '../config/settings.js';
import type { DhcpFile, Lease } from '../formats/dhcp/lease.js';
import type { HaproxyFile } from '../formats/haproxy/types.js';
import type { NamedMachine } from '../formats/site-files.js';
import { canonicalAddress, leadsToSelf } from '../util/addresses.js';
import { distinct, groupBy } from '../util/lists.js';
import type { Location } from '../util/location.js';
import { dnsName, hostName } from '../util/names.js';
import type { Cluster } from './cluster.js';
import {
  asMachine,
  backendMachines,
  serverNames,
  type BackendEntry,
  type BackendMachine,
} from './haproxy/backends.js';
import { clusterPortsOf } from './haproxy/cluster-ports.js';
import { isOnlyIn, knownNodes, type KnownNode, type NodeInputs } from './nodes/known-nodes.js';
import { roleInName } from './nodes/names.js';

export interface SiteFiles {
  haproxy?: HaproxyFile;
  dhcp?: DhcpFile;
}

/** The lists are empty where another input gives them. */
export interface LeasedDns {
  file?: string;
  nameservers: string[];
  searchDomains: string[];
  /** The sentence among the assumptions that names these DNS servers. */
  assumption?: string;
}

/** From the range for documentation, so that no file reserves it. */
export const PLACEHOLDER_MAC = '00:00:5e:00:53:ff';
const NAMES_SHOWN = 12;

type LeasedOption = 'nameservers' | 'searchDomains' | 'ntpServers';

/** The leases that the DHCP file predicts for the nodes. A lease that is uncertain as a whole is left out. */
function predictedLeases({ networks }: Cluster, nodes: KnownNode[], dhcp?: DhcpFile): Lease[] {
  const [anyNodeAddress] = nodes.flatMap(({ addresses }) => addresses);
  const machineNetwork = networks.machineIsDefault
    ? undefined
    : networks.machine.find(({ family }) => family === 4);
  // This address chooses the subnet for a client that has none of its own.
  const near = anyNodeAddress ?? machineNetwork?.first;
  const clients = nodes.flatMap(({ mac, addresses }) => (mac ? [{ mac, near: addresses[0] ?? near }] : []));
  // Nodes that have addresses but no MAC get those addresses from elsewhere.
  if (clients.length === 0 && anyNodeAddress !== undefined) return [];
  return (clients.length > 0 ? clients : [{ mac: PLACEHOLDER_MAC, near }])
    .flatMap((client) => dhcp?.leaseFor({ mac: client.mac, as: 'system' }, client.near) ?? [])
    .filter(({ unresolved }) => unresolved.every(({ field }) => field));
}

function hasSource(nodes: KnownNode[], source: 'dhcp' | 'haproxy'): boolean {
  return nodes.some(({ sources }) => sources.some((each) => each.kind === source));
}

function aboutSuppliedNodes(nodes: KnownNode[], siteFiles: SiteFiles): string[] {
  const supplied = nodes.filter((node) => isOnlyIn(node, 'dhcp', 'haproxy'));
  if (supplied.length === 0) return [];
  const names = supplied.slice(0, NAMES_SHOWN).map(({ label }) => label);
  const more = supplied.length > NAMES_SHOWN ? ` and ${supplied.length - NAMES_SHOWN} more` : '';
  const files = (['haproxy', 'dhcp'] as const)
    .filter((source) => hasSource(supplied, source))
    .flatMap((source) => siteFiles[source]?.file ?? []);
  return [`These nodes come from ${files.join(' and ')}: ${names.join(', ')}${more}.`];
}

function aboutUnusedReservations(nodes: KnownNode[], dhcp?: DhcpFile): string[] {
  if (!dhcp?.reservations.length || hasSource(nodes, 'dhcp')) return [];
  return nodes.some(({ name, addresses }) => name && addresses.length === 0)
    ? [`A host in ${dhcp.file} counts as a node only if the node's name resolves to the host's address.`]
    : [
        `No host in ${dhcp.file} is clearly this cluster's. List the cluster's hosts under nodes in the settings.`,
      ];
}

/** What the leases give the nodes. A list is empty if the settings or the config already give it. */
function leasedOptions(
  { staticDns, ntpServers }: Cluster,
  settings: Settings,
  leases: Lease[],
): Record<LeasedOption, string[]> {
  const leased = (
    option: LeasedOption,
    inConfig: unknown[],
    normalise: (text: string) => string | undefined,
  ): string[] => {
    if (settings[option] || inConfig.length > 0) return [];
    return distinct(
      leases.flatMap((lease) => lease[option]?.value ?? []).flatMap((text) => normalise(text) ?? []),
    );
  };
  // To dnsmasq, 0.0.0.0 means its own address, which the file does not give.
  const isServer = (host: string): boolean => !canonicalAddress(host) || !leadsToSelf(host);
  return {
    nameservers: leased('nameservers', staticDns.nameservers, canonicalAddress).filter(isServer),
    searchDomains: leased('searchDomains', staticDns.searchDomains, dnsName),
    ntpServers: leased('ntpServers', ntpServers, hostName).filter(isServer),
  };
}

/** One sentence on the lists that are not empty, or none. */
function aboutOptions(dhcp: DhcpFile | undefined, lists: Record<string, string[]>): string[] {
  const given = Object.entries(lists)
    .filter(([, values]) => values.length > 0)
    .map(([name, values]) => `${name} (${values.join(', ')})`);
  return given.length > 0 ? [`${dhcp?.file} gives the nodes their ${given.join(', ')}.`] : [];
}

export function supplyFromSiteFiles(
  cluster: Cluster,
  inputs: NodeInputs,
  files: SiteFiles,
): { cluster: Cluster; nodes: KnownNode[]; leasedDns: LeasedDns; assumptions: string[] } {
  const { dhcp } = files;
  const settings = inputs.settings.value;
  const nodes = knownNodes(cluster, inputs, machinesInBackends(cluster, settings, files), dhcp);
  const leases = predictedLeases(cluster, nodes, dhcp);
  const { nameservers, searchDomains, ntpServers } = leasedOptions(cluster, settings, leases);
  const locateNtpServer = (host: string): Location =>
    leases.find((lease) => lease.ntpServers?.value.includes(host))?.ntpServers?.location ??
    cluster.locate('');
  const aboutDnsServers = aboutOptions(dhcp, { 'DNS servers': nameservers });
  return {
    cluster: {
      ...cluster,
      nodes: nodes
        .filter(({ name, addresses }) => name !== undefined || addresses.length > 0)
        .map(({ name, addresses, role, location }) => ({ name, addresses, role, location })),
      ntpServers: [
        ...cluster.ntpServers,
        ...ntpServers.map((host) => ({ host, location: locateNtpServer(host) })),
      ],
    },
    nodes,
    leasedDns: { file: dhcp?.file, nameservers, searchDomains, assumption: aboutDnsServers[0] },
    assumptions: [
      ...aboutSuppliedNodes(nodes, files),
      ...aboutUnusedReservations(nodes, dhcp),
      ...aboutDnsServers,
      ...aboutOptions(dhcp, { 'search domains': searchDomains, 'NTP servers': ntpServers }),
    ],
  };
}

/** A worker under a master's label, which no other input has. It may as well be a master's mistyped address. */
function isOnlyGuessed({ role, entries, known }: BackendMachine): boolean {
  const isCalledMaster = ({ server }: BackendEntry): boolean =>
    roleInName(serverNames(server)[0]) === 'master';
  return role === 'worker' && !known && entries.every(isCalledMaster);
}

/** The machines in this cluster's HAProxy backends: one entry for each name or address that a machine is listed by. */
export function machinesInBackends(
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
    .filter((machine) => !isOnlyGuessed(machine))
    .flatMap(({ role, entries, known: machine }) =>
      [...groupBy(entries, ({ server }) => server.host).values()].map(([{ server }]) => {
        const address = canonicalAddress(server.host);
        const [label] = serverNames(server);
        // A label that was copied from another role's line names another machine.
        const ownLabel = (roleInName(label) ?? role) === role ? label : undefined;
        const isMistyped = machine?.address !== undefined && machine.address !== address;
        return {
          name: address ? (isMistyped && machine.name) || ownLabel : server.host,
          address,
          role,
          location: server.location,
        };
      }),
    )
    .filter(({ name, address }) => (address ? !leadsToSelf(address) : name !== 'localhost'));
}
