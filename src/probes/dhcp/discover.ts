// Asks the segment's DHCP servers what they would give the nodes.
import { randomInt } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import type { Cluster } from '../../cluster/cluster.js';
import {
  isSameHost,
  type DhcpExchange,
  type DhcpSurvey,
  type LeaseDemand,
} from '../../cluster/nodes/dhcp.js';
import type { KnownNode } from '../../cluster/nodes/known-nodes.js';
import type { DhcpClient } from '../../formats/dhcp/lease.js';
import { decodeOffer, encodeDiscover } from '../../formats/dhcp/packet.js';
import type { NamedMachine } from '../../formats/site-files.js';
import { parseRange, withoutPrefix, type Range } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { DhcpPort, Host } from '../host.js';
import { runsDhcpServer } from './own-server.js';

/** A switch that snoops DHCP shuts a port that sends too fast, and 15 packets a second is a usual limit. */
const PACE_MS = 80;
const RESEND_MS = 700;
/** So many DISCOVERs go unanswered before silence counts, however short the timeout. */
const LEAST_TRIES = 4;
/** A server that only boots the machines answers their firmware alone, so that asks after so many tries. */
const TRIES_BEFORE_FIRMWARE = 2;
/** ISC dhcpd pings a dynamic address for a second before it offers it. */
const SECOND_SERVER_MS = 1200;
/** dnsmasq pings one for three seconds, and answers nobody meanwhile. */
const LEAST_WAIT_MS = 4500;
const MOST_OFFERS = 8;
const MOST_UNNAMED = 16;
const PXE_CLIENTS = ['bios', 'uefi', 'ipxe'] as const;

const WHY_NOT_OPEN: Record<string, string> = {
  EACCES: 'it takes root to use UDP port 68',
  EADDRINUSE: "this host's own DHCP client keeps UDP port 68 to itself",
};

export interface SurveySetup {
  cluster: Cluster;
  nodes: KnownNode[];
  /** Those of the DHCP file that have no name. DNS may yet show one to be a node's. */
  unnamed: NamedMachine[];
  demand: LeaseDemand;
  host: Host;
  timeoutMs: number;
  signal?: AbortSignal;
}

/** This host's subnet in the machine network. Where that was left to default, one that holds a node will do. */
function findLeg({ cluster, nodes, host }: SurveySetup): Range | undefined {
  const { machine, machineIsDefault } = cluster.networks;
  const legs = host.addresses.flatMap((own) => parseRange(own) ?? []).filter(({ family }) => family === 4);
  const holdsNode = (leg: Range): boolean =>
    nodes.some(({ addresses }) => addresses.some((each) => leg.contains(each)));
  const inside = legs.filter(({ cidr }) => machine.some((network) => network.contains(withoutPrefix(cidr))));
  return (machineIsDefault ? legs : inside).find(holdsNode) ?? inside[0];
}

/** A node of another segment would be offered an address of this one. */
function macsOn(leg: Range, setup: SurveySetup): Record<'known' | 'listed', string[]> {
  const { cluster, nodes, unnamed, demand } = setup;
  const isOnlySegment = cluster.networks.machine.filter(({ family }) => family === 4).length === 1;
  const isHere = ({ addresses }: KnownNode): boolean =>
    addresses.length > 0 ? addresses.some((each) => leg.contains(each)) : isOnlySegment;
  const unmatched = demand.hosts.filter((host) => !nodes.some((node) => node.mac && isSameHost(node, host)));
  const isAnyNameOnly = nodes.some(({ mac, addresses }) => !mac && addresses.length === 0);
  const candidates = unnamed
    .filter(({ address = '' }) => isAnyNameOnly && leg.contains(address))
    .slice(0, MOST_UNNAMED);
  return {
    known: [...nodes.filter(isHere), ...candidates].flatMap(({ mac }) => mac ?? []),
    listed: isOnlySegment ? unmatched.flatMap(({ macs }) => macs) : [],
  };
}

/** Unlike the date, this never jumps when the host's clock is set. */
const now = (): number => performance.timeOrigin + performance.now();

