import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { createSecureContext, TLSSocket } from 'node:tls';
import { memoize } from '../../src/probes/memo.js';
import { serverCredentials, type CertificateDescription } from './certificates.js';
import type { Surroundings, TcpServer } from './surroundings.js';

export type Handler = (request: IncomingMessage, response: ServerResponse) => unknown;

export interface WebDescription {
  certificate?: CertificateDescription;
  handler?: Handler;
  /** The answer when there is no handler. */
  status?: number;
}

// Loading a key costs more than a handshake, so sites share what was loaded.
const contextFor = memoize((description: CertificateDescription) =>
  createSecureContext({
    ...serverCredentials(description),
    // At its default level, OpenSSL will not serve a certificate that is signed with SHA-1.
    ciphers: 'DEFAULT:@SECLEVEL=0',
  }),
);

/** A server that listens nowhere, and is handed its connections. */
export function httpServer(onRequest: Handler): Server {
  return createServer(onRequest);
}

/** Hands a connection to the server, behind TLS when it is given a certificate to mint. */
export function handTo(server: Server, socket: Duplex, certificate?: CertificateDescription): void {
  if (!certificate) return void server.emit('connection', socket);
  const secureContext = contextFor(certificate);
  const secured = new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] });
  // Node reports a failed handshake under the second name.
  for (const event of ['error', '_tlsError']) secured.on(event, () => secured.destroy());
  secured.once('secure', () => server.emit('connection', secured));
}

export function createWebHost(
  { certificate, handler, status = 200 }: WebDescription,
  { log }: Surroundings,
): TcpServer {
  const onRequest: Handler = (request, response) => {
    log.web.push({ method: request.method, path: request.url, headers: request.headers });
    if (handler) handler(request, response);
    else response.writeHead(status).end();
  };
  // Most of a site's hosts are never visited.
  const server = memoize(() => httpServer(onRequest));
  return (socket) => handTo(server(), socket, certificate);
}
