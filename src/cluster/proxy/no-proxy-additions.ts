// What must bypass the proxy. `plan` and proxy.no-proxy both print the line that this works out.
import { hostPort } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import type { Cluster } from '../cluster.js';
import type { Connection, Flows } from '../flows/flows.js';
import { correctedNoProxyLine } from './no-proxy-line.js';

const ON_SITE: Connection['kind'][] = ['api', 'api-int', 'ingress', 'vcenter', 'prism', 'bmc', 'mirror'];

/** By either scheme, since nodes use both http and https between each other. */
export function isProxied({ proxy }: Cluster, host: string): boolean {
  return ['https', 'http'].some(
    (scheme) => proxy?.route(`${scheme}://${hostPort(host, 443)}`).via === 'proxy',
  );
}

/** The node addresses and VIPs that would go to the proxy. With no valid machine network they all would, so none is named. */
export function proxiedAddresses(cluster: Cluster): string[] {
  const { nodes, vips, networks } = cluster;
  if (networks.machine.length === 0) return [];
  const known = [
    ...nodes.flatMap(({ addresses }) => addresses),
    ...[...vips.api, ...vips.ingress].map(({ address }) => address),
  ];
  return distinct(known).filter((address) => isProxied(cluster, address));
}

/** The nodes' connections to servers on the site that would go to the proxy. */
export function proxiedOnSite({ connections }: Flows): Connection[] {
  return connections.filter(
    ({ kind, from, route }) => ON_SITE.includes(kind) && from === 'node' && route.via !== 'direct',
  );
}

export function proxiedProvisioning(cluster: Cluster): Cluster['networks']['provisioning'] {
  const { provisioning } = cluster.networks;
  return provisioning && isProxied(cluster, provisioning.first) ? provisioning : undefined;
}

/** `discovered` are proxied hosts that no input names, such as ESXi hosts. */
export function suggestedNoProxyLine(cluster: Cluster, flows: Flows, discovered: string[] = []): string {
  const ownDomain = `.${cluster.domain}`;
  const provisioning = proxiedProvisioning(cluster);
  return correctedNoProxyLine(cluster.config.proxy?.noProxy, [
    ...proxiedAddresses(cluster),
    ...proxiedOnSite(flows).map(({ host }) => (host.endsWith(ownDomain) ? ownDomain : host)),
    ...(provisioning ? [provisioning.cidr] : []),
    ...discovered,
  ]);
}
