// Predicts from its file what dnsmasq gives a client. The order of choices is that of its src/rfc2131.c.
import { parseRange, toNumber } from '../../../util/addresses.js';
import { groupBy } from '../../../util/lists.js';
import { canonicalMac } from '../../../util/macs.js';
import type { NamedMachine, ReadIncluded, Unresolved } from '../../site-files.js';
import { isInRange, type DhcpFile, type Lease } from '../lease.js';
import {
  commonLease,
  firstWord,
  leaseForClient,
  networkOf,
  withUncertainties,
  type Request,
  type Setting,
} from '../server-files.js';
import { configOf } from './config.js';
import { lineThatExcludes } from './interfaces.js';
import { directivesIn } from './lines.js';
import { lookUpIn } from './names.js';
import { offerFromRange } from './offer.js';
import {
  applyTagRules,
  chooseByTags,
  indexByTag,
  matchesMac,
  tagsMatch,
  unknownTag,
  taggerOf,
  withTags,
} from './tags.js';
import type {
  DhcpHost,
  DhcpRange,
  NameLookUp,
  ResolvedHost,
  RangeOnNetwork,
  DnsmasqServer,
  Tags,
} from './types.js';

/** Without a netmask, dnsmasq takes its interface's. We assume the range's /24, or a wider network if the range needs one. */
function withNetwork(range: DhcpRange): RangeOnNetwork {
  const { first, last, netmask } = range;
  const span = (toNumber(first) ^ toNumber(last)).toString(2).length;
  return {
    ...range,
    network: netmask ? networkOf(first, netmask) : parseRange(`${first}/${32 - Math.max(8, span)}`),
  };
}

/** The hosts for this MAC: exact matches first, the latest first, and then those with the fewest wildcards. */
function hostsOf({ hostsByMac }: DnsmasqServer, mac: string): ResolvedHost[] {
  return [mac, '*']
    .flatMap((key) => hostsByMac.get(key) ?? [])
    .filter((each) => matchesMac(each.mac, mac))
    .sort((one, other) => other.mac.length - one.mac.length)
    .map(({ host }) => host);
}

/**
 * The ranges on the client's segment, which `near` gives, or else the client's reserved addresses.
 * A client that is far from every range may still be on a range that gives no netmask.
 */
function rangesOnSegment(
  { ranges }: DnsmasqServer,
  hosts: ResolvedHost[],
  near: string | undefined,
): { ranges: RangeOnNetwork[]; uncertainties: Unresolved[] } {
  const addresses = near ? [near] : hosts.flatMap(({ fixedAddress }) => firstWord(fixedAddress) ?? []);
  const found = ranges.filter(({ network }) => addresses.some((address) => network?.contains(address)));
  if (found.length > 0) return { ranges: found, uncertainties: [] };
  const withoutNetmask = ranges.filter(({ netmask }) => !netmask);
  if (addresses.length === 0 || !withoutNetmask[0])
    return { ranges: near === undefined ? ranges : [], uncertainties: [] };
  const what = `whether ${addresses[0]} is on the network of this range, which gives no netmask`;
  return {
    ranges: withoutNetmask.map((each) => ({ ...each, network: parseRange('0.0.0.0/0') })),
    uncertainties: [{ what, location: withoutNetmask[0].location }],
  };
}

/** The ranges whose network holds the host's address. All of them, for a host without an address. */
function rangesHolding(ranges: RangeOnNetwork[], host: ResolvedHost | undefined): RangeOnNetwork[] {
  const address = firstWord(host?.fixedAddress);
  return address ? ranges.filter(({ network }) => network?.contains(address)) : ranges;
}

/** Why a `dhcp-host` may apply to a client for which we found none. */
function uncertaintiesWithoutHost(
  { hostsByMac }: DnsmasqServer,
  hosts: ResolvedHost[],
  ranges: RangeOnNetwork[],
): Unresolved[] {
  const uncertainties: Unresolved[] = [];
  const withoutNetmask = ranges.find(({ netmask }) => !netmask);
  if (hosts.length > 0 && withoutNetmask) {
    const what = 'whether its address is on the network of this range, which gives no netmask';
    uncertainties.push({ what, location: withoutNetmask.location });
  }
  const withoutMac = hostsByMac.get('')?.[0]?.host;
  if (withoutMac) {
    const what = 'a dhcp-host that goes by name or client identifier';
    uncertainties.push({ what, location: withoutMac.location });
  }
  return uncertainties;
}

