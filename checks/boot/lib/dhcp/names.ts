// Checks the names in the leases and the reservations.
import type { Cluster, Context, Finding } from '../../../../src/built-in.js';
import { isOnlyIn } from '../../../../src/cluster/nodes/known-nodes.js';
import { shortName } from '../../../../src/cluster/nodes/names.js';
import { parseRange } from '../../../../src/util/addresses.js';
import { distinct, groupBy } from '../../../../src/util/lists.js';
import { list } from '../../../shared/words.js';
import type { ExpectedLease } from './expectations.js';
import { commandIfLive, leaseSourceText, RESTART } from './words.js';

export function hostNameTarget({ lease }: ExpectedLease): string {
  return `host name ${lease?.hostName?.value.toLowerCase()}`;
}

/** Twice the masters, and names enough for one set. */
function hasSecondCluster({ replicas }: Cluster, entries: ExpectedLease[]): boolean {
  const names = entries.filter(({ node }) => node.role === 'master').map(hostNameTarget);
  return names.length >= 2 * replicas.controlPlane && distinct(names).length >= replicas.controlPlane;
}

/** The bootstrap machine never registers as a node, so its name may be another's. */
export function sharedHostNames({ cluster }: Context, entries: ExpectedLease[]): Finding[] {
  const own = hasSecondCluster(cluster, entries)
    ? entries.filter(({ node }) => !isOnlyIn(node, 'dhcp'))
    : entries;
  const named = own.filter(({ node, lease }) => node.mac && node.role !== 'bootstrap' && lease?.hostName);
  return [...groupBy(named, hostNameTarget)]
    .filter(([, [first, ...others]]) => others.some(({ node }) => node.mac !== first.node.mac))
    .map(([target, alike]) => {
      const [last = alike[0]] = alike.slice(-1);
      return {
        status: 'problem',
        target,
        code: 'duplicate-name',
        location: last.lease?.hostName?.location,
        message: `${leaseSourceText(last, last.lease?.hostName)} gives the ${target} to ${list(alike.flatMap(({ macs }) => macs))}.`,
        consequence: 'The machines register as one node, and the cluster lacks the others.',
        fix: `Give each host a name of its own. ${RESTART}`,
        reproduce: commandIfLive(last),
      };
    });
}

/** DHCP knows the nodes by name or by MAC, but has all their addresses on another subnet. */
export function onOtherSubnet({ cluster, siteFiles }: Context, entries: ExpectedLease[]): Finding[] {
  const byName = groupBy(siteFiles.dhcp?.reservations ?? [], ({ name = '' }) => shortName(name));
  const strays = entries.flatMap(({ node, label, expected, lease, isStatic }) => {
    const [own] = [...expected, ...node.addresses];
    const namesake = lease ? undefined : byName.get(shortName(label))?.[0];
    const { value: given = namesake?.address, location = namesake?.location } = { ...lease?.address };
    if (isStatic || !own || !given) return [];
    const subnet = cluster.networks.machine.find((each) => each.contains(own)) ?? parseRange(`${own}/24`);
    return subnet?.contains(given) ? [] : [{ label, own, given, location }];
  });
  const [first] = strays;
  if (!first || strays.length < entries.length) return [];
  return [
    {
      status: 'problem',
      target: 'leases',
      code: 'off-network',
      location: first.location,
      message: `DHCP has ${list(strays.map(({ label }) => label))} on another subnet: ${first.label} at ${first.given}, and not at ${first.own}.`,
      uncertainty: "Kernel arguments or an ISO may set the nodes' addresses.",
      fix: `Move the subnet and the reservations to the nodes' network. ${RESTART}`,
    },
  ];
}
