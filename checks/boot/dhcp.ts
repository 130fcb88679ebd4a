import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { leaseDemand, whyNoDhcp } from '../../src/cluster/nodes/dhcp.js';
import { STEPS } from '../../src/results/steps.js';
import { parseRange } from '../../src/util/addresses.js';
import { distinct } from '../../src/util/lists.js';
import { lineOf } from '../../src/util/location.js';
import { withLeasedNodes } from '../shared/dhcp/leased-nodes.js';
import { leasesOf, type NodeLease } from '../shared/dhcp/leases.js';
import { orPass, unverified } from '../shared/findings.js';
import { workersNeeded } from '../shared/lb/workers.js';
import { siteFileStep } from '../shared/site-file-step.js';
import { list, LIST_NODES } from '../shared/words.js';
import { addressFindings } from './lib/dhcp/addresses.js';
import { nameserverFindings } from './lib/dhcp/nameservers.js';
import { addressesTheNodes, withExpectation, withMenus, type Expectation } from './lib/dhcp/needs.js';
import { disagreements, silence } from './lib/dhcp/offers.js';
import { inDynamicRange, rangeFindings } from './lib/dhcp/ranges.js';
import { commandIfLive, leaseSourceText } from './lib/dhcp/words.js';

/** The rest of a lease is for `boot.pxe`. */
const JUDGED = ['address', 'prefix', 'routers', 'nameservers'];

