import { randomBytes } from 'node:crypto';
import type { Cluster } from '../cluster/cluster.js';
import type { LeasedDns } from '../cluster/from-site-files.js';
import { offeredDns, type DhcpSurvey } from '../cluster/nodes/dhcp.js';
import type { Settings } from '../config/settings.js';
import {
  familyOf,
  hostPort,
  isRoutable,
  leadsToSelf,
  parseEndpoint,
  parseRange,
  withoutPrefix,
} from '../util/addresses.js';
import { distinct } from '../util/lists.js';
import { resolverOf } from './dns/resolver-files.js';
import type { Host, LocalHost, ViaHost } from './host.js';
import { memoize } from './memo.js';
import type { Nameserver } from './observations.js';
import type { Site, VantageProbes } from './types.js';

export type DnsSetup = Pick<
  Site,
  'nameservers' | 'nameserversAreAssumed' | 'searchDomains' | 'searchDomainsAreAssumed' | 'randomLabel'
> & { assumption: string };

function toNameservers(texts: string[]): Nameserver[] {
  const servers = texts
    .flatMap((text) => parseEndpoint(text, 53) ?? [])
    .map(({ address, port }) => ({ address, port, label: port === 53 ? address : hostPort(address, port) }));
  return [...new Map(servers.map((server) => [server.label, server])).values()];
}

/** Which nameservers and search domains the nodes will get, and on what grounds. */
export function findDnsSetup(
  { cluster, settings, leasedDns }: { cluster: Cluster; settings: Settings; leasedDns: LeasedDns },
  host: Host,
  via?: string,
  dhcp?: DhcpSurvey,
): DnsSetup {
  const offered = offeredDns(dhcp);
  const offers = `the DHCP server ${offered.servers.join(' or ')} offers${dhcp?.ownMac ? ' this host' : ''}`;
  const resolver = resolverOf(host);
  const sources = [
    { texts: settings.nameservers ?? [], origin: 'as you named them' },
    {
      texts: cluster.staticDns.nameservers.map(({ address }) => address),
      origin: 'as their static settings say',
    },
    { texts: offered.nameservers, origin: `as ${offers} them; --nameserver names others` },
    { texts: leasedDns.nameservers, origin: `as ${leasedDns.file} gives them; --nameserver names others` },
  ];
  const named = sources.find(({ texts }) => texts.length > 0);
  const nameservers = toNameservers(named?.texts ?? resolver.nameservers);
  const list = nameservers.map(({ label }) => label).join(', ');
  const own = resolver.nameservers.join(', ');
  const differs =
    via !== undefined &&
    own !== '' &&
    resolver.nameservers.toSorted().join() !==
      nameservers
        .map(({ label }) => label)
        .sort()
        .join();
  const namedSearch = settings.searchDomains ?? [
    ...cluster.staticDns.searchDomains,
    ...(offered.searchDomains.length > 0 ? offered : leasedDns).searchDomains,
  ];
  const searches =
    settings.searchDomains || offered.searchDomains.length === 0
      ? ''
      : ` They search ${offered.searchDomains.join(', ')}, as DHCP offers.`;
  const searchDomainsAreAssumed = !settings.searchDomains && namedSearch.length === 0;
  return {
    nameservers,
    nameserversAreAssumed: !named,
    searchDomains: searchDomainsAreAssumed ? resolver.searchDomains : namedSearch,
    searchDomainsAreAssumed,
    randomLabel: `preflight-${randomBytes(4).toString('hex')}`,
    assumption:
      (named
        ? `Nodes use the nameservers ${list}, ${named.origin}${differs ? `, although ${via} itself uses ${own}` : ''}.`
        : `Nodes use the nameservers in ${via ?? 'this host'}'s ${resolver.path} (${list || 'none'}); --nameserver names others.`) +
      searches,
  };
}

/** Where the machine network was left to default, a subnet shared with a node or the API stands in for it. */
async function isOutside(cluster: Cluster, host: Host, node: VantageProbes): Promise<boolean> {
  const { machine, machineIsDefault } = cluster.networks;
  if (!machineIsDefault) {
    return !host.addresses.some((own) => machine.some((network) => network.contains(withoutPrefix(own))));
  }
  const subnets = host.addresses.flatMap((own) => parseRange(own) ?? []);
  const isNear = (address: string): boolean => subnets.some((subnet) => subnet.contains(address));
  const known = [
    ...cluster.nodes.flatMap(({ addresses }) => addresses),
    ...cluster.vips.api.map((vip) => vip.address),
  ];
  if (known.some(isNear)) return false;
  if (cluster.domain === '' || cluster.balancer === 'cloud') return true;
  return !(await node.resolve(`api.${cluster.domain}`)).addresses.some(isNear);
}

export function describeSite(
  cluster: Cluster,
  dns: DnsSetup,
  { host, via }: { host: LocalHost; via?: ViaHost },
  node: VantageProbes,
): Site & { wasFoundOutside(): boolean } {
  let outside = false;
  const routable = (via ?? host).addresses.map(withoutPrefix).filter(isRoutable);
  return {
    ...dns,
    via: via && { name: via.name, clockAheadMs: via.now() - host.now() },
    families: distinct(routable.map(familyOf)),
    get systemTrustIsKnown() {
      return host.systemRoots() !== undefined;
    },
    isOutside: memoize(async () => {
      outside = !via && (await isOutside(cluster, host, node));
      return outside;
    }),
    isOwnAddress: (address) => leadsToSelf(address) || routable.includes(address),
    canAskOverUdp: !via || via.dialer.relay !== undefined,
    wasFoundOutside: () => outside,
  };
}
