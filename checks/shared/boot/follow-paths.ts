// Each node's ways from its lease to a kernel: one for each boot file that it is offered and each entry that it may start.
import type { Context } from '../../../src/built-in.js';
import type { Lease } from '../../../src/formats/dhcp/lease.js';
import { groupBy } from '../../../src/util/lists.js';
import { withLeasedNodes } from '../dhcp/leased-nodes.js';
import { leasesOf, UNKNOWN_MAC, type NodeLease } from '../dhcp/leases.js';
import { isAboutFile, isStop, notFollowed, shownBootUrl, type PathFinding } from './boot-files.js';
import { withHostNamesJudged } from './host-names.js';
import { bootFileUrl, loadMenu, noMenu, type Client } from './loaders.js';
import { entriesFor, walkEntry } from './menu-entries.js';
import { AT_ENTRY, AT_LOADER, AT_MENU, mayGoOtherwise, type BootPath, type NodePaths } from './path.js';

const MOST_ENTRIES = 64;
const FIRMWARE = { bios: 'BIOS', uefi: 'UEFI', ipxe: 'iPXE' };
/** They only show that the menu, or its lack, is not meant for this node. */
const OF_ANOTHER_NODE: PathFinding['code'][] = ['no-menu', 'wrong-role', 'wrong-address'];

type Walked = Omit<BootPath, 'firmware' | 'lease'>;

async function walk(context: Context, who: NodeLease, client: Client): Promise<Walked[]> {
  const { found, findings, isAtLoader } = await loadMenu(context, client);
  if (!found) return [{ progress: isAtLoader ? AT_LOADER : AT_MENU, findings }];
  const { menu, misses, url } = found;
  const entries = entriesFor(who.node, found);
  const walked = await Promise.all(
    entries
      .slice(0, MOST_ENTRIES)
      .map(async (each) => ({ ...(await walkEntry(context, who, each, found)), progress: AT_ENTRY })),
  );
  const uncertainties = [
    ...menu.unresolved.map(
      ({ what, location }) => `${shownBootUrl(location.file)} has ${what}, which cannot be evaluated`,
    ),
    ...(entries.length > MOST_ENTRIES ? [`${shownBootUrl(url)} has more than ${MOST_ENTRIES} entries`] : []),
  ];
  const miss = misses.find((each) => !isAboutFile(each)) ?? misses.at(-1);
  if (entries.length === 0 && miss) return [{ progress: AT_MENU, findings: [...findings, noMenu(miss)] }];
  // A menu with no CoreOS in it is another installer's, which the node passes on its way to an ISO or a disk.
  if (entries.length === 0 && uncertainties.length === 0)
    uncertainties.push(`${shownBootUrl(url)} starts no CoreOS kernel`);
  const unknown = uncertainties
    .slice(0, 1)
    .map((why) => ({ progress: AT_MENU, findings: [notFollowed(why)] }));
  return [...walked, ...unknown].map((each) => ({
    ...each,
    ...(findings.length > 0 && { progress: AT_MENU, findings: [...findings, ...each.findings] }),
    menuUrl: shownBootUrl(url),
  }));
}

/** Why the node's real path may be another than the one that its lease seems to give. */
function doubtOn({ node, lease, leaseFromFile }: NodeLease): string | undefined {
  if (!node.mac && lease?.bootFile) return 'no MAC is known (the DHCP file or nodes[].mac gives it)';
  const uncertainty =
    lease?.unresolved.find(({ field }) => !field || field === 'bootFile') ??
    leaseFromFile?.unresolved.find(
      ({ field }) => lease?.bootFile && (field === 'menuFile' || field === 'pathPrefix'),
    );
  return uncertainty && `the lease rests on ${uncertainty.what}`;
}

function doubted(path: Walked, why: string): Walked {
  const isOwn = ({ code }: PathFinding): boolean => !OF_ANOTHER_NODE.includes(code);
  const findings = path.findings.map((each) =>
    isStop(each) ? { ...each, uncertainty: mayGoOtherwise(why) } : each,
  );
  if (findings.every(isOwn)) return { ...path, findings, uncertainty: why };
  const evidence = findings.map(({ message }) => `Without that, ${message}`);
  return { progress: path.progress, findings: [{ ...notFollowed(why), evidence }], uncertainty: why };
}

async function walkOffer(context: Context, offer: NodeLease, ipxeLease?: Lease): Promise<Walked[]> {
  const { node, lease } = offer;
  const why = doubtOn(offer);
  if (!lease?.bootFile?.value) return why ? [{ progress: AT_LOADER, findings: [notFollowed(why)] }] : [];
  const walked = await walk(context, offer, { mac: node.mac ?? UNKNOWN_MAC, lease, ipxeLease });
  return why ? walked.map((each) => doubted(each, why)) : walked;
}

async function follow(given: Context): Promise<NodePaths[]> {
  const context = await withLeasedNodes(given);
  const offers = (['bios', 'uefi', 'ipxe'] as const).flatMap((as) =>
    leasesOf(context, as).flatMap(({ lease, ...rest }) => (lease ? [{ ...rest, lease, as }] : [])),
  );
  const nodes = await Promise.all(
    [...groupBy(offers, ({ node, label }) => `${label} ${node.mac}`).values()].map(async (own) => {
      const [{ node, label }] = own;
      const ipxeLease = own.find(({ as }) => as === 'ipxe')?.lease;
      // Where BIOS and UEFI get different files, iPXE's is in doubt, but it is one of those two.
      const asked = own.filter(({ as, lease }) => as !== 'ipxe' || lease.bootFile);
      const byFile = groupBy(asked, ({ lease }) => bootFileUrl(lease) ?? lease.bootFile?.value ?? '');
      const paths = await Promise.all(
        [...byFile.values()].map(async (alike): Promise<BootPath[]> => {
          const firmware = alike.map(({ as }) => FIRMWARE[as]);
          const walked = await walkOffer(context, alike[0], ipxeLease);
          return walked.map((each) => ({ ...each, firmware, lease: alike[0].lease }));
        }),
      );
      return { node, label, paths: paths.flat() };
    }),
  );
  return withHostNamesJudged(context, nodes);
}

const followed = new WeakMap<Context['probes'], Promise<NodePaths[]>>();

/** Of the nodes that get a lease. Several checks ask, and the paths are followed once. */
export function bootPathsOf(context: Context): Promise<NodePaths[]> {
  const paths = followed.get(context.probes) ?? (context.offline ? Promise.resolve([]) : follow(context));
  followed.set(context.probes, paths);
  return paths;
}
