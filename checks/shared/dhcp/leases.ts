// What DHCP gives each node: from the live offer if there is one, otherwise from the server's file.
import type { Cluster, Context, KnownNode, Platform } from '../../../src/built-in.js';
import {
  dhcpNodes,
  isSameHost,
  leaseDemand,
  takenOffer,
  whyNoDhcp,
  type DhcpExchange,
  type LeasedHost,
} from '../../../src/cluster/nodes/dhcp.js';
import type { DhcpClient, Lease, LeaseField } from '../../../src/formats/dhcp/lease.js';
import { familyOf } from '../../../src/util/addresses.js';

export interface NodeLease {
  /** When no node is known, a placeholder without a name. */
  node: KnownNode;
  /** What findings call the node. */
  label: string;
  /** The node's MAC or, if that is not known, the MACs that the config lists for the node. */
  macs: string[];
  /** The boot menu or the config gives the node DNS servers. */
  hasNameservers?: boolean;
  lease?: Lease;
  /** The address in the live offer, even if the offer was for this host's MAC. */
  offeredAddress?: string;
  /** The DHCP server that made the offer. Absent when `lease` comes from the file. */
  server?: string;
  /** What the file predicts, even when `lease` is live. */
  leaseFromFile?: Lease;
  /** Why there is no lease, or why its boot file is not known. */
  why?: string;
}

/** For a node whose MAC is not known. It is locally administered, so no file reserves it. */
export const UNKNOWN_MAC = '02:00:5e:00:53:ff';
/** A server may keep a range for the MACs that a hypervisor generates. */
const GENERATED_MACS: Partial<Record<Platform, string>> = {
  vsphere: '00:50:56:80:53:ff',
  nutanix: '50:6b:8d:80:53:ff',
  baremetal: '52:54:00:80:53:ff',
};
export const LEASE_FIELDS = [
  'address',
  'prefix',
  'routers',
  'nameservers',
  'nextServer',
  'bootFile',
] as const;

const NO_SOURCE =
  'DHCP was not tested; use --site-file dhcpd=PATH, --site-file dnsmasq=PATH or --allow dhcp.';
const NEEDS_REQUEST =
  'The PXE service names its boot file only in reply to a DHCP REQUEST, which ocp-preflight never sends; use --site-file.';

export function isSameValue(a?: { value: unknown }, b?: { value: unknown }): boolean {
  return String(a?.value) === String(b?.value);
}

/** Whether something in the file that could not be evaluated may change this field. */
export function isUncertain(lease: Lease | undefined, field: LeaseField): boolean {
  return lease?.unresolved.some((uncertainty) => (uncertainty.field ?? field) === field) ?? false;
}

/** A MAC that no reservation has, like that of a machine that the installer creates. */
export function unreservedMac({ method, platform }: Cluster): string {
  return (method === 'ipi' ? GENERATED_MACS[platform] : undefined) ?? UNKNOWN_MAC;
}

function predictLease(
  { siteFiles, cluster }: Context,
  node: KnownNode,
  macs: string[],
  as: DhcpClient['as'],
): Lease | undefined {
  const { machine, machineIsDefault } = cluster.networks;
  const nearby = [
    ...node.addresses,
    ...cluster.vips.api.map(({ address }) => address),
    ...(machineIsDefault ? [] : machine.map(({ first }) => first)),
  ];
  const near = nearby.find((each) => familyOf(each) === 4);
  return (macs.length > 0 ? macs : [unreservedMac(cluster)])
    .map((mac) => siteFiles.dhcp?.leaseFor({ mac, as }, near))
    .find(Boolean);
}

type LiveLease = Pick<NodeLease, 'lease' | 'server' | 'why'>;

