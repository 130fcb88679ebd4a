import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { familyOf, parseRange, toNumber } from '../../src/model/addresses.js';
import { whyNoDhcp } from '../../src/model/dhcp.js';
import { distinct } from '../../src/model/lists.js';
import { lineOf } from '../../src/model/location.js';
import { siteFileStep } from '../shared/site-file-step.js';
import { list } from '../shared/words.js';
import {
  addressesTheNodes,
  addressFindings,
  withExpectation,
  type Expectation,
} from './lib/lease-addresses.js';
import { nameserverFindings } from './lib/lease-nameservers.js';
import { commandIfLive, sourceOf } from './lib/lease-words.js';
import { leasesOf, UNKNOWN_MAC, type NodeLease } from './lib/leases.js';
import { offerFindings } from './lib/offers.js';

/** The rest of a lease is for `boot.pxe`. */
const JUDGED = ['address', 'prefix', 'routers', 'nameservers'];

function unverified(target: string, message: string): Finding {
  return { status: 'skip', unverified: true, target, message };
}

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

/** A balancer only warns: it is up, and both daemons ping an address before they offer it. Nothing answers for a VIP yet. */
async function inDynamicRange(context: Context, entries: NodeLease[]): Promise<Finding[]> {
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
        status: isVip ? 'problem' : 'warn',
        target: address,
        code: 'in-dynamic-range',
        location: range?.location,
        message: `${isVip ? 'The VIP' : "The balancer's address"} ${address} ${seen}.`,
        consequence:
          'Another machine may be given that address, and the API or the ingress then comes and goes.',
        fix: 'Narrow the range so that it leaves this address out, and restart the DHCP server.',
      },
    ];
  });
}

function routerOffSubnet(entries: NodeLease[]): Finding[] {
  const strays = entries.flatMap((entry) => {
    const { address, prefix, routers } = entry.lease ?? {};
    const subnet = parseRange(`${address?.value}/${prefix?.value}`);
    // Some hosting networks hand out a /32 on purpose.
    const router = subnet && subnet.prefix < 32 && routers?.value.find((each) => !subnet.contains(each));
    return router ? [{ entry, routers, router, subnet }] : [];
  });
  if (!strays[0]) return [];
  const { entry, routers, router, subnet } = strays[0];
  return [
    {
      status: 'warn',
      target: 'routers',
      code: 'router-off-subnet',
      location: routers?.location,
      message: `${sourceOf(entry, routers)} gives ${list(strays.map((each) => each.entry.label))} the router ${router}, outside the subnet ${subnet.first}/${subnet.prefix}.`,
      consequence: 'The nodes may reach nothing beyond their own segment.',
      fix: 'Correct the router or the subnet mask, and restart the DHCP server.',
      reproduce: commandIfLive(entry),
    },
  ];
}

function leftOpen({ siteFiles, dhcp, offline }: Context, entries: NodeLease[]): Finding[] {
  const fromFile = entries.filter(({ server }) => !server);
  const open = [
    ...(fromFile.length > 0 ? (siteFiles.dhcp?.unresolved ?? []) : []),
    ...fromFile
      .flatMap(({ lease }) => lease?.unresolved ?? [])
      .filter(({ field = 'address' }) => JUDGED.includes(field)),
  ];
  const texts = distinct(open.map(({ what, location }) => `${what} (${lineOf(location)})`));
  const asked = new Set(dhcp?.exchanges.map(({ client }) => client.mac));
  const unasked =
    asked.size === 0 || siteFiles.dhcp
      ? []
      : fromFile.filter(({ node }) => !asked.has(node.mac ?? dhcp?.ownMac ?? ''));
  return [
    ...(offline && siteFiles.dhcp ? [unverified('nameservers', 'Needs the network (--offline).')] : []),
    ...(texts[0]
      ? [
          unverified(
            'file',
            `Only the running server can tell what comes of ${list(texts, 3)}${dhcp ? '' : '; --allow dhcp asks it'}.`,
          ),
        ]
      : []),
    ...(unasked[0]
      ? [
          unverified(
            'nodes',
            `DHCP was not asked for ${list(unasked.map(({ label }) => label))}: that takes nodes[].mac, and a host on the same segment.`,
          ),
        ]
      : []),
  ];
}

