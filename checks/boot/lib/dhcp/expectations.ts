// What each node needs from DHCP: which address, and whether its boot menu sets up the network instead.
import type { Context, Finding, KnownNode } from '../../../../src/built-in.js';
import { shortName } from '../../../../src/cluster/nodes/names.js';
import type { NamedMachine } from '../../../../src/formats/site-files.js';
import { familyOf } from '../../../../src/util/addresses.js';
import { lineOf } from '../../../../src/util/location.js';
import { dnsName } from '../../../../src/util/names.js';
import { bootPathsOf } from '../../../shared/boot/follow-paths.js';
import type { NodeLease } from '../../../shared/dhcp/leases.js';
import { nodesWithOwnNames } from '../../../shared/dhcp/own-names.js';
import { lookUpNode } from '../../../shared/known-addresses.js';

export interface ExpectedLease extends NodeLease {
  /** The node should get one of these IPv4 addresses. Empty when no input says which. */
  expected: string[];
  /** Where `expected` comes from: a file and line, or `DNS`. */
  expectedBy: string;
  /** The DHCP file's reservations for the node. */
  reservations: NamedMachine[];
  /** The file has a reservation for the node or, if the node's MAC is not known, for its address. */
  isReserved: boolean;
  /** The boot menu gives the node an address, so DHCP only boots the node. */
  isStatic?: boolean;
  /** Whether the node's boot menu could be read. Absent when DHCP offers no boot file. */
  menu?: 'read' | 'unread';
  /** Every menu entry that the node may start installs the node's role. */
  installsOwnRole?: boolean;
  /** The node has a name to join under, even at an address that DNS does not expect. */
  hasOwnName?: boolean;
  /** How many workers the install waits for. */
  workersNeeded: number;
}

/** The node's addresses in DNS, without a wildcard's. A node without a host name is tried by its label, in the cluster's domain. */
async function addressesInDns(context: Context, { name, label, location }: KnownNode): Promise<string[]> {
  const { flows, offline, probes, site, cluster } = context;
  const isRequired = flows.names.some(
    (each) => each.kind === 'node' && each.location === location && each.need.node === 'required',
  );
  const guess = dnsName(`${shortName(label)}.${cluster.domain}`);
  if (offline || !isRequired || !(name ?? guess)) return [];
  const own = await (name ? lookUpNode(context, name) : probes.node.resolve(guess ?? ''));
  const wildcard = await probes.node.resolve(own.name.replace(/^[^.]+/, site.randomLabel));
  return own.addresses.filter((each) => familyOf(each) === 4 && !wildcard.addresses.includes(each));
}

/** An address in the settings or the config comes before DNS. `dns.nodes` checks that DNS agrees with it. */
export async function withExpectation(
  context: Context,
  entry: NodeLease,
  workersNeeded: number,
): Promise<ExpectedLease> {
  const { node } = entry;
  const reservations = node.sources.filter(({ kind }) => kind === 'dhcp');
  const stated = node.sources.find(
    ({ kind, address }) => ['settings', 'config'].includes(kind) && address && familyOf(address) === 4,
  );
  const expected = stated?.address ? [stated.address] : await addressesInDns(context, node);
  const own = [...expected, ...node.addresses];
  const isAddressReserved = context.siteFiles.dhcp?.reservations.some(({ address = '' }) =>
    own.includes(address),
  );
  return {
    ...entry,
    workersNeeded,
    reservations,
    expected,
    expectedBy: stated ? lineOf(stated.location) : 'DNS',
    isReserved: reservations.length > 0 || Boolean(!node.mac && isAddressReserved),
  };
}

/** Adds what the kernel arguments set. That counts only if every menu entry that the node may start sets it. */
export async function withMenus(context: Context, entries: ExpectedLease[]): Promise<ExpectedLease[]> {
  const followed = context.cluster.method === 'upi' ? await bootPathsOf(context) : [];
  return entries.map((each): ExpectedLease => {
    const paths = followed.find(({ label }) => label === each.label)?.paths ?? [];
    const args = paths.flatMap(({ entry }) => entry?.args ?? []);
    const hasMenu = paths.length > 0 || each.lease?.bootFile !== undefined;
    if (args.length === 0) return { ...each, menu: hasMenu ? 'unread' : undefined };
    return {
      ...each,
      menu: 'read',
      installsOwnRole: paths.every(({ entry }) => !entry || entry.role === each.node.role),
      isStatic: args.every(({ isAllStatic }) => isAllStatic),
      hasNameservers: args.every(({ nameservers }) => nameservers.length > 0),
    };
  });
}

export async function withNames(context: Context, entries: ExpectedLease[]): Promise<ExpectedLease[]> {
  const named = await nodesWithOwnNames(context);
  return entries.map((each) => ({ ...each, hasOwnName: named.has(each.label) }));
}

/** False where DHCP knows none of the nodes, as when it only boots them and `ip=` gives their addresses. */
export function givesNodeAddresses(entries: ExpectedLease[]): boolean {
  const expected = new Set(entries.flatMap((each) => each.expected));
  return (
    expected.size === 0 ||
    entries.some(({ isReserved, lease }) => isReserved || expected.has(lease?.address?.value ?? ''))
  );
}

/**
 * What makes a node's missing lease less severe. `served` are the nodes that do have their leases. If one of
 * them has the same role, this node is unlikely to be static: sites seldom mix DHCP and static addresses in one role.
 */
export function mitigationFor(
  { cluster: { method } }: Context,
  { node: { role, mac }, workersNeeded }: ExpectedLease,
  served: ExpectedLease[],
): Pick<Finding, 'survivable' | 'uncertainty'> {
  const peers = served.filter(({ node }) => node.role === role).length;
  if (role === 'worker' && peers >= workersNeeded)
    return { survivable: 'The install does not wait for this worker, which may never join.' };
  if (method !== 'upi')
    return mac ? {} : { uncertainty: 'The node may ask with the MAC of another network card.' };
  return peers > 0 ? {} : { uncertainty: 'Kernel arguments or an ISO may set its address.' };
}
