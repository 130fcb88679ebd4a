// Reads from a TFTP server (RFC 1350), with the options that PXELINUX asks for.
import { once } from 'node:events';
import type { Dialer } from '../host.js';
import { outcomeOfError } from '../net/tcp.js';
import type { Scope } from '../scope.js';
import { Tail } from '../tail.js';
import { Throttle } from '../throttle.js';

const PORT = 69;
const OPCODE = { read: 1, data: 3, ack: 4, error: 5, optionAck: 6 };
/** Every reply starts with an opcode. In data and error packets, a block number or an error code follows. */
const HEADER_BYTES = 4;
const MAX_ERROR_BYTES = 256;
const DEFAULT_BLOCK_BYTES = 512;
const REQUESTED_BLOCK_BYTES = 1408;
/** For reading through a large file. dnsmasq lowers it to what fits in a packet. */
const LARGE_BLOCK_BYTES = 16_384;
const BLOCK_NUMBERS = 0x10000;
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

/** How much of a file to read and to keep. */
interface Portion {
  maxBytes: number;
  keptBytes: number;
  blockBytes: number;
}

/** Collects the blocks of one file from the server's replies. It sends nothing itself. */
class FileReceiver {
  readonly #kept: Tail;
  #blocks = 0;
  #blockBytes = DEFAULT_BLOCK_BYTES;
  #size?: number;

  constructor(private readonly portion: Portion) {
    this.#kept = new Tail(portion.keptBytes);
  }

  /** The share of the file that has arrived, or 1 if its size is not known. */
  get progress(): number {
    return this.#size ? (this.#blocks * this.#blockBytes) / this.#size : 1;
  }

  receive(reply: Buffer): Reaction {
    const opcode = reply.readUInt16BE(0);
    const number = reply.readUInt16BE(2);
    const body = reply.subarray(HEADER_BYTES);
    if (opcode === OPCODE.error) {
      const [text = ''] = body.toString('utf8', 0, MAX_ERROR_BYTES).split('\0');
      return { result: { outcome: 'error', code: number, text } };
    }
    if (opcode === OPCODE.optionAck && this.#blocks === 0) {
      this.#size = numericOption(reply, 'tsize');
      this.#blockBytes = numericOption(reply, 'blksize') ?? DEFAULT_BLOCK_BYTES;
      return { answer: packet([OPCODE.ack, 0]) };
    }
    const isNext = number === (this.#blocks + 1) % BLOCK_NUMBERS;
    return opcode === OPCODE.data && isNext ? this.#addBlock(body) : {};
  }

  #addBlock(block: Buffer): Reaction {
    const received = this.#blocks++ * this.#blockBytes + block.length;
    this.#kept.add(block);
    const ack = packet([OPCODE.ack, this.#blocks % BLOCK_NUMBERS]);
    const isWhole = block.length < this.#blockBytes;
    const isTooLarge = Math.max(this.#size ?? 0, received) > this.portion.maxBytes;
    if (!isWhole && !isTooLarge) return { answer: ack };
    const bytes = this.#kept.bytes();
    return {
      answer: isWhole ? ack : ABORT,
      result: { outcome: 'read', bytes, isWhole, size: isWhole ? received : this.#size },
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
  read(path: string, maxBytes: number): Promise<TftpObservation> {
    return this.#read(path, { maxBytes, keptBytes: Infinity, blockBytes: REQUESTED_BLOCK_BYTES });
  }

  /** TFTP cannot seek, so this reads the whole file, and keeps its end. */
  readEnd(path: string, keptBytes: number): Promise<TftpObservation> {
    return this.#read(path, { maxBytes: Infinity, keptBytes, blockBytes: LARGE_BLOCK_BYTES });
  }

  async #read(path: string, portion: Portion): Promise<TftpObservation> {
    const attempt = async (): Promise<TftpObservation> => {
      if (this.#failure) return this.#failure;
      const observation = await this.scope
        .within<TftpObservation>(
          TIMEOUTS_PER_FILE * this.scope.timeoutMs,
          (signal) => this.#transfer(path, portion, signal),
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

  async #transfer(path: string, portion: Portion, signal: AbortSignal): Promise<TftpObservation> {
    const channel = await this.dialer.udpAnyPort?.({ address: this.address, port: PORT });
    if (!channel) throw new Error('TFTP needs UDP');
    const request = packet([OPCODE.read], path, 'octet', 'tsize', '0', 'blksize', String(portion.blockBytes));
    const receiver = new FileReceiver(portion);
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
      // A file that cannot arrive in time at this pace is given up after one timeout.
      void this.scope.within<unknown>(
        this.scope.timeoutMs,
        () => once(signal, 'abort'),
        () =>
          portion.maxBytes === Infinity &&
          receiver.progress < 1 / TIMEOUTS_PER_FILE &&
          resolve(this.#timedOut()),
      );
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
