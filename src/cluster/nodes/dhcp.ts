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
  /** This host's subnet, on which it asked. */
  segment?: Range;
  /** This host's MAC, where it was asked for in the place of machines whose own is not known. */
  ownMac?: string;
  /** Something on this host has the servers' port. ISC dhcpd's offers never reach its own host. */
  isServerHere?: boolean;
}

/** A host that the config lists without a static address. */
export interface LeasedHost {
  name?: string;
  role?: KnownNode['role'];
  location: Location;
  /** Those of its NICs that may be on the machine network. */
  macs: string[];
  hasNameservers: boolean;
}

/** The machines that must get a lease. The config does not say that of a UPI install, which therefore has none. */
export interface LeaseDemand {
  machines: number;
  /** Of those, the ones whose MAC is made during the install, so that no reservation can have it. */
  strangers: number;
  hasBootstrap: boolean;
  hosts: LeasedHost[];
}

type Configs = Pick<Sources, 'install' | 'agent'> & { cluster: Cluster };
type Inputs = Configs & { nodes: KnownNode[] };

/** Those that neither config gives a static address. */
export function dhcpNodes(inputs: Inputs): KnownNode[] {
  const { machine } = inputs.cluster.networks;
  const fixed = new Set([
    ...configuredHosts(inputs).flatMap((host) => nodeAddresses(host, machine)),
    inputs.install.value.platform?.baremetal?.bootstrapExternalStaticIP,
  ]);
  return inputs.nodes.filter(
    ({ addresses }) => !addresses.some((each) => familyOf(each) === 4 && fixed.has(each)),
  );
}

export function isOnCloudNetwork({ isCloud, platform }: Cluster): boolean {
  return isCloud || platform === 'openstack' || platform === 'powervc';
}

function macsIn(...texts: (string | undefined)[]): string[] {
  return texts.flatMap((text = '') => canonicalMac(text) ?? []);
}

export function leaseDemand(inputs: Configs): LeaseDemand {
  const { cluster, install } = inputs;
  const { method, platform, networks, replicas, config } = cluster;
  if (method === 'upi') return { machines: 0, strangers: 0, hasBootstrap: false, hosts: [] };
  const metal = install.value.platform?.baremetal;
  const listed = configuredHosts(inputs);
  const fixed = listed.filter((host) => nodeAddresses(host, networks.machine).length > 0);
  const fixedNodes = fixed.filter(({ role }) => role !== 'bootstrap').length;
  const hasBootstrap =
    hasBootstrapMachine(cluster) && !metal?.bootstrapExternalStaticIP && fixedNodes === fixed.length;
  const nodes = replicas.controlPlane + replicas.workers + (config.arbiter?.replicas ?? 0);
  const machines = Math.max(0, nodes - fixedNodes) + Number(hasBootstrap);
  // With a provisioning network, the boot MAC is that of another NIC.
  const bootMacOf = (name?: string): string | undefined =>
    networks.provisioning ? undefined : metal?.hosts?.find((each) => each.name === name)?.bootMACAddress;
  const hosts = listed
    .filter((host) => !fixed.includes(host))
    .map(({ name, role, location, nics, nameservers }): LeasedHost => ({
      name,
      role: role === 'master' || role === 'worker' ? role : undefined,
      location,
      macs: macsIn(...nics.map(({ macAddress }) => macAddress), bootMacOf(name)),
      hasNameservers: nameservers.length > 0,
    }));
  const location = install.locate('platform.baremetal.externalMACAddress');
  const bootstrapMacs = hasBootstrap ? macsIn(metal?.externalMACAddress) : [];
  return {
    machines,
    strangers:
      method === 'ipi' && platform !== 'baremetal' ? machines : Number(hasBootstrap) - bootstrapMacs.length,
    hasBootstrap,
    hosts: [...hosts, ...bootstrapMacs.map((mac) => ({ location, macs: [mac], hasNameservers: false }))],
  };
}

export function isSameHost(node: KnownNode, { name, macs, location }: LeasedHost): boolean {
  const hasName = !!node.name && !!name && shortName(node.name) === shortName(name);
  return hasName || macs.includes(node.mac ?? '') || (node.location.path === location.path && !node.name);
}

export function areAllStatic(inputs: Configs): boolean {
  const { networks, replicas } = inputs.cluster;
  const hosts = configuredHosts(inputs);
  const fixed = hosts.filter(
    (host) => nodeAddresses(host, networks.machine).length > 0 && !mayAutoConfigure(host.links),
  );
  const needed = Math.max(1, hosts.length, replicas.controlPlane + replicas.workers);
  return fixed.length >= needed && !leaseDemand(inputs).hasBootstrap;
}

export function whyNoDhcp(inputs: Configs): string | undefined {
  if (isOnCloudNetwork(inputs.cluster)) return 'The cloud gives the nodes their addresses.';
  if (!inputs.cluster.networks.families.includes(4))
    return 'The cluster has no IPv4, and DHCPv6 is not read.';
  return areAllStatic(inputs) ? 'Every host has a static address.' : undefined;
}

/** The first that has an address, which a proxy's has not. */
export function takenOffer({ offers }: DhcpExchange): DhcpOffer | undefined {
  return offers.find(({ lease }) => lease.address);
}

/** What the booted nodes are told about DNS, and by whom. */
export function offeredDns(
  survey?: DhcpSurvey,
): Record<'servers' | 'nameservers' | 'searchDomains', string[]> {
  const offers = (survey?.exchanges ?? [])
    .filter(({ client }) => client.as === 'system')
    .flatMap((each) => takenOffer(each) ?? []);
  return {
    servers: distinct(offers.map(({ server }) => server)),
    // A node's loopback is not this host's.
    nameservers: distinct(offers.flatMap(({ lease }) => lease.nameservers?.value ?? [])).filter(
      (address) => !leadsToSelf(address),
    ),
    searchDomains: distinct(offers.flatMap(({ lease }) => lease.searchDomains?.value ?? [])),
  };
}
