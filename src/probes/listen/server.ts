// What `listen` runs: the only code that accepts connections.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { createSecureContext, TLSSocket, type SecureContext } from 'node:tls';
import { gzipSync } from 'node:zlib';
import forge from 'node-forge';
import { NODE_PORTS } from '../../cluster/flows/between-nodes.js';
import { canonicalAddress } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import { UserError } from '../../util/user-error.js';
import type { About } from './about.js';
import type { Mesh } from './mesh.js';

export const LISTEN_PORTS = [6443, 22623, 80, 443, 1936];
const HEALTH_PATHS: Record<number, string[]> = {
  6443: ['/readyz', '/healthz', '/livez'],
  22623: ['/healthz'],
  1936: ['/healthz/ready', '/healthz'],
};
const TLS_HANDSHAKE = 0x16;
const IDLE_MS = 10_000;
const MAX_CONNECTIONS = 128;
/** Askers that hang up still wait for their round, and no longer count as connections. */
const MAX_WAITING = 256;

export interface IncomingRequest {
  peer: string;
  address: string;
  port: number;
  what: 'connected' | 'health check' | 'ocp-preflight' | 'other request';
}

function selfSigned(): SecureContext {
  const keys = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const certificate = forge.pki.createCertificate();
  const name = [{ name: 'commonName', value: 'ocp-preflight listen' }];
  certificate.publicKey = forge.pki.publicKeyFromPem(keys.publicKey);
  certificate.serialNumber = `01${randomBytes(8).toString('hex')}`;
  certificate.validity.notAfter = new Date(Date.now() + 2 * 24 * 3_600_000);
  certificate.setSubject(name);
  certificate.setIssuer(name);
  certificate.sign(forge.pki.privateKeyFromPem(keys.privateKey), forge.md.sha256.create());
  return createSecureContext({ key: keys.privateKey, cert: forge.pki.certificateToPem(certificate) });
}

/**
 * A connection that ends, for its reader, with the head of the first request. Node's HTTP server would queue every request
 * that is sent behind that one, at a hundred times its size.
 */