/** One finding, since one line gives the nodes their router. */
function routerOffSubnet({ siteFiles }: Context, entries: NodeLease[]): Finding[] {
  const dynamic = siteFiles.dhcp?.dynamicRanges.map(({ first }) => first) ?? [];
  const strays = entries.flatMap((entry) => {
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
  const worst = strays.find(({ isDefault }) => isDefault) ?? strays[0];
  if (!worst) return [];
  const { entry, routers, router, isDefault } = worst;
  const labels = strays.filter((each) => each.router === router).map((each) => each.entry.label);
  return [
    {
      status: 'problem',
      target: 'routers',
      code: 'router-off-subnet',
      location: routers?.location,
      message: `${leaseSourceText(entry, routers)} gives ${list(labels)} the router ${router}, outside the /${entry.lease?.prefix?.value} subnet of the lease.`,
      consequence:
        "The nodes reach nothing beyond their own segment, and the cluster's network does not start.",
      survivable: isDefault ? undefined : 'The nodes use the first router, which is on their subnet.',
      fix: 'Correct the router or the subnet mask, and restart the DHCP server.',
      reproduce: commandIfLive(entry),
    },
  ];
}

function leftOpen(
  { cluster, siteFiles, dhcp, offline }: Context,
  entries: NodeLease[],
  fileStep?: string,
): Finding[] {
  const fromFile = entries.filter(({ server }) => !server);
  const open = [
    ...(fromFile.length > 0 ? (siteFiles.dhcp?.unresolved ?? []) : []),
    ...fromFile
      .flatMap(({ lease }) => lease?.unresolved ?? [])
      .filter(({ field = 'address' }) => JUDGED.includes(field)),
  ];
  const texts = distinct(open.map(({ what, location }) => `${what} (${lineOf(location)})`));
  const asked = new Set(dhcp?.exchanges.map(({ client }) => client.mac));
  const wasAsked = ({ node, macs }: NodeLease): boolean =>
    [...macs, node.mac ?? dhcp?.ownMac ?? ''].some((mac) => asked.has(mac)) ||
    // The rendezvous address is that of one of the hosts.
    (cluster.method === 'agent' && !node.name && macs.length === 0);
  const unasked = fromFile.filter(
    (each) => asked.size > 0 && !wasAsked(each) && (!siteFiles.dhcp || each.node.mac),
  );
  return [
    ...(offline && siteFiles.dhcp
      ? [unverified('nameservers', 'Needs the network (--offline).', STEPS.online)]
      : []),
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
            fileStep,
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

function isProblem({ status }: Finding): boolean {
  return status === 'problem';
}

async function judge(context: Context, entries: Expectation[], fileStep?: string): Promise<Finding[]> {
  const isInUse = addressesTheNodes(entries);
  const takesLeases = isInUse || leaseDemand(context).machines > 0;
  const leased = takesLeases ? entries.filter(({ isStatic }) => !isStatic) : [];
  const [nameservers, taken] = await Promise.all([
    nameserverFindings(context, entries, leased),
    inDynamicRange(context, entries),
  ]);
  const unoffered = silence(context, entries, fileStep);
  // A node gets one finding: a wrong line explains its silence, and its silence shows what a missing line does.
  const isOn = (target: string) => (finding: Finding) => finding.target === target;
  const addresses = addressFindings(context, entries, isInUse).filter(
    ({ target, code, uncertainty }) =>
      !(code === 'no-reservation' && uncertainty && unoffered.some(isOn(target))),
  );
  const judged = [
    ...(addresses[0] ? (['address'] as const) : []),
    ...(nameservers[0] ? (['nameservers'] as const) : []),
  ];
  const findings = [
    ...addresses,
    ...nameservers,
    ...rangeFindings(context),
    ...taken,
    ...routerOffSubnet(context, leased),
    ...unoffered.filter(({ target }) => !addresses.some(isOn(target))),
    ...disagreements(context, entries, judged),
  ];
  const hasLease = entries.some(({ lease }) => lease);
  const isUnknown = hasLease ? !takesLeases : findings.length === 0;
  if (isUnknown && !entries.every(({ isStatic }) => isStatic)) {
    const message =
      "DHCP reserves no node's address here, as far as it was seen. That is fine if kernel arguments or an ISO set them; otherwise reserve each for its MAC.";
    const hidesMenus =
      entries.some(({ node, lease }) => !node.mac && lease?.bootFile) || context.nodes.length === 0;
    findings.push(unverified('leases', message, fileStep ?? (hidesMenus ? LIST_NODES : undefined)));
  }
  return [...(takesLeases && !findings.some(isProblem) ? summary(leased) : []), ...findings];
}

export default defineBuiltIn({
  id: 'boot.dhcp',
  title: 'DHCP gives each node its address and a working nameserver',
  consequence: 'A node comes up with the wrong address or cannot find the API, and never joins.',
  offline: true,
  drawing: { place: 'DHCP' },
  codes: {
    'wrong-address': 'fail',
    swapped: 'fail',
    'off-network': 'fail',
    'bad-mac': 'fail',
    'duplicate-mac': 'fail',
    'wrong-mac': 'fail',
    'no-reservation': 'fail',
    'no-offer': 'fail',
    'small-range': 'fail',
    'in-dynamic-range': 'fail',
    'router-off-subnet': 'fail',
    'no-nameserver': 'fail',
    'dead-nameserver': 'fail',
    'wrong-nameserver': 'fail',
    'two-servers': 'inconclusive',
    'other-nameservers': 'warn',
    'file-differs': 'warn',
  },
  explain: {
    does: "Takes each node's lease from the dhcpd or dnsmasq file that --site-file names or, with --allow dhcp, from the offer that a DISCOVER draws. It never takes a lease. Fails when a node that the install needs gets no address or the wrong one, a MAC is mistyped, the range is too small for an IPI or agent install or holds a VIP, the router is off the subnet, or the nameservers are missing, dead or do not know the cluster. It is inconclusive when no server answers at all, or two offer a node different addresses. What a node's boot menu sets is not asked of DHCP.",
    fix: 'Correct the line that the report names, and restart the DHCP server.',
    waive: "When an ISO, or Nutanix's own IPAM, gives the nodes their addresses and nameservers.",
  },
  skip(context) {
    const isFollowed = context.siteFiles.dhcp !== undefined || context.settings.allow?.includes('dhcp');
    const mayTakeLeases = context.cluster.method === 'upi' || leaseDemand(context).machines > 0;
    return (
      whyNoDhcp(context) ?? (isFollowed || mayTakeLeases ? undefined : 'Every machine has a static address.')
    );
  },
  async run(given) {
    const context = await withLeasedNodes(given);
    const fileStep = context.siteFiles.dhcp ? undefined : await siteFileStep(context);
    if (!context.siteFiles.dhcp && !context.dhcp)
      return [unverified('leases', "The nodes' leases were not seen.", fileStep)];
    const needed = await workersNeeded(context);
    const entries = await Promise.all(
      leasesOf(context, 'system').map((entry) => withExpectation(context, entry, needed)),
    );
    const first = await judge(context, entries, fileStep);
    // The menus are fetched only where they may settle something.
    const isOpen = first.some((each) => isProblem(each) || (each.target === 'leases' && each.unverified));
    const findings = isOpen ? await judge(context, await withMenus(context, entries), fileStep) : first;
    const all = [...findings, ...leftOpen(context, entries, fileStep)];
    return orPass(all, 'leases', 'DHCP gives the nodes what their menus or the config leave to it.');
  },
});
