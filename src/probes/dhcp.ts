// Asks the segment's DHCP servers what they would give the nodes.
import { randomInt } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { parseRange, withoutPrefix, type Range } from '../model/addresses.js';
import type { Cluster } from '../model/cluster.js';
import type { DhcpExchange, DhcpSurvey } from '../model/dhcp.js';
import type { KnownNode } from '../model/known-nodes.js';
import { distinct } from '../model/lists.js';
import type { DhcpClient } from '../model/site-files.js';
import { decodeOffer, encodeDiscover } from '../parsers/dhcp-packet.js';
import type { DhcpPort, Host } from './host.js';
import { runsDhcpServer } from './own-dhcp-server.js';

/** A switch that snoops DHCP shuts a port that sends too fast, and 15 packets a second is a usual limit. */
const PACE_MS = 80;
const RESEND_MS = 700;
/** ISC dhcpd pings a dynamic address for a second before it offers it. */
const SECOND_SERVER_MS = 1200;
const MOST_OFFERS = 8;
const PXE_CLIENTS = ['bios', 'uefi', 'ipxe'] as const;

const WHY_NOT_OPEN: Record<string, string> = {
  EACCES: 'it takes root to use UDP port 68',
  EADDRINUSE: "this host's own DHCP client keeps UDP port 68 to itself",
};

export interface SurveySetup {
  cluster: Cluster;
  nodes: KnownNode[];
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
function macsOn(leg: Range, { cluster, nodes }: SurveySetup): string[] {
  const isOnlySegment = cluster.networks.machine.filter(({ family }) => family === 4).length === 1;
  const isHere = ({ addresses }: KnownNode): boolean =>
    addresses.length > 0 ? addresses.some((each) => leg.contains(each)) : isOnlySegment;
  return distinct(nodes.filter(isHere).flatMap(({ mac }) => mac ?? []));
}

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
    offers: [] as DhcpExchange['offers'],
  }));
  const answered = new Set<string>();
  let [newsAt, lastNodeAt] = [Date.now(), Date.now()];
  port.onMessage((packet, sender) => {
    const offer = decodeOffer(packet, sender);
    const ask = offer && asks[offer.xid - firstXid];
    if (!ask || ask.offers.length === MOST_OFFERS || ask.offers.some(({ server }) => server === offer.server))
      return;
    if (ask.offers.push(offer) === 1) newsAt = Date.now();
    if (!offer.lease.address || answered.has(ask.client.mac)) return;
    answered.add(ask.client.mac);
    lastNodeAt = Date.now();
  });
  const briefMs = Math.min(timeoutMs, SECOND_SERVER_MS);
  for (;;) {
    const open = asks.filter(({ offers }) => !offers.some(({ lease }) => lease.address));
    const [next] = open
      .filter(
        ({ client, sentAt }) =>
          (client.as === 'system' || answered.has(client.mac)) && Date.now() - sentAt >= RESEND_MS,
      )
      .sort((a, b) => a.sentAt - b.sentAt);
    if (next?.sentAt === 0 && answered.size > 0) newsAt = Date.now();
    const waitMs = open.every(({ client }) => answered.has(client.mac)) ? briefMs : timeoutMs;
    if (Date.now() >= (open.length === 0 ? lastNodeAt : newsAt) + waitMs)
      return asks.filter(({ sentAt }) => sentAt > 0);
    if (next) {
      next.sentAt = Date.now();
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
  const { cluster, nodes, host, signal } = setup;
  const leg = findLeg(setup);
  if (!leg || !host.dialer.dhcp)
    return { exchanges: [], whyNot: 'this host has no IPv4 address in the machine network' };
  const known = macsOn(leg, setup);
  if (known.length === 0 && nodes.some(({ mac }) => mac))
    return { exchanges: [], whyNot: "no node is on this host's segment" };
  let port: DhcpPort | undefined;
  try {
    port = await host.dialer.dhcp(withoutPrefix(leg.cidr));
    const ownMac = known.length === 0 ? port.mac : undefined;
    const kinds = ['system', ...(cluster.method === 'upi' ? PXE_CLIENTS : [])] as const;
    const clients = kinds.flatMap((as) => (ownMac ? [ownMac] : known).map((mac) => ({ mac, as })));
    return {
      exchanges: withOwnServerFirst(await exchange(port, clients, setup), nodes),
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
