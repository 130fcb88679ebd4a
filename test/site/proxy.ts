import { request as httpRequest, STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import type { CertificateDescription } from './certificates.js';
import type { Surroundings, TcpServer } from './surroundings.js';
import { handTo, httpServer } from './web.js';
import { createZone, type ZoneDescription } from './zone.js';

interface Refusal {
  status: number;
  headers: Record<string, string>;
}

interface Destination {
  host: string;
  port: number;
}

function squidError(status: number, name: string, headers?: Refusal['headers']): Refusal {
  return { status, headers: { server: 'squid', 'x-squid-error': `${name} 0`, ...headers } };
}

const LOGIN_REQUIRED = squidError(407, 'ERR_CACHE_ACCESS_DENIED', {
  'proxy-authenticate': 'Basic realm="proxy"',
});
const INVALID_URL = squidError(400, 'ERR_INVALID_URL');
const DENIED = squidError(403, 'ERR_ACCESS_DENIED');
const DNS_FAIL = squidError(503, 'ERR_DNS_FAIL');
const CONNECT_FAIL = squidError(503, 'ERR_CONNECT_FAIL');

function refuseRequest(response: ServerResponse, { status, headers }: Refusal): void {
  response.writeHead(status, headers).end();
}

function refuseTunnel(socket: Duplex, { status, headers }: Refusal): void {
  const lines = Object.entries({ ...headers, 'content-length': 0 }).map((header) => header.join(': '));
  socket.end([`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...lines, '', ''].join('\r\n'));
}

function forward(
  request: IncomingMessage,
  response: ServerResponse,
  path: string | undefined,
  upstream: Duplex,
): void {
  const headers = { ...request.headers };
  delete headers['proxy-authorization'];
  const options = { method: request.method, path, headers, createConnection: () => upstream };
  const onward = httpRequest(options, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  );
  onward.on('error', () =>
    response.headersSent ? response.destroy() : refuseRequest(response, CONNECT_FAIL),
  );
  request.pipe(onward);
}

function destinationOf(url: string): Destination {
  const { hostname, port, protocol } = new URL(url);
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

/** `records` are its own view of DNS. */
export interface ProxyDescription extends ZoneDescription {
  /** The 'user:password' that it wants. */
  login?: string;
  /** Its answer to any other login, in place of Squid's. */
  rejectsWith?: Refusal;
  /** How long it takes over each request that is meant for another server. */
  delayMs?: number;
  /** It denies a request while more connections than this are open, as Squid's `maxconn` does. */
  maxconn?: number;
  /** It closes a connection beyond this many, as `client_ip_max_connections` does. */
  maxConnections?: number;
  /** Host names, '.domains' or '*'. */
  denies?: string[];
  /** Addresses that are closed to it alone. */
  cannotReach?: string[];
  /** It speaks TLS on its own port. */
  certificate?: CertificateDescription;
  /** The CA that it opens tunnels with. It then refuses inside the tunnel, as ssl-bump does. */
  resignsAs?: string;
}

/** A forward proxy that answers as Squid does. */
export function createProxy(description: ProxyDescription, { dialer, log, signal }: Surroundings): TcpServer {
  const { login, denies = [], cannotReach = [], certificate, resignsAs } = description;
  const {
    rejectsWith = LOGIN_REQUIRED,
    delayMs = 0,
    maxconn = Infinity,
    maxConnections = Infinity,
  } = description;
  let open = 0;
  const query = createZone(description);

  function admits(request: IncomingMessage): boolean {
    const [, encoded] = /^Basic (.*)/.exec(request.headers['proxy-authorization'] ?? '') ?? [];
    const offered = encoded && Buffer.from(encoded, 'base64').toString();
    log.proxy.push({ method: request.method, target: request.url, login: offered });
    return login === undefined || offered === login;
  }

  async function reach({
    host,
    port,
  }: Destination): Promise<{ upstream: Duplex; refusal?: never } | { upstream?: never; refusal: Refusal }> {
    const matches = (entry: string): boolean =>
      entry === '*' || entry === host || (entry[0] === '.' && host.endsWith(entry));
    if (open > maxconn || denies.some(matches)) return { refusal: DENIED };
    const address = isIP(host) ? host : query(host, 'A').answers.find(({ type }) => type === 'A')?.value;
    if (!address) return { refusal: DNS_FAIL };
    if (cannotReach.includes(address)) return { refusal: CONNECT_FAIL };
    return dialer.tcp({ address, port }, signal).then(
      (upstream) => ({ upstream }),
      () => ({ refusal: CONNECT_FAIL }),
    );
  }

  async function onRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const isAdmitted = admits(request);
    if (!request.url?.startsWith('http://')) return refuseRequest(response, INVALID_URL);
    if (delayMs) await sleep(delayMs);
    if (!isAdmitted) return refuseRequest(response, rejectsWith);
    const { upstream, refusal } = await reach(destinationOf(request.url));
    if (refusal) return refuseRequest(response, refusal);
    const { pathname, search } = new URL(request.url);
    forward(request, response, pathname + search, upstream);
  }

  function resign(socket: Duplex, destination: Destination): void {
    const inside = httpServer(async (request, response) => {
      const { upstream, refusal } = await reach(destination);
      if (refusal) return refuseRequest(response, refusal);
      forward(request, response, request.url, connectTls({ socket: upstream, rejectUnauthorized: false }));
    });
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    handTo(inside, socket, { names: [destination.host], issuer: resignsAs });
  }

  async function onConnect(request: IncomingMessage, socket: Duplex): Promise<void> {
    socket.on('error', () => {});
    socket.once('end', () => socket.destroy());
    const isAdmitted = admits(request);
    if (delayMs) await sleep(delayMs);
    if (!isAdmitted) return refuseTunnel(socket, rejectsWith);
    const destination = destinationOf(`https://${request.url}`);
    if (resignsAs) return resign(socket, destination);
    const { upstream, refusal } = await reach(destination);
    if (refusal) return refuseTunnel(socket, refusal);
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    upstream.once('close', () => socket.end());
    socket.pipe(upstream).pipe(socket);
  }

  const server = httpServer(onRequest);
  server.on('connect', (request, socket) => void onConnect(request, socket));
  return (socket) => {
    if (open >= maxConnections) return void socket.destroy();
    open++;
    socket.once('close', () => open--);
    handTo(server, socket, certificate);
  };
}
