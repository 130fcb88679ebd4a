// What dnsmasq gives a client, by its file. The order of choices is that of its src/rfc2131.c.
import { isIPv4 } from 'node:net';
import { parseRange, toNumber, type Range } from '../model/addresses.js';
import { groupBy } from '../model/lists.js';
import type { Location } from '../model/location.js';
import { canonicalMac } from '../model/macs.js';
import type { DhcpFile, Lease, NamedMachine, ReadIncluded, Unresolved } from '../model/site-files.js';
import { agreed, leaseFrom, leaseOf, networkOf, OPTION, type Request, type Setting } from './dhcp-leases.js';
import {
  configOf,
  NEXT_SERVER,
  type Config,
  type DhcpHost,
  type DhcpRange,
  type Tagged,
} from './dnsmasq-config.js';
import { directivesIn } from './dnsmasq-lines.js';
import { domainAt, lookUpIn, portOf, type LookUp } from './dnsmasq-names.js';
import {
  afterRules,
  indexByTag,
  matchesMac,
  meets,
  tagDoubt,
  taggerOf,
  withTags,
  type Tags,
} from './dnsmasq-tags.js';

type Host = DhcpHost & { given?: Setting };
type Segment = DhcpRange & { network?: Range };

interface Server {
  config: Config;
  segments: Segment[];
  hostsByMac: Map<string, { mac: string; host: Host }[]>;
  lookUp: LookUp;
  tagsOf: (request: Request) => Tags;
  optionsFor: (tags: Tags) => Config['options'];
  bootsFor: (tags: Tags) => Config['boots'];
}

/** Without a netmask, dnsmasq takes its interface's. We take the range's /24, or more, to be on that network. */
function segmentOf(range: DhcpRange): Segment {
  const { first, last, netmask } = range;
  const span = (toNumber(first) ^ toNumber(last)).toString(2).length;
  return {
    ...range,
    network: netmask ? networkOf(first, netmask) : parseRange(`${first}/${32 - Math.max(8, span)}`),
  };
}

const firstWord = (setting: Setting | undefined): string | undefined =>
  setting && 'words' in setting ? setting.words[0] : undefined;

/** The first entry that the tags meet, where one with tags comes before one without. */
function choose<T extends Tagged>(entries: T[], tags: Tags): T | Unresolved | undefined {
  const entry =
    entries.find((each) => each.needs.length > 0 && meets(each, tags) !== false) ??
    entries.find(({ needs }) => needs.length === 0);
  return entry && meets(entry, tags) === null ? tagDoubt(entry) : entry;
}

/** The latest with this very MAC, and then those with the fewest wildcards. */
function hostsOf({ hostsByMac }: Server, mac: string): Host[] {
  return [mac, '*']
    .flatMap((key) => hostsByMac.get(key) ?? [])
    .filter((each) => matchesMac(each.mac, mac))
    .sort((one, other) => other.mac.length - one.mac.length)
    .map(({ host }) => host);
}

function ownAddress({ plain }: Config, { network }: Segment, location: Location): Setting {
  for (const directive of plain.get('listen-address') ?? []) {
    const address = directive.fields.find((field) => network?.contains(field));
    if (address) return { words: [address], location: directive.location };
  }
  return { what: "dnsmasq's own address, which its file does not give", location };
}

/** `early` are the client's tags without the range's, and an option that those meet comes first. */
function optionsOf(
  server: Server,
  segment: Segment,
  early: Tags,
  tags: Tags,
): (code: number) => Setting | undefined {
  const possible = server.optionsFor(tags).filter((option) => meets(option, tags) !== false);
  return (code) => {
    const all = possible.filter((option) => option.code === code);
    const tagged = all.filter((option) => option.needs.length > 0 && meets(option, early) !== false);
    const option = choose(tagged.length > 0 ? tagged : all, tags);
    if (!option || 'what' in option) return option;
    const { setting } = option;
    if ('what' in setting || !setting.words.includes('0.0.0.0')) return setting;
    const own = ownAddress(server.config, segment, setting.location);
    if ('what' in own) return own;
    return { ...setting, words: setting.words.flatMap((word) => (word === '0.0.0.0' ? own.words : word)) };
  };
}

