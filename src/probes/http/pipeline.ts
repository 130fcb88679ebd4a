// HTTP/1.1 pipelining: many HEADs in one round trip. The server still handles them one at a time.
import type { Scope } from '../scope.js';
import { flattenHeaders } from './failures.js';
import type { Peer } from './peer.js';
import { USER_AGENT, type Head, type RequestOptions } from './send.js';

/** Uses an idle connection, and never fails. If the server closes, garbles a reply or stalls, the list ends there. */
export async function headEach(
  { thenHead: paths = [], headers }: RequestOptions,
  peer: Peer,
  key: string,
  scope: Scope,
): Promise<Head[]> {
  const connection = peer.take(key, Infinity);
  if (!connection) return [];
  connection.client.pipelining = Math.max(1, paths.length);
  // A new connection may send only ten packets before it waits, so corking fills each packet.
  connection.socket.cork();
  const asked = paths.map((path) =>
    connection.client
      .request({ method: 'HEAD', path, headers: { ...USER_AGENT, ...headers }, reset: false })
      .then(
        (reply): Head => {
          reply.body.on('error', () => {});
          return { status: reply.statusCode, headers: flattenHeaders(reply.headers) };
        },
        () => undefined,
      ),
  );
  setImmediate(() => connection.socket.uncork());
  const heads: Head[] = [];
  for (const next of asked) {
    const head = await scope.within(
      'brief',
      () => next,
      () => undefined,
    );
    if (!head) {
      connection.socket.destroy();
      return heads;
    }
    heads.push(head);
  }
  connection.client.pipelining = 1;
  peer.keep(key, connection);
  return heads;
}
