// Follows each node's boot paths: one for each boot file that it is offered and each menu entry that it may start.
import type { Context } from '../../../src/built-in.js';
import type { Lease } from '../../../src/formats/dhcp/lease.js';
import { groupBy } from '../../../src/util/lists.js';
import { withLeasedNodes } from '../dhcp/leased-nodes.js';
import { leasesOf, UNKNOWN_MAC, type NodeLease } from '../dhcp/leases.js';
import { isFileProblem, shownBootUrl } from './boot-files.js';
import { withHostNameFindings } from './host-names.js';
import { bootFileUrl, checkFirmware, loadMenu } from './loaders.js';
import { checkMenuEntry, entriesForNode, whyNoEntryStarts } from './menu-entries.js';
import type { FoundMenu } from './menu-search.js';
import { faultFinding, noMenuFinding, notFollowed, stopsBoot, type PathFinding } from './path-findings.js';
import { mayTakeAnotherPath, type BootPath, type NodePaths } from './path.js';

const MAX_ENTRIES = 64;
const FIRMWARE_NAMES = { bios: 'BIOS', uefi: 'UEFI', ipxe: 'iPXE' };
/** On an uncertain path, these codes may only show that we followed a path that is meant for another node. */
const NODE_SPECIFIC_CODES: PathFinding['code'][] = ['no-menu', 'bad-menu', 'wrong-role', 'wrong-address'];

/** The lease that a node gets when it asks with one kind of firmware. */
interface FirmwareLease extends NodeLease {
  lease: Lease;
  firmware: keyof typeof FIRMWARE_NAMES;
}

/** A boot path, without the lease that it starts from. */
type PathResult = Omit<BootPath, 'firmware' | 'lease'>;

/** Why the menu may start something other than the entries that were checked. */
function whyMenuIsUncertain({ menu, url }: FoundMenu, entryCount: number): string | undefined {
  const [unresolved] = menu.unresolved;
  if (unresolved)
    return `${shownBootUrl(unresolved.location.file)} has ${unresolved.what}, which cannot be evaluated`;
  if (entryCount > MAX_ENTRIES) return `${shownBootUrl(url)} has more than ${MAX_ENTRIES} entries`;
  // A menu without CoreOS belongs to another installer. The node passes through it to an ISO or a disk.
  return entryCount === 0 ? `${shownBootUrl(url)} starts no CoreOS kernel` : undefined;
}

function checkNoEntry(found: FoundMenu): PathFinding | undefined {
  const { misses, menu } = found;
  const miss = misses.find((each) => !isFileProblem(each)) ?? misses.at(-1);
  // A file that was asked for without a variable's value may exist for the real node.
  if (miss && !(isFileProblem(miss) && miss.url.includes('?') && menu.unresolved[0]))
    return noMenuFinding(miss);
  const fault = menu.unresolved[0] ? undefined : whyNoEntryStarts(found);
  return fault && faultFinding(fault);
}

async function followBootFile(
  context: Context,
  offer: FirmwareLease,
  ipxeLease?: Lease,
): Promise<PathResult[]> {
  const { node, lease } = offer;
  const client = { mac: node.mac ?? UNKNOWN_MAC, lease, ipxeLease };
  const { found, findings: loaderFindings, hasNoLoader } = await loadMenu(context, client);
  if (!found) return [{ stage: hasNoLoader ? 'loader' : 'menu', findings: loaderFindings }];

  const entries = entriesForNode(node, found);
  const menuUrl = shownBootUrl(found.url);
  const noEntry = entries.length === 0 ? checkNoEntry(found) : undefined;
  if (noEntry) return [{ stage: 'menu', findings: [...loaderFindings, noEntry] }];

  const checked = await Promise.all(
    entries.slice(0, MAX_ENTRIES).map((entry) => checkMenuEntry(context, offer, entry, found)),
  );
  // A loader that lacks one of its own files never gets as far as an entry.
  const stage = loaderFindings.some(stopsBoot) ? 'menu' : 'entry';
  const paths = checked.map(({ entry, findings }): PathResult => ({
    stage,
    menuUrl,
    entry,
    findings: [...loaderFindings, ...findings],
  }));
  const why = whyMenuIsUncertain(found, entries.length);
  const startsNoCoreOs = entries.length === 0 && found.menu.unresolved.length === 0;
  if (why)
    paths.push({ stage: 'menu', menuUrl, startsNoCoreOs, findings: [...loaderFindings, notFollowed(why)] });
  return paths;
}

/** Why the node may really get another boot file or menu than this lease names. */
function whyLeaseIsUncertain({ node, lease, leaseFromFile }: FirmwareLease): string | undefined {
  if (!node.mac && lease.bootFile) return 'no MAC is known (the DHCP file or nodes[].mac gives it)';
  const aboutBootFile = lease.unresolved.find(({ field }) => !field || field === 'bootFile');
  const aboutMenu = leaseFromFile?.unresolved.find(
    ({ field }) => field === 'menuFile' || field === 'pathPrefix',
  );
  const unresolved = aboutBootFile ?? (lease.bootFile && aboutMenu);
  return unresolved && `the lease depends on ${unresolved.what}`;
}

