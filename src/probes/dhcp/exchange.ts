// Sends a DISCOVER for each client, resends it, and collects the offers until no more are likely.
import { randomInt } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import type { DhcpExchange } from '../../cluster/nodes/dhcp.js';
import type { DhcpClient, DhcpOffer } from '../../formats/dhcp/lease.js';
import { decodeOffer, encodeDiscover } from '../../formats/dhcp/packet.js';
import type { DhcpPort } from '../host.js';

/** A switch with DHCP snooping disables a port that sends too fast. A usual limit is 15 packets a second. */
const PACE_MS = 80;
const RESEND_MS = 700;
/** Silence counts only after this many unanswered DISCOVERs, however short the timeout. */
const MIN_TRIES = 4;
/** A server that only boots the machines answers only their firmware. So after this many tries, we ask as firmware. */
const TRIES_BEFORE_FIRMWARE = 2;
/** ISC dhcpd pings a dynamic address for a second before it offers the address. */
const SECOND_SERVER_MS = 1200;
/** dnsmasq pings an address for three seconds, and answers nobody meanwhile. */
const MIN_WAIT_MS = 4500;
const MAX_OFFERS = 8;

/** One client's DISCOVER, and the offers for it so far. */
interface Transaction extends DhcpExchange {
  xid: number;
  /** Zero until it is first sent. */
  sentAt: number;
  tries: number;
}

/** Unlike the date, this never jumps when the host's clock is set. */
const now = (): number => performance.timeOrigin + performance.now();

const lacksAddress = ({ offers }: Transaction): boolean => !offers.some(({ lease }) => lease.address);

/** Decides which DISCOVER to send next, and when to stop. */
class Schedule {
  readonly transactions: Transaction[];
  readonly #timeoutMs: number;
  readonly #firstXid = randomInt(2 ** 31);
  readonly #answeredMacs = new Set<string>();
  /** The wait restarts with each client's first offer, since dnsmasq serves clients in turn and may take seconds for each. */
  #lastProgressAt = now();
  #lastMacAnsweredAt = now();
  /** The last of the required tries must have time to be answered. */
  #earliestEnd = 0;

  constructor(clients: DhcpClient[], timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
    this.transactions = clients.map((client, index) => ({
      client,
      xid: this.#firstXid + index,
      sentAt: 0,
      tries: 0,
      offers: [],
    }));
  }

  /** Keeps one offer from each server. */
  recordOffer(offer: DhcpOffer & { xid: number }): void {
    const transaction = this.transactions[offer.xid - this.#firstXid];
    if (!transaction) return;
    const { client, offers } = transaction;
    if (offers.length === MAX_OFFERS || offers.some(({ server }) => server === offer.server)) return;
    if (offers.length === 0) this.#lastProgressAt = now();
    offers.push(offer);
    if (!offer.lease.address || this.#answeredMacs.has(client.mac)) return;
    this.#answeredMacs.add(client.mac);
    this.#lastMacAnsweredAt = now();
  }

  recordSend(transaction: Transaction): void {
    if (!this.#hasTriedEnough()) this.#earliestEnd = now() + RESEND_MS;
    if (this.#isFirstTryOfAnsweredMac(transaction)) this.#lastProgressAt = now();
    transaction.sentAt = now();
    transaction.tries++;
  }

  /** The one that has waited longest. A machine asks as the booted system first, and only later as firmware. */
  nextToSend(): Transaction | undefined {
    const ignoredMacs = new Set(
      this.#unansweredSystems()
        .filter(({ tries }) => tries >= TRIES_BEFORE_FIRMWARE)
        .map(({ client }) => client.mac),
    );
    return this.transactions
      .filter(lacksAddress)
      .filter(
        ({ client: { as, mac } }) => as === 'system' || this.#answeredMacs.has(mac) || ignoredMacs.has(mac),
      )
      .filter(({ sentAt }) => now() - sentAt >= RESEND_MS)
      .sort((a, b) => a.sentAt - b.sentAt)[0];
  }

  isFinished(next?: Transaction): boolean {
    if (!this.#hasTriedEnough() || (next && this.#isFirstTryOfAnsweredMac(next))) return false;
    // Once every system has an offer, the wait is only for firmware's offers and for a second server.
    const waitMs =
      this.#unansweredSystems().length === 0
        ? Math.min(this.#timeoutMs, SECOND_SERVER_MS)
        : Math.max(this.#timeoutMs, MIN_WAIT_MS);
    const since = this.transactions.some(lacksAddress) ? this.#lastProgressAt : this.#lastMacAnsweredAt;
    return now() >= Math.max(since + waitMs, this.#earliestEnd);
  }

  /** The server knows this machine, so its answer is worth a new wait. */
  #isFirstTryOfAnsweredMac({ client, tries }: Transaction): boolean {
    return tries === 0 && this.#answeredMacs.has(client.mac);
  }

  #unansweredSystems(): Transaction[] {
    return this.transactions.filter((each) => each.client.as === 'system' && lacksAddress(each));
  }

  /** While no client has an offer, the tries of all clients count together. */
  #hasTriedEnough(): boolean {
    return this.#answeredMacs.size > 0
      ? this.#unansweredSystems().every(({ tries }) => tries >= MIN_TRIES)
      : this.transactions.reduce((sum, { tries }) => sum + tries, 0) >= MIN_TRIES;
  }
}

/** Leaves out the clients for which no DISCOVER was sent. */
export async function collectOffers(
  port: DhcpPort,
  clients: DhcpClient[],
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
): Promise<DhcpExchange[]> {
  const schedule = new Schedule(clients, timeoutMs);
  port.onMessage((packet, sender) => {
    const offer = decodeOffer(packet, sender);
    if (offer) schedule.recordOffer(offer);
  });
  for (let next = schedule.nextToSend(); !schedule.isFinished(next); next = schedule.nextToSend()) {
    if (next) {
      schedule.recordSend(next);
      await port.send(encodeDiscover(next.xid, next.client));
    }
    await pause(PACE_MS, undefined, { signal });
  }
  return schedule.transactions.filter(({ tries }) => tries > 0);
}