/** The tags that a client gets from its `dhcp-host`, or from having one only on another network. */
function tagsFromHost(host: ResolvedHost | undefined, hosts: ResolvedHost[]): string[] {
  if (host) return ['known', ...host.sets];
  return hosts.length > 0 ? ['known-othernet'] : [];
}

/** A reserved address uses the dynamic range that holds it, or else a static range. A dynamic address prefers a range with tags. */
function servingRanges(
  ranges: RangeOnNetwork[],
  tags: Tags,
  host: ResolvedHost | undefined,
): RangeOnNetwork[] {
  const address = firstWord(host?.fixedAddress);
  const matching = ranges.filter((each) => tagsMatch(each, tags) !== false);
  const serving = matching.filter(
    ({ kind }) => kind === 'dynamic' || (host?.fixedAddress && kind === 'static'),
  );
  const proxies = matching.filter(({ kind }) => kind === 'proxy');
  if (address) {
    const best =
      serving.findLast((range) => range.kind === 'dynamic' && isInRange(range, address)) ??
      serving.findLast(({ kind }) => kind === 'static') ??
      serving.at(-1);
    return best ? [best] : proxies;
  }
  const tagged = serving.filter((each) => each.needs.length > 0 && tagsMatch(each, tags));
  return [tagged, serving, proxies].find((list) => list.length > 0) ?? [];
}

/** Picks the client's `dhcp-host`, applies `dhcp-ignore`, and then picks the range. */
function answerRequest(server: DnsmasqServer, request: Request, near: string | undefined): Lease | undefined {
  const { config } = server;
  const hosts = hostsOf(server, request.mac);
  const { ranges, uncertainties } = rangesOnSegment(server, hosts, near);
  const requestTags = server.tagsOf(request);
  const hostsOnSegment = hosts.filter((each) => rangesHolding(ranges, each).length > 0);
  const host = chooseByTags(hostsOnSegment, applyTagRules(config, requestTags));
  if (host && 'what' in host) return { unresolved: [host] };
  if (host?.isIgnored) return undefined;
  if (!host) uncertainties.push(...uncertaintiesWithoutHost(server, hosts, ranges));

  const hostTags = withTags(requestTags, tagsFromHost(host, hosts));
  const tags = applyTagRules(config, hostTags);
  if (config.ignores.some((each) => tagsMatch(each, tags)))
    return withUncertainties(undefined, uncertainties);
  const possibleIgnore = config.ignores.find((each) => tagsMatch(each, tags) === null);
  if (possibleIgnore) uncertainties.push(unknownTag(possibleIgnore));

  const serving = servingRanges(rangesHolding(ranges, host), tags, host);
  const leases = serving.map((range) => offerFromRange(server, request, range, hostTags, host));
  const lease = serving[0] && commonLease(leases, 'which range serves this client', serving[0].location);
  return withUncertainties(lease, uncertainties);
}

function addressOf({ address, name, location }: DhcpHost, lookUp: NameLookUp): Setting | undefined {
  if (address) return { words: [address], location };
  return name ? lookUp(name.replace(/\..*/, ''), location) : undefined;
}

function reservationsOf({ name, fixedAddress, macs, isIgnored, location }: ResolvedHost): NamedMachine[] {
  const address = firstWord(fixedAddress);
  const mac = macs.map(canonicalMac).find(Boolean);
  // A wildcard or a hardware type is not a mistake.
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
  const servesNoNetwork = config.ranges.length + unresolved.length === 0;
  if (config.ranges.length === 0) {
    unresolved.push({ what: 'the dhcp-range, which this file lacks', location: { file, path: '' } });
  }
  const lookUp = lookUpIn(config, readIncluded);
  const hosts = config.hosts.map((host) => ({ ...host, fixedAddress: addressOf(host, lookUp) }));
  const keyed = hosts
    .toReversed()
    .flatMap((host) => (host.macs.length > 0 ? host.macs : ['']).map((mac) => ({ mac, host })));
  const server: DnsmasqServer = {
    config,
    addresses,
    ranges: config.ranges.map(withNetwork),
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
    servesNoNetwork,
    tftpLine: config.otherDirectives.get('enable-tftp')?.[0]?.location,
    reservations: hosts.flatMap(reservationsOf),
    dynamicRanges: config.ranges
      .filter(({ kind }) => kind === 'dynamic')
      .map(({ first, last, location }) => ({ first, last, location })),
    lineThatExcludes: (nic) => lineThatExcludes(config, nic),
    leaseFor: (client, near) =>
      leaseForClient(client, (request) => answerRequest(server, request, near), { file, unresolved }),
  };
}
