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
const ERROR_CODES: [RegExp, string][] = [
  [/refused/i, 'ECONNREFUSED'],
  [/timed out/i, 'ETIMEDOUT'],
  [/reset/i, 'ECONNRESET'],
];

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

type Send = (type: number, ...fields: (number | string | Buffer)[]) => void;

class Channel extends Duplex {
  #owed = 0;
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
      this.#owed += body.readUInt32BE();
      this.push(stringAt(body, 0));
    } else if (type === CHANNEL.window) {
      this.window += body.readUInt32BE();
      this.#resume?.();
    } else if (type === CHANNEL.eof || type === CHANNEL.close) this.push(null);
  }

  override _read(): void {
    if (this.#owed > 0) this.send(CHANNEL.window, this.remoteId, this.#owed);
    this.#owed = 0;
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
  breakdown?: string;
  readonly #socket: Socket;
  readonly #receivers = new Map<number, (type: number, body: Buffer) => void>();
  readonly #ready: Promise<unknown>;
  #nextId = 0;

  constructor(controlPath: string) {
    const socket = (this.#socket = connect(controlPath));
    socket.write(encode(encode(MUX.hello, MUX.version), encode(MUX.proxy, 0)));
    let [isProxying, unread] = [false, Buffer.alloc(0)];
    this.#ready = new Promise<void>((ready) => {
      socket.on('data', (chunk: Buffer) => {
        unread = Buffer.concat([unread, chunk]);
        while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32BE()) {
          const packet = stringAt(unread, 0);
          unread = unread.subarray(4 + packet.length);
          if (isProxying)
            this.#receivers.get(packet.readUInt32BE(2))?.(packet.readUInt8(1), packet.subarray(6));
          else if ((isProxying = packet.readUInt32BE() === MUX.proxyAccepted)) ready();
          else if (packet.readUInt32BE() !== MUX.hello) this.#fail('this ssh is older than OpenSSH 7.4');
        }
      });
      socket.on('error', () => {});
      socket.on('close', () => {
        this.#fail('the SSH connection ended');
        this.#receivers.forEach((receive) => receive(CHANNEL.close, Buffer.alloc(0)));
        ready();
      });
    });
  }

  async open({ address, port }: Endpoint): Promise<Duplex> {
    await this.#ready;
    const id = this.#nextId++;
    return new Promise((resolve, reject) => {
      if (this.breakdown) return reject(new Error(this.breakdown));
      let channel: Channel | undefined;
      this.#receivers.set(id, (type, body) => {
        if (type === CHANNEL.close || type === CHANNEL.failed) this.#receivers.delete(id);
        if (channel) return channel.receive(type, body);
        if (type === CHANNEL.opened)
          return resolve((channel = new Channel(this.#send, body.readUInt32BE(), body.readUInt32BE(4))));
        const said = type === CHANNEL.failed ? stringAt(body, 4).toString() : '';
        if (type === CHANNEL.failed && body.readUInt32BE() !== CONNECT_FAILED) {
          this.#fail(
            'its sshd forbids TCP forwarding (AllowTcpForwarding, PermitOpen, or a restriction on the key)',
          );
        }
        const code = ERROR_CODES.find(([pattern]) => pattern.test(said))?.[1] ?? 'EHOSTUNREACH';
        reject(this.breakdown ? new Error(this.breakdown) : Object.assign(new Error(said), { code }));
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

  #fail(breakdown: string): void {
    this.breakdown ??= breakdown;
    this.close();
  }
}
