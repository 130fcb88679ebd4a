// Why a noProxy entry that looks right does not match, and where other clients would choose another route than Go.
import { canonicalAddress, parseRange } from '../../util/addresses.js';
import { parseTarget, type Environment, type Route } from './rules.js';

/** For an entry that names the host or a parent domain of it. */
function whyDomainFails(entry: string, name: string, host: string): string | undefined {
  if (entry.includes('://')) return 'is a URL, and only the host may be written';
  if (/^\*[^.]/.test(name)) return 'has a * without a dot after it, which matches nothing';
  if (name.endsWith('.') !== host.endsWith('.')) return 'differs in the final dot, which counts';
  return undefined;
}

/** Undefined when the entry does not even look as if it should match. */
function whyEntryFails(entry: string, host: string, port: string): string | undefined {
  const [, name = entry, entryPort] = /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (canonicalAddress(host) && !canonicalAddress(name))
    return host.startsWith(name.replace(/\*$/, ''))
      ? 'is read as a domain, and a domain never matches an address: write a CIDR'
      : undefined;
  // Without a scheme, a leading "*." and a final dot or slash.
  const domain = name.replace(/^\w+:\/\/|^\*?\.?|[./]$/g, '');
  if (`.${host.replace(/\.$/, '')}`.endsWith(`.${domain}`)) {
    if (entryPort && entryPort !== port) return `covers only port ${entryPort}`;
    const reason = whyDomainFails(entry, name, host);
    if (reason) return reason;
  }
  if (host === domain) return 'begins with a dot, so it covers only the names below it';
  return domain !== '' && host.endsWith(domain) ? 'matches only whole labels' : undefined;
}

export function explainNearMisses(url: string, entries: string[]): string[] {
  const { host, port } = parseTarget(url);
  const isRange = (entry: string): boolean => parseRange(entry) !== undefined;
  const names = entries
    .filter((entry) => !isRange(entry))
    .flatMap((entry) => {
      const reason = whyEntryFails(entry.toLowerCase(), host.toLowerCase(), port);
      return reason ? [`"${entry}" ${reason}.`] : [];
    });
  const ranges = canonicalAddress(host) ? [] : entries.filter(isRange);
  return [
    ...names,
    ...(ranges.length > 0
      ? [`A CIDR (${ranges.join(', ')}) never matches a name, wherever that name points.`]
      : []),
  ];
}

/** A common HTTP client, and how it reads the proxy variables. */
interface Client {
  name: string;
  /** The variables that it reads for a scheme, in order. */
  variables(scheme: string): string[];
  matches(entry: string, host: string, port: string): boolean;
}

function isInDomain(entry: string, host: string): boolean {
  return `.${host}`.endsWith(`.${entry.replace(/^\./, '')}`);
}

function isInRange(entry: string, host: string): boolean {
  return parseRange(entry)?.contains(host) ?? false;
}

const bothCases = (scheme: string): string[] => [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`];
const curlVariables = (scheme: string): string[] => [
  ...(scheme === 'http' ? ['http_proxy'] : bothCases(scheme)),
  ...bothCases('all'),
];
const urllibMatches: Client['matches'] = (entry, host, port) =>
  isInDomain(entry, host) || isInDomain(entry, `${host}:${port}`);

const CLIENTS: Client[] = [
  { name: 'curl before 7.86 (RHEL 8 and 9)', variables: curlVariables, matches: isInDomain },
  {
    name: 'curl from 7.86',
    variables: curlVariables,
    matches: (entry, host) => isInDomain(entry, host) || isInRange(entry, host),
  },
  { name: "Python's urllib", variables: bothCases, matches: urllibMatches },
  {
    name: "Python's requests",
    variables: (scheme) => [...bothCases(scheme), ...bothCases('all')],
    matches: (entry, host, port) =>
      urllibMatches(entry, host, port) ||
      host.endsWith(entry) ||
      (!host.includes(':') && isInRange(entry, host)),
  },
];

/** The clients that would go direct where Go uses the proxy, or the reverse. */
export function clientsThatDiffer(url: string, env: Environment, route: Route): string[] {
  const { scheme, host, port } = parseTarget(url);
  const noProxy = (env.no_proxy || env.NO_PROXY || '').toLowerCase();
  const entries = noProxy
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);
  const goesDirect = (client: Client): boolean =>
    !client.variables(scheme).some((name) => env[name]) ||
    noProxy === '*' ||
    entries.some((entry) => client.matches(entry, host.toLowerCase(), port));
  return CLIENTS.filter((client) => goesDirect(client) !== (route.via === 'direct')).map(({ name }) => name);
}
