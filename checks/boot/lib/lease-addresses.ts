// Whether each node gets the address that DNS and the settings expect.
import type { Context, Finding, KnownNode } from '../../../src/built-in.js';
import { familyOf, parseRange } from '../../../src/model/addresses.js';
import { lineOf } from '../../../src/model/location.js';
import { dnsName } from '../../../src/model/names.js';
import { shortName } from '../../../src/model/node-names.js';
import type { NamedMachine } from '../../../src/model/site-files.js';
import { lookUpNode } from '../../shared/known-addresses.js';
import { list } from '../../shared/words.js';
import { commandIfLive, sourceOf } from './lease-words.js';
import { isInDoubt, type NodeLease } from './leases.js';

export interface Expectation extends NodeLease {
  /** The IPv4 addresses that it should have one of, if anything says. */
  expected: string[];
  /** Who says so. */
  by: string;
  /** The file's entries for it. */
  reservations: NamedMachine[];
}

const RESTART = 'Then restart the DHCP server.';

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
export async function withExpectation(context: Context, entry: NodeLease): Promise<Expectation> {
  const { statements } = entry.node;
  const reservations = statements.filter(({ source }) => source === 'dhcp');
  const stated = statements.find(
    ({ source, address }) => ['settings', 'config'].includes(source) && address && familyOf(address) === 4,
  );
  if (stated?.address)
    return { ...entry, reservations, expected: [stated.address], by: lineOf(stated.location) };
  return { ...entry, reservations, expected: await recordOf(context, entry.node), by: 'DNS' };
}

function macFault({ siteFiles, cluster }: Context, entry: Expectation): Finding | undefined {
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

function isMisaddressed(entry: Expectation): boolean {
  return addressOf(entry) !== '' && entry.expected.length > 0 && !entry.expected.includes(addressOf(entry));
}

function describeMiss(entry: Expectation): string {
  const { label, node, lease, expected, by } = entry;
  return `${sourceOf(entry, lease?.address)} gives ${label} (${node.mac}) the address ${addressOf(entry)}, but ${by} says ${list(expected)}.`;
}

function misaddressed(code: 'swapped' | 'wrong-address', entries: Expectation[]): Finding[] {
  const [first] = entries;
  if (!first) return [];
  const misses = entries.map(describeMiss);
  const heading =
    code === 'swapped' ? `${list(entries.map(({ label }) => label))} get each other's addresses. ` : '';
  const hint =
    first.server && !first.lease?.address?.location
      ? ' An address from the dynamic range means that no reservation has this MAC.'
      : '';
  return [
    {
      status: 'problem',
      target: first.label,
      code,
      location: first.lease?.address?.location ?? first.node.location,
      message: `${heading}${misses.slice(0, 2).join(' ')}${misses.length > 2 ? ` The same goes for ${list(entries.slice(2).map(({ label }) => label))}.` : ''}`,
      evidence: misses.length > 2 ? misses : undefined,
      fix: `Correct the reservation and restart the DHCP server, or correct ${first.by} if that is what is wrong.${code === 'swapped' ? '' : hint}`,
      reproduce: commandIfLive(first),
    },
  ];
}

/** Like `config.machine-network`, it only warns where nothing reads that network. */
function offNetwork({ cluster }: Context, entries: Expectation[]): Finding[] {
  const { machine, machineIsDefault } = cluster.networks;
  // An address that the node is known to have is for `config.machine-network` to judge.
  const strays = entries.filter(
    (each) =>
      addressOf(each) &&
      !each.node.addresses.includes(addressOf(each)) &&
      !machine.some((network) => network.contains(addressOf(each))),
  );
  const [first] = strays;
  if (!first || machineIsDefault) return [];
  return [
    {
      status: cluster.platform === 'none' && !cluster.proxy ? 'warn' : 'problem',
      target: first.label,
      code: 'off-network',
      location: first.lease?.address?.location ?? machine[0]?.location,
      message: `${sourceOf(first, first.lease?.address)} gives ${list(strays.map((each) => `${each.label} ${addressOf(each)}`))}, outside the machine network ${list(machine.map(({ cidr }) => cidr))}.`,
      fix: "Hand out addresses of the machine network, or list the nodes' real subnet under networking.machineNetwork.",
      reproduce: commandIfLive(first),
      dependsOn: [{ check: 'config.machine-network' }],
    },
  ];
}

/** It only warns, since kernel arguments or an ISO may give these nodes their addresses. */
function unreserved({ siteFiles }: Context, entries: Expectation[]): Finding[] {
  const missing = entries.filter(
    ({ node, expected, reservations, lease }) =>
      expected.length + node.addresses.length > 0 &&
      reservations.length === 0 &&
      !lease?.address &&
      !isInDoubt(lease, 'address'),
  );
  const [first] = missing;
  if (!first || !siteFiles.dhcp || siteFiles.dhcp.unresolved.length > 0) return [];
  return [
    {
      status: 'warn',
      target: first.label,
      code: 'no-reservation',
      location: first.node.location,
      message: `${siteFiles.dhcp.file} reserves no address for ${list(missing.map(({ label, node }) => (node.mac ? `${label} (${node.mac})` : label)))}.`,
      consequence:
        'Unless its address is set by hand, such a node gets none, or one that DNS and the balancer do not know.',
      fix: `Reserve each node's address for its MAC. ${RESTART}`,
    },
  ];
}

/** False where DHCP knows none of the nodes, as when it only boots them and `ip=` gives their addresses. */
export function addressesTheNodes(entries: Expectation[]): boolean {
  const expected = new Set(entries.flatMap((each) => each.expected));
  return (
    expected.size === 0 ||
    entries.some((each) => each.reservations.length > 0 || expected.has(addressOf(each)))
  );
}

export function addressFindings(context: Context, entries: Expectation[]): Finding[] {
  const faults = entries.map((entry) => macFault(context, entry));
  const sound = entries.filter((_, index) => !faults[index]);
  const wrong = sound.filter(isMisaddressed);
  const holds = (a: Expectation, b: Expectation): boolean => b.expected.includes(addressOf(a));
  const swapped = wrong.filter(
    (each) => wrong.some((other) => holds(each, other)) && wrong.some((other) => holds(other, each)),
  );
  // Both nodes of a duplicate MAC give the same finding.
  const once = new Map(faults.flatMap((fault) => (fault ? [[fault.target, fault] as const] : [])));
  return [
    ...once.values(),
    ...misaddressed('swapped', swapped),
    ...misaddressed(
      'wrong-address',
      wrong.filter((each) => !swapped.includes(each)),
    ),
    ...offNetwork(
      context,
      sound.filter((each) => !isMisaddressed(each)),
    ),
    ...unreserved(context, sound),
  ];
}
