import type { Cause, Context, Connection } from '../../../src/built-in.js';
import { contradicts, isLoopback } from '../../shared/dns.js';
import { isClusterFamily } from '../../dns/lib/record-views.js';

export interface BalancerAddresses {
  addresses: string[];
  /** The DNS finding that would explain a missing or doubted address. */
  record: Cause;
  /** Addresses that some source of truth does not have. */
  doubted: string[];
}

export function whyNoBalancer({ cluster }: Pick<Context, 'cluster'>): string | undefined {
  return {
    user: undefined,
    cluster: 'The cluster brings up its own VIPs.',
    cloud: 'The installer creates the balancers.',
    none: 'A single node needs no balancer.',
  }[cluster.balancer];
}

export async function balancerAddresses(
  context: Context,
  connection: Connection,
): Promise<BalancerAddresses> {
  const { cluster, flows, probes } = context;
  const kind = connection.kind === 'ingress' ? 'apps' : connection.kind === 'api' ? 'api' : 'api-int';
  const record: Cause = { check: `dns.${kind}`, target: connection.host };
  const vips = cluster.vips[kind === 'apps' ? 'ingress' : 'api'].map(({ address }) => address);
  if (vips.length > 0) return { addresses: vips, record, doubted: [] };

  const { hostname } = new URL(connection.url);
  const { addresses: all, answers, hostsFile } = await probes[connection.from].resolve(hostname);
  const addresses = all.filter((address) => !isLoopback(address) && isClusterFamily(context, address));
  const expected = flows.names.find((name) => name.kind === kind)?.addresses ?? [];
  const sources = [expected, ...answers.map(({ values }) => values)];
  const isDoubted = (address: string): boolean =>
    hostsFile.length > 0 || sources.some((source) => contradicts(source, address));
  return { addresses, record, doubted: addresses.filter(isDoubted) };
}