function markUncertain(path: PathResult, why: string): PathResult {
  if (path.findings.some(({ code }) => NODE_SPECIFIC_CODES.includes(code))) {
    const evidence = path.findings.map(({ message }) => `On the path that was assumed, ${message}`);
    return { stage: path.stage, findings: [{ ...notFollowed(why), evidence }], uncertainty: why };
  }
  const findings = path.findings.map((each) =>
    stopsBoot(each) ? { ...each, uncertainty: mayTakeAnotherPath(why) } : each,
  );
  return { ...path, findings, uncertainty: why };
}

async function followOffer(context: Context, offer: FirmwareLease, ipxeLease?: Lease): Promise<PathResult[]> {
  const why = whyLeaseIsUncertain(offer);
  if (!offer.lease.bootFile?.value) return why ? [{ stage: 'loader', findings: [notFollowed(why)] }] : [];
  const paths = await followBootFile(context, offer, ipxeLease);
  return why ? paths.map((path) => markUncertain(path, why)) : paths;
}

/** What the DHCP file gives the same machine, when it asks as another client. */
function leaseAs(
  { siteFiles }: Context,
  { node, lease }: FirmwareLease,
  as: 'uefi' | 'ipxe',
  architecture: number,
): Lease | undefined {
  return siteFiles.dhcp?.leaseFor({ mac: node.mac ?? UNKNOWN_MAC, as, architecture }, lease.address?.value);
}

/** The path of firmware that cannot run its boot file. `isShared`: other firmware gets the same file, and can. */
function refusedPaths(
  context: Context,
  offer: FirmwareLease,
  finding: PathFinding,
  isShared: boolean,
): BootPath[] {
  const { lease, firmware } = offer;
  // One file for all shows that the site has one kind of firmware, unless UEFI was taken for architecture 9.
  const forNine = firmware === 'uefi' ? leaseAs(context, offer, 'uefi', 9)?.bootFile : undefined;
  if (isShared && (!forNine || forNine.value === lease.bootFile?.value)) return [];
  return [{ stage: 'loader', findings: [finding], firmware: [FIRMWARE_NAMES[firmware]], lease }];
}

/** Follows one boot file once, however many kinds of firmware are offered it. */
async function followGroup(context: Context, group: FirmwareLease[], ipxeLease?: Lease): Promise<BootPath[]> {
  const findings = await Promise.all(group.map((each) => checkFirmware(context, each.lease, each.firmware)));
  const able = group.filter((_, index) => !findings[index]);
  const [offer] = able;
  const refused = group.flatMap((each, index) =>
    findings[index] ? refusedPaths(context, each, findings[index], !!offer && offer.firmware !== 'ipxe') : [],
  );
  if (!offer) return refused;
  // iPXE may get one file under BIOS, and another under UEFI.
  const own = ipxeLease?.bootFile
    ? undefined
    : leaseAs(context, offer, 'ipxe', offer.firmware === 'uefi' ? 7 : 0);
  const results = await followOffer(context, offer, own ?? ipxeLease);
  const firmware = able.map((each) => FIRMWARE_NAMES[each.firmware]);
  return [...results.map((result) => ({ ...result, firmware, lease: offer.lease })), ...refused];
}

async function followNode(context: Context, offers: [FirmwareLease, ...FirmwareLease[]]): Promise<NodePaths> {
  const [{ node, label }] = offers;
  const ipxeLease = offers.find(({ firmware }) => firmware === 'ipxe')?.lease;
  // Where BIOS and UEFI get different files, iPXE's file is unknown. It is one of those two, so it adds no path.
  const known = offers.filter(({ firmware, lease }) => firmware !== 'ipxe' || lease.bootFile);
  const byBootFile = groupBy(known, ({ lease }) => bootFileUrl(lease) ?? lease.bootFile?.value ?? '');
  const paths = await Promise.all(
    [...byBootFile.values()].map((group) => followGroup(context, group, ipxeLease)),
  );
  return { node, label, paths: paths.flat() };
}

async function followAllNodes(given: Context): Promise<NodePaths[]> {
  const context = await withLeasedNodes(given);
  const offers = (['bios', 'uefi', 'ipxe'] as const).flatMap((firmware) =>
    leasesOf(context, firmware).flatMap(({ lease, ...rest }) =>
      lease ? [{ ...rest, lease, firmware }] : [],
    ),
  );
  const byNode = groupBy(offers, ({ node, label }) => `${label} ${node.mac}`);
  const nodes = await Promise.all([...byNode.values()].map((group) => followNode(context, group)));
  return withHostNameFindings(context, nodes);
}

const pathsByRun = new WeakMap<Context['probes'], Promise<NodePaths[]>>();

/** The paths of every node that gets a lease. Several checks use them, so they are followed once for each run. */
export function bootPathsOf(context: Context): Promise<NodePaths[]> {
  if (context.offline) return Promise.resolve([]);
  const paths = pathsByRun.get(context.probes) ?? followAllNodes(context);
  pathsByRun.set(context.probes, paths);
  return paths;
}
