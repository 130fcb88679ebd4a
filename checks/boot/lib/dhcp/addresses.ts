// Checks that each node gets the address that DNS and the settings expect.
import type { Context, Finding } from '../../../../src/built-in.js';
import { leaseDemand } from '../../../../src/cluster/nodes/dhcp.js';
import { isOnlyIn } from '../../../../src/cluster/nodes/known-nodes.js';
import { isInRange } from '../../../../src/formats/dhcp/lease.js';
import { parseRange } from '../../../../src/util/addresses.js';
import { lineOf } from '../../../../src/util/location.js';
import { isUncertain, UNKNOWN_MAC } from '../../../shared/dhcp/leases.js';
import { list } from '../../../shared/words.js';
import { mitigationFor, type ExpectedLease } from './expectations.js';
import { commandIfLive, leaseSourceText, RESTART, labelWithMac } from './words.js';
import { addressOf, hasWrongAddress, wrongAddress } from './wrong-address.js';

const COPY_MAC = `Copy the MAC from the machine's network card. ${RESTART}`;

function malformedMac({ node, label, reservations }: ExpectedLease): Finding | undefined {
  const malformed = reservations.find(
    ({ badMac, address }) => badMac || (badMac === '' && address && !node.mac),
  );
  if (!malformed) return undefined;
  return {
    status: 'problem',
    target: label,
    code: 'bad-mac',
    location: malformed.location,
    message: `The reservation of ${label} has ${malformed.badMac ? `"${malformed.badMac}", which is not a MAC of six octets` : 'no MAC'}.`,
    fix: COPY_MAC,
  };
}

function duplicateMac({ siteFiles, cluster }: Context, { node, lease }: ExpectedLease): Finding | undefined {
  if (!node.mac) return undefined;
  const [first, ...others] = (siteFiles.dhcp?.reservations ?? []).filter(
    ({ mac, address }) => mac === node.mac && address,
  );
  if (!first) return undefined;
  // One MAC may have an address in each subnet.
  const subnet = parseRange(
    `${first.address}/${lease?.prefix?.value ?? cluster.networks.machine[0]?.prefix}`,
  );
  const second = others.find(({ address = '' }) => address !== first.address && subnet?.contains(address));
  if (!second) return undefined;
  const both = [first, second].map(
    ({ name, address, location }) => `${name ?? address} (${lineOf(location)})`,
  );
  return {
    status: 'problem',
    target: node.mac,
    code: 'duplicate-mac',
    location: second.location,
    message: `${node.mac} is reserved for both ${list(both)}, so one of those machines does not get its address.`,
    fix: COPY_MAC,
  };
}

function wrongMac({ siteFiles }: Context, { node, label, reservations }: ExpectedLease): Finding | undefined {
  const reservation = reservations.find(({ mac }) => mac);
  if (!node.mac || !reservation || siteFiles.dhcp?.reservations.some(({ mac }) => mac === node.mac))
    return undefined;
  return {
    status: 'problem',
    target: label,
    code: 'wrong-mac',
    location: reservation.location,
    message: `${lineOf(node.location)} gives ${label} the MAC ${node.mac}, but its reservation (${lineOf(reservation.location)}) is for ${reservation.mac}.`,
    fix: `Compare both MACs with the machine's network card, and correct the wrong one. ${RESTART}`,
  };
}

/** `config.machine-network` checks the addresses that the node is already known to have. */
function offNetwork({ cluster }: Context, entry: ExpectedLease): Finding[] {
  const { machine, machineIsDefault } = cluster.networks;
  const { label, node, lease, isStatic } = entry;
  const address = addressOf(entry);
  const isInside = machineIsDefault || machine.some((network) => network.contains(address));
  if (!address || isInside || isStatic || node.addresses.includes(address)) return [];
  return [
    {
      status: 'problem',
      target: label,
      code: 'off-network',
      location: lease?.address?.location ?? machine[0]?.location,
      message: `${leaseSourceText(entry, lease?.address)} gives ${label} the address ${address}, which is outside the machine network ${list(machine.map(({ cidr }) => cidr))}.`,
      survivable:
        cluster.platform === 'none' && !cluster.proxy
          ? 'On platform none without a proxy, the install does not read the machine network.'
          : undefined,
      fix: "Hand out addresses of the machine network, or list the nodes' real subnet under networking.machineNetwork.",
      reproduce: commandIfLive(entry),
      dependsOn: [{ check: 'config.machine-network', code: 'node-outside' }],
    },
  ];
}

const NO_RESERVATION = {
  status: 'problem',
  code: 'no-reservation',
  consequence:
    'The node gets no address, or one that DNS and the load balancer do not know, and never joins.',
  fix: `Reserve each node's address for its MAC. ${RESTART}`,
} as const;

