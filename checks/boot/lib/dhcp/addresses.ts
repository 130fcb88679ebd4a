// Whether each node gets the address that DNS and the settings expect.
import type { Context, Finding } from '../../../../src/built-in.js';
import { leaseDemand } from '../../../../src/cluster/nodes/dhcp.js';
import { isOnlyIn } from '../../../../src/cluster/nodes/known-nodes.js';
import { parseRange } from '../../../../src/util/addresses.js';
import { lineOf } from '../../../../src/util/location.js';
import { isUncertain, UNKNOWN_MAC, type NodeLease } from '../../../shared/dhcp/leases.js';
import { list } from '../../../shared/words.js';
import { excuseFor, type Expectation } from './needs.js';
import { commandIfLive, leaseSourceText, RESTART, withMac } from './words.js';

function macProblem({ siteFiles, cluster }: Context, entry: Expectation): Finding | undefined {
  const { node, label, reservations } = entry;
  const base = { status: 'problem', target: label } as const;
  const fix = `Copy the MAC from the machine's network card. ${RESTART}`;
  const malformed = reservations.find(({ badMac }) => badMac);
  if (malformed) {
    const message = `The reservation of ${label} has "${malformed.badMac}", which is not a MAC of six octets.`;
    return { ...base, code: 'bad-mac', location: malformed.location, message, fix };
  }
  const [first, ...others] = (siteFiles.dhcp?.reservations ?? []).filter(
    ({ mac, address }) => mac && mac === node.mac && address,
  );
  // One MAC may have an address in each subnet.
  const subnet = parseRange(
    `${first?.address}/${entry.lease?.prefix?.value ?? cluster.networks.machine[0]?.prefix}`,
  );
  const twin = others.find(({ address = '' }) => address !== first?.address && subnet?.contains(address));
  if (first && twin) {
    const shown = [first, twin].map(
      ({ name, address, location }) => `${name ?? address} (${lineOf(location)})`,
    );
    const message = `${node.mac} is reserved for both ${list(shown)}, so one of those machines does not get its address.`;
    return {
      ...base,
      target: node.mac ?? label,
      code: 'duplicate-mac',
      location: twin.location,
      message,
      fix,
    };
  }
  const other = reservations.find(({ mac }) => mac);
  if (!node.mac || !other || siteFiles.dhcp?.reservations.some(({ mac }) => mac === node.mac))
    return undefined;
  const message = `${lineOf(node.location)} gives ${label} the MAC ${node.mac}, but its reservation (${lineOf(other.location)}) is for ${other.mac}.`;
  return {
    ...base,
    code: 'wrong-mac',
    location: other.location,
    message,
    fix: `Correct the one that is not the machine's. ${RESTART}`,
  };
}

function addressOf({ lease }: NodeLease): string {
  return lease?.address?.value ?? '';
}

/** Any address will do where the lease only boots the machine. */
function isMisaddressed(entry: Expectation): boolean {
  const { expected, isStatic } = entry;
  return !isStatic && addressOf(entry) !== '' && expected.length > 0 && !expected.includes(addressOf(entry));
}

function misaddressed(entry: Expectation, wrong: Expectation[]): Finding {
  const { label, node, lease, expected, by, server } = entry;
  const holds = (a: Expectation, b: Expectation): boolean => b.expected.includes(addressOf(a));
  const owner = wrong.some((other) => holds(other, entry)) && wrong.find((other) => holds(entry, other));
  const hint =
    server && !owner && !lease?.address?.location
      ? ' An address from the dynamic range means that no reservation has this MAC.'
      : '';
  return {
    status: 'problem',
    target: label,
    code: owner ? 'swapped' : 'wrong-address',
    location: lease?.address?.location ?? node.location,
    message: `${leaseSourceText(entry, lease?.address)} gives ${withMac(entry)} the address ${addressOf(entry)}${owner ? ` of ${owner.label}` : ''}, but ${by} says ${list(expected)}.`,
    fix: `Correct the reservation and restart the DHCP server, or correct ${by === 'DNS' ? by : "the node's address"} if that is what is wrong.${hint}`,
    reproduce: commandIfLive(entry),
  };
}