/** The lease in the offers. A value that agrees with the file gets the file's line. */
function liveLease(exchange: DhcpExchange, leaseFromFile?: Lease): LiveLease | undefined {
  const taken = takenOffer(exchange);
  if (!taken) return undefined;
  // Firmware prefers a PXE service's boot file. If the offers name none, only the server's file tells it.
  const service = exchange.offers.find(({ isBootService }) => isBootService);
  const offeredBoot = service?.lease.bootFile ? service.lease : taken.lease;
  const { nextServer, bootFile } =
    service && !offeredBoot.bootFile ? (leaseFromFile ?? offeredBoot) : offeredBoot;
  const lease = { ...taken.lease, nextServer, bootFile };
  for (const field of LEASE_FIELDS) {
    if (leaseFromFile && isSameValue(lease[field], leaseFromFile[field]))
      Object.assign(lease, { [field]: leaseFromFile[field] });
  }
  return { lease, server: taken.server, why: service && !bootFile ? NEEDS_REQUEST : undefined };
}

function whyNoLease({ dhcp, siteFiles }: Context, wasAsked: boolean): string {
  if (siteFiles.dhcp) return `${siteFiles.dhcp.file} gives the node no lease.`;
  if (!dhcp) return NO_SOURCE;
  if (dhcp.whyNot)
    return `DHCP was not asked, since ${dhcp.whyNot}; --site-file reads the server's file instead.`;
  return wasAsked
    ? 'No DHCP server made an offer.'
    : 'DHCP was not asked for a node on another segment, or for a node whose MAC is not known.';
}

/** The nodes that use DHCP, or one placeholder when none is known. */
function nodesToLease(context: Context, hosts: LeasedHost[], as: DhcpClient['as']): KnownNode[] {
  const named = dhcpNodes(context);
  // A host that gets its name from DHCP is not among the known nodes, and is labelled with its MAC.
  const nameless = hosts
    .filter(
      (host) =>
        as === 'system' && !host.name && host.macs[0] && !named.some((node) => isSameHost(node, host)),
    )
    .map(({ macs: [label = ''], role, location }) => ({ label, role, location, sources: [], addresses: [] }));
  if (named.length + nameless.length > 0) return [...named, ...nameless];
  const location = context.cluster.locate('networking.machineNetwork');
  return [{ label: 'a node', sources: [], addresses: [], location }];
}

/** Prefers the live offer to the file. */
function bestLease(
  context: Context,
  node: KnownNode,
  exchange?: DhcpExchange,
  leaseFromFile?: Lease,
): LiveLease & Pick<NodeLease, 'offeredAddress'> {
  const live = exchange && liveLease(exchange, leaseFromFile);
  if (!live?.lease)
    return leaseFromFile ? { lease: leaseFromFile } : { why: whyNoLease(context, exchange !== undefined) };
  // Without the node's MAC, the offered name and address may be for another machine.
  const lease = node.mac ? live.lease : { ...live.lease, address: undefined, hostName: undefined };
  return { ...live, lease, offeredAddress: live.lease.address?.value };
}

/** The lease of each node that has no static address, when it asks as this kind of client. */
export function leasesOf(context: Context, as: DhcpClient['as']): NodeLease[] {
  if (whyNoDhcp(context)) return [];
  const { dhcp } = context;
  const { hosts, machines } = leaseDemand(context);
  const allHaveNameservers = machines > 0 && hosts.filter((host) => host.hasNameservers).length >= machines;
  const exchanges = new Map(
    dhcp?.exchanges.filter(({ client }) => client.as === as).map((each) => [each.client.mac, each]),
  );
  const thisHostsExchange = exchanges.get(dhcp?.ownMac ?? '');
  return nodesToLease(context, hosts, as).map((node): NodeLease => {
    const host = hosts.find((each) => isSameHost(node, each));
    const macs = node.mac ? [node.mac] : (host?.macs ?? []);
    const leaseFromFile = predictLease(context, node, macs, as);
    const own = macs.flatMap((mac) => exchanges.get(mac) ?? []);
    const exchange = own.find(takenOffer) ?? own[0] ?? (node.mac ? undefined : thisHostsExchange);
    return {
      node,
      label: node.label,
      macs,
      hasNameservers: host?.hasNameservers ?? allHaveNameservers,
      leaseFromFile,
      ...bestLease(context, node, exchange, leaseFromFile),
    };
  });
}
