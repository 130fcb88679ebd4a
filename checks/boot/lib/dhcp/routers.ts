// Checks that the leases give the nodes a default route.
import type { Cluster, Context, Finding } from '../../../../src/built-in.js';
import { parseRange } from '../../../../src/util/addresses.js';
import { isUncertain, type NodeLease } from '../../../shared/dhcp/leases.js';
import { beyondRouter, NEEDS_NO_ROUTER } from '../../../shared/dhcp/routers.js';
import { list } from '../../../shared/words.js';
import type { ExpectedLease } from './expectations.js';
import { commandIfLive, leaseSourceText, RESTART } from './words.js';

/** NetworkManager installs the default route all the same, which is enough on a closed network. */
async function whyNeedless(context: Context, { lease }: NodeLease): Promise<string | undefined> {
  const subnet = parseRange(`${lease?.address?.value}/${lease?.prefix?.value}`);
  if (context.offline || !subnet) return undefined;
  return (await beyondRouter(context, { subnet, nameservers: lease?.nameservers?.value }))
    ? undefined
    : NEEDS_NO_ROUTER;
}

/** Gives one finding for all nodes, since one line usually sets their router. */
async function routerOffSubnet(context: Context, entries: NodeLease[]): Promise<Finding[]> {
  const dynamic = context.siteFiles.dhcp?.dynamicRanges.map(({ first }) => first) ?? [];
  const offSubnet = entries.flatMap((entry) => {
    const { address, prefix, routers } = entry.lease ?? {};
    const own = address?.value ?? entry.offeredAddress;
    const addresses = own ? [own] : dynamic;
    // Some hosting networks hand out a /32 on purpose.
    if (!prefix || prefix.value === 32 || addresses.length === 0) return [];
    const router = routers?.value.find(
      (each) => !addresses.some((near) => parseRange(`${near}/${prefix.value}`)?.contains(each)),
    );
    return router ? [{ entry, routers, router, isDefault: router === routers?.value[0] }] : [];
  });
  const worst = offSubnet.find(({ isDefault }) => isDefault) ?? offSubnet[0];
  if (!worst) return [];
  const { entry, routers, router, isDefault } = worst;
  const labels = offSubnet.filter((each) => each.router === router).map((each) => each.entry.label);
  return [
    {
      status: 'problem',
      target: 'routers',
      code: 'router-off-subnet',
      location: routers?.location,
      message: `${leaseSourceText(entry, routers)} gives ${list(labels)} the router ${router}, which is outside the /${entry.lease?.prefix?.value} subnet of the lease.`,
      consequence: 'The nodes reach nothing beyond their own subnet.',
      survivable: isDefault
        ? await whyNeedless(context, entry)
        : 'The nodes use the first router, which is on their subnet.',
      fix: 'Correct the router or the subnet mask, and restart the DHCP server.',
      reproduce: commandIfLive(entry),
    },
  ];
}

function otherRoute({ method, networks }: Cluster, entries: ExpectedLease[]): string | undefined {
  if (networks.families.includes(6)) return 'The nodes may have a default route over IPv6.';
  const mayOnlyBoot =
    method === 'upi' && entries.every(({ menu, lease }) => menu === 'unread' || !lease?.address);
  return mayOnlyBoot ? 'Kernel arguments that were not seen may name a gateway.' : undefined;
}

function missingRouter({ cluster }: Context, entries: ExpectedLease[]): Finding[] {
  const without = entries.filter(({ lease }) => lease && !lease.routers && !isUncertain(lease, 'routers'));
  const [first] = without;
  if (!first) return [];
  return [
    {
      status: 'problem',
      target: 'routers',
      code: 'no-router',
      location: first.lease?.prefix?.location,
      message: `${leaseSourceText(first, first.lease?.prefix)} gives no router to ${list(without.map(({ label }) => label))}.`,
      consequence:
        "A node with no default route finds no interface for the cluster's network, and never joins.",
      uncertainty: otherRoute(cluster, without),
      fix: `Add option routers in dhcpd, or dhcp-option=option:router in dnsmasq, even on a closed network. ${RESTART}`,
      reproduce: commandIfLive(first),
    },
  ];
}

export async function routerFindings(context: Context, entries: ExpectedLease[]): Promise<Finding[]> {
  return [...missingRouter(context, entries), ...(await routerOffSubnet(context, entries))];
}