/** The wait starts anew with each client's first offer, since dnsmasq may take seconds over one, and serves them in turn. */
async function exchange(
  port: DhcpPort,
  clients: DhcpClient[],
  { timeoutMs, signal }: SurveySetup,
): Promise<DhcpExchange[]> {
  const firstXid = randomInt(2 ** 31);
  const asks = clients.map((client, index) => ({
    client,
    xid: firstXid + index,
    sentAt: 0,
    tries: 0,
    offers: [] as DhcpExchange['offers'],
  }));
  const answered = new Set<string>();
  let [newsAt, lastNodeAt, dueAt] = [now(), now(), 0];
  port.onMessage((packet, sender) => {
    const offer = decodeOffer(packet, sender);
    const ask = offer && asks[offer.xid - firstXid];
    if (!ask || ask.offers.length === MOST_OFFERS || ask.offers.some(({ server }) => server === offer.server))
      return;
    if (ask.offers.push(offer) === 1) newsAt = now();
    if (!offer.lease.address || answered.has(ask.client.mac)) return;
    answered.add(ask.client.mac);
    lastNodeAt = now();
  });
  const briefMs = Math.min(timeoutMs, SECOND_SERVER_MS);
  for (;;) {
    const open = asks.filter(({ offers }) => !offers.some(({ lease }) => lease.address));
    const systems = open.filter(({ client }) => client.as === 'system');
    const ignored = new Set(
      systems.filter(({ tries }) => tries >= TRIES_BEFORE_FIRMWARE).map(({ client }) => client.mac),
    );
    const [next] = open
      .filter(({ client: { as, mac } }) => as === 'system' || answered.has(mac) || ignored.has(mac))
      .filter(({ sentAt }) => now() - sentAt >= RESEND_MS)
      .sort((a, b) => a.sentAt - b.sentAt);
    if (next?.sentAt === 0 && answered.has(next.client.mac)) newsAt = now();
    const waitMs = systems.length === 0 ? briefMs : Math.max(timeoutMs, LEAST_WAIT_MS);
    // Where nobody gets an offer, the tries of all count together.
    const isTried =
      answered.size > 0
        ? systems.every(({ tries }) => tries >= LEAST_TRIES)
        : asks.reduce((sum, { tries }) => sum + tries, 0) >= LEAST_TRIES;
    if (isTried && now() >= Math.max((open.length === 0 ? lastNodeAt : newsAt) + waitMs, dueAt))
      return asks.filter(({ sentAt }) => sentAt > 0);
    if (next) {
      next.sentAt = now();
      next.tries++;
      if (!isTried) dueAt = now() + RESEND_MS;
      await port.send(encodeDiscover(next.xid, next.client));
    }
    await pause(PACE_MS, undefined, { signal });
  }
}

/** Which of two servers answers first is chance, so the one that knows the nodes' addresses is judged. */
function withOwnServerFirst(exchanges: DhcpExchange[], nodes: KnownNode[]): DhcpExchange[] {
  const known = new Set(nodes.flatMap(({ addresses }) => addresses));
  const fitting = exchanges
    .flatMap(({ offers }) => offers)
    .filter(({ lease }) => known.has(lease.address?.value ?? ''));
  const own = new Set(fitting.map(({ server }) => server));
  return exchanges.map(({ client, offers }) => ({
    client,
    offers: offers.toSorted(
      (a, b) => Number(own.has(b.server)) - Number(own.has(a.server)) || a.server.localeCompare(b.server),
    ),
  }));
}

export async function surveyDhcp(setup: SurveySetup): Promise<DhcpSurvey> {
  const { cluster, nodes, demand, host, signal } = setup;
  const leg = findLeg(setup);
  if (!leg || !host.dialer.dhcp)
    return { exchanges: [], whyNot: 'this host has no IPv4 address in the machine network' };
  const { known, listed } = macsOn(leg, setup);
  if (known.length === 0 && nodes.some(({ mac }) => mac))
    return { exchanges: [], whyNot: "no node is on this host's segment" };
  let port: DhcpPort | undefined;
  try {
    port = await host.dialer.dhcp(withoutPrefix(leg.cidr));
    const ownMac = known.length + listed.length === 0 || demand.strangers > 0 ? port.mac : undefined;
    const kinds = ['system', ...(cluster.method === 'upi' ? PXE_CLIENTS : [])] as const;
    const macs = distinct([...known, ...listed, ...(ownMac ? [ownMac] : [])]);
    const clients = kinds.flatMap((as) => macs.map((mac) => ({ mac, as })));
    return {
      exchanges: withOwnServerFirst(await exchange(port, clients, setup), nodes),
      segment: leg,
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
