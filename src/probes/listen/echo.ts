// The datagrams between stand-ins: a request of any size, and a short receipt that names that size.
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:dgram';
import { familyOf, type Endpoint } from '../../util/addresses.js';
import type { Dialer } from '../host.js';
import type { Scope } from '../scope.js';

/** They differ, so that two stand-ins cannot be set to answer each other for ever. */
const [REQUEST, RECEIPT] = ['ocp-preflight?', 'ocp-preflight!'];
export const NONCE_LENGTH = 8;
const SIZE_AT = REQUEST.length + NONCE_LENGTH;
const LEAST_BYTES = SIZE_AT + 2;
const IP_AND_UDP_HEADERS = { 4: 28, 6: 48 };
const STEP_MS = 250;
const SMALL_TRIES = 6;
const FULL_TRIES = 2;
const SIZES_PER_STEP = 12;

function tokenIn(packet: Buffer, kind: string): string | undefined {
  if (packet.length < LEAST_BYTES || packet.toString('latin1', 0, kind.length) !== kind) return undefined;
  return packet.toString('latin1', kind.length, SIZE_AT);
}

/** The receipt is never larger than the request. Undefined for anything that is not a request. */
export function receiptFor(request: Buffer): { token: string; receipt: Buffer } | undefined {
  const token = tokenIn(request, REQUEST);
  if (token === undefined) return undefined;
  const receipt = Buffer.alloc(LEAST_BYTES);
  receipt.write(RECEIPT + token, 'latin1');
  receipt.writeUInt16BE(request.length, SIZE_AT);
  return { token, receipt };
}

/** Whether a stand-in answers one small request, which is repeated once against packet loss. */
export function echoes(
  { dialer, scope }: { dialer: Dialer; scope: Scope },
  endpoint: Endpoint,
): Promise<boolean> {
  const token = randomBytes(NONCE_LENGTH / 2).toString('hex');
  const request = Buffer.alloc(LEAST_BYTES);
  request.write(REQUEST + token, 'latin1');
  const ask = async (signal: AbortSignal): Promise<boolean> => {
    const socket = await dialer.udp?.(endpoint).catch(() => undefined);
    if (!socket && (dialer.udp || !dialer.relay)) return false;
    return new Promise((resolve) => {
      const receive = (reply: Buffer | 'closed'): void =>
        resolve(reply !== 'closed' && tokenIn(reply, RECEIPT) === token);
      const send = (): void =>
        socket ? socket.send(request, () => {}) : dialer.relay?.(endpoint, request, scope.briefMs, receive);
      const timer = setTimeout(send, 2 * STEP_MS);
      const stop = (): void => {
        clearTimeout(timer);
        socket?.close();
      };
      socket?.on('message', receive).on('error', () => resolve(false));
      if (signal.aborted) return stop();
      signal.addEventListener('abort', stop);
      send();
    });
  };
  return scope.within('brief', ask, () => false);
}

/** Requests to one port of one peer. Sizes are of the whole IP packet. */
export class Echo {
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

  /** Whether the last and largest of these arrives within one step. */
  #send(sizes: number[]): Promise<boolean> {
    const work = (): Promise<boolean> =>
      new Promise((resolve) => {
        this.#onReceipt = () => this.largest >= Math.max(...sizes) && resolve(true);
        for (const size of sizes) {
          const request = Buffer.alloc(size - this.#headers);
          request.write(REQUEST + this.token, 'latin1');
          this.socket.send(request, () => {});
        }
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

  /** Linux forbids fragmenting a datagram that fits its interface, so a narrower link loses it. */
  async largestUpTo(full: number): Promise<number> {
    if (await this.#arrives(full, FULL_TRIES)) return full;
    for (let lost = full; lost - this.largest > 1;) {
      const { largest } = this;
      const gap = Math.ceil((lost - largest) / SIZES_PER_STEP);
      const sizes: number[] = [];
      for (let size = largest + gap; size < lost; size += gap) sizes.push(size);
      // Each goes twice, and the full size again, so that chance loss is not taken for a limit.
      if (await this.#send([...sizes, ...sizes, full])) return full;
      lost = sizes.find((size) => size > this.largest) ?? lost;
    }
    return this.largest;
  }
}