/** An address that the node is known to have is for `config.machine-network` to judge. */
function offNetwork({ cluster }: Context, entry: Expectation): Finding[] {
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
      message: `${leaseSourceText(entry, lease?.address)} gives ${label} ${address}, outside the machine network ${list(machine.map(({ cidr }) => cidr))}.`,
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

const UNRESERVED = {
  status: 'problem',
  code: 'no-reservation',
  consequence: 'The node gets no address, or one that DNS and the balancer do not know, and never joins.',
  fix: `Reserve each node's address for its MAC. ${RESTART}`,
} as const;

/** One whose address lies in no subnet of the node's segment gives it nothing. */
function hasUsableReservation({ node, lease, server, isReserved, reservations }: Expectation): boolean {
  const isVoid =
    node.mac && !server && !lease?.address && (!lease || reservations.some(({ address }) => address));
  return isReserved && !isVoid;
}

function unreserved(context: Context, entries: Expectation[], isInUse: boolean): Finding[] {
  const file = context.siteFiles.dhcp;
  const { machines, strangers } = leaseDemand(context);
  // No reservation can be made for a machine that the installer makes.
  if (!file || file.unresolved.length > 0 || (machines > 0 && strangers === machines)) return [];
  const missing = entries.filter((entry) => {
    const { node, macs, expected, isStatic, lease } = entry;
    const needsOne =
      (isInUse && expected.length + node.addresses.length > 0) || (machines > 0 && macs[0] && !lease);
    return (
      needsOne &&
      !hasUsableReservation(entry) &&
      !isStatic &&
      !lease?.address &&
      !isUncertain(lease, 'address')
    );
  });
  const served = entries.filter((each) => !missing.includes(each));
  return missing.map((entry) => ({
    ...UNRESERVED,
    target: entry.label,
    location: entry.reservations[0]?.location ?? entry.node.location,
    message: `${file.file} reserves no address for ${withMac(entry)}${entry.isReserved ? ' that the server would offer on its segment' : ''}${entry.lease ? '' : ', and has no range for it'}.`,
    // The dynamic lease boots it, and a menu of its own may do the rest.
    ...(entry.lease && { uncertainty: 'Something else may set its address.' }),
    ...excuseFor(context, entry, served),
    dependsOn: [{ check: 'boot.dhcp', target: 'range' }],
  }));
}

/** Where the files alone name the masters, one that they lack is no node at all. */
function tooFewMasters({ cluster, siteFiles, nodes }: Context): Finding[] {
  const file = siteFiles.dhcp;
  const masters = nodes.filter(({ role = 'master' }) => role === 'master');
  const near = masters[0]?.addresses[0];
  const { controlPlane } = cluster.replicas;
  const isShort =
    masters.length < controlPlane && masters.every((node) => node.mac && isOnlyIn(node, 'dhcp', 'haproxy'));
  if (!file || !near || !isShort || cluster.method !== 'upi') return [];
  if (file.leaseFor({ mac: UNKNOWN_MAC, as: 'system' }, near)) return [];
  return [
    {
      ...UNRESERVED,
      target: 'masters',
      location: masters[0]?.location,
      message: `${file.file} reserves addresses for ${masters.length} of the ${controlPlane} masters, and has no range.`,
      uncertainty: 'A reservation under another name may be for a master.',
      step: 'List the masters under nodes in the settings.',
    },
  ];
}

/** `isInUse`: DHCP gives some of the nodes the addresses that are expected of them. */
export function addressFindings(context: Context, entries: Expectation[], isInUse: boolean): Finding[] {
  if (!isInUse) return unreserved(context, entries, false);
  const problems = entries.map((entry) => macProblem(context, entry));
  const sound = entries.filter((_, index) => !problems[index]);
  const wrong = sound.filter(isMisaddressed);
  // Both nodes of a duplicate MAC give the same finding.
  const once = new Map(problems.flatMap((each) => (each ? [[each.target, each] as const] : [])));
  return [
    ...once.values(),
    ...sound.flatMap((each) =>
      wrong.includes(each) ? misaddressed(each, wrong) : offNetwork(context, each),
    ),
    ...unreserved(context, sound, true),
    ...tooFewMasters(context),
  ];
}
