// Helps vip.free and the net checks to read the neighbour table: the gateways, and whether an answer is proxy ARP.
import type { Context, LocatedAddress, Neighbour, Range } from '../../src/built-in.js';
import { configuredHosts, linkNamed } from '../../src/cluster/nodes/host-networks.js';
import { defaultRoutes, liveAddresses } from '../../src/cluster/nodes/nmstate.js';
import { addressAt } from '../../src/cluster/sources.js';
import { addressIn, isNetworkOrBroadcast } from '../../src/util/addresses.js';
import { distinct } from '../../src/util/lists.js';
import { nodesWithAddresses, vipsWithDefaults } from './known-addresses.js';

/** How many of the cluster's addresses are compared, to see whether one MAC answers for them all. */
const MOST_COMPARED = 8;
/** One machine of an earlier cluster may hold both VIPs and its own address. A MAC with four addresses is a proxy. */
const ADDRESSES_OF_A_PROXY = 4;
/** Offsets in a subnet that few sites use. A negative offset counts from the end. */
const SPARE_OFFSETS = [-11n, -19n, 3n, 5n];
const BOOTSTRAP_GATEWAY = 'platform.baremetal.bootstrapExternalStaticGateway';

/** The host that the nodes' probes leave from. */
export function vantageName({ site, onNode }: Context): string {
  return onNode?.node.label ?? site.via?.name ?? 'this host';
}

export const NEIGHBOUR_CACHE_NOTE = 'The neighbour table remembers an answer for up to 45 seconds.';

/** A command that waits until a stale entry has expired, and prints the fresh entry. */
export function neighbourCommand(address: string): string {
  return `ping -c 9 -w 9 ${address} >/dev/null; ip neigh show ${address}`;
}

/** The static hosts' gateways, each once. A gateway that its host cannot use is left for config.nmstate to report. */
export function staticGateways(context: Context): LocatedAddress[] {
  const { value, locate } = context.install;
  const ofHosts = configuredHosts(context).flatMap((host) =>
    defaultRoutes(host).flatMap(({ gateway, link: name }) => {
      const link = linkNamed(host, name);
      if (!gateway || !link) return [];
      const hop = gateway.address;
      const fits = liveAddresses([link]).some(
        ({ address, subnet }) =>
          address !== hop &&
          (hop.startsWith('fe80:') || (subnet?.contains(hop) && !isNetworkOrBroadcast(subnet, hop))),
      );
      return fits ? [gateway] : [];
    }),
  );
  const bootstrap = value.platform?.baremetal?.bootstrapExternalStaticGateway;
  const all = [...ofHosts, ...addressAt(bootstrap, locate(BOOTSTRAP_GATEWAY))];
  return all.filter((each, index) => all.findIndex(({ address }) => address === each.address) === index);
}

async function futureAddresses(context: Context): Promise<string[]> {
  const [{ api, ingress }, nodes] = await Promise.all([
    vipsWithDefaults(context),
    nodesWithAddresses(context),
  ]);
  const vips = context.cluster.balancer === 'cluster' ? [...api, ...ingress] : [];
  return distinct([...vips.map(({ address }) => address), ...nodes.flatMap(({ addresses }) => addresses)]);
}

function spareAddresses(subnet: Range, taken: string[]): string[] {
  return SPARE_OFFSETS.map((offset) => addressIn(subnet, offset))
    .filter((address) => subnet.contains(address) && !taken.includes(address))
    .slice(0, 2);
}

/** Whether the answer comes from a router that answers for every address (proxy ARP), and so proves nothing. */
export async function isProxyArp(context: Context, { address, mac }: Neighbour): Promise<boolean> {
  const { segment } = context.probes;
  const subnet = segment.subnetOf(address);
  if (!subnet) return false;
  const future = await futureAddresses(context);
  const compared = future.filter((each) => subnet.contains(each)).slice(0, MOST_COMPARED);
  const gateways = [...staticGateways(context).map((each) => each.address), ...(await segment.routers())];
  // Linux delays a proxy's answer by up to 0.8 s, so the quick wait would take it for silence.
  const [others, routers] = await Promise.all([
    segment.neighbours(compared, 'brief'),
    segment.neighbours(gateways, 'quick'),
  ]);
  const countSameMac = (seen: Neighbour[]): number => seen.filter((each) => each.mac === mac).length;
  if (countSameMac(others) >= ADDRESSES_OF_A_PROXY) return true;
  // A proxy would have answered for every address.
  if (others.some(({ outcome }) => outcome === 'silent')) return false;
  if (countSameMac(routers) > 0) return true;
  return (
    countSameMac(await segment.neighbours(spareAddresses(subnet, [...future, ...gateways]), 'brief')) > 0
  );
}
