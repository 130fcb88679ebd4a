// Each node's ways from its lease to a kernel: one for each boot file that it is offered and each entry that it may start.
import type { KnownNode, Context, Location } from '../../../src/built-in.js';
import { distinct, groupBy } from '../../../src/model/lists.js';
import type { Lease } from '../../../src/model/site-files.js';
import { isAboutFile, notFollowed, shown } from './boot-files.js';
import { leasesOf, UNKNOWN_MAC, type NodeLease } from './leases.js';
import { bootFileUrl, loadMenu, noMenu, type Client } from './loaders.js';
import { entriesFor, walkEntry, type Started } from './menu-entries.js';

const MOST_ENTRIES = 64;
const FIRMWARE = { bios: 'BIOS', uefi: 'UEFI', ipxe: 'iPXE' };
/** How far a path got. */
const [AT_LOADER, AT_MENU, AT_ENTRY] = [0, 1, 2];

export interface BootPath extends Started {
  firmware: string[];
  lease: Lease;
  progress: number;
  /** Of the first menu that the loader read. */
  menuUrl?: string;
}

export interface NodePaths {
  node: KnownNode;
  label: string;
  /** Empty for a node that is offered no boot file. */
  paths: BootPath[];
}

export interface BootUrl {
  kind: 'ignition' | 'live-ignition' | 'rootfs' | 'image' | 'kernel';
  /** As written, so it may be no URL at all. */
  url: string;
  nodes: string[];
  /** Where all those nodes share one. */
  role?: KnownNode['role'];
  location: Location;
  /** False when each of the nodes may have another way that does without it. */
  isCertain: boolean;
  needsSignature?: boolean;
}

type Walked = Omit<BootPath, 'firmware' | 'lease'>;

async function walk(context: Context, who: NodeLease, client: Client): Promise<Walked[]> {
  const found = await loadMenu(context, client);
  if ('snag' in found) return [{ progress: found.isAtLoader ? AT_LOADER : AT_MENU, snag: found.snag }];
  const { menu, misses, url } = found;
  const entries = entriesFor(who.node, found);
  const walked = await Promise.all(
    entries
      .slice(0, MOST_ENTRIES)
      .map(async (each) => ({ ...(await walkEntry(context, who, each, found)), progress: AT_ENTRY })),
  );
  const doubts = [
    ...menu.unresolved.map(
      ({ what, location }) => `${shown(location.file)} has ${what}, which cannot be evaluated`,
    ),
    ...(entries.length > MOST_ENTRIES ? [`${shown(url)} has more than ${MOST_ENTRIES} entries`] : []),
  ];
  const miss = misses.find((each) => !isAboutFile(each)) ?? misses.at(-1);
  if (entries.length === 0 && miss) return [{ progress: AT_MENU, snag: noMenu(miss) }];
  // A menu with no CoreOS in it is another installer's, which the node passes on its way to an ISO or a disk.
  if (entries.length === 0 && doubts.length === 0) doubts.push(`${shown(url)} starts no CoreOS kernel`);
  const unknown = doubts.slice(0, 1).map((why) => ({ progress: AT_MENU, snag: notFollowed(why) }));
  return [...walked, ...unknown].map((each) => ({ ...each, menuUrl: shown(url) }));
}

/** Why the node's real path may be another than the one that its lease seems to give. */
function doubtOn({ node, lease, foretold }: NodeLease): string | undefined {
  if (!node.mac && lease?.bootFile) return 'no MAC is known; give the DHCP file, or set nodes[].mac';
  const doubt =
    lease?.unresolved.find(({ field }) => !field || field === 'bootFile') ??
    foretold?.unresolved.find(
      ({ field }) => lease?.bootFile && (field === 'menuFile' || field === 'pathPrefix'),
    );
  return doubt && `the lease rests on ${doubt.what}`;
}

function doubted({ progress, entry, snag }: Walked, why: string): Walked {
  const evidence = snag && [`Without that, ${snag.message}`];
  return { progress, entry: snag ? undefined : entry, snag: { ...notFollowed(why), evidence } };
}

async function walkOffer(context: Context, offer: NodeLease, ipxeLease?: Lease): Promise<Walked[]> {
  const { node, lease } = offer;
  const why = doubtOn(offer);
  if (!lease?.bootFile?.value) return why ? [doubted({ progress: AT_LOADER }, why)] : [];
  const walked = await walk(context, offer, { mac: node.mac ?? UNKNOWN_MAC, lease, ipxeLease });
  return why ? walked.map((each) => doubted(each, why)) : walked;
}

async function follow(context: Context): Promise<NodePaths[]> {
  const offers = (['bios', 'uefi', 'ipxe'] as const).flatMap((as) =>
    leasesOf(context, as).flatMap(({ lease, ...rest }) => (lease ? [{ ...rest, lease, as }] : [])),
  );
  return Promise.all(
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
}

const followed = new WeakMap<Context['probes'], Promise<NodePaths[]>>();

/** Of the nodes that get a lease. Several checks ask, and the paths are followed once. */
export function bootPathsOf(context: Context): Promise<NodePaths[]> {
  const paths = followed.get(context.probes) ?? (context.offline ? Promise.resolve([]) : follow(context));
  followed.set(context.probes, paths);
  return paths;
}

function urlsOn({ entry, snag }: BootPath): Pick<BootUrl, 'kind' | 'url' | 'location' | 'needsSignature'>[] {
  if (!entry) return [];
  const { args, location, readKernel } = entry;
  const named: [BootUrl['kind'], string | undefined][] = [
    ['ignition', snag?.code === 'wrong-role' ? undefined : args.ignitionUrl],
    ['live-ignition', snag?.code === 'wrong-role' ? undefined : args.liveIgnitionUrl],
    ['rootfs', args.rootfsUrl],
    ['image', args.imageUrl],
    ['kernel', readKernel],
  ];
  return named.flatMap(([kind, url]) =>
    url ? [{ kind, url, location, needsSignature: kind === 'image' && !args.skipsSignature }] : [],
  );
}

/** What the nodes' menus name, each URL once. */
export async function bootUrlsFromMenus(context: Context): Promise<BootUrl[]> {
  const uses = (await bootPathsOf(context)).flatMap(({ node, label, paths }) => {
    const open = paths.filter(({ entry, snag }) => entry ?? snag?.status === 'skip');
    return open.flatMap(urlsOn).map((use) => {
      const isCertain = open.every(
        (path) => path.snag?.status !== 'skip' && urlsOn(path).some(({ url }) => url === use.url),
      );
      return { use, node, label, isCertain };
    });
  });
  return [...groupBy(uses, ({ use }) => `${use.kind} ${use.url}`).values()].map((alike) => {
    const roles = distinct(alike.map(({ node }) => node.role));
    return {
      ...alike[0].use,
      nodes: distinct(alike.map(({ label }) => label)),
      role: roles.length === 1 ? roles[0] : undefined,
      isCertain: alike.some(({ isCertain }) => isCertain),
    };
  });
}
