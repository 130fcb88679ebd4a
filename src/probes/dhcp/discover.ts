// Asks the segment's DHCP servers what they would give the nodes.
import type { Cluster } from '../../cluster/cluster.js';
import {
  isSameHost,
  type DhcpExchange,
  type DhcpSurvey,
  type LeaseDemand,
} from '../../cluster/nodes/dhcp.js';
import type { KnownNode } from '../../cluster/nodes/known-nodes.js';
import type { DhcpOffer } from '../../formats/dhcp/lease.js';
import type { NamedMachine } from '../../formats/site-files.js';
import { parseRange, withoutPrefix, type Range } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { DhcpPort, Host } from '../host.js';
import { collectOffers } from './exchange.js';
import { runsDhcpServer } from './own-server.js';

const MAX_UNNAMED = 16;
const PXE_CLIENTS = ['bios', 'uefi', 'ipxe'] as const;

const WHY_NOT_OPEN: Record<string, string> = {
  EACCES: 'only root can use UDP port 68',
  EADDRINUSE: "this host's own DHCP client does not share UDP port 68",
};

export interface SurveySetup {
  cluster: Cluster;
  nodes: KnownNode[];
  /** The DHCP file's reservations that have no name. DNS may later show that one belongs to a node. */
  unnamed: NamedMachine[];
  demand: LeaseDemand;
  host: Host;
  timeoutMs: number;
  signal?: AbortSignal;
}

/** This host's subnet in the machine network. If the config gives no machine network, a subnet that holds a node. */
function findOwnSubnet({ cluster, nodes, host }: SurveySetup): Range | undefined {
  const { machine, machineIsDefault } = cluster.networks;
  const subnets = host.addresses.flatMap((own) => parseRange(own) ?? []).filter(({ family }) => family === 4);
  const holdsNode = (segment: Range): boolean =>
    nodes.some(({ addresses }) => addresses.some((each) => segment.contains(each)));
  const inside = subnets.filter(({ cidr }) =>
    machine.some((network) => network.contains(withoutPrefix(cidr))),
  );
  return (machineIsDefault ? subnets : inside).find(holdsNode) ?? inside[0];
}

/**
 * The MACs to ask for: those `known` to be nodes', and those only `listed` among a host's NICs in the config.
 * A node on another segment is left out, since the server would offer it an address on this segment.
 */
function macsToAskFor(segment: Range, setup: SurveySetup): Record<'known' | 'listed', string[]> {
  const { cluster, nodes, unnamed, demand } = setup;
  const isOnlySegment = cluster.networks.machine.filter(({ family }) => family === 4).length === 1;
  const isHere = ({ addresses }: KnownNode): boolean =>
    addresses.length > 0 ? addresses.some((each) => segment.contains(each)) : isOnlySegment;
  const unmatched = demand.hosts.filter((host) => !nodes.some((node) => node.mac && isSameHost(node, host)));
  const isAnyNameOnly = nodes.some(({ mac, addresses }) => !mac && addresses.length === 0);
  const candidates = unnamed
    .filter(({ address = '' }) => isAnyNameOnly && segment.contains(address))
    .slice(0, MAX_UNNAMED);
  return {
    known: [...nodes.filter(isHere), ...candidates].flatMap(({ mac }) => mac ?? []),
    listed: isOnlySegment ? unmatched.flatMap(({ macs }) => macs) : [],
  };
}

/** The order of two servers' offers is chance. Puts first the server that knows the nodes' addresses, so that it is the one tested. */
function withOwnServerFirst(exchanges: DhcpExchange[], nodes: KnownNode[]): DhcpExchange[] {
  const known = new Set(nodes.flatMap(({ addresses }) => addresses));
  const fitting = exchanges
    .flatMap(({ offers }) => offers)
    .filter(({ lease }) => known.has(lease.address?.value ?? ''));
  const own = new Set(fitting.map(({ server }) => server));
  const rank = ({ server }: DhcpOffer): number => (own.has(server) ? 0 : 1);
  return exchanges.map(({ client, offers }) => ({
    client,
    offers: offers.toSorted((a, b) => rank(a) - rank(b) || a.server.localeCompare(b.server)),
  }));
}

export async function surveyDhcp(setup: SurveySetup): Promise<DhcpSurvey> {
  const { cluster, nodes, demand, host, signal } = setup;
  const segment = findOwnSubnet(setup);
  if (!segment || !host.dialer.dhcp)
    return { exchanges: [], whyNot: 'this host has no IPv4 address in the machine network' };
  const { known, listed } = macsToAskFor(segment, setup);
  if (known.length === 0 && nodes.some(({ mac }) => mac))
    return { exchanges: [], whyNot: "no node is on this host's segment" };
  let port: DhcpPort | undefined;
  try {
    port = await host.dialer.dhcp(withoutPrefix(segment.cidr));
    const ownMac = known.length + listed.length === 0 || demand.withGeneratedMac > 0 ? port.mac : undefined;
    const kinds = ['system', ...(cluster.method === 'upi' ? PXE_CLIENTS : [])] as const;
    const macs = distinct([...known, ...listed, ...(ownMac ? [ownMac] : [])]);
    const clients = kinds.flatMap((as) => macs.map((mac) => ({ mac, as })));
    return {
      exchanges: withOwnServerFirst(await collectOffers(port, clients, setup), nodes),
      segment,
      ownMac,
      isServerHere: runsDhcpServer(host),
    };
  } catch (error) {
    signal?.throwIfAborted();
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    return { exchanges: [], whyNot: WHY_NOT_OPEN[code] ?? `this host could not send a broadcast (${code})` };
  } finally {
    port?.close();
  }
}
