// Checks that the dynamic ranges are large enough, and do not hold the API's or the ingress's address.
import type { Context, Finding } from '../../../../src/built-in.js';
import { leaseDemand } from '../../../../src/cluster/nodes/dhcp.js';
import { isInRange, type DhcpFile, type DynamicRange } from '../../../../src/formats/dhcp/lease.js';
import { familyOf, parseRange, toNumber, type Range } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { isUncertain, unreservedMac, UNKNOWN_MAC, type NodeLease } from '../../../shared/dhcp/leases.js';
import { passed } from '../../../shared/findings.js';
import { INSTALL_TIMES_OUT, NUTANIX_UNCERTAINTY, RESTART } from './words.js';

/** The IPv4 addresses of the API and the ingress. */
async function clusterAddresses({ flows, probes, site, offline }: Context): Promise<string[]> {
  const records = flows.names.filter(({ kind }) => kind !== 'node');
  const all = await Promise.all(
    records.map(async ({ name = '', addresses }) =>
      addresses.length > 0 || offline
        ? addresses
        : (await probes.node.resolve(name.replace('*', site.randomLabel))).addresses,
    ),
  );
  return distinct(all.flat()).filter((address) => familyOf(address) === 4);
}

/** The dynamic range from which the server would give this address to an unknown machine. */
function rangeHandingOut({ siteFiles, site }: Context, address: string): DynamicRange | undefined {
  const file = siteFiles.dhcp;
  if (!file || site.isOwnAddress(address)) return undefined;
  if (file.reservations.some((each) => each.address === address)) return undefined;
  if (!file.leaseFor({ mac: UNKNOWN_MAC, as: 'system' }, address)) return undefined;
  return file.dynamicRanges.find((range) => isInRange(range, address));
}

/** Both daemons ping an address before they offer it. A load balancer answers the ping, but a VIP does not exist yet. */
export async function inDynamicRange(context: Context, entries: NodeLease[]): Promise<Finding[]> {
  const { balancer } = context.cluster;
  const isVip = balancer === 'cluster';
  const addresses = balancer === 'none' ? [] : await clusterAddresses(context);
  return addresses.flatMap((address): Finding[] => {
    const range = rangeHandingOut(context, address);
    const offeredTo = isVip
      ? entries.find(({ lease }) => lease?.address?.value === address && !lease.address.location)
      : undefined;
    const problem = range
      ? `is in the dynamic range ${range.first} to ${range.last} (${lineOf(range.location)})`
      : offeredTo && `is offered to ${offeredTo.label} by ${offeredTo.server}`;
    if (!problem) return [];
    return [
      {
        status: 'problem',
        target: address,
        code: 'in-dynamic-range',
        location: range?.location,
        message: `${isVip ? 'The VIP' : "The load balancer's address"} ${address} ${problem}.`,
        consequence:
          'Another machine may be given that address, and the API or the ingress then works only some of the time.',
        survivable: isVip
          ? undefined
          : 'The address is safe while the load balancer answers a ping. When it does not, another machine may be given the address.',
        fix: 'Narrow the range so that it leaves this address out, and restart the DHCP server.',
      },
    ];
  });
}

/** How many unreserved addresses the ranges have on these networks, counted no further than `enough`. */
function countFree(ranges: DynamicRange[], networks: Range[], reserved: Set<bigint>, enough: number): number {
  const free = new Set<bigint>();
  for (const { first, last } of ranges) {
    for (const network of networks) {
      const [from, to] = [toNumber(first), toNumber(last)];
      const start = toNumber(network.first);
      const end = start + (1n << BigInt(32 - network.prefix));
      for (let at = from > start ? from : start; at <= to && at < end && free.size < enough; at++)
        if (!reserved.has(at)) free.add(at);
    }
  }
  return free.size;
}

function counted(count: number, one: string, many: string): string {
  return `${count === 0 ? 'no' : count} ${count > 1 ? many : one}`;
}

