// What `listen` runs: the only code that accepts connections.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { createSecureContext, TLSSocket, type SecureContext } from 'node:tls';
import forge from 'node-forge';
import { canonicalAddress } from '../model/addresses.js';
import { UserError } from '../model/user-error.js';

export const STAND_IN_PORTS = [6443, 22623, 80, 443, 1936];
const HEALTH_PATHS: Record<number, string[]> = {
  6443: ['/readyz', '/healthz', '/livez'],
  22623: ['/healthz'],
  1936: ['/healthz/ready', '/healthz'],
};
const TLS_HANDSHAKE = 0x16;
const IDLE_MS = 10_000;
const MAX_CONNECTIONS = 128;

export interface Visit {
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

/** Opens a port. The tests, which are not root, open a free one in its place. */
export type Bind = (server: Server, place: { host?: string; port: number }) => Server;

/** Without addresses it listens on all. Resolves, once every port is open, to what closes them. */
export async function startStandIn(
  addresses: string[],
  onVisit: (visit: Visit) => void,
  bind: Bind = (server, place) => server.listen(place),
): Promise<() => void> {
  const portByBound = new Map<number | undefined, number>();
  const plain = (address = ''): string => canonicalAddress(address) ?? address;
  const endsOf = (socket: Socket): Omit<Visit, 'what'> => ({
    peer: plain(socket.remoteAddress),
    address: plain(socket.localAddress),
    port: portByBound.get(socket.localPort) ?? 0,
  });
  const secureContext = selfSigned();
  const checked = new Set<string>();
  const web = createHttpServer((request: IncomingMessage, response: ServerResponse) => {
    const ends = endsOf(request.socket);
    const { address, port } = ends;
    const [path = ''] = (request.url ?? '').split('?');
    const what = HEALTH_PATHS[port]?.includes(path)
      ? 'health check'
      : path === '/ocp-preflight'
        ? 'ocp-preflight'
        : 'other request';
    onVisit({ ...ends, what });
    if (what === 'health check') checked.add(`${address} ${port}`);
    const healthChecked = STAND_IN_PORTS.filter((each) => checked.has(`${address} ${each}`));
    // Closing each connection makes the balancer choose a member again.
    response.writeHead(what === 'other request' ? 404 : 200, {
      connection: 'close',
      'content-type': 'application/json',
    });
    response.end(`${JSON.stringify({ standIn: 'ocp-preflight', address, port, healthChecked })}\n`);
  });

  const sockets = new Set<Socket>();
  // Each port speaks both TLS and plain HTTP, so that it can say where a wrongly wired listener leads.
  const accept = (socket: Socket): void => {
    sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)));
    setTimeout(() => socket.destroy(), IDLE_MS).unref();
    onVisit({ ...endsOf(socket), what: 'connected' });
    socket.once('readable', () => {
      const first = socket.read(1) as Buffer | null;
      if (!first) return void socket.destroy();
      socket.unshift(first);
      const stream =
        first[0] === TLS_HANDSHAKE ? new TLSSocket(socket, { isServer: true, secureContext }) : socket;
      web.emit(
        'connection',
        stream.on('error', () => {}),
      );
    });
  };

  const servers: Server[] = [];
  const stop = (): void => {
    servers.forEach((server) => server.close());
    sockets.forEach((socket) => socket.destroy());
  };
  for (const host of addresses.length > 0 ? addresses : [undefined]) {
    for (const port of STAND_IN_PORTS) {
      const server = Object.assign(createServer(accept), { maxConnections: MAX_CONNECTIONS });
      servers.push(server);
      await once(bind(server, { host, port }), 'listening').catch(({ code = '' }: NodeJS.ErrnoException) => {
        stop();
        const reasons: Record<string, string> = {
          EACCES: 'that needs root',
          EADDRINUSE: 'another program has it',
          EADDRNOTAVAIL: `this host does not hold ${host}`,
        };
        throw new UserError(`Cannot listen on port ${port}: ${reasons[code] ?? code}.`);
      });
      portByBound.set((server.address() as AddressInfo).port, port);
    }
  }
  return stop;
}
