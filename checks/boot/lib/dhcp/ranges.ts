// Whether the dynamic ranges hold the machines that need them, and leave the cluster's own addresses out.
import type { Context, Finding } from '../../../../src/built-in.js';
import { leaseDemand } from '../../../../src/cluster/nodes/dhcp.js';
import type { DhcpFile } from '../../../../src/formats/dhcp/lease.js';
import { familyOf, parseRange, toNumber, type Range } from '../../../../src/util/addresses.js';
import { distinct } from '../../../../src/util/lists.js';
import { lineOf } from '../../../../src/util/location.js';
import { isUncertain, strangerMac, UNKNOWN_MAC, type NodeLease } from '../../../shared/dhcp/leases.js';
import { passed } from '../../../shared/findings.js';
import { NUTANIX_UNCERTAINTY, RESTART } from './words.js';

type Ranges = DhcpFile['dynamicRanges'];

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

/** Both daemons ping an address before they offer it. A balancer answers, and nothing does for a VIP yet. */
export async function inDynamicRange(context: Context, entries: NodeLease[]): Promise<Finding[]> {
  const { cluster, siteFiles, site } = context;
  const file = siteFiles.dhcp;
  const isVip = cluster.balancer === 'cluster';
  const addresses = cluster.balancer === 'none' ? [] : await clusterAddresses(context);
  return addresses.flatMap((address): Finding[] => {
    const number = toNumber(address);
    const isHandedOut =
      !site.isOwnAddress(address) &&
      !file?.reservations.some((each) => each.address === address) &&
      file?.leaseFor({ mac: UNKNOWN_MAC, as: 'system' }, address);
    const range = isHandedOut
      ? file?.dynamicRanges.find(({ first, last }) => toNumber(first) <= number && number <= toNumber(last))
      : undefined;
    const taker = isVip
      ? entries.find(({ lease }) => lease?.address?.value === address && !lease.address.location)
      : undefined;
    const seen = range
      ? `lies in the dynamic range ${range.first} to ${range.last} (${lineOf(range.location)})`
      : taker && `is offered to ${taker.label} by ${taker.server}`;
    if (!seen) return [];
    return [
      {
        status: 'problem',
        target: address,
        code: 'in-dynamic-range',
        location: range?.location,
        message: `${isVip ? 'The VIP' : "The balancer's address"} ${address} ${seen}.`,
        consequence:
          'Another machine may be given that address, and the API or the ingress then comes and goes.',
        survivable: isVip
          ? undefined
          : 'The address is safe while the balancer answers a ping. Then another machine may be given it.',
        fix: 'Narrow the range so that it leaves this address out, and restart the DHCP server.',
      },
    ];
  });
}

/** How many addresses the ranges have on these networks, counted no further than `enough`. */
function countFree(ranges: Ranges, networks: Range[], reserved: Set<bigint>, enough: number): number {
  const free = new Set<bigint>();
  for (const { first, last } of ranges) {
    for (const network of networks) {
      const [from, to, start] = [toNumber(first), toNumber(last), toNumber(network.first)];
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

/** Other machines' leases are not in the file, so ranges that pass may still be used up. */
export function rangeFindings(context: Context): Finding[] {
  const { cluster, siteFiles } = context;
  const { machines, strangers, hasBootstrap } = leaseDemand(context);
  const file = siteFiles.dhcp;
  if (!file || machines === 0) return [];
  const { machine, machineIsDefault } = cluster.networks;
  const networks = machineIsDefault
    ? [parseRange('0.0.0.0/0') ?? []].flat()
    : machine.filter(({ family }) => family === 4);
  const isInside = (address: string): boolean => networks.some((each) => each.contains(address));
  const reserved = new Set(
    file.reservations.flatMap(({ address = '' }) => (isInside(address) ? toNumber(address) : [])),
  );
  const stranger = { mac: strangerMac(cluster), as: 'system' } as const;
  const open = file.dynamicRanges.filter(({ first }) => file.leaseFor(stranger, first));
  const forStrangers = countFree(open, networks, reserved, strangers);
  const forAll = countFree(file.dynamicRanges, networks, reserved, machines) + reserved.size;
  const lacksRange = forStrangers < strangers;
  if (!lacksRange && forAll >= machines)
    return [
      passed('range', `${file.file} has addresses enough for ${counted(machines, 'machine', 'machines')}.`),
    ];
  const [has, needed] = lacksRange ? [forStrangers, strangers] : [forAll, machines];
  const range = file.dynamicRanges.find(({ first, last }) => isInside(first) || isInside(last));
  // The range may be in an include that was not read, or with the server beside a proxy.
  if (!range && isUncertain(file.leaseFor(stranger, networks[0]?.first), 'address')) return [];
  const uncertainties = [
    cluster.platform === 'nutanix' && NUTANIX_UNCERTAINTY,
    file.unresolved[0] && `More may come of ${file.unresolved[0].what}.`,
  ];
  const who =
    lacksRange && strangers < machines
      ? 'the bootstrap machine needs one'
      : `the install needs ${needed}${hasBootstrap ? ", with the bootstrap machine's" : ''}`;
  return [
    {
      status: 'problem',
      target: 'range',
      code: 'small-range',
      location: range?.location,
      message: `${file.file} has ${counted(has, 'address', 'addresses')} in the machine network${lacksRange ? ' for MACs that it does not know' : ''}, but ${who}.`,
      uncertainty: uncertainties.filter(Boolean).join(' ') || undefined,
      consequence: 'A machine gets no address, and the install waits for it until it times out.',
      fix: `Add a dynamic range or widen it${lacksRange ? ', and let it serve unknown clients' : ", or reserve each host's address"}. ${RESTART}`,
    },
  ];
}
