// The names that dnsmasq gives out or looks up in its own records while it serves DHCP.
import { isIPv4 } from 'node:net';
import { parseRange, toNumber } from '../../../util/addresses.js';
import type { Location } from '../../../util/location.js';
import type { ReadIncluded } from '../../site-files.js';
import type { Setting } from '../server-files.js';
import type { Config, LookUp } from './types.js';

function recordsOf({ plain }: Config, read: ReadIncluded, from: Location): Map<string, Setting> {
  const records = new Map<string, Setting>();
  const add = (words: string[], location: Location): void => {
    const address = words.find((word) => isIPv4(word));
    for (const name of words.map((word) => word.toLowerCase())) {
      if (address && !records.has(name)) records.set(name, { words: [address], location });
    }
  };
  for (const { fields, location } of plain.get('host-record') ?? []) add(fields, location);
  const added = ['addn-hosts', 'hostsdir'].flatMap((keyword) => plain.get(keyword) ?? []);
  const paths = [
    ...(plain.has('no-hosts') ? [] : ['/etc/hosts']),
    ...added.map(({ fields }) => fields.join()),
  ];
  for (const { file, text } of paths.flatMap((path) => read(path, from) ?? [])) {
    text.split('\n').forEach((line, index) => {
      add(line.replace(/#.*/, '').trim().split(/\s+/), { file, line: index + 1, path: '' });
    });
  }
  return records;
}

/** The hosts files are read only if a name is asked for. Ours may not be the server's, so a miss there proves nothing. */
export function lookUpIn(config: Config, read: ReadIncluded): LookUp {
  const { plain } = config;
  const hasFiles = !plain.has('no-hosts') || plain.has('addn-hosts') || plain.has('hostsdir');
  let records: Map<string, Setting> | undefined;
  return (name, location) => {
    if (!servesDns(config)) return undefined;
    records ??= recordsOf(config, read, location);
    const uncertainty = { what: `whether the hosts files of the DHCP server have ${name}`, location };
    return records.get(name.toLowerCase()) ?? (hasFiles ? uncertainty : undefined);
  };
}

export function dnsPort({ plain }: Config): number {
  return Number(plain.get('port')?.at(-1)?.fields[0] ?? 53);
}

const servesDns = (config: Config): boolean => dnsPort(config) !== 0;

/** A `domain` for a range of addresses comes before the general one. */
export function domainAt({ plain }: Config, address: string): Setting | undefined {
  const domains = (plain.get('domain') ?? []).toReversed();
  for (const { fields, location } of domains) {
    const [name = '', from, to = from] = fields;
    if (!from || !to || from.includes(':')) continue;
    const isSpan = isIPv4(from) && isIPv4(to);
    const network = parseRange(from);
    if (!isSpan && !network) return { what: "a domain for an interface's addresses", location };
    const isInSpan = isSpan && toNumber(from) <= toNumber(address) && toNumber(address) <= toNumber(to);
    if (isInSpan || network?.contains(address)) return { words: [name], location };
  }
  const general = domains.find(({ fields }) => fields.length === 1);
  if (!general) return undefined;
  const { fields: words, location } = general;
  return words[0] === '#'
    ? { what: "the domain in the server's resolv.conf", location }
    : { words, location };
}
