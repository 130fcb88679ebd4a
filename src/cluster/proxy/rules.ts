// Proxy routing as Go's golang.org/x/net/http/httpproxy does it, since the installer and the nodes use that.
import { unescape } from 'node:querystring';
import { domainToASCII } from 'node:url';
import { canonicalAddress, hostPort, isLoopback, parseRange, unbracket } from '../../util/addresses.js';

export interface ProxyServer {
  scheme: 'http' | 'https';
  host: string;
  port: number;
  /** The URL without its credentials, safe to show. */
  url: string;
  credentials?: { user: string; password: string };
}

/** `setting` is the config field or shell variable that applied. */
export type Route =
  | { via: 'direct'; reason: 'no-proxy-set' | 'loopback' }
  | { via: 'direct'; reason: 'entry'; entry: string }
  | { via: 'proxy'; setting: string; proxy: ProxyServer }
  /** The setting holds something that is not a usable http or https proxy URL. */
  | { via: 'unusable-proxy'; setting: string };

export interface ProxyRules {
  http?: ProxyServer;
  https?: ProxyServer;
  route(url: string): Route;
}

export interface ProxySetting {
  name: string;
  value: string;
}

const PROXY_URL =
  /^(https?):\/\/(?:([\w.~:!$&'()*+,;=%@-]*)@)?(\[[^\]]+\]|[\w.-]+)(?::(\d*))?(?:[/?#][^@]*)?$/i;
const STRAY_PERCENT = /%(?![0-9a-f]{2})/i;

function parseProxyUrl(text: string): ProxyServer | undefined {
  const [, writtenScheme, userinfo, writtenHost, writtenPort] = PROXY_URL.exec(text) ?? [];
  if (!writtenScheme || !writtenHost || STRAY_PERCENT.test(userinfo ?? '')) return undefined;
  const scheme = writtenScheme.toLowerCase() === 'https' ? 'https' : 'http';
  const host = canonicalAddress(unbracket(writtenHost)) ?? writtenHost.toLowerCase();
  const port = writtenPort ? Number(writtenPort) : defaultPort(scheme);
  const url = `${scheme}://${hostPort(host, port)}`;
  if (port < 1 || !URL.canParse(url)) return undefined;
  if (userinfo === undefined) return { scheme, host, port, url };
  const [user = '', ...password] = userinfo.split(':');
  const credentials = { user: unescape(user), password: unescape(password.join(':')) };
  return { scheme, host, port, url, credentials };
}

function defaultPort(scheme: string): number {
  return scheme === 'https' ? 443 : 80;
}

function toAscii(host: string): string {
  return /^\p{ASCII}*$/u.test(host) ? host : domainToASCII(host) || host;
}

interface Target {
  scheme: string;
  host: string;
  port: string;
}

/** Not `URL`, which would re-spell hosts such as `0x7f.1` and `LOCALHOST` where Go leaves them alone. */
export function parseTarget(url: string): Target {
  const [, written = '', host = '', port] =
    /^([a-z][a-z0-9+.-]*):\/\/(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]*)(?::(\d*))?/i.exec(url) ?? [];
  const scheme = written.toLowerCase();
  return { scheme, host: toAscii(unbracket(host)), port: port || String(defaultPort(scheme)) };
}

/** `address` is the host in canonical form, if the host is an IP address. */
type Matcher = (host: string, port: string, address: string | undefined) => boolean;

function matcherFor(entry: string): Matcher {
  if (entry === '*') return () => true;
  const range = parseRange(entry);
  if (range) return (_host, _port, address) => address !== undefined && range.contains(address);

  const [hasPort, bracketed, plain, entryPort] =
    /^(?:\[([^[\]]*)\]|([^:[\]]*)):([^:[\]]*)$/.exec(entry) ?? [];
  const entryHost = hasPort ? (bracketed ?? plain ?? '') : entry;
  const portMatches = (port: string): boolean => !entryPort || entryPort === port;
  if (entryHost === '') return () => false;
  const entryAddress = canonicalAddress(entryHost);
  if (entryAddress) return (_host, port, address) => address === entryAddress && portMatches(port);

  const domain = entryHost.replace(/^\*\./, '.');
  const subdomainsOnly = domain.startsWith('.');
  const suffix = `.${toAscii(subdomainsOnly ? domain.slice(1) : domain)}`;
  return (host, port, address) =>
    address === undefined &&
    portMatches(port) &&
    (host.endsWith(suffix) || (!subdomainsOnly && host === suffix.slice(1)));
}

export function createProxyRules(
  settings: { http?: ProxySetting; https?: ProxySetting },
  noProxy: string,
): ProxyRules {
  const entries = noProxy
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean)
    .map((entry) => ({ entry, matches: matcherFor(entry.toLowerCase()) }));
  const servers = {
    http: settings.http && parseProxyUrl(settings.http.value),
    https: settings.https && parseProxyUrl(settings.https.value),
  };
  return {
    ...servers,
    route(url) {
      const { scheme, host, port } = parseTarget(url);
      if ((scheme !== 'http' && scheme !== 'https') || !settings[scheme]) {
        return { via: 'direct', reason: 'no-proxy-set' };
      }
      if (host === 'localhost' || isLoopback(host)) return { via: 'direct', reason: 'loopback' };
      const address = canonicalAddress(host);
      const match = entries.find(({ matches }) => matches(host.toLowerCase(), port, address));
      if (match) return { via: 'direct', reason: 'entry', entry: match.entry };
      const proxy = servers[scheme];
      const setting = settings[scheme].name;
      return proxy ? { via: 'proxy', setting, proxy } : { via: 'unusable-proxy', setting };
    },
  };
}

export type Environment = Record<string, string | undefined>;

/** Upper case wins, and an empty variable counts as unset. */
export function shellVariable(env: Environment, upperCaseName: string): ProxySetting | undefined {
  const name = [upperCaseName, upperCaseName.toLowerCase()].find((candidate) => env[candidate]);
  return name === undefined ? undefined : { name, value: env[name] ?? '' };
}

export function shellProxyRules(env: Environment): ProxyRules {
  const proxy = (name: string): ProxySetting | undefined => {
    const setting = shellVariable(env, name);
    return !setting || setting.value.includes('://')
      ? setting
      : { ...setting, value: `http://${setting.value}` };
  };
  const noProxy = shellVariable(env, 'NO_PROXY')?.value ?? '';
  return createProxyRules({ http: proxy('HTTP_PROXY'), https: proxy('HTTPS_PROXY') }, noProxy);
}
