import type { Readable } from 'node:stream';
import type { ProxyServer, Route } from '../../model/proxy-rules.js';
import { memoize } from '../memo.js';
import type { HttpFailure, HttpObservation, HttpOptions, HttpResponse } from '../observations.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';
import { failureOfError, flattenHeaders, ProbeFailure, proxyMarkOf, proxyStatusFailure } from './failures.js';
import { openLink, proxyHeaders, serverOf, type Attempt, type Link, type Network } from './link.js';
import type { ProxyLogins } from './proxy-logins.js';

export interface HttpNetwork extends Network {
  vantage: string;
  route(url: string): Route;
  logins: ProxyLogins;
  scope: Scope;
}

export interface StreamOptions extends HttpOptions {
  /** Takes the body of a 200 reply as it arrives, and gives the part of it that matters. */
  stream?(body: Readable): Promise<Buffer>;
}

export type Http = (url: string, options?: StreamOptions) => Promise<HttpObservation>;

type Outcome =
  { response: HttpResponse; failure?: undefined } | { response?: undefined; failure: HttpFailure };

const REQUESTS_PER_SERVER = 6;
const REQUESTS_PER_PROXY = 32;
const REQUESTS_IN_ALL = 64;
const IDLE_LINKS = 16;
const FRESH_MS = 500;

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

async function send(link: Link, attempt: Attempt, options: StreamOptions): Promise<Outcome> {
  const { url, proxy } = attempt;
  const server = serverOf(url).name;
  const forwarder = url.protocol === 'http:' ? proxy : undefined;
  const [at, peer] = forwarder ? (['tunnel', 'the proxy'] as const) : (['server', server] as const);
  attempt.socket = link.socket;
  attempt.ifLate = { kind: 'timeout', at, detail: `${peer} did not finish its reply in time` };
  try {
    const reply = await link.client.request({
      method: options.method ?? 'GET',
      path: `${forwarder ? url.origin : ''}${url.pathname}${url.search}`,
      headers: {
        'user-agent': 'ocp-preflight',
        ...options.headers,
        ...(forwarder && proxyHeaders(forwarder)),
      },
      body: options.body,
      // undici would otherwise close the connection after each HEAD.
      reset: false,
    });
    reply.body.on('error', () => {});
    const [status, headers] = [reply.statusCode, flattenHeaders(reply.headers)];
    const proxyMark = status >= 400 ? proxyMarkOf(headers) : undefined;
    const { certificate, trustedByBundle } = link;
    if (proxy && (proxyMark || status === 407)) {
      return { failure: { ...proxyStatusFailure(server, status, headers), certificate } };
    }
    const { maxBytes } = options;
    let body: Buffer = Buffer.alloc(0);
    if (options.stream && status === 200) body = await options.stream(reply.body);
    else if (maxBytes !== undefined) body = await readBody(reply.body, maxBytes, server);
    // A short body has arrived with the headers, so the connection is free although nobody reads it.
    attempt.isReusable =
      maxBytes !== undefined ||
      options.method === 'HEAD' ||
      Number(headers['content-length']) <= reply.body.readableLength;
    return { response: { status, headers, body: body.toString(), certificate, trustedByBundle, proxyMark } };
  } catch (error) {
    return { failure: failureOfError(error, peer, at) };
  }
}

