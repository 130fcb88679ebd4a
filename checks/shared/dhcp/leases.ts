// What DHCP gives each node: by the live offer where there is one, else by the site's file.
import type { Cluster, Context, KnownNode, Platform } from '../../../src/built-in.js';
import {
  dhcpNodes,
  isSameHost,
  leaseDemand,
  takenOffer,
  whyNoDhcp,
  type DhcpExchange,
} from '../../../src/cluster/nodes/dhcp.js';
import type { DhcpClient, Lease, LeaseField } from '../../../src/formats/dhcp/lease.js';
import { familyOf } from '../../../src/util/addresses.js';

export interface NodeLease {
  /** Where no node is known, one without a name stands for all. */
  node: KnownNode;
  /** What a finding calls it. */
  label: string;
  /** Its MAC or, where that is not known, those that the config lists for it. */
  macs: string[];
  /** Its boot menu or the config gives it nameservers. */
  hasNameservers?: boolean;
  lease?: Lease;
  /** The address of a live offer, also of one that was made to this host in its place. */
  offeredAddress?: string;
  /** Who made the offer, for a live lease. */
  server?: string;
  /** What the file foretells, also where `lease` is live. */
  leaseFromFile?: Lease;
  /** Why there is no lease, or why its boot file is not known. */
  why?: string;
}

/** For a node whose MAC is not known. It is locally administered, so no file reserves it. */
export const UNKNOWN_MAC = '02:00:5e:00:53:ff';
/** A server may keep a range for the MACs that a hypervisor makes. */
const MADE_MACS: Partial<Record<Platform, string>> = {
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
  'DHCP was not followed; use --site-file dhcpd=PATH, --site-file dnsmasq=PATH or --allow dhcp.';
const NEEDS_REQUEST =
  'The PXE service names its boot file only to a REQUEST, which is never sent; use --site-file.';

export function isSame(a?: { value: unknown }, b?: { value: unknown }): boolean {
  return String(a?.value) === String(b?.value);
}

export function isUncertain(lease: Lease | undefined, field: LeaseField): boolean {
  return lease?.unresolved.some((uncertainty) => (uncertainty.field ?? field) === field) ?? false;
}

export function strangerMac({ method, platform }: Cluster): string {
  return (method === 'ipi' ? MADE_MACS[platform] : undefined) ?? UNKNOWN_MAC;
}

function foretell(
  { siteFiles, cluster }: Context,
  node: KnownNode,
  macs: string[],
  as: DhcpClient['as'],
): Lease | undefined {
  const { machine, machineIsDefault } = cluster.networks;
  const anchors = [
    ...node.addresses,
    ...cluster.vips.api.map(({ address }) => address),
    ...(machineIsDefault ? [] : machine.map(({ first }) => first)),
  ];
  const near = anchors.find((each) => familyOf(each) === 4);
  return (macs.length > 0 ? macs : [strangerMac(cluster)])
    .map((mac) => siteFiles.dhcp?.leaseFor({ mac, as }, near))
    .find(Boolean);
}

/** A value keeps the file's line where the file agrees. Firmware prefers a proxy's boot file. */
function offered(
  exchange: DhcpExchange,
  leaseFromFile?: Lease,
): Pick<NodeLease, 'lease' | 'server' | 'why'> | undefined {
  const taken = takenOffer(exchange);
  if (!taken) return undefined;
  const service = exchange.offers.find(({ isBootService }) => isBootService);
  const boot = service?.lease.bootFile ? service.lease : taken.lease;
  const { nextServer, bootFile } = (service && !boot.bootFile ? leaseFromFile : undefined) ?? boot;
  const lease = { ...taken.lease, nextServer, bootFile };
  for (const field of LEASE_FIELDS) {
    if (leaseFromFile && isSame(lease[field], leaseFromFile[field]))
      Object.assign(lease, { [field]: leaseFromFile[field] });
  }
  return { lease, server: taken.server, why: service && !bootFile ? NEEDS_REQUEST : undefined };
}

function whyNone({ dhcp, siteFiles }: Context, wasAsked: boolean): string {
  if (siteFiles.dhcp) return `${siteFiles.dhcp.file} gives it no lease.`;
  if (!dhcp) return NO_SOURCE;
  if (dhcp.whyNot)
    return `DHCP was not asked, since ${dhcp.whyNot}; --site-file reads the server's file instead.`;
  return wasAsked
    ? 'No DHCP server made an offer.'
    : 'DHCP was not asked for a node on another segment, or one whose MAC is not known.';
}

/** Hosts with a static address are left out. */
export function leasesOf(context: Context, as: DhcpClient['as']): NodeLease[] {
  if (whyNoDhcp(context)) return [];
  const { dhcp, cluster } = context;
  const { hosts, machines } = leaseDemand(context);
  const named = dhcpNodes(context);
  // A host that takes its name from DHCP is no known node, and goes by its MAC.
  const nameless = hosts
    .filter(
      (host) =>
        as === 'system' && !host.name && host.macs[0] && !named.some((node) => isSameHost(node, host)),
    )
    .map(({ macs: [label = ''], role, location }) => ({
      label,
      role,
      location,
      sources: [],
      addresses: [],
    }));
  const known = [...named, ...nameless];
  const nodes =
    known.length > 0
      ? known
      : [
          {
            label: 'a node',
            sources: [],
            addresses: [],
            location: cluster.locate('networking.machineNetwork'),
          },
        ];
  const exchanges = new Map(
    dhcp?.exchanges.filter(({ client }) => client.as === as).map((each) => [each.client.mac, each]),
  );
  return nodes.map((node: KnownNode): NodeLease => {
    const { label } = node;
    const host = hosts.find((each) => isSameHost(node, each));
    const macs = node.mac ? [node.mac] : (host?.macs ?? []);
    const hasNameservers =
      host?.hasNameservers ??
      (machines > 0 && hosts.filter((each) => each.hasNameservers).length >= machines);
    const leaseFromFile = foretell(context, node, macs, as);
    const own = macs.flatMap((mac) => exchanges.get(mac) ?? []);
    const exchange =
      own.find(takenOffer) ?? own[0] ?? (node.mac ? undefined : exchanges.get(dhcp?.ownMac ?? ''));
    const live = exchange && offered(exchange, leaseFromFile);
    const offeredAddress = live?.lease?.address?.value;
    // The name and address that this host is offered say nothing of a node's.
    if (live?.lease && !node.mac) live.lease = { ...live.lease, address: undefined, hostName: undefined };
    return {
      node,
      label,
      macs,
      hasNameservers,
      leaseFromFile,
      offeredAddress,
      ...(live ??
        (leaseFromFile ? { lease: leaseFromFile } : { why: whyNone(context, exchange !== undefined) })),
    };
  });
}
