// The UDP protocol of listen servers: a request of any size, and a short receipt that gives that size.
// Both start with a prefix and a token. The receipt then has the size in two bytes.
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:dgram';
import { familyOf, type Endpoint } from '../../util/addresses.js';
import type { Dialer } from '../host.js';
import { openSender, type Sender } from '../net/datagram.js';
import type { Scope } from '../scope.js';

/** The prefixes differ, so that two listen servers cannot be made to answer each other for ever. */
const REQUEST = 'ocp-preflight?';
const RECEIPT = 'ocp-preflight!';
const TOKEN_LENGTH = 8;
const SIZE_AT = REQUEST.length + TOKEN_LENGTH;
const LEAST_BYTES = SIZE_AT + 2;
const IP_AND_UDP_HEADERS = { 4: 28, 6: 48 };
const STEP_MS = 250;
const SMALL_TRIES = 6;
const FULL_TRIES = 2;
const SIZES_PER_STEP = 12;

export function newToken(): string {
  return randomBytes(TOKEN_LENGTH / 2).toString('hex');
}

function packetOf(prefix: string, token: string, bytes: number): Buffer {
  const packet = Buffer.alloc(bytes);
  packet.write(prefix + token, 'latin1');
  return packet;
}

function tokenIn(packet: Buffer, prefix: string): string | undefined {
  if (packet.length < LEAST_BYTES || packet.toString('latin1', 0, prefix.length) !== prefix) return undefined;
  return packet.toString('latin1', prefix.length, SIZE_AT);
}

/** The receipt is never larger than the request. Undefined for anything that is not a request. */
export function receiptFor(request: Buffer): { token: string; receipt: Buffer } | undefined {
  const token = tokenIn(request, REQUEST);
  if (token === undefined) return undefined;
  const receipt = packetOf(RECEIPT, token, LEAST_BYTES);
  receipt.writeUInt16BE(request.length, SIZE_AT);
  return { token, receipt };
}

/** Whether a listen server answers one small request, which is repeated once against packet loss. */
export function answersEcho(
  { dialer, scope }: { dialer: Dialer; scope: Scope },
  endpoint: Endpoint,
): Promise<boolean> {
  const token = newToken();
  const request = packetOf(REQUEST, token, LEAST_BYTES);
  const ask = (signal: AbortSignal): Promise<boolean> =>
    new Promise((resolve) => {
      const receive = (reply: Buffer | 'closed'): void =>
        resolve(reply !== 'closed' && tokenIn(reply, RECEIPT) === token);
      const sendTwice = (sender?: Sender): void => {
        if (!sender) return resolve(false);
        if (signal.aborted) return sender.close();
        const timer = setTimeout(sender.send, 2 * STEP_MS);
        signal.addEventListener('abort', () => {
          clearTimeout(timer);
          sender.close();
        });
        sender.send();
      };
      openSender(dialer, { endpoint, request, ms: scope.briefMs }, receive)
        .then(sendTwice)
        .catch(() => resolve(false));
    });
  return scope.within('brief', ask, () => false);
}

/** Sends requests to one port of one peer. Sizes are of the whole IP packet. */
export class EchoClient {
  /** The largest packet that is known to have arrived. */
  largest = 0;
  /** An ICMP error came back. */
  wasRejected = false;
  readonly #headers: number;
  #onReceipt = (): void => {};

  constructor(
    readonly socket: Socket,
    address: string,
    readonly token: string,
    readonly scope: Scope,
  ) {
    this.#headers = IP_AND_UDP_HEADERS[familyOf(address)];
    scope.onEnd(() => socket.close());
    socket.on('error', () => (this.wasRejected = true));
    socket.on('message', (packet) => {
      if (tokenIn(packet, RECEIPT) !== token) return;
      this.largest = Math.max(this.largest, packet.readUInt16BE(SIZE_AT) + this.#headers);
      this.#onReceipt();
    });
  }

  /** Sends one request of each size, and tells whether the largest arrives within one step. */
  #send(sizes: number[]): Promise<boolean> {
    const work = (): Promise<boolean> =>
      new Promise((resolve) => {
        this.#onReceipt = () => this.largest >= Math.max(...sizes) && resolve(true);
        for (const size of sizes)
          this.socket.send(packetOf(REQUEST, this.token, size - this.#headers), () => {});
      });
    return this.scope.within(STEP_MS, work, () => false);
  }

  async #arrives(size: number, tries: number): Promise<boolean> {
    for (let tried = 0; tried < tries; tried++) if (await this.#send([size])) return true;
    return false;
  }

  smallArrives(): Promise<boolean> {
    return this.#arrives(LEAST_BYTES + this.#headers, SMALL_TRIES);
  }

  /** Linux forbids fragmenting a datagram that fits its interface, so a link with a smaller MTU drops it. */
  async largestUpTo(full: number): Promise<number> {
    if (await this.#arrives(full, FULL_TRIES)) return full;
    let lost = full;
    while (lost - this.largest > 1) {
      const { largest } = this;
      const gap = Math.ceil((lost - largest) / SIZES_PER_STEP);
      const sizes: number[] = [];
      for (let size = largest + gap; size < lost; size += gap) sizes.push(size);
      // Each size is sent twice, and the full size again, so that random loss is not mistaken for a limit.
      if (await this.#send([...sizes, ...sizes, full])) return full;
      lost = sizes.find((size) => size > this.largest) ?? lost;
    }
    return this.largest;
  }
}