/** A reservation gives the node nothing if its address is in no subnet of the node's segment. */
function hasUsableReservation({ siteFiles }: Context, entry: ExpectedLease): boolean {
  const { node, lease, server, isReserved, reservations, expected } = entry;
  // A reservation without an address suits only a node whose records follow its dynamic lease.
  const isFixed = [...expected, ...node.addresses].some(
    (address) => !siteFiles.dhcp?.dynamicRanges.some((range) => isInRange(range, address)),
  );
  const givesNothing =
    node.mac &&
    !server &&
    !lease?.address &&
    (!lease || isFixed || reservations.some(({ address }) => address));
  return isReserved && !givesNothing;
}

function mayGetFixedAddress(context: Context, entry: ExpectedLease): boolean {
  const { isStatic, lease } = entry;
  return (
    isStatic ||
    lease?.address !== undefined ||
    isUncertain(lease, 'address') ||
    hasUsableReservation(context, entry)
  );
}

function missingReservations(context: Context, entries: ExpectedLease[], givesAddresses: boolean): Finding[] {
  const file = context.siteFiles.dhcp;
  const { machines, withGeneratedMac } = leaseDemand(context);
  // A machine that the installer creates cannot have a reservation.
  if (!file || file.unresolved.length > 0 || (machines > 0 && withGeneratedMac === machines)) return [];
  const needsReservation = ({ node, macs, expected, lease }: ExpectedLease): boolean => {
    const hasKnownAddress = expected.length + node.addresses.length > 0;
    const getsNoLease = machines > 0 && macs.length > 0 && !lease;
    return (givesAddresses && hasKnownAddress) || getsNoLease;
  };
  const missing = entries.filter((entry) => needsReservation(entry) && !mayGetFixedAddress(context, entry));
  const served = entries.filter((each) => !missing.includes(each));
  return missing.map((entry) => ({
    ...NO_RESERVATION,
    target: entry.label,
    location: entry.reservations[0]?.location ?? entry.node.location,
    message: `${file.file} reserves no address for ${labelWithMac(entry)}${entry.isReserved ? ' that the server would offer on its segment' : ''}${entry.lease ? '' : ', and has no range for it'}.`,
    // A dynamic lease boots the node, and its boot menu may then set a static address.
    ...(entry.lease && { uncertainty: 'Something else may set its address.' }),
    ...mitigationFor(context, entry, served),
    dependsOn: [{ check: 'boot.dhcp', target: 'range' }],
  }));
}

/** When only the site's files name the masters, a master that the files lack is not among the nodes. So count them. */
function tooFewMasters({ cluster, siteFiles, nodes }: Context): Finding[] {
  const file = siteFiles.dhcp;
  const masters = nodes.filter(({ role = 'master' }) => role === 'master');
  const near = masters[0]?.addresses[0];
  const { controlPlane } = cluster.replicas;
  const areTooFew =
    masters.length < controlPlane && masters.every((node) => node.mac && isOnlyIn(node, 'dhcp', 'haproxy'));
  if (!file || !near || !areTooFew || cluster.method !== 'upi') return [];
  if (file.leaseFor({ mac: UNKNOWN_MAC, as: 'system' }, near)) return [];
  return [
    {
      ...NO_RESERVATION,
      target: 'masters',
      location: masters[0]?.location,
      message: `${file.file} reserves addresses for ${masters.length} of the ${controlPlane} masters, and has no range.`,
      uncertainty: 'A reservation under another name may be for a master.',
      step: 'List the masters under nodes in the settings.',
    },
  ];
}

/** `givesAddresses` says that DHCP gives at least some of the nodes their expected addresses. */
export function addressFindings(
  context: Context,
  entries: ExpectedLease[],
  givesAddresses: boolean,
): Finding[] {
  if (!givesAddresses) return missingReservations(context, entries, false);
  // By target, since both nodes of a duplicate MAC give the same finding.
  const macProblems = new Map<string, Finding>();
  const withGoodMac: ExpectedLease[] = [];
  for (const entry of entries) {
    const problem = malformedMac(entry) ?? duplicateMac(context, entry) ?? wrongMac(context, entry);
    if (problem) macProblems.set(problem.target, problem);
    else withGoodMac.push(entry);
  }
  return [
    ...macProblems.values(),
    ...withGoodMac.flatMap((each) =>
      hasWrongAddress(each) ? wrongAddress(context, each, withGoodMac) : offNetwork(context, each),
    ),
    ...missingReservations(context, withGoodMac, true),
    ...tooFewMasters(context),
  ];
}
