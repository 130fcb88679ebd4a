// Opens TCP forwardings through a running ssh, in the proxy mode of its control socket (OpenSSH's
// PROTOCOL.mux and RFC 4254). Unlike -W or -L it says why a connection failed, and listens on no port.
import { connect, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { Endpoint } from '../../util/addresses.js';

const MUX = { hello: 1, version: 4, proxy: 0x1000000f, proxyAccepted: 0x8000000f };
const CHANNEL = { open: 90, opened: 91, failed: 92, window: 93, data: 94, eof: 96, close: 97 };
const CONNECT_FAILED = 2;
const WINDOW_BYTES = 1024 * 1024;
const PACKET_BYTES = 32 * 1024;

/** What the server's C library calls each error. With no route, sshd says only "open failed". */
const ERROR_CODES = [
  { pattern: /refused/i, code: 'ECONNREFUSED' },
  { pattern: /timed out/i, code: 'ETIMEDOUT' },
  { pattern: /reset/i, code: 'ECONNRESET' },
];

/** SSH's wire format: a number takes four bytes, and a string follows its length. */
function encode(...fields: (number | string | Buffer)[]): Buffer {
  return Buffer.concat(
    fields.flatMap((field) => {
      const head = Buffer.alloc(4);
      head.writeUInt32BE(typeof field === 'number' ? field : Buffer.byteLength(field));
      return typeof field === 'number' ? [head] : [head, Buffer.from(field)];
    }),
  );
}

function stringAt(bytes: Buffer, offset: number): Buffer {
  return bytes.subarray(offset + 4, offset + 4 + bytes.readUInt32BE(offset));
}

/** Splits the stream into packets. Each starts with its length. */
function onPackets(socket: Socket, receive: (packet: Buffer) => void): void {
  let unread = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE()) {
      const packet = stringAt(unread, 0);
      unread = unread.subarray(4 + packet.length);
      receive(packet);
    }
  });
}

type Send = (type: number, ...fields: (number | string | Buffer)[]) => void;

/** One forwarded connection. */
class Channel extends Duplex {
  /** Bytes received since we last widened the server's window. */
  #unacknowledgedBytes = 0;
  /** Continues a write that waits for the server to widen our window. */
  #resume?: () => void;

  constructor(
    private readonly send: Send,
    private readonly remoteId: number,
    private window: number,
  ) {
    super({ allowHalfOpen: false });
  }

  receive(type: number, body: Buffer): void {
    if (this.destroyed) return;
    if (type === CHANNEL.data) {
      this.#unacknowledgedBytes += body.readUInt32BE();
      // A server that ignores the window must not fill our memory.
      if (this.#unacknowledgedBytes > WINDOW_BYTES) this.destroy();
      else this.push(stringAt(body, 0));
    } else if (type === CHANNEL.window) {
      this.window += body.readUInt32BE();
      this.#resume?.();
    } else if (type === CHANNEL.eof || type === CHANNEL.close) this.push(null);
  }

  override _read(): void {
    if (this.#unacknowledgedBytes > 0) this.send(CHANNEL.window, this.remoteId, this.#unacknowledgedBytes);
    this.#unacknowledgedBytes = 0;
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    const size = Math.min(chunk.length, this.window, PACKET_BYTES);
    this.#resume = undefined;
    this.window -= size;
    if (size > 0) this.send(CHANNEL.data, this.remoteId, chunk.subarray(0, size));
    if (size === chunk.length) done();
    else if (this.window > 0) this._write(chunk.subarray(size), encoding, done);
    else this.#resume = () => this._write(chunk.subarray(size), encoding, done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.send(CHANNEL.close, this.remoteId);
    done(error);
  }
}

export class Mux {
  /** Why no more connections can be made. */
  whyBroken?: string;
  readonly #socket: Socket;
  readonly #receivers = new Map<number, (type: number, body: Buffer) => void>();
  readonly #ready: Promise<unknown>;
  #nextId = 0;
  #isProxying = false;

  constructor(controlPath: string) {
    const socket = connect(controlPath);
    this.#socket = socket;
    socket.write(encode(encode(MUX.hello, MUX.version), encode(MUX.proxy, 0)));
    socket.on('error', () => {});
    this.#ready = new Promise<void>((ready) => {
      onPackets(socket, (packet) => {
        if (this.#isProxying) return this.#deliver(packet);
        const type = packet.readUInt32BE();
        this.#isProxying = type === MUX.proxyAccepted;
        if (this.#isProxying) ready();
        else if (type !== MUX.hello) this.#fail('this ssh is older than OpenSSH 7.4');
      });
      socket.on('close', () => {
        this.#fail('the SSH connection ended');
        this.#receivers.forEach((receive) => receive(CHANNEL.close, Buffer.alloc(0)));
        ready();
      });
    });
  }

  async open({ address, port }: Endpoint): Promise<Duplex> {
    await this.#ready;
    if (this.whyBroken) throw new Error(this.whyBroken);
    const id = this.#nextId++;
    return new Promise((resolve, reject) => {
      let channel: Channel | undefined;
      this.#receivers.set(id, (type, body) => {
        if (type === CHANNEL.close || type === CHANNEL.failed) this.#receivers.delete(id);
        if (channel) return channel.receive(type, body);
        if (type !== CHANNEL.opened) return reject(this.#openError(type, body));
        const remoteId = body.readUInt32BE(0);
        const window = body.readUInt32BE(4);
        channel = new Channel(this.#send, remoteId, window);
        resolve(channel);
      });
      this.#send(CHANNEL.open, 'direct-tcpip', id, WINDOW_BYTES, PACKET_BYTES, address, port, '127.0.0.1', 0);
    });
  }

  close(): void {
    this.#socket.destroy();
  }

  readonly #send: Send = (type, ...fields) => {
    if (this.#socket.writable)
      this.#socket.write(encode(Buffer.concat([Buffer.from([0, type]), encode(...fields)])));
  };

  /** A packet holds a byte of padding length, a byte of type, our id for the channel, and the body. */
  #deliver(packet: Buffer): void {
    try {
      this.#receivers.get(packet.readUInt32BE(2))?.(packet.readUInt8(1), packet.subarray(6));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#fail('its sshd sends packets that are cut short');
    }
  }

  /** The error has the code that a direct connection would have got, unless SSH itself is the problem. */
  #openError(type: number, body: Buffer): Error {
    const isOpenFailure = type === CHANNEL.failed;
    if (isOpenFailure && body.readUInt32BE() !== CONNECT_FAILED)
      this.#fail(
        'its sshd forbids TCP forwarding (AllowTcpForwarding, PermitOpen, or a restriction on the key)',
      );
    if (this.whyBroken) return new Error(this.whyBroken);
    const description = isOpenFailure ? stringAt(body, 4).toString() : '';
    const code = ERROR_CODES.find(({ pattern }) => pattern.test(description))?.code ?? 'EHOSTUNREACH';
    return Object.assign(new Error(description), { code });
  }

  #fail(reason: string): void {
    this.whyBroken ??= reason;
    this.close();
  }
}
