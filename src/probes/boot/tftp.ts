// Reads from a TFTP server (RFC 1350), with the options that PXELINUX asks for.
import type { Dialer } from '../host.js';
import { outcomeOfError } from '../net/tcp.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';

const PORT = 69;
const [READ, DATA, ACK, ERROR, OPTIONS] = [1, 3, 4, 5, 6];
const [PLAIN_BLOCK_BYTES, BLOCK_BYTES] = [512, 1408];
const RESEND_MS = 500;
/** tftpd-hpa forks for each, and dnsmasq allows 50 to all its clients together. */
const CONCURRENT_READS = 8;
/** The timeout is for one block. This ends a transfer that drips. */
const TIMEOUTS_PER_FILE = 8;

/** `closed`: nothing listens there. `stalled`: the transfer began, and did not end. */
export type TftpObservation =
  | { outcome: 'read'; bytes: Buffer; isWhole: boolean; size?: number }
  | { outcome: 'error'; code: number; text: string }
  | { outcome: 'silent' | 'closed' | 'stalled' };

function packet(numbers: number[], ...texts: string[]): Buffer {
  const head = Buffer.from(numbers.flatMap((number) => [number >> 8, number & 0xff]));
  return Buffer.concat([head, ...texts.map((text) => Buffer.from(`${text}\0`))]);
}

const ENOUGH = packet([ERROR, 0], 'Only the start was wanted');

/** One server. Once it has proved dead, nothing more is sent to it. */
export class TftpClient {
  readonly #throttle = new Throttle(CONCURRENT_READS);
  #hasAnswered = false;
  #dead?: TftpObservation;

  constructor(
    private readonly address: string,
    private readonly dialer: Dialer,
    private readonly scope: Scope,
  ) {}

  /** The whole file if it has at most `maxBytes`, else its start. */
  async read(path: string, maxBytes: number): Promise<TftpObservation> {
    const attempt = async (): Promise<TftpObservation> => {
      if (this.#dead) return this.#dead;
      const seen = await this.scope
        .within<TftpObservation>(
          TIMEOUTS_PER_FILE * this.scope.timeoutMs,
          (signal) => this.#transfer(path, maxBytes, signal),
          () => this.#late(),
        )
        .catch((error: unknown): TftpObservation => {
          if (outcomeOfError(error) === undefined) throw error;
          return { outcome: 'closed' };
        });
      if (seen.outcome !== 'read' && seen.outcome !== 'error') this.#dead = seen;
      return seen;
    };
    return (await this.#throttle.run(attempt, () => false)) ?? { outcome: 'silent' };
  }

  #late(): TftpObservation {
    return { outcome: this.#hasAnswered ? 'stalled' : 'silent' };
  }

  /** Only a connected socket hears that a port is closed. */
  async #onClosedPort(request: Buffer, signal: AbortSignal, report: () => void): Promise<void> {
    const socket = await this.dialer.udp?.({ address: this.address, port: PORT });
    if (signal.aborted) return void socket?.close();
    signal.addEventListener('abort', () => socket?.close());
    socket?.on('error', report).send(request, () => {});
  }

  async #transfer(path: string, maxBytes: number, signal: AbortSignal): Promise<TftpObservation> {
    const channel = await this.dialer.udpAnyPort?.({ address: this.address, port: PORT });
    if (!channel) throw new Error('TFTP needs UDP');
    const request = packet([READ], path, 'octet', 'tsize', '0', 'blksize', String(BLOCK_BYTES));
    const blocks: Buffer[] = [];
    let [last, blockBytes, resends] = [request, PLAIN_BLOCK_BYTES, 0];
    let peer: number | undefined;
    let size: number | undefined;
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => {
        if (resends++ > 0 || this.#hasAnswered) channel.send(last, peer);
        else this.#onClosedPort(request, signal, () => resolve({ outcome: 'closed' })).catch(reject);
      }, RESEND_MS);
      let stopWaiting = (): void => {};
      const send = (next: Buffer): void => {
        channel.send((last = next), peer);
        timer.refresh();
        stopWaiting();
        const answered = new Promise<void>((stop) => (stopWaiting = stop));
        void this.scope.within(
          this.scope.timeoutMs,
          () => answered,
          () => resolve(this.#late()),
        );
      };
      const end = (): void => {
        stopWaiting();
        clearInterval(timer);
        channel.close();
      };
      if (signal.aborted) return end();
      signal.addEventListener('abort', end);

      channel.onPacket((reply, port) => {
        const [kind, number] = reply.length < 4 ? [] : [reply.readUInt16BE(0), reply.readUInt16BE(2)];
        if (signal.aborted || number === undefined || (kind !== DATA && kind !== ERROR && kind !== OPTIONS))
          return;
        this.#hasAnswered = true;
        // A request that was sent twice starts two transfers.
        if (port !== (peer ??= port)) return kind === ERROR ? undefined : channel.send(ENOUGH, port);
        if (kind === ERROR) {
          resolve({
            outcome: 'error',
            code: number,
            text: reply.toString('utf8', 4, 260).split('\0')[0] ?? '',
          });
        } else if (kind === OPTIONS && blocks.length === 0) {
          const option = (name: string): number | undefined => {
            const [, value] =
              new RegExp(`\0${name}\0(\\d+)\0`, 'i').exec(`\0${reply.toString('latin1', 2)}`) ?? [];
            return value === undefined ? undefined : Number(value);
          };
          [size, blockBytes] = [option('tsize'), option('blksize') ?? PLAIN_BLOCK_BYTES];
          send(packet([ACK, 0]));
        } else if (kind === DATA && number === blocks.length + 1) {
          blocks.push(reply.subarray(4));
          const isWhole = reply.length - 4 < blockBytes;
          const hasEnough = Math.max(size ?? 0, blocks.length * blockBytes) > maxBytes;
          send(hasEnough && !isWhole ? ENOUGH : packet([ACK, number]));
          if (!isWhole && !hasEnough) return;
          const bytes = Buffer.concat(blocks);
          resolve({ outcome: 'read', bytes, isWhole, size: isWhole ? bytes.length : size });
        }
      });
      send(request);
    });
  }
}
