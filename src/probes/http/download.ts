// Fetches a file as bytes, through its redirects.
import { unescape } from 'node:querystring';
import type { Vantage } from '../../cluster/flows/flows.js';
import type { ProxyRules } from '../../cluster/proxy/rules.js';
import { shownUrl } from '../../util/urls.js';
import { LoginGuard, type LoginResult } from '../login-guard.js';
import type { HttpObservation, HttpOptions } from '../observations.js';
import { TIMEOUTS_PER_LOGIN } from '../scope.js';
import type { ProbeSetup } from '../setup.js';
import type { Http, HttpExchange } from './client.js';
import type { ByteLimit, HttpReply } from './send.js';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface DownloadOptions extends Pick<HttpOptions, 'headers' | 'alsoTrust' | 'insecure'> {
  read: ByteLimit;
  /** By default a node at first boot, which knows no proxy and trusts only the public roots. */
  from?: Vantage;
  /** A proxy that the one who fetches was told of. */
  proxy?: ProxyRules;
}

/** The last request. Its `url` has no login and no query, and so is safe to show. */
export type Download = HttpObservation & {
  /** Empty unless the status is 200. */
  bytes: Buffer;
  /** Of the whole file, where the server tells. */
  size?: number;
};

function loginOf({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}

/** Never `accepted`: a server may give one file to anybody, and check the login for the next. */
function checkLogin(seen: HttpExchange): LoginResult<HttpExchange, HttpExchange> {
  const { response, failure, wasSent } = seen;
  if (failure && !wasSent) return ['unreached', seen];
  const isUnanswered = failure?.kind === 'timeout' || failure?.kind === 'closed';
  const isUsed = isUnanswered || response?.status === 401 || (response ?? failure).status === 504;
  return [isUsed ? 'used' : 'undecided', seen];
}

/** To the caller, an answer to the range that we asked for is the 200 that a node would get. */
function asDownload(seen: HttpObservation, read: ByteLimit): Download {
  const url = shownUrl(seen.url);
  if (seen.failure) return { ...seen, url, bytes: Buffer.alloc(0) };
  const { bytes = Buffer.alloc(0), ...response }: HttpReply = seen.response;
  const { status, headers } = response;
  const isRange = 'first' in read && (status === 206 || status === 416);
  const size = isRange ? headers['content-range']?.split('/')[1] : headers['content-length'];
  return {
    url,
    route: seen.route,
    response: { ...response, status: isRange ? 200 : status },
    bytes,
    size: /^\d+$/.test(size ?? '') ? Number(size) : undefined,
  };
}

/** As with Ignition, headers go with the first request alone. A URL's login stays with its own server. */
async function download(
  { http, guard, timeoutMs }: { http: Http; guard: LoginGuard<HttpExchange>; timeoutMs: number },
  start: string,
  options: DownloadOptions,
): Promise<Download> {
  const { read, alsoTrust, proxy } = options;
  const failed = (url: string, detail: string): Download => ({
    url: shownUrl(url),
    route: { via: 'direct', reason: 'no-proxy-set' },
    failure: { kind: 'malformed', at: 'server', detail },
    bytes: Buffer.alloc(0),
  });
  let url = URL.parse(start);
  if (!url || !/^https?:$/.test(url.protocol)) return failed(start, 'it is no http or https URL');
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const bare = `${url.origin}${url.pathname}${url.search}`;
    const all = { ...loginOf(url), ...(redirects === 0 && options.headers) };
    const headers = Object.keys(all).length > 0 ? all : undefined;
    // A credential is sent only to a server that is verified.
    const insecure = (options.insecure && url.protocol === 'https:' && !headers) || undefined;
    const route = proxy?.route(bare);
    const via = route?.via === 'proxy' ? route.proxy : undefined;
    const request = { read, headers, insecure, alsoTrust, via };
    const login = { id: [url.origin, all.authorization ?? all], way: [options.from, via, alsoTrust] };
    const trial = { ...request, triesLogin: true, patienceMs: TIMEOUTS_PER_LOGIN * timeoutMs };
    const seen = headers
      ? { ...(await guard.send(login, () => http(bare, trial).then(checkLogin))), url: bare }
      : await http(bare, request);
    const location = seen.response?.headers.location;
    if (!location || !REDIRECTS.includes(seen.response?.status ?? 0)) return asDownload(seen, read);
    const next: URL | null = URL.parse(location, url.href);
    if (!next || !/^https?:$/.test(next.protocol))
      return failed(bare, `${url.host} redirects to no http or https URL`);
    url = next;
  }
  return failed(start, `${url.host} redirects in a loop`);
}

export function createDownloadProbe(
  setup: ProbeSetup,
): (url: string, options: DownloadOptions) => Promise<Download> {
  const { vantages, timeoutMs } = setup;
  const guard = new LoginGuard(setup.rejectedLogins.download);
  return (url, options) => {
    const { http } = options.from === 'installer' ? vantages.installer : vantages.firstBoot;
    return download({ http, guard, timeoutMs }, url, options);
  };
}
