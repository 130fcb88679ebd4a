// Reads from a TFTP server (RFC 1350), with the options that PXELINUX asks for.
import type { Dialer } from '../host.js';
import { outcomeOfError } from '../net/tcp.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';

const PORT = 69;
const OPCODE = { read: 1, data: 3, ack: 4, error: 5, optionAck: 6 };
/** Every reply starts with an opcode. In data and error packets, a block number or an error code follows. */
const HEADER_BYTES = 4;
const MAX_ERROR_BYTES = 256;
const DEFAULT_BLOCK_BYTES = 512;
const REQUESTED_BLOCK_BYTES = 1408;
const RESEND_MS = 500;
/** tftpd-hpa forks for each read, and dnsmasq allows 50 reads for all its clients together. */
const CONCURRENT_READS = 8;
/** The timeout is for one block. This limit ends a transfer that is very slow but never stops. */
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

const ABORT = packet([OPCODE.error, 0], 'Only the start was wanted');

function isReply(bytes: Buffer): boolean {
  return (
    bytes.length >= HEADER_BYTES &&
    [OPCODE.data, OPCODE.error, OPCODE.optionAck].includes(bytes.readUInt16BE(0))
  );
}

function numericOption(optionAck: Buffer, name: string): number | undefined {
  const options = `\0${optionAck.toString('latin1', 2)}`;
  const [, value] = new RegExp(`\0${name}\0(\\d+)\0`, 'i').exec(options) ?? [];
  return value === undefined ? undefined : Number(value);
}

/** What to do about a reply: the packet to send back, and the result if the transfer is over. */
interface Reaction {
  answer?: Buffer;
  result?: TftpObservation;
}

/** Collects the blocks of one file from the server's replies. It sends nothing itself. */
class FileReceiver {
  readonly #blocks: Buffer[] = [];
  #blockBytes = DEFAULT_BLOCK_BYTES;
  #size?: number;

  constructor(private readonly maxBytes: number) {}

  receive(reply: Buffer): Reaction {
    const opcode = reply.readUInt16BE(0);
    const number = reply.readUInt16BE(2);
    const body = reply.subarray(HEADER_BYTES);
    if (opcode === OPCODE.error) {
      const [text = ''] = body.toString('utf8', 0, MAX_ERROR_BYTES).split('\0');
      return { result: { outcome: 'error', code: number, text } };
    }
    if (opcode === OPCODE.optionAck && this.#blocks.length === 0) {
      this.#size = numericOption(reply, 'tsize');
      this.#blockBytes = numericOption(reply, 'blksize') ?? DEFAULT_BLOCK_BYTES;
      return { answer: packet([OPCODE.ack, 0]) };
    }
    return opcode === OPCODE.data && number === this.#blocks.length + 1 ? this.#addBlock(body) : {};
  }

  #addBlock(block: Buffer): Reaction {
    this.#blocks.push(block);
    const ack = packet([OPCODE.ack, this.#blocks.length]);
    const isWhole = block.length < this.#blockBytes;
    const isTooLarge = Math.max(this.#size ?? 0, this.#blocks.length * this.#blockBytes) > this.maxBytes;
    if (!isWhole && !isTooLarge) return { answer: ack };
    const bytes = Buffer.concat(this.#blocks);
    return {
      answer: isWhole ? ack : ABORT,
      result: { outcome: 'read', bytes, isWhole, size: isWhole ? bytes.length : this.#size },
    };
  }
}

/** A client for one server. After the server has failed to answer, nothing more is sent to it. */
export class TftpClient {
  readonly #throttle = new Throttle(CONCURRENT_READS);
  #hasAnswered = false;
  #failure?: TftpObservation;

  constructor(
    private readonly address: string,
    private readonly dialer: Dialer,
    private readonly scope: Scope,
  ) {}

  /** Reads the whole file if it has at most `maxBytes`, and otherwise only its start. */
  async read(path: string, maxBytes: number): Promise<TftpObservation> {
    const attempt = async (): Promise<TftpObservation> => {
      if (this.#failure) return this.#failure;
      const observation = await this.scope
        .within<TftpObservation>(
          TIMEOUTS_PER_FILE * this.scope.timeoutMs,
          (signal) => this.#transfer(path, maxBytes, signal),
          () => this.#timedOut(),
        )
        .catch((error: unknown): TftpObservation => {
          if (outcomeOfError(error) === undefined) throw error;
          return { outcome: 'closed' };
        });
      if (observation.outcome !== 'read' && observation.outcome !== 'error') this.#failure = observation;
      return observation;
    };
    return (await this.#throttle.run(attempt, () => false)) ?? { outcome: 'silent' };
  }

  #timedOut(): TftpObservation {
    return { outcome: this.#hasAnswered ? 'stalled' : 'silent' };
  }

  /** Sends the request from a connected socket, since only such a socket is told that a port is closed. */
  async #detectClosedPort(request: Buffer, signal: AbortSignal, onClosed: () => void): Promise<void> {
    const socket = await this.dialer.udp?.({ address: this.address, port: PORT });
    if (signal.aborted) return void socket?.close();
    signal.addEventListener('abort', () => socket?.close());
    socket?.on('error', onClosed).send(request, () => {});
  }

  async #transfer(path: string, maxBytes: number, signal: AbortSignal): Promise<TftpObservation> {
    const channel = await this.dialer.udpAnyPort?.({ address: this.address, port: PORT });
    if (!channel) throw new Error('TFTP needs UDP');
    const request = packet(
      [OPCODE.read],
      path,
      'octet',
      'tsize',
      '0',
      'blksize',
      String(REQUESTED_BLOCK_BYTES),
    );
    const receiver = new FileReceiver(maxBytes);
    let lastSent = request;
    let resends = 0;
    /** The server answers from a new port for each transfer. */
    let serverPort: number | undefined;
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => {
        // The first resend to a silent server also tests whether its port is closed.
        if (resends++ > 0 || this.#hasAnswered) channel.send(lastSent, serverPort);
        else this.#detectClosedPort(request, signal, () => resolve({ outcome: 'closed' })).catch(reject);
      }, RESEND_MS);
      let stopWaiting = (): void => {};
      const send = (next: Buffer): void => {
        lastSent = next;
        channel.send(next, serverPort);
        timer.refresh();
        stopWaiting();
        const answered = new Promise<void>((stop) => (stopWaiting = stop));
        void this.scope.within(
          this.scope.timeoutMs,
          () => answered,
          () => resolve(this.#timedOut()),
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
        if (signal.aborted || !isReply(reply)) return;
        this.#hasAnswered = true;
        serverPort ??= port;
        if (port !== serverPort) {
          // A request that was sent twice starts two transfers. This is the second one.
          if (reply.readUInt16BE(0) !== OPCODE.error) channel.send(ABORT, port);
          return;
        }
        const { answer, result } = receiver.receive(reply);
        if (answer) send(answer);
        if (result) resolve(result);
      });
      send(request);
    });
  }
}
