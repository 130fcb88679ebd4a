// The HTTP side of a listen server: it answers health checks, and tells `check` where a connection arrived.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { HEALTH_PORTS, statusAt } from '../../cluster/flows/health-ports.js';
import { distinct } from '../../util/lists.js';
import type { PeerTester } from './peers.js';
import { formatListenReply, STATUS_PATH, type ListenReply, type PeerPath } from './reply.js';

/** A request for paths still waits for its round after the client hangs up, when no limit on connections counts it. */
const MAX_WAITING = 256;

export interface ConnectionEnds {
  /** The client's address. */
  peer: string;
  address: string;
  port: number;
}

export interface ListenEvent extends ConnectionEnds {
  what: 'connected' | 'health check' | 'ocp-preflight' | `other request${string}`;
}

type Arrival = ConnectionEnds & { isTls: boolean };

/** The server fills this in while it opens its ports. */
export interface PortState {
  /** The ports that another program is using, such as `80/tcp`. */
  skipped: Set<string>;
  /** Set once every port is open. */
  openedAt?: number;
}

/**
 * A view of the socket that ends after the headers of the first request. Node's HTTP server would otherwise queue
 * every further request on the connection, at a hundred times its size.
 */
function firstRequestOf(socket: Socket): Duplex {
  const connection = new Duplex({
    read() {},
    write: (chunk: Buffer, _encoding, done) => void socket.write(chunk, done),
    final: () => socket.destroySoon(),
    destroy: (_error, done) => done(void socket.destroy()),
  });
  // The blank line after the headers may be split between two chunks.
  let tail = '';
  socket.on('error', () => {}).once('close', () => connection.destroy());
  socket.on('data', (chunk: Buffer) => {
    const text = tail + chunk.toString('latin1');
    const end = /\n\r?\n/.exec(text);
    if (end) socket.pause();
    connection.push(end ? chunk.subarray(0, end.index + end[0].length - tail.length) : chunk);
    tail = text.slice(-2);
  });
  return connection;
}

function memberAnswer(
  { port, isTls }: Arrival,
  method: string,
  path: string,
): { status: number; body?: string } {
  const member = HEALTH_PORTS.control[port] ?? HEALTH_PORTS.ingress[port];
  if (!member) return { status: 404 };
  const status = member.speaksTls === !isTls ? 400 : statusAt(member, method, path);
  return { status, body: status === 200 ? member.body : undefined };
}

function sendReply(response: ServerResponse, reply: ListenReply, compress: boolean): void {
  const body = formatListenReply(reply);
  response.setHeader('content-type', 'application/json');
  if (compress) response.setHeader('content-encoding', 'gzip');
  response.end(compress ? gzipSync(body) : body);
}

export class Responder {
  readonly #http = createServer((request, response) => {
    this.#answer(request, response).catch(() => response.destroy());
  });
  readonly #endsByConnection = new WeakMap<Duplex, Arrival>();
  /** By address, the ports that have passed a health check. */
  readonly #healthChecked = new Map<string, number[]>();
  #waiting = 0;

  constructor(
    readonly ports: PortState,
    readonly onEvent: (event: ListenEvent) => void,
    readonly peers?: PeerTester,
  ) {}

  /** Answers the first request on the socket. */
  serve(socket: Socket, ends: ConnectionEnds): void {
    const connection = firstRequestOf(socket);
    this.#endsByConnection.set(connection, { ...ends, isTls: socket instanceof TLSSocket });
    this.#http.emit('connection', connection);
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const ends = this.#endsByConnection.get(request.socket);
    if (!ends) return void response.destroy();
    // Closing each connection makes the load balancer choose a backend server again.
    response.setHeader('connection', 'close');
    const [path = '', search] = (request.url ?? '').split('?');
    if (path !== STATUS_PATH) return this.#answerAsMember(request.method ?? '', path, ends, response);

    this.onEvent({ ...ends, what: 'ocp-preflight' });
    const query = new URLSearchParams(search);
    const paths = query.get('about') === 'paths' ? await this.#testPeers(ends.address) : [];
    const reply = this.#replyAt(ends, paths, query.get('token') ?? '');
    sendReply(response, reply, /\bgzip\b/.test(request.headers['accept-encoding'] ?? ''));
  }

  #answerAsMember(method: string, path: string, ends: Arrival, response: ServerResponse): void {
    const { address, port } = ends;
    const { status, body } = memberAnswer(ends, method, path);
    if (status === 200) this.#healthChecked.set(address, distinct([...this.#checkedAt(address), port]));
    const refusal = `other request, refused with ${status} as a node would` as const;
    this.onEvent({ ...ends, what: status === 200 ? 'health check' : refusal });
    response.writeHead(status).end(body);
  }

  #checkedAt(address: string): number[] {
    return this.#healthChecked.get(address) ?? [];
  }

  async #testPeers(address: string): Promise<PeerPath[]> {
    if (this.#waiting === MAX_WAITING) throw new Error('Too many requests are waiting for a round.');
    this.#waiting++;
    try {
      return (await this.peers?.testPathsFrom(address)) ?? [];
    } finally {
      this.#waiting--;
    }
  }

  #replyAt({ peer, address, port }: ConnectionEnds, paths: PeerPath[], token: string): ListenReply {
    const { openedAt, skipped } = this.ports;
    const isOpen = openedAt !== undefined;
    return {
      address,
      port,
      healthChecked: this.#checkedAt(address),
      upMs: isOpen ? Math.round(performance.now() - openedAt) : 0,
      // A port that is still being opened must not be reported as blocked.
      holds: isOpen ? (this.peers?.heldAddressesOf(address) ?? []) : [],
      skipped: [...skipped],
      paths,
      heard: this.peers?.portsThatReceived(token, peer, address) ?? [],
    };
  }
}
