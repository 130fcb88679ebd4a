// Sends one request to a listen server, directly or through the load balancer.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { hostPort } from '../../util/addresses.js';
import type { Dial } from '../net/tcp.js';
import { handshake, NO_TRUST } from '../net/tls.js';
import type { Scope, Wait } from '../scope.js';
import { parseListenReply, STATUS_PATH, type ListenReply } from './reply.js';

const MAX_BYTES = 64 * 1024;

export interface ListenRequest {
  address: string;
  port: number;
  /** For the connection, and again for the reply. */
  wait: Wait;
  /** A listen server takes both TLS and plain HTTP on every port, but a load balancer may not. */
  tls?: boolean;
  /** Sent as SNI and as the Host header, by which a shared load balancer chooses the cluster. */
  hostName?: string;
  query?: string;
}

export interface ListenResult {
  /** Absent when no listen server answered. */
  reply?: ListenReply;
  /** What did not come in time. */
  timedOut?: 'connection' | 'reply';
}

/** gzip keeps the reply in one small packet, which crosses a path that loses full-size packets. */
async function fetchBody(socket: Duplex, { address, port, hostName, query }: ListenRequest): Promise<string> {
  const request = get({
    createConnection: () => socket,
    path: query ? `${STATUS_PATH}?${query}` : STATUS_PATH,
    headers: { host: hostName ?? hostPort(address, port), 'accept-encoding': 'gzip' },
  });
  request.on('error', () => {});
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  let received = 0;
  socket.on('data', (chunk: Buffer) => {
    received += chunk.length;
    if (received > MAX_BYTES) socket.destroy();
  });
  const body = await buffer(response);
  const isCompressed = response.headers['content-encoding'] === 'gzip';
  return String(isCompressed ? gunzipSync(body, { maxOutputLength: MAX_BYTES }) : body);
}

async function exchange(socket: Duplex, request: ListenRequest): Promise<ListenResult> {
  if (!request.tls) return { reply: parseListenReply(await fetchBody(socket, request)) };
  const secured = await handshake(socket, request.hostName ?? request.address, NO_TRUST);
  if (secured.outcome !== 'handshake') return {};
  return { reply: parseListenReply(await fetchBody(secured.socket, request)) };
}

/** Opens a new connection each time. */
export async function askListenServer(
  { dial, scope }: { dial: Dial; scope: Scope },
  request: ListenRequest,
): Promise<ListenResult> {
  const { socket, outcome } = await dial([request.address], request.port, request.wait);
  if (!socket) return outcome === 'silent' ? { timedOut: 'connection' } : {};
  return scope
    .within<ListenResult>(
      request.wait,
      () => exchange(socket, request).catch(() => ({})),
      () => ({ timedOut: 'reply' }),
    )
    .finally(() => socket.destroy());
}
