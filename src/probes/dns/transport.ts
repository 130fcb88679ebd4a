// Sends a query to a DNS server, over TCP or UDP.
import { randomInt } from 'node:crypto';
import type { Dialer } from '../host.js';
import { memoize } from '../memo.js';
import { outcomeOfError, type Dial } from '../net/tcp.js';
import type { Nameserver } from '../observations.js';
import type { Scope, Wait } from '../scope.js';
import { decodeReply, emptyReply, encodeQuery, type DnsReply, type Question } from './wire.js';

export interface DnsNetwork {
  dialer: Dialer;
  dial: Dial;
  scope: Scope;
}

function idOf(bytes: Buffer): number {
  return bytes.length < 2 ? -1 : bytes.readUInt16BE();
}

export function askOverTcp(
  { address, port }: Nameserver,
  { dial, scope }: DnsNetwork,
  question: Question,
  wait: Wait,
): Promise<DnsReply> {
  const id = randomInt(0x10000);
  const query = encodeQuery(id, question);
  if (!query) return Promise.resolve(emptyReply('nxdomain'));
  const exchange = async (signal: AbortSignal): Promise<DnsReply> => {
    const { socket, outcome } = await dial([address], port, wait);
    if (!socket) return emptyReply(outcome === 'silent' || outcome === 'untried' ? outcome : 'closed');
    signal.addEventListener('abort', () => socket.destroy());
    // Over TCP, each message starts with its length in two bytes.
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
  };
  return scope.within(wait, exchange, () => emptyReply('silent'));
}

/** One socket for all the queries to a DNS server, or the relay of a host that offers no socket. */
export class DnsOverUdp {
  readonly #pending = new Map<number, (bytes: Buffer | 'closed') => void>();

  constructor(
    private readonly nameserver: Nameserver,
    private readonly network: DnsNetwork,
  ) {}

  /** Gives a function that sends the query. `hear` gets every reply to it, until the signal aborts. */
  async prepare(
    question: Question,
    hear: (reply: DnsReply) => void,
    signal: AbortSignal,
  ): Promise<() => void> {
    const { dialer, scope } = this.network;
    const socket = await this.#socket();
    signal.throwIfAborted();
    let id = randomInt(0x10000);
    while (this.#pending.has(id)) id = randomInt(0x10000);
    const query = encodeQuery(id, question);
    if (!query) return () => hear(emptyReply('nxdomain'));
    const receive = (bytes: Buffer | 'closed'): void =>
      hear(bytes === 'closed' ? emptyReply(bytes) : decodeReply(bytes, question));
    this.#pending.set(id, receive);
    signal.addEventListener('abort', () => this.#pending.delete(id));
    const onSent = (error: Error | null): void => {
      if (outcomeOfError(error) === 'refused') receive('closed');
    };
    return () => {
      if (socket) socket.send(query, onSent);
      else if (dialer.relay) dialer.relay(this.nameserver, query, scope.timeoutMs, receive);
      else receive('closed');
    };
  }

  readonly #socket = memoize(async () => {
    const { dialer, scope } = this.network;
    const socket = await dialer.udp?.(this.nameserver).catch((error: unknown) => {
      if (outcomeOfError(error) === undefined) throw error;
      return undefined;
    });
    if (!socket) return undefined;
    scope.onEnd(() => socket.close());
    socket.once('message', scope.startRoundTrip());
    socket.on('message', (bytes) => this.#pending.get(idOf(bytes))?.(bytes));
    socket.on('error', () => this.#pending.forEach((receive) => receive('closed')));
    return socket;
  });
}
