// The HTTP client. For each request it chooses the route, guards the proxy login, waits for a turn, sends, and confirms a failure.
import type { Route } from '../../cluster/proxy/rules.js';
import { memoize } from '../memo.js';
import type { HttpFailure, HttpObservation, HttpOptions } from '../observations.js';
import type { Scope } from '../scope.js';
import { Throttle } from '../throttle.js';
import { attemptOnce, connectionKey, type RoutedRequest } from './attempt.js';
import { sendConfirmed } from './confirm.js';
import { serverOf, type HttpDialer } from './connection.js';
import type { Peer } from './peer.js';
import { headEach } from './pipeline.js';
import type { ProxyLogins, Sender } from './proxy-logins.js';
import type { RequestOptions, RequestOutcome } from './send.js';

export type { RequestOptions };

export interface HttpNetwork extends HttpDialer {
  vantage: string;
  route(url: string): Route;
  logins: ProxyLogins;
  peerAt(origin: string): Peer;
  scope: Scope;
  /** The hosts that a download may be redirected to. The download reuses the connection that fetched the host's front page. */
  downloadHosts?: string[];
  /** Lets an insecure request carry a login. No check or plugin is ever handed such a client. */
  isForBmcLogins?: boolean;
}

/** With a failure, `wasSent` tells whether the server may have seen the request, and so counted its login. */
export type HttpExchange = HttpObservation & Pick<RequestOutcome, 'wasSent'>;

export type Http = (url: string, options?: RequestOptions) => Promise<HttpExchange>;

const REQUESTS_PER_SERVER = 6;
const REQUESTS_PER_PROXY = 32;
const DIRECT_REQUESTS = 64;
const SILENCES: HttpFailure['kind'][] = ['silent', 'timeout', 'untried', 'dns-down'];

/** Limits the requests under way: to each server, through each proxy, and without a proxy. */
function throttled(send: Sender): Sender {
  const throttleFor = memoize((_name: string, limit: number) => new Throttle(limit));
  return (request) => {
    const { url, proxy, options } = request;
    const detail = `${serverOf(url).name} was not tried, since earlier requests got no answer`;
    const isSilence = ({ failure }: RequestOutcome): boolean =>
      !options.brief && failure !== undefined && SILENCES.includes(failure.kind);
    const through = async (
      throttle: Throttle,
      next: () => Promise<RequestOutcome>,
    ): Promise<RequestOutcome> =>
      (await throttle.run(next, isSilence)) ?? { failure: { kind: 'untried', at: 'server', detail } };
    const server = throttleFor(url.origin, REQUESTS_PER_SERVER);
    const path = proxy ? throttleFor(proxy.url, REQUESTS_PER_PROXY) : throttleFor('direct', DIRECT_REQUESTS);
    return through(server, () => through(path, () => send(request)));
  };
}

function routeOf(network: HttpNetwork, url: string, { via }: HttpOptions): Route {
  if (via === undefined) return network.route(url);
  if (via === 'direct') return { via, reason: 'no-proxy-set' };
  return { via: 'proxy', setting: via.url, proxy: via };
}

/** Sends a request, confirms a failure, and sends the request's pipelined HEADs after a 200. */
function confirming(network: HttpNetwork): Sender {
  const { scope, vantage } = network;
  return (request) => {
    const peer = network.peerAt(request.proxy?.url ?? request.url.origin);
    const attempt = async (ms: number): Promise<RequestOutcome> => {
      const outcome = await attemptOnce({ ...network, peer }, request, ms);
      if (request.options.thenHead && outcome.response?.status === 200)
        outcome.response.heads = await headEach(
          request.options,
          peer,
          connectionKey(vantage, request),
          scope,
        );
      return outcome;
    };
    return sendConfirmed({ request, peer, scope, attempt });
  };
}

export function createHttp(network: HttpNetwork): Http {
  // A request keeps its place in the throttle while it waits to be repeated, which thins the burst.
  const send = throttled(confirming(network));
  const frontPages = new Map<string, Promise<RequestOutcome>>();

  /** A download waits briefly for the request for its host's front page, and then reuses that connection. */
  const sendAfterFrontPage = async (request: RoutedRequest): Promise<RequestOutcome> => {
    const { hostname, pathname } = request.url;
    const frontPage = frontPages.get(hostname);
    if (frontPage && pathname !== '/')
      await network.scope.within<unknown>(
        'brief',
        () => frontPage,
        () => {},
      );
    const outcome = network.logins(request, network.vantage, send);
    if (pathname === '/' && network.downloadHosts?.includes(hostname)) frontPages.set(hostname, outcome);
    return outcome;
  };

  const sendByRoute = async (url: string, route: Route, options: RequestOptions): Promise<RequestOutcome> => {
    if (route.via === 'unusable-proxy') {
      const detail = `${route.setting} is not a usable http or https proxy URL`;
      return { failure: { kind: 'unusable-proxy', at: 'proxy', detail } };
    }
    if (!/^https?:/i.test(url) || !URL.canParse(url))
      return { failure: { kind: 'unresolved', at: 'server', detail: `${url} is not a valid address` } };
    const proxy = route.via === 'proxy' ? route.proxy : undefined;
    const request = { url: new URL(url), proxy, options };
    // Lookups have their own timeout, so that a dead first DNS server does not use up the request's.
    await network.resolve(proxy?.host ?? serverOf(request.url).host);
    return sendAfterFrontPage(request);
  };

  return async (url, options = {}) => {
    const { insecure, headers, body } = options;
    if (insecure && (headers || body) && !network.isForBmcLogins)
      throw new Error('An insecure request cannot carry headers or a body.');
    const route = routeOf(network, url, options);
    // A plugin cannot set `triesLogin`, so its Authorization header counts as a login.
    const { triesLogin = Object.keys(headers ?? {}).some((name) => /^authorization$/i.test(name)) } = options;
    const { response, failure, wasSent } = await sendByRoute(url, route, { ...options, triesLogin });
    return response ? { url, route, response } : { url, route, failure, wasSent };
  };
}
