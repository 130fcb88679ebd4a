// The names that dnsmasq gives out or looks up in its own records while it serves DHCP.
import { isIPv4 } from 'node:net';
import { parseRange } from '../../../util/addresses.js';
import type { Location } from '../../../util/location.js';
import type { ReadIncluded } from '../../site-files.js';
import { isInRange } from '../lease.js';
import type { Setting } from '../server-files.js';
import type { Directive } from './lines.js';
import type { DnsmasqConfig, NameLookUp } from './types.js';

function recordsOf(
  { otherDirectives }: DnsmasqConfig,
  read: ReadIncluded,
  from: Location,
): Map<string, Setting> {
  const records = new Map<string, Setting>();
  const add = (words: string[], location: Location): void => {
    const address = words.find((word) => isIPv4(word));
    for (const name of words.map((word) => word.toLowerCase())) {
      if (address && !records.has(name)) records.set(name, { words: [address], location });
    }
  };
  for (const { fields, location } of otherDirectives.get('host-record') ?? []) add(fields, location);
  const added = ['addn-hosts', 'hostsdir'].flatMap((keyword) => otherDirectives.get(keyword) ?? []);
  const paths = [
    ...(otherDirectives.has('no-hosts') ? [] : ['/etc/hosts']),
    ...added.map(({ fields }) => fields.join()),
  ];
  for (const { file, text } of paths.flatMap((path) => read(path, from) ?? [])) {
    text.split('\n').forEach((line, index) => {
      add(line.replace(/#.*/, '').trim().split(/\s+/), { file, line: index + 1, path: '' });
    });
  }
  return records;
}

/** The hosts files are read only if a name is asked for. This host's files may not be the server's, so a missing name proves nothing. */
export function lookUpIn(config: DnsmasqConfig, read: ReadIncluded): NameLookUp {
  const { otherDirectives } = config;
  const hasFiles =
    !otherDirectives.has('no-hosts') || otherDirectives.has('addn-hosts') || otherDirectives.has('hostsdir');
  let records: Map<string, Setting> | undefined;
  return (name, location) => {
    if (!servesDns(config)) return undefined;
    records ??= recordsOf(config, read, location);
    const uncertainty = { what: `whether the hosts files of the DHCP server have ${name}`, location };
    return records.get(name.toLowerCase()) ?? (hasFiles ? uncertainty : undefined);
  };
}

export function dnsPort({ otherDirectives }: DnsmasqConfig): number {
  return Number(otherDirectives.get('port')?.at(-1)?.fields[0] ?? 53);
}

const servesDns = (config: DnsmasqConfig): boolean => dnsPort(config) !== 0;

/** The domain of `domain=NAME,FIRST[,LAST]` or `domain=NAME,CIDR`, if that covers the address. */
function rangeDomainAt({ fields, location }: Directive, address: string): Setting | undefined {
  const [name = '', from, to = from] = fields;
  if (!from || !to || from.includes(':')) return undefined;
  const domain = { words: [name], location };
  if (isIPv4(from) && isIPv4(to)) return isInRange({ first: from, last: to }, address) ? domain : undefined;
  const network = parseRange(from);
  if (!network) return { what: "a domain for an interface's addresses", location };
  return network.contains(address) ? domain : undefined;
}

/** A `domain` for a range of addresses comes before the general one. */
export function domainAt({ otherDirectives }: DnsmasqConfig, address: string): Setting | undefined {
  const domains = (otherDirectives.get('domain') ?? []).toReversed();
  for (const directive of domains) {
    const domain = rangeDomainAt(directive, address);
    if (domain) return domain;
  }
  const general = domains.find(({ fields }) => fields.length === 1);
  if (!general) return undefined;
  const { fields: words, location } = general;
  return words[0] === '#'
    ? { what: "the domain in the server's resolv.conf", location }
    : { words, location };
}
