// Works out which DNS servers and search domains the nodes will get, and words that assumption for the report.
import { randomBytes } from 'node:crypto';
import type { Cluster } from '../../cluster/cluster.js';
import type { LeasedDns } from '../../cluster/from-site-files.js';
import { offeredDns, type DhcpSurvey } from '../../cluster/nodes/dhcp.js';
import type { Settings } from '../../config/settings.js';
import { hostPort, parseEndpoint } from '../../util/addresses.js';
import type { Host } from '../host.js';
import type { Nameserver } from '../observations.js';
import type { Site } from '../types.js';
import { resolverOf, type ResolverFile } from './resolver-files.js';

export type DnsSetup = Pick<
  Site,
  'nameservers' | 'nameserversAreAssumed' | 'searchDomains' | 'searchDomainsAreAssumed' | 'randomLabel'
> & { assumption: string };

interface DnsInputs {
  cluster: Cluster;
  settings: Settings;
  leasedDns: LeasedDns;
}

interface NameserverSource {
  addresses: string[];
  /** A clause that says where the addresses come from. */
  origin: string;
}

const TO_OVERRIDE = 'use --nameserver to override';

function toNameservers(texts: string[]): Nameserver[] {
  const servers = texts
    .flatMap((text) => parseEndpoint(text, 53) ?? [])
    .map(({ address, port }) => ({ address, port, label: port === 53 ? address : hostPort(address, port) }));
  return [...new Map(servers.map((server) => [server.label, server])).values()];
}

/** The first input that names any DNS server. */
function nameserverSource(
  { cluster, settings, leasedDns }: DnsInputs,
  dhcp?: DhcpSurvey,
): NameserverSource | undefined {
  const offered = offeredDns(dhcp);
  const offers = `the DHCP server ${offered.servers.join(' or ')} offers${dhcp?.ownMac ? ' this host' : ''}`;
  return [
    { addresses: settings.nameservers ?? [], origin: 'as you named them' },
    {
      addresses: cluster.staticDns.nameservers.map(({ address }) => address),
      origin: 'as their static settings say',
    },
    { addresses: offered.nameservers, origin: `as ${offers} them; ${TO_OVERRIDE}` },
    { addresses: leasedDns.nameservers, origin: `as ${leasedDns.file} gives them; ${TO_OVERRIDE}` },
  ].find(({ addresses }) => addresses.length > 0);
}

/** `domains` is undefined when no input names any. */
function namedSearchDomains(
  { cluster, settings, leasedDns }: DnsInputs,
  dhcp?: DhcpSurvey,
): { domains?: string[]; sentence?: string } {
  if (settings.searchDomains) return { domains: settings.searchDomains };
  const offered = offeredDns(dhcp).searchDomains;
  if (offered.length > 0) {
    return {
      domains: [...cluster.staticDns.searchDomains, ...offered],
      sentence: `They search ${offered.join(', ')}, as DHCP offers.`,
    };
  }
  const domains = [...cluster.staticDns.searchDomains, ...leasedDns.searchDomains];
  return domains.length > 0 ? { domains } : {};
}

function nameserverSentence(
  nameservers: Nameserver[],
  source: NameserverSource | undefined,
  resolver: ResolverFile,
  via?: string,
): string {
  const labels = nameservers.map(({ label }) => label);
  const list = labels.join(', ');
  if (!source)
    return `Nodes use the DNS servers in ${via ?? 'this host'}'s ${resolver.path} (${list || 'none'}); ${TO_OVERRIDE}.`;
  const own = resolver.nameservers;
  const viaUsesOthers =
    via !== undefined && own.length > 0 && own.toSorted().join() !== labels.toSorted().join();
  const although = viaUsesOthers ? `, although ${via} itself uses ${own.join(', ')}` : '';
  return `Nodes use the DNS servers ${list}, ${source.origin}${although}.`;
}

/** What no input names is taken from the resolv.conf of `host`, which is the `--via` host if `via` names one. */
export function findDnsSetup(inputs: DnsInputs, host: Host, via?: string, dhcp?: DhcpSurvey): DnsSetup {
  const resolver = resolverOf(host);
  const source = nameserverSource(inputs, dhcp);
  const nameservers = toNameservers(source?.addresses ?? resolver.nameservers);
  const search = namedSearchDomains(inputs, dhcp);
  const sentence = nameserverSentence(nameservers, source, resolver, via);
  return {
    nameservers,
    nameserversAreAssumed: !source,
    searchDomains: search.domains ?? resolver.searchDomains,
    searchDomainsAreAssumed: !search.domains,
    randomLabel: `preflight-${randomBytes(4).toString('hex')}`,
    assumption: search.sentence ? `${sentence} ${search.sentence}` : sentence,
  };
}