function firstRequestOf(socket: Socket): Duplex {
  const connection = new Duplex({
    read() {},
    write: (chunk: Buffer, _encoding, done) => void socket.write(chunk, done),
    final: () => socket.destroySoon(),
    destroy: (_error, done) => done(void socket.destroy()),
  });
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

/** Opens a port. The tests, which are not root, open a free one in its place. */
export type OpenPort = (server: Server, place: { host?: string; port: number }) => Server;

export class PortTakenError extends UserError {}

function cannotListen(code: string, port: number, host?: string): UserError {
  const reasons: Record<string, string> = {
    EACCES: 'that needs root',
    EADDRINUSE: 'another program has it',
    EADDRNOTAVAIL: `this host does not hold ${host}`,
  };
  const Kind = code === 'EADDRINUSE' ? PortTakenError : UserError;
  return new Kind(`Cannot listen on port ${port}: ${reasons[code] ?? code}.`);
}

/**
 * Without addresses it listens on all. Resolves once every port is open. With a `mesh` it opens the ports
 * between nodes too, and skips any port that is taken.
 */
export async function startListenServer(
  addresses: string[],
  onVisit: (visit: IncomingRequest) => void,
  mesh?: Mesh,
  bind: OpenPort = (server, place) => server.listen(place),
): Promise<{ stop: () => void; skipped: string[] }> {
  const portByBound = new Map<number | undefined, number>();
  const plain = (address = ''): string => canonicalAddress(address) ?? address;
  const endsOf = (socket: Socket): Omit<IncomingRequest, 'what'> => ({
    peer: plain(socket.remoteAddress),
    address: plain(socket.localAddress),
    port: portByBound.get(socket.localPort) ?? 0,
  });
  const secureContext = selfSigned();
  const checked = new Set<string>();
  const skipped = new Set<string>();
  let openedAt = 0;
  const aboutItself = async (
    { peer, address }: Omit<IncomingRequest, 'what'>,
    query: URLSearchParams,
  ): Promise<About> => ({
    upMs: openedAt && Math.round(performance.now() - openedAt),
    // Until all its ports are open, nobody may judge them.
    holds: openedAt === 0 ? [] : (mesh?.heldFor(address) ?? []),
    skipped: [...skipped],
    paths: mesh && query.get('about') === 'paths' ? await mesh.pathsFrom(address) : [],
    heard: mesh?.heard(peer, address, query.get('token') ?? '') ?? [],
  });
  const endsByConnection = new WeakMap<Duplex, Omit<IncomingRequest, 'what'>>();
  let waiting = 0;
  const web = createHttpServer((request: IncomingMessage, response: ServerResponse) => {
    const ends = endsByConnection.get(request.socket);
    if (!ends) return void response.destroy();
    const { address, port } = ends;
    const [path = '', search] = (request.url ?? '').split('?');
    const what = HEALTH_PATHS[port]?.includes(path)
      ? 'health check'
      : path === '/ocp-preflight'
        ? 'ocp-preflight'
        : 'other request';
    onVisit({ ...ends, what });
    if (what === 'health check') checked.add(`${address} ${port}`);
    const healthChecked = LISTEN_PORTS.filter((each) => checked.has(`${address} ${each}`));
    const query = new URLSearchParams(search);
    if (what === 'ocp-preflight' && query.has('about')) {
      if (waiting === MAX_WAITING) return void response.destroy();
      waiting++;
      return void aboutItself(ends, query)
        .finally(() => waiting--)
        .then(
          (about) => {
            response.writeHead(200, { connection: 'close', 'content-encoding': 'gzip' });
            response.end(gzipSync(JSON.stringify({ standIn: 'ocp-preflight', ...about })));
          },
          () => response.destroy(),
        );
    }
    // Closing each connection makes the balancer choose a member again.
    response.writeHead(what === 'other request' ? 404 : 200, {
      connection: 'close',
      'content-type': 'application/json',
    });
    const reply = { standIn: 'ocp-preflight', address, port, healthChecked, skipped: mesh && [...skipped] };
    response.end(`${JSON.stringify(reply)}\n`);
  });

  const sockets = new Set<Socket>();
  // Each port speaks both TLS and plain HTTP, so that it can say where a wrongly wired listener leads.
  const accept = (socket: Socket): void => {
    sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)));
    const timer = setTimeout(() => socket.destroy(), IDLE_MS).unref();
    socket.once('close', () => clearTimeout(timer));
    const ends = endsOf(socket);
    onVisit({ ...ends, what: 'connected' });
    socket.once('readable', () => {
      const first = socket.read(1) as Buffer | null;
      if (!first) return void socket.destroy();
      socket.unshift(first);
      const stream =
        first[0] === TLS_HANDSHAKE ? new TLSSocket(socket, { isServer: true, secureContext }) : socket;
      const connection = firstRequestOf(stream);
      endsByConnection.set(connection, ends);
      web.emit('connection', connection);
    });
  };

  const servers: Server[] = [];
  const stop = (): void => {
    servers.forEach((server) => server.close());
    sockets.forEach((socket) => socket.destroy());
    mesh?.close();
  };
  const openOrSkip = (
    opening: Promise<unknown>,
    port: number,
    protocol: string,
    host?: string,
  ): Promise<unknown> =>
    opening.catch(({ code = '' }: NodeJS.ErrnoException) => {
      if (mesh && code === 'EADDRINUSE') return skipped.add(`${port}/${protocol}`);
      stop();
      throw cannotListen(code, port, host);
    });
  const betweenNodes = (protocol: string): number[] =>
    NODE_PORTS.filter((each) => mesh && each.protocol === protocol).map(({ port }) => port);
  for (const host of addresses.length > 0 ? addresses : [undefined]) {
    for (const port of distinct([...LISTEN_PORTS, ...betweenNodes('tcp')])) {
      const server = Object.assign(createServer(accept), { maxConnections: MAX_CONNECTIONS });
      servers.push(server);
      await openOrSkip(once(bind(server, { host, port }), 'listening'), port, 'tcp', host);
      if (server.listening) portByBound.set((server.address() as AddressInfo).port, port);
    }
  }
  for (const address of mesh?.setup.holds ?? []) {
    for (const port of betweenNodes('udp'))
      if (mesh) await openOrSkip(mesh.answerAt({ address, port }), port, 'udp', address);
  }
  openedAt = performance.now();
  return { stop, skipped: [...skipped] };
}
