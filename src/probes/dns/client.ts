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
/** So many UDP queries in a row do not go missing by chance. */
const DROPS_OF_A_LIMIT = 8;
/** A rate limit counts the queries that it drops too, so it only lifts for a client that slows down. */
const PACE_MS = 100;

/**
 * Asks one nameserver. A query that a live server leaves unanswered over UDP is asked over TCP, which
 * rate limits spare. Once a limit shows, TCP comes first, and without TCP the queries are paced.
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

  async #exchange(question: Question, wait: Wait, isRepeat = false): Promise<DnsReply> {
    const { scope, dialer } = this.network;
    // A relayed datagram costs a shell at the far end, so TCP takes over once UDP has been seen to work.
    const tcpComesFirst = dialer.udp ? this.#isLimited && this.#tcpWorks : this.#udpWorks || !dialer.relay;
    if (!tcpComesFirst && (this.#isLimited || isRepeat)) await this.#turn();
    let unanswered = emptyReply('silent');

    const race = (signal: AbortSignal): Promise<DnsReply> =>
      new Promise((resolve, reject) => {
        let wasDropped = false;
        const hear = (reply: DnsReply): void => {
          // A garbled reply may be a late one to another question, so a good one is still awaited.
          if (reply.outcome === 'malformed' || reply.outcome === 'truncated') unanswered = reply;
          if (!isAnswer(reply)) return;
          this.#isLimited ||= wasDropped && this.#dropsInARow >= DROPS_OF_A_LIMIT;
          resolve(reply);
        };
        const overTcp = memoize(() =>
          this.#tcpIsOpen()
            .then(async (isOpen) => {
              if (isOpen && !signal.aborted) hear(await this.askOverTcp(question, wait));
            })
            .catch(reject),
        );
        const hearUdp = (reply: DnsReply): void => {
          hear(reply);
          if (reply.outcome === 'closed' && !tcpComesFirst) resolve(reply);
          else if (reply.outcome === 'closed') void overTcp().then(() => resolve(reply));
          else if (reply.outcome === 'truncated') void overTcp();
          if (isAnswer(reply)) this.#dropsInARow = 0;
          this.#udpWorks ||= isAnswer(reply) || reply.outcome === 'truncated';
        };
        const pause = (ms: number): Promise<void> => sleep(ms + scope.roundTripMs, undefined, { signal });
        // The last pause lets an answer end the exchange before another packet is sent.
        const tcpWithin = (ms: number): Promise<void> =>
          Promise.race([overTcp(), pause(ms)]).then(() => sleep(0, undefined, { signal }));
        const keepSending = async (): Promise<void> => {
          if (tcpComesFirst) await tcpWithin(LONGEST_RESEND_MS);
          const send = await this.#udp.prepare(question, hearUdp, signal);
          for (let ms = FIRST_RESEND_MS; !signal.aborted; ms = Math.min(ms * 2, LONGEST_RESEND_MS)) {
            send();
            await pause(ms);
            // After a stall of our own, replies may be waiting to be read.
            await setImmediate(undefined, { signal });
            wasDropped = true;
            this.#dropsInARow++;
            // Nodes ask over UDP, so TCP does not speak for a server that has never answered there.
            if (!this.#udpWorks) continue;
            await tcpWithin(PACE_MS);
            await this.#turn(signal);
          }
        };
        keepSending().catch((error: Error) => signal.aborted || reject(error));
      });
    return scope.within(wait, race, () => unanswered);
  }

  /** Resolves for one caller at a time, at a pace that stays under a rate limit. */
  #turn(signal?: AbortSignal): Promise<unknown> {
    const turn = this.#turns;
    const rest = (): Promise<void> =>
      this.network.scope.within(
        PACE_MS,
        () => new Promise(() => {}),
        () => {},
      );
    this.#turns = turn.then(() => (signal?.aborted ? undefined : rest()));
    return turn;
  }
}