function bootOf(
  server: Server,
  request: Request,
  segment: Segment,
  tags: Tags,
  option: (code: number) => Setting | undefined,
): { bootFile?: Setting; nextServer?: Setting } {
  const architecture = request.options.get(OPTION.architecture)?.charCodeAt(1);
  const services = server.config.services.filter(
    (each) => each.architecture === architecture && meets(each, tags) !== false,
  );
  const boot = choose(server.bootsFor(tags), tags);
  const [service] = services;
  if (service && (boot || services.length > 1 || /^\d*$/.test(service.file) || !meets(service, tags))) {
    const doubt = { what: 'which entry of the PXE menu is taken', location: service.location };
    return { bootFile: doubt, nextServer: doubt };
  }
  const chosen = service
    ? { ...service, file: service.file.includes('.') ? service.file : `${service.file}.0` }
    : boot;
  if (chosen && 'what' in chosen) return { bootFile: chosen, nextServer: chosen };
  if (!chosen) {
    const bootFile = option(OPTION.bootFile);
    return {
      bootFile,
      nextServer: bootFile && (option(NEXT_SERVER) ?? ownAddress(server.config, segment, bootFile.location)),
    };
  }
  const { file, server: name, location } = chosen;
  const bootFile = { words: [file], location };
  if (name === '' || name === '0.0.0.0')
    return { bootFile, nextServer: ownAddress(server.config, segment, location) };
  return { bootFile, nextServer: isIPv4(name) ? { words: [name], location } : server.lookUp(name, location) };
}

function offer(server: Server, request: Request, segment: Segment, early: Tags, host?: Host): Lease {
  const { config } = server;
  const { kind, netmask, location } = segment;
  const tags = afterRules(config, withTags(early, segment.sets));
  const option = optionsOf(server, segment, afterRules(config, early), tags);
  const boot = bootOf(server, request, segment, tags, option);
  if (kind === 'proxy') {
    const other = { what: 'what the other DHCP server gives, beside this proxy', location };
    const answers =
      request.options.has(OPTION.architecture) &&
      (config.services.length > 0 || config.plain.has('pxe-prompt'));
    const rest = {
      address: other,
      prefix: other,
      hostName: other,
      routers: other,
      nameservers: other,
      searchDomains: other,
      ntpServers: other,
    };
    return answers ? leaseFrom({ ...rest, ...boot }, []) : { unresolved: [other] };
  }
  const own = ownAddress(config, segment, location);
  const name = host?.name?.split('.')[0];
  return leaseFrom(
    {
      address: host?.given,
      prefix:
        option(OPTION.netmask) ??
        (netmask ? { words: [netmask], location } : { what: "the netmask of dnsmasq's interface", location }),
      hostName:
        option(OPTION.hostName) ?? (host && name ? { words: [name], location: host.location } : undefined),
      routers: option(OPTION.routers) ?? own,
      nameservers: option(OPTION.nameservers) ?? (portOf(config) === 53 ? own : undefined),
      searchDomains:
        option(OPTION.search) ??
        option(OPTION.domain) ??
        domainAt(config, firstWord(host?.given) ?? segment.first),
      ntpServers: option(OPTION.ntpServers),
      menuFile: option(OPTION.menuFile),
      pathPrefix: option(OPTION.pathPrefix),
      ...boot,
    },
    [],
  );
}

/** The ranges on the client's segment. Far from every range, it may still be on one that gives no netmask. */
function segmentsAt(
  { segments }: Server,
  addresses: string[],
  isCertain: boolean,
): [Segment[], Unresolved[]] {
  const found = segments.filter(({ network }) => addresses.some((address) => network?.contains(address)));
  if (found.length > 0) return [found, []];
  const open = segments.filter(({ netmask }) => !netmask);
  if (addresses.length === 0 || !open[0]) return [isCertain ? [] : segments, []];
  const what = `whether ${addresses[0]} is on the network of this range, which gives no netmask`;
  return [
    open.map((each) => ({ ...each, network: parseRange('0.0.0.0/0') })),
    [{ what, location: open[0].location }],
  ];
}

