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
  /** The proxy rules of the program that fetches the file, if it has any. */
  proxy?: ProxyRules;
}

/** The last request. Its `url` has no login and no query, and so is safe to show. */
export type Download = HttpObservation & {
  /** Empty unless the status is 200. */
  bytes: Buffer;
  /** The size of the whole file, if the server gives it. */
  size?: number;
};

interface Downloader {
  http: Http;
  guard: LoginGuard<HttpExchange>;
  timeoutMs: number;
}

function loginHeader({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}

/** Never `accepted`: a server may give one file to anybody, and check the login for the next. */
function loginResultOf(seen: HttpExchange): LoginResult<HttpExchange, HttpExchange> {
  const { response, failure, wasSent } = seen;
  if (failure && !wasSent) return ['unreached', seen];
  const isUnanswered = failure?.kind === 'timeout' || failure?.kind === 'closed';
  const mayHaveCounted = isUnanswered || response?.status === 401 || (response ?? failure).status === 504;
  return [mayHaveCounted ? 'used' : 'undecided', seen];
}

/** A node asks for the whole file and gets a 200, so a reply to our range request is reported as a 200. */
function asDownload(seen: HttpObservation, read: ByteLimit): Download {
  const url = shownUrl(seen.url);
  if (seen.failure) return { ...seen, url, bytes: Buffer.alloc(0) };
  const { bytes = Buffer.alloc(0), ...response }: HttpReply = seen.response;
  const { status, headers } = response;
  const isRange = !('whole' in read) && (status === 206 || status === 416);
  const size = isRange ? headers['content-range']?.split('/')[1] : headers['content-length'];
  return {
    url,
    route: seen.route,
    response: { ...response, status: isRange ? 200 : status },
    bytes,
    size: /^\d+$/.test(size ?? '') ? Number(size) : undefined,
  };
}

function badUrl(url: string, detail: string): Download {
  return {
    url: shownUrl(url),
    route: { via: 'direct', reason: 'no-proxy-set' },
    failure: { kind: 'malformed', at: 'server', detail },
    bytes: Buffer.alloc(0),
  };
}

function parseHttpUrl(text: string, base?: URL): URL | undefined {
  const url = URL.parse(text, base?.href);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** One request. Any header counts as a credential, so a request with headers goes through the login guard. */
async function fetchOnce(
  { http, guard, timeoutMs }: Downloader,
  url: URL,
  options: DownloadOptions,
): Promise<HttpExchange> {
  const { read, alsoTrust, proxy } = options;
  const withoutLogin = `${url.origin}${url.pathname}${url.search}`;
  const route = proxy?.route(withoutLogin);
  const via = route?.via === 'proxy' ? route.proxy : undefined;
  const headers = { ...loginHeader(url), ...options.headers };
  if (Object.keys(headers).length === 0) {
    const insecure = options.insecure && url.protocol === 'https:' ? true : undefined;
    return http(withoutLogin, { read, insecure, alsoTrust, via });
  }
  // `insecure` is left out: a credential is sent only to a server that is verified.
  const patienceMs = TIMEOUTS_PER_LOGIN * timeoutMs;
  const request = { read, headers, alsoTrust, via, triesLogin: true, patienceMs };
  const login = { id: [url.origin, headers.authorization ?? headers], path: [options.from, via, alsoTrust] };
  const seen = await guard.send(login, () => http(withoutLogin, request).then(loginResultOf));
  return { ...seen, url: withoutLogin };
}

async function download(downloader: Downloader, start: string, options: DownloadOptions): Promise<Download> {
  let url = parseHttpUrl(start);
  if (!url) return badUrl(start, 'it is not an http or https URL');
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    // As with Ignition, only the first request carries the headers. A URL's login goes only to its own server.
    const headers = redirects === 0 ? options.headers : undefined;
    const seen = await fetchOnce(downloader, url, { ...options, headers });
    const { response } = seen;
    if (!response?.headers.location || !REDIRECTS.includes(response.status))
      return asDownload(seen, options.read);
    const next = parseHttpUrl(response.headers.location, url);
    if (!next) return badUrl(seen.url, `${url.host} redirects to a URL that is not http or https`);
    url = next;
  }
  return badUrl(start, `${url.host} redirects in a loop`);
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
