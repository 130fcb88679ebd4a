import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { memoize } from '../memo.js';
import type { Nameserver } from '../observations.js';
import type { Wait } from '../scope.js';
import { Throttle } from '../throttle.js';
import { askOverTcp, DnsOverUdp, type DnsNetwork } from './transport.js';
import { emptyReply, isAnswer, type DnsReply, type Question } from './wire.js';

const CONCURRENT_QUERIES = 32;
const FIRST_RESEND_MS = 250;
const LONGEST_RESEND_MS = 750;
/** This many lost UDP queries in a row mean a rate limit, and not chance. */
const DROPS_OF_A_LIMIT = 8;
/** A rate limit counts the queries that it drops too, so it lifts only for a client that slows down. */
const PACE_MS = 100;

/** A question that has no answer yet. */
interface OpenQuery {
  question: Question;
  /** Aborts when the question is answered, or its wait is over. */
  signal: AbortSignal;
  tcpComesFirst: boolean;
  /** Asks over TCP, at most once. */
  tryTcp(this: void): Promise<void>;
  hearUdp(this: void, reply: DnsReply): void;
  /** At least one UDP packet went unanswered. */
  wasDropped: boolean;
}

/**
 * Asks one DNS server. A query that a live server leaves unanswered over UDP is asked over TCP, which
 * rate limits do not cover. Once a rate limit shows, TCP comes first, and without TCP the queries are paced.
 */
export class DnsClient {
  readonly #throttle = new Throttle(CONCURRENT_QUERIES);
  readonly #udp: DnsOverUdp;
  #udpWorks = false;
  #tcpWorks = false;
  #dropsInARow = 0;
  #isLimited = false;
  #turns: Promise<unknown> = Promise.resolve();

  constructor(
    readonly nameserver: Nameserver,
    private readonly network: DnsNetwork,
  ) {
    this.#udp = new DnsOverUdp(nameserver, network);
  }

  /** Each question is asked once in a round. */
  ask(question: Question, wait: Wait = this.network.scope.timeoutMs): Promise<DnsReply> {
    return this.#askOnce(question, wait);
  }

  async askOverTcp(question: Question, wait: Wait): Promise<DnsReply> {
    const reply = await askOverTcp(this.nameserver, this.network, question, wait);
    this.#tcpWorks ||= isAnswer(reply);
    return reply;
  }

  /** Tried once, so that a port that drops connections does not hold one for every query. */
  readonly #tcpIsOpen = memoize(async (): Promise<boolean> => {
    const { dial, scope } = this.network;
    if (this.#tcpWorks) return true;
    const { socket } = await dial([this.nameserver.address], this.nameserver.port, scope.timeoutMs);
    socket?.destroy();
    return (this.#tcpWorks ||= socket !== undefined);
  });

  readonly #askOnce = memoize(async (question: Question, wait: Wait): Promise<DnsReply> => {
    const isSilence = ({ outcome }: DnsReply): boolean => outcome === 'silent' && wait !== 'brief';
    const confirmed = async (): Promise<DnsReply> => {
      const reply = await this.#exchange(question, wait);
      // Where TCP could not confirm the silence, our own burst may have caused it.
      const isUncertain = isSilence(reply) && this.#udpWorks && !this.#tcpWorks;
      return isUncertain ? this.#exchange(question, wait, true) : reply;
    };
    return (await this.#throttle.run(confirmed, isSilence)) ?? emptyReply('untried');
  });

  #prefersTcp(): boolean {
    const { dialer } = this.network;
    if (dialer.udp) return this.#isLimited && this.#tcpWorks;
    // A relayed datagram costs a shell on the far host, so TCP takes over once UDP has been seen to work.
    return this.#udpWorks || !dialer.relay;
  }

  /** Asks over UDP and TCP as needed, until either gives an answer or the wait is over. */
  async #exchange(question: Question, wait: Wait, isRepeat = false): Promise<DnsReply> {
    const tcpComesFirst = this.#prefersTcp();
    if (!tcpComesFirst && (this.#isLimited || isRepeat)) await this.#waitForTurn();
    let unanswered = emptyReply('silent');

    const race = (signal: AbortSignal): Promise<DnsReply> =>
      new Promise((resolve, reject) => {
        const hear = (reply: DnsReply): void => {
          // A garbled reply may be a late reply to another question, so keep waiting for a good one.
          if (reply.outcome === 'malformed' || reply.outcome === 'truncated') unanswered = reply;
          if (!isAnswer(reply)) return;
          this.#isLimited ||= query.wasDropped && this.#dropsInARow >= DROPS_OF_A_LIMIT;
          resolve(reply);
        };
        const tryTcp = memoize(() =>
          this.#tcpIsOpen()
            .then(async (isOpen) => {
              if (isOpen && !signal.aborted) hear(await this.askOverTcp(question, wait));
            })
            .catch(reject),
        );
        const hearUdp = (reply: DnsReply): void => {
          hear(reply);
          if (reply.outcome === 'closed' && !tcpComesFirst) resolve(reply);
          else if (reply.outcome === 'closed') void tryTcp().then(() => resolve(reply));
          else if (reply.outcome === 'truncated') void tryTcp();
          if (isAnswer(reply)) this.#dropsInARow = 0;
          this.#udpWorks ||= isAnswer(reply) || reply.outcome === 'truncated';
        };
        const query: OpenQuery = { question, signal, tcpComesFirst, tryTcp, hearUdp, wasDropped: false };
        this.#keepSending(query).catch((error: Error) => {
          if (!signal.aborted) reject(error);
        });
      });
    return this.network.scope.within(wait, race, () => unanswered);
  }

  /** Resends over UDP with growing pauses, and tries TCP too, until the query's signal aborts. */
  async #keepSending(query: OpenQuery): Promise<void> {
    const { signal } = query;
    const { scope } = this.network;
    const pause = (ms: number): Promise<void> => sleep(ms + scope.roundTripMs, undefined, { signal });
    const tryTcpFor = async (ms: number): Promise<void> => {
      await Promise.race([query.tryTcp(), pause(ms)]);
      // Lets an answer end the exchange before another packet is sent.
      await sleep(0, undefined, { signal });
    };
    if (query.tcpComesFirst) await tryTcpFor(LONGEST_RESEND_MS);
    const send = await this.#udp.prepare(query.question, query.hearUdp, signal);
    for (let ms = FIRST_RESEND_MS; !signal.aborted; ms = Math.min(ms * 2, LONGEST_RESEND_MS)) {
      send();
      await pause(ms);
      // After a stall of our own, replies may be waiting to be read.
      await setImmediate(undefined, { signal });
      query.wasDropped = true;
      this.#dropsInARow++;
      // Nodes ask over UDP, so an answer over TCP does not count for a server that has never answered over UDP.
      if (!this.#udpWorks) continue;
      await tryTcpFor(PACE_MS);
      await this.#waitForTurn(signal);
    }
  }

  /** Resolves for one caller at a time, at a pace that stays under a rate limit. */
  #waitForTurn(signal?: AbortSignal): Promise<unknown> {
    const turn = this.#turns;
    this.#turns = turn.then(() => (signal?.aborted ? undefined : this.network.scope.sleep(PACE_MS)));
    return turn;
  }
}
