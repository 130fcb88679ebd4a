// The ports of `ocp-preflight listen`: the only code that accepts connections.
import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { createSecureContext, TLSSocket, type SecureContext, type TLSSocketOptions } from 'node:tls';
import { NODE_PORTS } from '../../cluster/flows/between-nodes.js';
import { canonicalAddress } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import { UserError } from '../../util/user-error.js';
import type { PeerTester } from './peers.js';
import { Responder, type ListenEvent, type PortState } from './responder.js';

/** The ports that the load balancer connects to. */
export const LISTEN_PORTS = [6443, 22623, 80, 443, 1936];
/** The first byte of a TLS connection. */
const TLS_HANDSHAKE = 0x16;
const MAX_CONNECTION_MS = 10_000;
const MAX_CONNECTIONS = 128;

/** Opens a port. The tests are not root, so they open a free port instead. */
export type OpenPort = (server: Server, place: { host?: string; port: number }) => Server;

export interface ListenOptions {
  /** Empty for all of this host's addresses. */
  addresses: string[];
  certificate: { key: string; cert: string };
  onEvent(this: void, event: ListenEvent): void;
  /** With this, the ports between nodes are opened too, and a port that is in use is skipped. */
  peers?: PeerTester;
  bind?: OpenPort;
}

export class PortTakenError extends UserError {}

function cannotListen(code: string, port: number, host?: string): UserError {
  const opening = `Cannot listen on port ${port}`;
  if (code === 'EADDRINUSE') return new PortTakenError(`${opening}: another program is using it.`);
  const reasons: Record<string, string> = {
    EACCES: 'that needs root',
    EADDRNOTAVAIL: `this host does not have the address ${host}`,
  };
  return new UserError(`${opening}: ${reasons[code] ?? code}.`);
}

/** `check` may speak TLS or plain HTTP on any port, so that it can tell where a wrongly wired listener leads. */
function detectTls(socket: Socket, options: TLSSocketOptions, onReady: (stream: Socket) => void): void {
  socket.once('readable', () => {
    const first = socket.read(1) as Buffer | null;
    if (!first) return void socket.destroy();
    socket.unshift(first);
    onReady(first[0] === TLS_HANDSHAKE ? new TLSSocket(socket, { isServer: true, ...options }) : socket);
  });
}

/** A router has no TLS on port 80. There only a client that names a host gets it: `check` does, and health checks do not. */
function tlsOptionsAt(port: number, secureContext: SecureContext): TLSSocketOptions {
  return port === 80 ? { SNICallback: (_name, use) => use(null, secureContext) } : { secureContext };
}

/** Without the `::ffff:` that a dual-stack socket puts before an IPv4 address. */
function plainAddress(address = ''): string {
  return canonicalAddress(address) ?? address;
}

function portsBetweenNodes(protocol: 'tcp' | 'udp'): number[] {
  return NODE_PORTS.filter((each) => each.protocol === protocol).map(({ port }) => port);
}

/** Resolves once every port is open. */
export async function startListenServer({
  addresses,
  certificate,
  onEvent,
  peers,
  bind = (server, place) => server.listen(place),
}: ListenOptions): Promise<{ stop: () => void; skipped: string[] }> {
  const state: PortState = { skipped: new Set() };
  const responder = new Responder(state, onEvent, peers);
  const secureContext = createSecureContext(certificate);
  const servers: Server[] = [];
  const sockets = new Set<Socket>();

  function accept(socket: Socket, port: number): void {
    sockets.add(socket);
    const timer = setTimeout(() => socket.destroy(), MAX_CONNECTION_MS).unref();
    socket.on('error', () => {});
    socket.once('close', () => {
      clearTimeout(timer);
      sockets.delete(socket);
    });
    const ends = {
      peer: plainAddress(socket.remoteAddress),
      address: plainAddress(socket.localAddress),
      port,
    };
    onEvent({ ...ends, what: 'connected' });
    detectTls(socket, tlsOptionsAt(port, secureContext), (stream) => responder.serve(stream, ends));
  }

  function stop(): void {
    servers.forEach((server) => server.close());
    sockets.forEach((socket) => socket.destroy());
    peers?.close();
  }

  const skipOrFail =
    (protocol: 'tcp' | 'udp', port: number, host?: string) =>
    ({ code = '' }: NodeJS.ErrnoException): void => {
      if (peers && code === 'EADDRINUSE') return void state.skipped.add(`${port}/${protocol}`);
      stop();
      throw cannotListen(code, port, host);
    };

  const tcpPorts = peers ? distinct([...LISTEN_PORTS, ...portsBetweenNodes('tcp')]) : LISTEN_PORTS;
  for (const host of addresses.length > 0 ? addresses : [undefined]) {
    for (const port of tcpPorts) {
      const server = createServer((socket) => accept(socket, port));
      server.maxConnections = MAX_CONNECTIONS;
      servers.push(server);
      await once(bind(server, { host, port }), 'listening').catch(skipOrFail('tcp', port, host));
    }
  }
  for (const address of peers?.setup.holds ?? []) {
    for (const port of portsBetweenNodes('udp'))
      await peers?.answerUdpAt({ address, port }).catch(skipOrFail('udp', port, address));
  }
  state.openedAt = performance.now();
  return { stop, skipped: [...state.skipped] };
}
