// One request and its reply, over a link that is open.
import type { Readable } from 'node:stream';
import type { HttpFailure, HttpOptions, HttpResponse } from '../observations.js';
import { proxyHeaders, serverOf, type Attempt, type HttpConnection } from './connection.js';
import { failureOfError, flattenHeaders, ProbeFailure, proxyMarkOf, proxyStatusFailure } from './failures.js';

export const USER_AGENT = { 'user-agent': 'ocp-preflight' };

/** `whole` fails on a longer file. `first` reads that many bytes, and leaves the rest unfetched. */
export type ByteLimit = { whole: number } | { first: number };

export interface RequestOptions extends HttpOptions {
  /** Gives the body of a successful reply as `bytes`, and not as text. */
  read?: ByteLimit;
  /** Takes the body of a 200 reply as it arrives, and gives the part of it that matters. */
  stream?(body: Readable): Promise<Buffer>;
  /** The time limit for a server that has taken the request. Reaching it still gets the usual one. */
  patienceMs?: number;
  /** The request carries a login that the server has yet to accept. By default, any `Authorization` header is one. */
  triesLogin?: boolean;
  /** A POST that changes nothing, and so may be repeated as a login by GET is. */
  asksForToken?: boolean;
  /** Takes no kept connection, which the server may be about to close. */
  needsNewConnection?: boolean;
  /** After a 200, these paths are asked for too, all at once over the same link, with the same headers. */
  thenHead?: string[];
}

export type Head = Pick<HttpResponse, 'status' | 'headers'>;

export interface HttpReply extends HttpResponse {
  /** The WWW-Authenticate lines, which mean something else once they are joined. */
  challenges?: string[];
  bytes?: Buffer;
  /** The replies to `thenHead` in the order that they came, as far as any did. */
  heads?: Head[];
}

export type RequestOutcome = (
  { response: HttpReply; failure?: undefined } | { response?: undefined; failure: HttpFailure }
) & {
  /** The request itself went out, and not only what opens the way for it. */
  wasSent?: boolean;
};

async function readBody(body: Readable, maxBytes: number, server: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) {
      throw new ProbeFailure({
        kind: 'too-large',
        at: 'server',
        detail: `${server} sent more than ${maxBytes} bytes`,
      });
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A server may ignore the range and send it all. */
async function readFirst(body: Readable, count: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((size += chunk.length) >= count) break;
  }
  return Buffer.concat(chunks).subarray(0, count);
}

export async function send(
  link: HttpConnection,
  attempt: Attempt,
  options: RequestOptions,
): Promise<RequestOutcome> {
  const { url, proxy } = attempt;
  const { maxBytes, read } = options;
  const server = serverOf(url).name;
  const forwarder = url.protocol === 'http:' ? proxy : undefined;
  const at = forwarder ? 'tunnel' : 'server';
  const peer = forwarder ? 'the proxy' : server;
  attempt.socket = link.socket;
  attempt.wasSent = true;
  attempt.ifLate = { kind: 'timeout', at, detail: `${peer} did not finish its reply in time` };
  try {
    const reply = await link.client.request({
      method: options.method ?? 'GET',
      path: `${forwarder ? url.origin : ''}${url.pathname}${url.search}`,
      headers: {
        ...USER_AGENT,
        ...(read && 'first' in read && { range: `bytes=0-${read.first - 1}` }),
        ...options.headers,
        ...(forwarder && proxyHeaders(forwarder)),
      },
      body: options.body,
      // undici would otherwise close the connection after each HEAD.
      reset: false,
    });
    reply.body.on('error', () => {});
    const status = reply.statusCode;
    const headers = flattenHeaders(reply.headers);
    const proxyMark = status >= 400 ? proxyMarkOf(headers) : undefined;
    const { certificate, trustedByBundle } = link;
    // Inside a tunnel, a 401 is the server's, even if Squid stands in front of that too.
    const isServers = status === 401 && !forwarder;
    if (proxy && !isServers && (proxyMark || status === 407)) {
      return { failure: { ...proxyStatusFailure(server, status, headers), certificate } };
    }
    let bytes: Buffer | undefined;
    if (read && (status === 200 || status === 206))
      bytes = await ('first' in read
        ? readFirst(reply.body, read.first)
        : readBody(reply.body, read.whole, server));
    let body: Buffer = Buffer.alloc(0);
    if (options.stream && status === 200) body = await options.stream(reply.body);
    else if (maxBytes !== undefined) body = await readBody(reply.body, maxBytes, server);
    // A short body has arrived with the headers, so the connection is free although nobody reads it.
    attempt.isReusable =
      maxBytes !== undefined || options.method === 'HEAD' || link.client.stats.running === 0;
    const challenges = [reply.headers['www-authenticate'] ?? []].flat();
    return {
      response: {
        status,
        headers,
        challenges,
        body: body.toString(),
        ...(bytes && { bytes }),
        certificate,
        trustedByBundle,
        proxyMark,
      },
    };
  } catch (error) {
    return { failure: failureOfError(error, peer, at) };
  }
}
