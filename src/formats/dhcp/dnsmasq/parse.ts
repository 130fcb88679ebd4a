// What dnsmasq gives a client, by its file. The order of choices is that of its src/rfc2131.c.
import { parseRange, toNumber } from '../../../util/addresses.js';
import { groupBy } from '../../../util/lists.js';
import { canonicalMac } from '../../../util/macs.js';
import type { NamedMachine, ReadIncluded, Unresolved } from '../../site-files.js';
import type { DhcpFile, Lease } from '../lease.js';
import {
  agreed,
  firstWord,
  leaseOf,
  networkOf,
  withDoubts,
  type Request,
  type Setting,
} from '../server-files.js';
import { configOf } from './config.js';
import { directivesIn } from './lines.js';
import { lookUpIn } from './names.js';
import { offer } from './offer.js';
import { afterRules, choose, indexByTag, matchesMac, meets, tagDoubt, taggerOf, withTags } from './tags.js';
import type { DhcpHost, DhcpRange, LookUp, MatchedHost, Segment, Server, Tags } from './types.js';

/** Without a netmask, dnsmasq takes its interface's. We take the range's /24, or more, to be on that network. */
function segmentOf(range: DhcpRange): Segment {
  const { first, last, netmask } = range;
  const span = (toNumber(first) ^ toNumber(last)).toString(2).length;
  return {
    ...range,
    network: netmask ? networkOf(first, netmask) : parseRange(`${first}/${32 - Math.max(8, span)}`),
  };
}

/** The latest with this very MAC, and then those with the fewest wildcards. */
function hostsOf({ hostsByMac }: Server, mac: string): MatchedHost[] {
  return [mac, '*']
    .flatMap((key) => hostsByMac.get(key) ?? [])
    .filter((each) => matchesMac(each.mac, mac))
    .sort((one, other) => other.mac.length - one.mac.length)
    .map(({ host }) => host);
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
  const [segments, uncertainties] = segmentsAt(server, addresses, near !== undefined);
  const holding = (host: MatchedHost | undefined): Segment[] => {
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
    uncertainties.push({
      what: 'whether its address is on the network of this range, which gives no netmask',
      location: open.location,
    });
  }
  const byOtherMeans = server.hostsByMac.get('')?.[0]?.host;
  if (!chosen && byOtherMeans) {
    uncertainties.push({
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
  if (!isIgnored && ignore[0]) uncertainties.push(tagDoubt(ignore[0]));
  const usable = isIgnored ? [] : rangesFor(holding(chosen), tags, chosen?.given);
  const leases = usable.map((segment) => offer(server, request, segment, early, chosen));
  const lease = agreed(
    leases,
    'which range serves this client',
    usable[0]?.location ?? { file: '', path: '' },
  );
  return withDoubts(lease, uncertainties);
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

function reservationsOf({ name, given, macs, isIgnored, location }: MatchedHost): NamedMachine[] {
  const address = firstWord(given);
  const mac = macs.map(canonicalMac).find(Boolean);
  // A wildcard or a hardware type is meant.
  const badMac = mac ? undefined : macs.find((each) => !/[*-]/.test(each));
  return isIgnored || !(name ?? address ?? mac)
    ? []
    : [{ name, address, mac, ...(badMac && { badMac }), location }];
}

export function parseDnsmasq(
  text: string,
  file: string,
  readIncluded: ReadIncluded,
  addresses: string[] = [],
): DhcpFile {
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
    addresses,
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
