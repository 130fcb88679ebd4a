// Reads resolv.conf and /etc/hosts.
import { canonicalAddress, isLoopback } from '../../util/addresses.js';
import type { Host } from '../host.js';

export interface ResolverFile {
  path: string;
  nameservers: string[];
  searchDomains: string[];
}

const RESOLVED_STUBS = ['127.0.0.53', '127.0.0.54'];
// glibc and Go read no more.
const MAX_NAMESERVERS = 3;

function wordsByLine(text: string | undefined): string[][] {
  return (text ?? '').split('\n').map((line) =>
    line
      .replace(/[#;].*/s, '')
      .trim()
      .split(/\s+/),
  );
}

export function readResolverFile(host: Pick<Host, 'systemFile'>, path: string): ResolverFile {
  const lines = wordsByLine(host.systemFile(path));
  const nameservers = lines
    .filter(([keyword]) => keyword === 'nameserver')
    .flatMap(([, address = '']) => canonicalAddress(address) ?? []);
  const [, ...domains] = lines.findLast(([keyword]) => keyword === 'search' || keyword === 'domain') ?? [];
  const searchDomains = domains.map((domain) => domain.toLowerCase().replace(/\.$/, '')).filter(Boolean);
  return { path, nameservers: [...new Set(nameservers)].slice(0, MAX_NAMESERVERS), searchDomains };
}

/** systemd-resolved's stub also answers from this host's /etc/hosts, which nodes lack, so prefer its upstream servers. */
export function resolverOf(host: Host): ResolverFile {
  const own = readResolverFile(host, '/etc/resolv.conf');
  if (own.nameservers.length === 0 || !own.nameservers.every(isLoopback)) return own;
  if (!own.nameservers.some((address) => RESOLVED_STUBS.includes(address))) return own;
  const upstream = readResolverFile(host, '/run/systemd/resolve/resolv.conf');
  return upstream.nameservers.length > 0 ? upstream : own;
}

export function readHostsFile(host: Host): Map<string, string[]> {
  const addressesByName = new Map<string, string[]>();
  for (const [written = '', ...names] of wordsByLine(host.systemFile('/etc/hosts'))) {
    const address = canonicalAddress(written);
    if (address === undefined) continue;
    for (const name of names.map((each) => each.toLowerCase().replace(/\.$/, ''))) {
      addressesByName.set(name, [...new Set([...(addressesByName.get(name) ?? []), address])].sort());
    }
  }
  return addressesByName;
}
