// HTTP/1.1 pipelining: many HEADs in one round trip. The server still takes one at a time from each link.
import type { Scope } from '../scope.js';
import { flattenHeaders } from './failures.js';
import type { Peer } from './peer.js';
import { USER_AGENT, type Head, type RequestOptions } from './send.js';

/** Uses a link that is open already. Never fails: the replies stop short where the server closes, garbles or stalls. */
export async function headEach(
  { thenHead: paths = [], headers }: RequestOptions,
  peer: Peer,
  key: string,
  scope: Scope,
): Promise<Head[]> {
  const link = peer.take(key, Infinity);
  if (!link) return [];
  link.client.pipelining = Math.max(1, paths.length);
  // A new connection may send only ten packets before it waits, so they must be full.
  link.socket.cork();
  const asked = paths.map((path) =>
    link.client.request({ method: 'HEAD', path, headers: { ...USER_AGENT, ...headers }, reset: false }).then(
      (reply): Head => {
        reply.body.on('error', () => {});
        return { status: reply.statusCode, headers: flattenHeaders(reply.headers) };
      },
      () => undefined,
    ),
  );
  setImmediate(() => link.socket.uncork());
  const heads: Head[] = [];
  for (const next of asked) {
    const head = await scope.within(
      'brief',
      () => next,
      () => undefined,
    );
    if (!head) {
      link.socket.destroy();
      return heads;
    }
    heads.push(head);
  }
  link.client.pipelining = 1;
  peer.keep(key, link);
  return heads;
}