function answer(server: Server, request: Request, near: string | undefined): Lease | undefined {
  const { config } = server;
  const declared = hostsOf(server, request.mac);
  const addresses = near ? [near] : declared.flatMap(({ given }) => firstWord(given) ?? []);
  const [segments, doubts] = segmentsAt(server, addresses, near !== undefined);
  const holding = (host: Host | undefined): Segment[] => {
    const address = firstWord(host?.given);
    return address ? segments.filter(({ network }) => network?.contains(address)) : segments;
  };
  const open = segments.find(({ netmask }) => !netmask);
  const own = server.tagsOf(request);
  const chosen = choose(
    declared.filter((host) => holding(host).length > 0),
    afterRules(config, own),
  );
  if (chosen && 'what' in chosen) return { unresolved: [chosen] };
  if (chosen?.isIgnored) return undefined;
  if (!chosen && declared.length > 0 && open) {
    doubts.push({
      what: 'whether its address is on the network of this range, which gives no netmask',
      location: open.location,
    });
  }
  const byOtherMeans = server.hostsByMac.get('')?.[0]?.host;
  if (!chosen && byOtherMeans) {
    doubts.push({
      what: 'a dhcp-host that goes by name or client identifier',
      location: byOtherMeans.location,
    });
  }
  const early = withTags(
    own,
    chosen ? ['known', ...chosen.sets] : declared.length > 0 ? ['known-othernet'] : [],
  );
  const tags = afterRules(config, early);
  const ignore = config.ignores.filter((each) => meets(each, tags) !== false);
  const isIgnored = ignore.some((each) => meets(each, tags));
  doubts.push(...(isIgnored ? [] : ignore.map(tagDoubt)));
  const usable = isIgnored ? [] : rangesFor(holding(chosen), tags, chosen?.given);
  const leases = usable.map((segment) => offer(server, request, segment, early, chosen));
  const lease = agreed(
    leases,
    'which range serves this client',
    usable[0]?.location ?? { file: '', path: '' },
  );
  return doubts.length > 0 ? { ...lease, unresolved: [...(lease?.unresolved ?? []), ...doubts] } : lease;
}

/** A reserved address goes with the range that holds it, else a static one. A dynamic one prefers a range with tags. */
function rangesFor(segments: Segment[], tags: Tags, given: Setting | undefined): Segment[] {
  const address = firstWord(given);
  const fitting = segments.filter((each) => meets(each, tags) !== false);
  const serving = fitting.filter(({ kind }) => kind === 'dynamic' || (given && kind === 'static'));
  const proxies = fitting.filter(({ kind }) => kind === 'proxy');
  if (address) {
    const number = toNumber(address);
    const best =
      serving.findLast(
        ({ kind, first, last }) =>
          kind === 'dynamic' && toNumber(first) <= number && number <= toNumber(last),
      ) ??
      serving.findLast(({ kind }) => kind === 'static') ??
      serving.at(-1);
    return best ? [best] : proxies;
  }
  const tagged = serving.filter((each) => each.needs.length > 0 && meets(each, tags));
  return [tagged, serving, proxies].find((list) => list.length > 0) ?? [];
}

function addressOf({ address, name, location }: DhcpHost, lookUp: LookUp): Setting | undefined {
  if (address) return { words: [address], location };
  return name ? lookUp(name.replace(/\..*/, ''), location) : undefined;
}

function reservationsOf({ name, given, macs, isIgnored, location }: Host): NamedMachine[] {
  const address = firstWord(given);
  const mac = macs.map(canonicalMac).find(Boolean);
  // A wildcard or a hardware type is meant.
  const badMac = mac ? undefined : macs.find((each) => !/[*-]/.test(each));
  return isIgnored || !(name ?? address ?? mac)
    ? []
    : [{ name, address, mac, ...(badMac && { badMac }), location }];
}

export function parseDnsmasq(text: string, file: string, readIncluded: ReadIncluded): DhcpFile {
  const unresolved: Unresolved[] = [];
  const config = configOf(directivesIn(text, file, readIncluded, unresolved), unresolved);
  if (config.ranges.length === 0) {
    unresolved.push({ what: 'the dhcp-range, which this file lacks', location: { file, path: '' } });
  }
  const lookUp = lookUpIn(config, readIncluded);
  const hosts = config.hosts.map((host) => ({ ...host, given: addressOf(host, lookUp) }));
  const keyed = hosts
    .toReversed()
    .flatMap((host) => (host.macs.length > 0 ? host.macs : ['']).map((mac) => ({ mac, host })));
  const server: Server = {
    config,
    segments: config.ranges.map(segmentOf),
    hostsByMac: groupBy(keyed, ({ mac }) => (mac.includes('*') ? '*' : mac)),
    lookUp,
    tagsOf: taggerOf(config),
    optionsFor: indexByTag(config.options),
    bootsFor: indexByTag(config.boots),
  };
  return {
    file,
    unresolved,
    secrets: [],
    reservations: hosts.flatMap(reservationsOf),
    dynamicRanges: config.ranges
      .filter(({ kind }) => kind === 'dynamic')
      .map(({ first, last, location }) => ({ first, last, location })),
    leaseFor: (client, near) =>
      leaseOf(client, (request) => answer(server, request, near), { file, unresolved }),
  };
}