function summary(entries: Expectation[]): Finding[] {
  const leased = entries.filter(({ lease }) => lease?.address ?? lease?.nameservers);
  if (leased.length === 0) return [];
  const sources = distinct(
    leased.map(({ server, lease }) => server ?? lease?.address?.location?.file ?? 'the file'),
  );
  const evidence = leased.map(
    ({ label, lease, expected, by }) =>
      `${label}: ${lease?.address?.value ?? 'a dynamic address'}${expected[0] && lease?.address ? `, as ${by} says` : ''}; nameservers ${lease?.nameservers?.value.join(', ') ?? 'not known'}`,
  );
  return [
    {
      status: 'pass',
      target: 'leases',
      message: `The leases from ${list(sources)} fit what else is known of the nodes.`,
      evidence,
    },
  ];
}

export default defineBuiltIn({
  id: 'boot.dhcp',
  title: 'DHCP gives each node its address and a working nameserver',
  consequence: 'A node comes up with the wrong address or cannot find the API, and never joins.',
  offline: true,
  drawing: { place: 'DHCP' },
  codes: [
    ...['wrong-address', 'swapped', 'off-network', 'bad-mac', 'duplicate-mac', 'wrong-mac', 'no-reservation'],
    ...['no-nameserver', 'dead-nameserver', 'wrong-nameserver', 'other-nameservers'],
    ...['in-dynamic-range', 'router-off-subnet', 'no-offer', 'two-servers', 'file-differs'],
  ],
  explain: {
    does: "Takes each node's lease from the dhcpd or dnsmasq file that --site-file names or, with --allow dhcp, from the offer that a DISCOVER draws. It never takes a lease. Fails when the address disagrees with DNS, the settings or the machine network, a MAC is mistyped, a VIP lies in the dynamic range, or the nameservers are missing, dead or do not know the cluster. Warns when a node has no reservation or no offer, two servers disagree, the offer is not what the file says, the router is off the subnet, or the balancer's address lies in the dynamic range.",
    fix: 'Correct the line that the report names, and restart the DHCP server.',
    waive: 'When kernel arguments or an ISO give the nodes their addresses and nameservers.',
  },
  skip(context) {
    const isFollowed = context.siteFiles.dhcp !== undefined || context.settings.allow?.includes('dhcp');
    return (
      whyNoDhcp(context) ??
      (isFollowed || context.cluster.method === 'upi'
        ? undefined
        : 'Neither --site-file nor --allow dhcp asks for a look at DHCP.')
    );
  },
  async run(context) {
    const leases = leasesOf(context, 'system');
    if (!context.siteFiles.dhcp && !context.dhcp)
      return [unverified('leases', `The nodes' leases were not seen. ${await siteFileStep(context)}`)];
    const entries = await Promise.all(leases.map((entry) => withExpectation(context, entry)));
    const isInUse = addressesTheNodes(entries);
    const [nameservers, ranges] = await Promise.all([
      nameserverFindings(context, entries, isInUse),
      inDynamicRange(context, entries),
    ]);
    const addresses = isInUse ? addressFindings(context, entries) : [];
    const reserved = new Set(entries.flatMap(({ expected, node }) => [...expected, ...node.addresses]));
    const judged = [
      ...(addresses[0] ? (['address'] as const) : []),
      ...(nameservers[0] ? (['nameservers'] as const) : []),
    ];
    const findings = [
      ...addresses,
      ...nameservers,
      ...ranges,
      ...routerOffSubnet(entries),
      ...offerFindings(context, entries, reserved, judged),
    ];
    const hasLease = entries.some(({ lease }) => lease);
    if ((hasLease && !isInUse) || (!hasLease && findings.length === 0)) {
      findings.push(
        unverified(
          'leases',
          "DHCP reserves no node's address here. That is fine if kernel arguments or an ISO set them; otherwise reserve each for its MAC.",
        ),
      );
    }
    const isSound = isInUse && findings.every(({ status }) => status === 'skip');
    return [...(isSound ? summary(entries) : []), ...findings, ...leftOpen(context, entries)];
  },
});
