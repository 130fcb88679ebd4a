// Finds the load balancer's addresses, from the config's VIPs or from DNS.
import type { Cause, Connection, Context, Finding } from '../../../src/built-in.js';
import { isClusterFamily } from '../../../src/cluster/families.js';
import { clusterPortsOf, type ClusterPort } from '../../../src/cluster/haproxy/cluster-ports.js';
import type { HaproxyFile } from '../../../src/formats/haproxy/types.js';
import { leadsToSelf } from '../../../src/util/addresses.js';
import { contradicts, missesIn, skipIfNotLookedUp } from '../dns.js';

export interface BalancerAddresses {
  addresses: string[];
  /** The DNS finding that would explain a missing or uncertain address. */
  record: Cause;
  /** Addresses that come from the hosts file, or that the settings or a DNS server contradict. */
  uncertain: string[];
  /** The finding to report when there are no addresses because no DNS server was asked. */
  unasked?: Finding;
}

function recordKindOf({ kind }: Connection): 'api' | 'api-int' | 'apps' {
  if (kind === 'ingress') return 'apps';
  return kind === 'api' ? 'api' : 'api-int';
}

export async function balancerAddresses(
  context: Context,
  connection: Connection,
): Promise<BalancerAddresses> {
  const { cluster, flows, probes } = context;
  const kind = recordKindOf(connection);
  const record: Cause = { check: `dns.${kind}`, target: connection.host };
  const vips = cluster.vips[kind === 'apps' ? 'ingress' : 'api'].map(({ address }) => address);
  if (vips.length > 0) return { addresses: vips, record, uncertain: [] };

  const { hostname } = new URL(connection.url);
  const { addresses: all, answers, hostsFile } = await probes[connection.from].resolve(hostname);
  const addresses = all.filter(
    (address) => !leadsToSelf(address) && isClusterFamily(context.cluster, address),
  );
  const expected = flows.names.find((name) => name.kind === kind)?.addresses ?? [];
  const sources = [expected, ...answers.map(({ values }) => values)];
  const isUncertain = (address: string): boolean =>
    hostsFile.length > 0 || sources.some((source) => contradicts(source, address));
  const unasked =
    all.length + missesIn(answers).length === 0 ? skipIfNotLookedUp(connection.target, answers) : undefined;
  return { addresses, record, uncertain: addresses.filter(isUncertain), unasked };
}

/** The file's listeners for this cluster. Addresses that the inputs do not give come from DNS, unless offline. */
export async function clusterPortsIn(context: Context, file: HaproxyFile): Promise<ClusterPort[]> {
  const { flows, cluster, offline } = context;
  const addressesOf = async (record: string, kind: string): Promise<string[] | undefined> => {
    const stated = flows.names.find((name) => name.kind === record)?.addresses;
    const connection = flows.connections.find((each) => each.from === 'node' && each.kind === kind);
    if (offline || !connection || stated?.length) return stated;
    return (await balancerAddresses(context, connection)).addresses;
  };
  const [api, internal, ingress] = await Promise.all([
    addressesOf('api', 'api'),
    addressesOf('api-int', 'machine-config'),
    addressesOf('apps', 'ingress'),
  ]);
  return clusterPortsOf(file, cluster, { api, 'api-int': internal, ingress });
}
