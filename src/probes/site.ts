// Describes the place that the probes leave from, as checks see it in `context.site`.
import type { Cluster } from '../cluster/cluster.js';
import { familyOf, isRoutable, leadsToSelf, parseRange, withoutPrefix } from '../util/addresses.js';
import { distinct } from '../util/lists.js';
import type { DnsSetup } from './dns/setup.js';
import type { Host, LocalHost, ViaHost } from './host.js';
import { memoize } from './memo.js';
import type { Site, VantageProbes } from './types.js';

/** If machineNetwork was left to its default, this host is inside when it shares a subnet with a node or the API. */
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
