// A node joins under the name in its lease, or else under its PTR record's. It needs no A record for that.
import type { Context } from '../../../src/built-in.js';
import { groupBy } from '../../../src/util/lists.js';
import { leasesOf, type NodeLease } from './leases.js';

async function nameTaken({ probes }: Context, { lease }: NodeLease): Promise<string | undefined> {
  if (lease?.hostName || !lease?.address) return lease?.hostName?.value;
  return (await probes.dns.reverse(lease.address.value)).answers.flatMap(({ values }) => values)[0];
}

/** The labels of the nodes whose leases leave them a name that no other has. The bootstrap machine needs none. */
export async function nodesWithOwnNames(context: Context): Promise<Set<string>> {
  const leases = context.offline ? [] : leasesOf(context, 'system');
  const joining = leases.filter(({ node }) => node.role !== 'bootstrap');
  const named = await Promise.all(
    joining.map(async (each) => ({ ...each, name: (await nameTaken(context, each))?.toLowerCase() })),
  );
  const alone = [...groupBy(named, ({ name = '' }) => name)].flatMap(([name, alike]) =>
    name && alike.length === 1 ? alike : [],
  );
  const bootstrap = leases.filter(({ node }) => node.role === 'bootstrap');
  return new Set([...alone, ...bootstrap].map(({ label }) => label));
}
