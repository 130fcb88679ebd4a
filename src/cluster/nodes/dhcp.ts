// Which nodes ask DHCP for their address, and what the servers offered them.
import type { DhcpClient, DhcpOffer } from '../../formats/dhcp/lease.js';
import { familyOf, leadsToSelf, type Range } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { Location } from '../../util/location.js';
import { canonicalMac } from '../../util/macs.js';
import type { Cluster } from '../cluster.js';
import { hasBootstrapMachine } from '../flows/pools.js';
import type { Sources } from '../sources.js';
import { configuredHosts, nodeAddresses } from './host-networks.js';
import type { KnownNode } from './known-nodes.js';
import { shortName } from './names.js';
import { mayAutoConfigure } from './nmstate.js';

export interface DhcpExchange {
  client: DhcpClient;
  /** One from each server. */
  offers: DhcpOffer[];
}

export interface DhcpSurvey {
  exchanges: DhcpExchange[];
  /** Why nothing could be asked, as a clause. */
  whyNot?: string;
  /** The subnet on which this host asked. */
  segment?: Range;
  /** This host's MAC, if it was used in place of machines whose MAC is not known. */
  ownMac?: string;
  /** A program on this host listens on the DHCP server port. ISC dhcpd's offers never reach its own host. */
  isServerHere?: boolean;
}

/** A host that the config lists without a static address. */
export interface LeasedHost {
  name?: string;
  role?: KnownNode['role'];
  location: Location;
  /** The MACs of the NICs that may be on the machine network. */
  macs: string[];
  hasNameservers: boolean;
}

/** The machines that must get a lease. Empty for UPI, whose config does not say which machines use DHCP. */
export interface LeaseDemand {
  machines: number;
  /** How many of the machines get their MAC during the install, and so cannot have a reservation. */
  withGeneratedMac: number;
  hasBootstrap: boolean;
  hosts: LeasedHost[];
}

type ConfigInputs = Pick<Sources, 'install' | 'agent'> & { cluster: Cluster };

/** The nodes that have no static address in either config. */
export function dhcpNodes(inputs: ConfigInputs & { nodes: KnownNode[] }): KnownNode[] {
  const { machine } = inputs.cluster.networks;
  const staticAddresses = new Set([
    ...configuredHosts(inputs).flatMap((host) => nodeAddresses(host, machine)),
    inputs.install.value.platform?.baremetal?.bootstrapExternalStaticIP,
  ]);
  return inputs.nodes.filter(
    ({ addresses }) => !addresses.some((each) => familyOf(each) === 4 && staticAddresses.has(each)),
  );
}

export function isOnCloudNetwork({ isCloud, platform }: Cluster): boolean {
  return isCloud || platform === 'openstack' || platform === 'powervc';
}

function macsIn(...texts: (string | undefined)[]): string[] {
  return texts.flatMap((text = '') => canonicalMac(text) ?? []);
}

export function leaseDemand(inputs: ConfigInputs): LeaseDemand {
  const { cluster, install } = inputs;
  const { method, platform, networks, replicas, config } = cluster;
  if (method === 'upi') return { machines: 0, withGeneratedMac: 0, hasBootstrap: false, hosts: [] };
  const baremetal = install.value.platform?.baremetal;
  const listed = configuredHosts(inputs);
  const staticHosts = listed.filter((host) => nodeAddresses(host, networks.machine).length > 0);
  const staticNodes = staticHosts.filter(({ role }) => role !== 'bootstrap').length;
  const hasBootstrap =
    hasBootstrapMachine(cluster) &&
    !baremetal?.bootstrapExternalStaticIP &&
    staticNodes === staticHosts.length;
  const nodes = replicas.controlPlane + replicas.workers + (config.arbiter?.replicas ?? 0);
  const bootstraps = hasBootstrap ? 1 : 0;
  const machines = Math.max(0, nodes - staticNodes) + bootstraps;
  const createsAllMachines = method === 'ipi' && platform !== 'baremetal';
  // With a provisioning network, the boot MAC is that of another NIC.
  const bootMacOf = (name?: string): string | undefined =>
    networks.provisioning ? undefined : baremetal?.hosts?.find((each) => each.name === name)?.bootMACAddress;
  const hosts = listed
    .filter((host) => !staticHosts.includes(host))
    .map(({ name, role, location, nics, nameservers }): LeasedHost => ({
      name,
      role: role === 'master' || role === 'worker' ? role : undefined,
      location,
      macs: macsIn(...nics.map(({ macAddress }) => macAddress), bootMacOf(name)),
      hasNameservers: nameservers.length > 0,
    }));
  const location = install.locate('platform.baremetal.externalMACAddress');
  const bootstrapMacs = hasBootstrap ? macsIn(baremetal?.externalMACAddress) : [];
  return {
    machines,
    withGeneratedMac: createsAllMachines ? machines : bootstraps - bootstrapMacs.length,
    hasBootstrap,
    hosts: [...hosts, ...bootstrapMacs.map((mac) => ({ location, macs: [mac], hasNameservers: false }))],
  };
}

export function isSameHost(node: KnownNode, { name, macs, location }: LeasedHost): boolean {
  const hasSameName = !!node.name && !!name && shortName(node.name) === shortName(name);
  return hasSameName || macs.includes(node.mac ?? '') || (node.location.path === location.path && !node.name);
}

export function areAllStatic(inputs: ConfigInputs): boolean {
  const { networks, replicas } = inputs.cluster;
  const hosts = configuredHosts(inputs);
  const staticHosts = hosts.filter(
    (host) => nodeAddresses(host, networks.machine).length > 0 && !mayAutoConfigure(host.links),
  );
  const needed = Math.max(1, hosts.length, replicas.controlPlane + replicas.workers);
  return staticHosts.length >= needed && !leaseDemand(inputs).hasBootstrap;
}

/** Why the site's DHCP does not matter for this install. Undefined when it may matter. */
export function whyNoDhcp(inputs: ConfigInputs): string | undefined {
  if (isOnCloudNetwork(inputs.cluster)) return 'The cloud gives the nodes their addresses.';
  if (!inputs.cluster.networks.families.includes(4))
    return 'The cluster has no IPv4, and DHCPv6 is not checked.';
  return areAllStatic(inputs) ? 'Every host has a static address.' : undefined;
}

/** The offer that a node would accept: the first with an address. A proxy DHCP server offers no address. */
export function takenOffer({ offers }: DhcpExchange): DhcpOffer | undefined {
  return offers.find(({ lease }) => lease.address);
}

/** The DNS settings offered to the booted nodes, and the DHCP servers that offered them. */
export function offeredDns(
  survey?: DhcpSurvey,
): Record<'servers' | 'nameservers' | 'searchDomains', string[]> {
  const offers = (survey?.exchanges ?? [])
    .filter(({ client }) => client.as === 'system')
    .flatMap((each) => takenOffer(each) ?? []);
  return {
    servers: distinct(offers.map(({ server }) => server)),
    // A loopback address means the node itself, so this host cannot test it.
    nameservers: distinct(offers.flatMap(({ lease }) => lease.nameservers?.value ?? [])).filter(
      (address) => !leadsToSelf(address),
    ),
    searchDomains: distinct(offers.flatMap(({ lease }) => lease.searchDomains?.value ?? [])),
  };
}
