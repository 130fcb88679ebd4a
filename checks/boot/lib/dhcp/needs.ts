// What each node needs of DHCP: which address, and whether something else gives it its network.
import type { Context, Finding, KnownNode } from '../../../../src/built-in.js';
import { shortName } from '../../../../src/cluster/nodes/names.js';
import type { NamedMachine } from '../../../../src/formats/site-files.js';
import { familyOf } from '../../../../src/util/addresses.js';
import { lineOf } from '../../../../src/util/location.js';
import { dnsName } from '../../../../src/util/names.js';
import { bootPathsOf } from '../../../shared/boot/follow-paths.js';
import type { NodeLease } from '../../../shared/dhcp/leases.js';
import { lookUpNode } from '../../../shared/known-addresses.js';

export interface Expectation extends NodeLease {
  /** The IPv4 addresses that it should have one of, if anything says. */
  expected: string[];
  /** Who says so. */
  by: string;
  /** The file's entries for it. */
  reservations: NamedMachine[];
  /** The file has an entry for it or, where its MAC is not known, for its address. */
  isReserved: boolean;
  /** Its boot menu gives it an address, so DHCP only boots it. */
  isStatic?: boolean;
  /** Whether the boot menu that it is offered could be read. Absent where it is offered none. */
  isMenuRead?: boolean;
  /** How many workers the install waits for. */
  workersNeeded: number;
}

/** A mere label is tried only in the cluster's domain, and what a wildcard answers is no record. */
async function recordOf(context: Context, { name, label, location }: KnownNode): Promise<string[]> {
  const { flows, offline, probes, site, cluster } = context;
  const isRequired = flows.names.some(
    (each) => each.kind === 'node' && each.location === location && each.need.node === 'required',
  );
  const guess = dnsName(`${shortName(label)}.${cluster.domain}`);
  if (offline || !isRequired || !(name ?? guess)) return [];
  const own = await (name ? lookUpNode(context, name) : probes.node.resolve(guess ?? ''));
  const sibling = await probes.node.resolve(own.name.replace(/^[^.]+/, site.randomLabel));
  return own.addresses.filter((each) => familyOf(each) === 4 && !sibling.addresses.includes(each));
}

/** Where the settings or the config give the address, `dns.nodes` holds DNS to it. */
export async function withExpectation(
  context: Context,
  entry: NodeLease,
  workersNeeded: number,
): Promise<Expectation> {
  const { node } = entry;
  const reservations = node.sources.filter(({ kind }) => kind === 'dhcp');
  const stated = node.sources.find(
    ({ kind, address }) => ['settings', 'config'].includes(kind) && address && familyOf(address) === 4,
  );
  const expected = stated?.address ? [stated.address] : await recordOf(context, node);
  const own = [...expected, ...node.addresses];
  const isAddressReserved = context.siteFiles.dhcp?.reservations.some(({ address = '' }) =>
    own.includes(address),
  );
  return {
    ...entry,
    workersNeeded,
    reservations,
    expected,
    by: stated ? lineOf(stated.location) : 'DNS',
    isReserved: reservations.length > 0 || Boolean(!node.mac && isAddressReserved),
  };
}

/** Adds what the kernel's arguments say, in every menu entry that a node may start. */
export async function withMenus(context: Context, entries: Expectation[]): Promise<Expectation[]> {
  const followed = context.cluster.method === 'upi' ? await bootPathsOf(context) : [];
  return entries.map((each) => {
    const paths = followed.find(({ label }) => label === each.label)?.paths ?? [];
    const args = paths.flatMap(({ entry }) => entry?.args ?? []);
    if (args.length === 0) return { ...each, isMenuRead: (paths[0] ?? each.lease?.bootFile) && false };
    return {
      ...each,
      isMenuRead: true,
      isStatic: args.every(({ isAllStatic }) => isAllStatic),
      hasNameservers: args.every(({ nameservers }) => nameservers.length > 0),
    };
  });
}

/** False where DHCP knows none of the nodes, as when it only boots them and `ip=` gives their addresses. */
export function addressesTheNodes(entries: Expectation[]): boolean {
  const expected = new Set(entries.flatMap((each) => each.expected));
  return (
    expected.size === 0 ||
    entries.some(({ isReserved, lease }) => isReserved || expected.has(lease?.address?.value ?? ''))
  );
}

/**
 * What lowers the finding on a node that lacks its lease, where `served` have theirs. A site seldom sets
 * one node of a role by hand, and leaves the others to DHCP.
 */
export function excuseFor(
  { cluster: { method } }: Context,
  { node: { role, mac }, workersNeeded }: Expectation,
  served: Expectation[],
): Pick<Finding, 'survivable' | 'uncertainty'> {
  const peers = served.filter(({ node }) => node.role === role).length;
  if (role === 'worker' && peers >= workersNeeded)
    return { survivable: 'The install does not wait for this worker, which may never join.' };
  if (method !== 'upi') return mac ? {} : { uncertainty: 'It may ask with the MAC of another network card.' };
  return peers > 0 ? {} : { uncertainty: 'Kernel arguments or an ISO may set its address.' };
}