export function createHttp(network: HttpNetwork): Http {
  const { scope } = network;
  let idle: { key: string; link: Link; since: number }[] = [];
  const throttleFor = memoize((_name: string, limit: number) => new Throttle(limit));

  const exchange = async (attempt: Attempt, options: HttpOptions): Promise<Outcome> => {
    const key = JSON.stringify([attempt.url.origin, attempt.proxy, attempt.insecure, options.alsoTrust]);
    // A server may close an idle connection. A POST cannot be repeated, so it takes only one that is fresh.
    const repeatable = options.method !== 'POST';
    const kept = idle.findLast(
      (each) =>
        each.key === key &&
        !each.link.socket.destroyed &&
        (repeatable || performance.now() - each.since < FRESH_MS),
    );
    idle = idle.filter((each) => each !== kept);
    const trust = options.alsoTrust ? network.trust.plus(options.alsoTrust) : network.trust;
    const link = kept?.link ?? (await openLink(attempt, { ...network, trust }));
    const outcome = await send(link, attempt, options);
    if (attempt.signal.aborted) return outcome;
    if (kept && repeatable && outcome.failure?.kind === 'closed') return exchange(attempt, options);
    if (outcome.response && attempt.isReusable) {
      attempt.socket = undefined;
      if (idle.push({ key, link, since: performance.now() }) > IDLE_LINKS)
        idle.shift()?.link.socket.destroy();
    }
    return outcome;
  };

  const timed = async (url: URL, proxy: ProxyServer | undefined, options: HttpOptions): Promise<Outcome> => {
    const ms = scope.timeoutMs;
    let attempt: Attempt | undefined;
    const ifLate: HttpFailure = { kind: 'timeout', at: 'server', detail: 'the run ended' };
    const late = (): Outcome => ({ failure: attempt?.ifLate ?? ifLate });
    const work = (signal: AbortSignal): Promise<Outcome> =>
      new Promise((resolve, reject) => {
        const onProxyReached = (): void => {
          if (options.brief) scope.within(scope.briefMs, () => exchanged, late).then(resolve, reject);
        };
        attempt = { url, proxy, insecure: !!options.insecure, ms, signal, ifLate, onProxyReached };
        const exchanged = exchange(attempt, options);
        exchanged.then(resolve, reject);
      });
    try {
      return await scope.within(ms, work, late);
    } catch (error) {
      if (error instanceof ProbeFailure) return { failure: error.failure };
      throw error;
    } finally {
      attempt?.socket?.destroy();
    }
  };

  const throttled = (url: URL, proxy: ProxyServer | undefined, options: HttpOptions): Promise<Outcome> => {
    const detail = `${serverOf(url).name} was not tried, since earlier requests got no answer`;
    const isSilence = ({ failure }: Outcome): boolean =>
      !options.brief && ['silent', 'timeout', 'untried', 'dns-down'].includes(failure?.kind ?? '');
    const through = async (throttle: Throttle, request: () => Promise<Outcome>): Promise<Outcome> =>
      (await throttle.run(request, isSilence)) ?? { failure: { kind: 'untried', at: 'server', detail } };
    const path = proxy ? throttleFor(proxy.url, REQUESTS_PER_PROXY) : throttleFor('direct', REQUESTS_IN_ALL);
    return through(throttleFor(url.origin, REQUESTS_PER_SERVER), () =>
      through(path, () => timed(url, proxy, options)),
    );
  };

  return async (url, options = {}) => {
    const { via, insecure, headers, body } = options;
    if (insecure && (headers || body)) throw new Error('An insecure request cannot carry headers or a body.');
    const route: Route =
      via === undefined
        ? network.route(url)
        : via === 'direct'
          ? { via, reason: 'no-proxy-set' }
          : { via: 'proxy', setting: via.url, proxy: via };
    if (route.via === 'unusable-proxy') {
      const detail = `${route.setting} is not a usable http or https proxy URL`;
      return { url, route, failure: { kind: 'unusable-proxy', at: 'proxy', detail } };
    }
    if (!/^https?:/i.test(url) || !URL.canParse(url)) {
      return {
        url,
        route,
        failure: { kind: 'unresolved', at: 'server', detail: `${url} is not a valid address` },
      };
    }
    const proxy = route.via === 'proxy' ? route.proxy : undefined;
    // Lookups have their own timeout, so that a dead first nameserver does not use up the request's.
    await network.resolve(proxy?.host ?? serverOf(new URL(url)).host);
    const request = (): Promise<Outcome> => throttled(new URL(url), proxy, options);
    return {
      url,
      route,
      ...(await (proxy ? network.logins.guard(proxy, network.vantage, request) : request())),
    };
  };
}
