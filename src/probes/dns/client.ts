import { randomInt } from 'node:crypto';
import type { Socket as UdpSocket } from 'node:dgram';
import type { Dialer } from '../host.js';
import type { Nameserver } from '../observations.js';
import type { Scope, Wait } from '../scope.js';
import { outcomeOfError, type Dial } from '../tcp.js';
import { Throttle } from '../throttle.js';
import { decodeReply, emptyReply, encodeQuery, type Question, type Reply } from './wire.js';

const CONCURRENT_QUERIES = 32;
const FIRST_RESEND_MS = 250;
const LONGEST_RESEND_MS = 750;

interface Pending {
  receive(bytes: Buffer): void;
  close(): void;
}

/** Asks one nameserver: over UDP with resends, and over TCP after truncation or where there is no UDP. */
export class DnsClient {
  readonly #throttle = new Throttle(CONCURRENT_QUERIES);
  readonly #pending = new Map<number, Pending>();
  #socket?: Promise<UdpSocket | undefined>;

  constructor(
    readonly nameserver: Nameserver,
    private readonly network: { dialer: Dialer; dial: Dial; scope: Scope },
  ) {}

  async ask(question: Question, ms: Wait = this.network.scope.timeoutMs): Promise<Reply> {
    const { dialer, scope } = this.network;
    const exchange = async (): Promise<Reply> => {
      if (!dialer.udp) return this.askOverTcp(question, ms);
      const reply = await this.#askOverUdp(question, ms);
      if (reply.outcome !== 'truncated') return reply;
      const whole = await this.askOverTcp(question, ms);
      return whole.outcome === 'silent' || whole.outcome === 'closed' ? reply : whole;
    };
    const isSilence = ({ outcome }: Reply): boolean => outcome === 'silent' && ms === scope.timeoutMs;
    return (await this.#throttle.run(exchange, isSilence)) ?? emptyReply('untried');
  }

  askOverTcp(question: Question, ms: Wait): Promise<Reply> {
    const id = randomInt(0x10000);
    const query = encodeQuery(id, question);
    if (!query) return Promise.resolve(emptyReply('nxdomain'));
    return this.#within(ms, async (signal) => {
      const { socket, outcome } = await this.network.dial(
        [this.nameserver.address],
        this.nameserver.port,
        ms,
      );
      if (!socket) return emptyReply(outcome === 'silent' || outcome === 'untried' ? outcome : 'closed');
      signal.addEventListener('abort', () => socket.destroy());
      socket.write(Buffer.concat([Buffer.from([query.length >> 8, query.length & 0xff]), query]));
      return new Promise((resolve) => {
        let received = Buffer.alloc(0);
        socket.once('close', () => resolve(emptyReply('closed')));
        socket.on('data', (chunk: Buffer) => {
          received = Buffer.concat([received, chunk]);
          if (received.length < 2 || received.length < 2 + received.readUInt16BE()) return;
          const bytes = received.subarray(2, 2 + received.readUInt16BE());
          resolve(idOf(bytes) === id ? decodeReply(bytes, question) : emptyReply('malformed'));
          socket.destroy();
        });
      });
    });
  }

  async #askOverUdp(question: Question, ms: Wait): Promise<Reply> {
    const socket = await (this.#socket ??= this.#open());
    if (!socket) return emptyReply('closed');
    let id = randomInt(0x10000);
    while (this.#pending.has(id)) id = randomInt(0x10000);
    const query = encodeQuery(id, question);
    if (!query) return emptyReply('nxdomain');
    // A garbled reply may be a late one to another question, so a good one is still awaited.
    let garbled = false;
    const reply = await this.#within(
      ms,
      (signal) =>
        new Promise((resolve) => {
          const close = (): void => resolve(emptyReply('closed'));
          let timer: NodeJS.Timeout;
          const send = (wait: number): void => {
            socket.send(query, (error) => error && outcomeOfError(error) === 'refused' && close());
            timer = setTimeout(send, wait, Math.min(wait * 2, LONGEST_RESEND_MS));
          };
          const receive = (bytes: Buffer): void => {
            const decoded = decodeReply(bytes, question);
            if (decoded.outcome === 'malformed') garbled = true;
            else resolve(decoded);
          };
          this.#pending.set(id, { receive, close });
          signal.addEventListener('abort', () => {
            clearTimeout(timer);
            this.#pending.delete(id);
          });
          send(FIRST_RESEND_MS);
        }),
    );
    return reply.outcome === 'silent' && garbled ? emptyReply('malformed') : reply;
  }

  #within(ms: Wait, work: (signal: AbortSignal) => Promise<Reply>): Promise<Reply> {
    return this.network.scope.within(ms, work, () => emptyReply('silent'));
  }

  async #open(): Promise<UdpSocket | undefined> {
    const socket = await this.network.dialer.udp?.(this.nameserver).catch((error: unknown) => {
      if (outcomeOfError(error) === undefined) throw error;
      return undefined;
    });
    if (!socket) return undefined;
    this.network.scope.onEnd(() => socket.close());
    socket.once('message', this.network.scope.startRoundTrip());
    socket.on('message', (bytes) => this.#pending.get(idOf(bytes))?.receive(bytes));
    socket.on('error', () => this.#pending.forEach((pending) => pending.close()));
    return socket;
  }
}

function idOf(bytes: Buffer): number {
  return bytes.length < 2 ? -1 : bytes.readUInt16BE();
}