/** The IPv4 machine networks, or all of IPv4 if the config gives no machine network. */
function machineNetworks({ cluster }: Context): Range[] {
  const { machine, machineIsDefault } = cluster.networks;
  if (!machineIsDefault) return machine.filter(({ family }) => family === 4);
  const everything = parseRange('0.0.0.0/0');
  return everything ? [everything] : [];
}

interface Shortage {
  available: number;
  needed: number;
  /** Only the machines that cannot have a reservation were counted, and only the ranges that serve them. */
  isForUnknownMacs: boolean;
}

function findShortage(context: Context, file: DhcpFile): Shortage | undefined {
  const { machines, withGeneratedMac } = leaseDemand(context);
  const networks = machineNetworks(context);
  const reserved = new Set(
    file.reservations.flatMap(({ address = '' }) =>
      networks.some((each) => each.contains(address)) ? toNumber(address) : [],
    ),
  );
  const unknownClient = { mac: unreservedMac(context.cluster), as: 'system' } as const;
  const openRanges = file.dynamicRanges.filter(({ first }) => file.leaseFor(unknownClient, first));
  const forUnknownMacs = countFree(openRanges, networks, reserved, withGeneratedMac);
  if (forUnknownMacs < withGeneratedMac)
    return { available: forUnknownMacs, needed: withGeneratedMac, isForUnknownMacs: true };
  const forAll = countFree(file.dynamicRanges, networks, reserved, machines) + reserved.size;
  return forAll < machines ? { available: forAll, needed: machines, isForUnknownMacs: false } : undefined;
}

function describeShortage(
  context: Context,
  file: DhcpFile,
  shortage: Shortage,
): Pick<Finding, 'message' | 'fix'> {
  const { available, needed, isForUnknownMacs } = shortage;
  const { machines, hasBootstrap } = leaseDemand(context);
  const supply = `${file.file} has ${counted(available, 'address', 'addresses')} in the machine network`;
  const demand = `the install needs ${needed}${hasBootstrap ? ', including one for the bootstrap machine' : ''}`;
  if (!isForUnknownMacs)
    return {
      message: `${supply}, but ${demand}.`,
      fix: `Add a dynamic range or widen it, or reserve each host's address. ${RESTART}`,
    };
  return {
    message: `${supply} for unknown MACs, but ${needed < machines ? 'the bootstrap machine needs one' : demand}.`,
    fix: `Add a dynamic range or widen it, and let it serve unknown clients. ${RESTART}`,
  };
}

/** Other machines' leases are not in the file, so ranges that pass may still be used up. */
export function rangeSizeFindings(context: Context): Finding[] {
  const { cluster, siteFiles } = context;
  const { machines } = leaseDemand(context);
  const file = siteFiles.dhcp;
  if (!file || machines === 0) return [];
  const shortage = findShortage(context, file);
  if (!shortage)
    return [
      passed('range', `${file.file} has enough addresses for ${counted(machines, 'machine', 'machines')}.`),
    ];
  const networks = machineNetworks(context);
  const range = file.dynamicRanges.find(({ first, last }) =>
    networks.some((each) => each.contains(first) || each.contains(last)),
  );
  // The range may be in an include that was not read, or on the real server if this one is only a proxy.
  const lease = file.leaseFor({ mac: unreservedMac(cluster), as: 'system' }, networks[0]?.first);
  if (!range && isUncertain(lease, 'address')) return [];
  const uncertainties = [];
  if (cluster.platform === 'nutanix') uncertainties.push(NUTANIX_UNCERTAINTY);
  if (file.unresolved[0]) uncertainties.push(`More addresses may come from ${file.unresolved[0].what}.`);
  return [
    {
      status: 'problem',
      target: 'range',
      code: 'small-range',
      location: range?.location,
      ...describeShortage(context, file, shortage),
      uncertainty: uncertainties.join(' ') || undefined,
      consequence: INSTALL_TIMES_OUT,
    },
  ];
}
