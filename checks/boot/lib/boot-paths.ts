// Each node's ways from its lease to a kernel: one for each boot file that it is offered and each entry that it may start.
import type { KnownNode, Context, Location } from '../../../src/built-in.js';
import { distinct, groupBy } from '../../../src/model/lists.js';
import type { Lease } from '../../../src/model/site-files.js';
import type { MenuEntry } from '../../../src/parsers/boot-menu.js';
import { parseKernelArgs, roleOfIgnitionUrl, type KernelArgs } from '../../../src/parsers/kernel-args.js';
import { judgeAddress, judgeNameservers, judgeRootfs } from './boot-arguments.js';
import { fetchBootFile, isAboutFile, notFollowed, shown, snagOf, type Snag } from './boot-files.js';
import { leasesOf, UNKNOWN_MAC } from './leases.js';
import { bootFileUrl, loadMenu, noMenu, type Client, type FoundMenu } from './loaders.js';

const MOST_ENTRIES = 64;
const FIRMWARE = { bios: 'BIOS', uefi: 'UEFI', ipxe: 'iPXE' };
/** How far a path got. */
const [AT_LOADER, AT_MENU, AT_ENTRY] = [0, 1, 2];

export interface BootPath {
  firmware: string[];
  lease: Lease;
  progress: number;
  /** Of the first menu that the loader read. */
  menuUrl?: string;
  /** Absent when the path is sound. */
  snag?: Snag;
  entry?: { location: Location; args: KernelArgs; readKernel?: string };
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
type Who = Omit<NodePaths, 'paths'>;

function roleOf({ args }: MenuEntry): KnownNode['role'] {
  const { ignitionUrl, liveIgnitionUrl } = parseKernelArgs(args);
  return roleOfIgnitionUrl(ignitionUrl ?? liveIgnitionUrl);
}

/** Where a person can choose, they are taken to choose an entry for the node's role. */
function entriesFor({ role }: KnownNode, { menu }: FoundMenu): MenuEntry[] {
  const { automatic, entries, offersChoice } = menu;
  const offered = (offersChoice || !automatic ? entries : [automatic]).filter(
    ({ args, kernel = '', unresolved }) =>
      unresolved || parseKernelArgs(args).isCoreOs || /rhcos|coreos/i.test(kernel),
  );
  if (!role) return offered;
  const own = offered.filter((entry) => roleOf(entry) === role);
  // An entry with no Ignition file is for rescue.
  const unnamed = offered.filter(
    (entry) =>
      !roleOf(entry) &&
      (entry.unresolved ?? entry.args.some((arg) => /ignition(_|\.config\.)url=/.test(arg))),
  );
  return (
    [own, unnamed].find((some) => some.length > 0) ??
    offered.filter((entry) => roleOf(entry) ?? !offered.some(roleOf))
  );
}

async function walkEntry(
  context: Context,
  { node, label }: Who,
  entry: MenuEntry,
  { urlOf }: FoundMenu,
): Promise<Walked> {
  if (entry.unresolved || !entry.kernel) {
    const why = `${shown(entry.location.file)} has ${entry.unresolved ?? 'no kernel'}, which cannot be evaluated`;
    return { progress: AT_ENTRY, snag: notFollowed(why) };
  }
  const location = { ...entry.location, file: shown(entry.location.file), path: entry.label };
  const args = parseKernelArgs(entry.args);
  const fetch = (name: string): ReturnType<typeof fetchBootFile> => fetchBootFile(context, urlOf(name));
  const [kernel, initrds, address, nameservers] = await Promise.all([
    fetch(entry.kernel),
    Promise.all(entry.initrds.slice(0, MOST_ENTRIES).map(fetch)),
    judgeAddress(context, node, args, label),
    judgeNameservers(context, args),
  ]);
  const role = roleOf(entry);
  const ignition = shown(args.ignitionUrl ?? args.liveIgnitionUrl ?? '');
  const snags: (Snag | false | undefined)[] = [
    role &&
      node.role &&
      role !== node.role && {
        status: 'fail',
        code: 'wrong-role',
        target: label,
        message: `the menu gives a ${node.role} the ${role}'s Ignition file, ${ignition}.`,
        consequence: `It installs as a ${role}, and the cluster lacks a ${node.role}.`,
        fix: `Name ${node.role}.ign in this entry, or give the node a menu of its own.`,
      },
    kernel.miss && snagOf(kernel.miss, 'kernel'),
    ...initrds.map(({ miss }) => miss && snagOf(miss, 'initramfs')),
    initrds.length === 0 && {
      status: 'fail',
      code: 'no-initramfs',
      target: 'initrd',
      message: 'the entry loads no initramfs.',
      fix: "Name the release's live initramfs in the entry's initrd.",
    },
    judgeRootfs(
      args,
      initrds.flatMap(({ file }) => file ?? []),
      'coreos.live.rootfs_url',
    ),
    address,
    nameservers,
  ];
  const found = snags.filter((each) => !!each);
  const snag = found.find(({ status }) => status === 'fail') ?? found[0];
  return {
    progress: AT_ENTRY,
    snag: snag && { ...snag, location },
    entry: { location, args, readKernel: kernel.file?.url },
  };
}

async function walk(context: Context, who: Who, client: Client): Promise<Walked[]> {
  const found = await loadMenu(context, client);
  if ('snag' in found) return [{ progress: found.isAtLoader ? AT_LOADER : AT_MENU, snag: found.snag }];
  const { menu, misses, url } = found;
  const entries = entriesFor(who.node, found);
  const walked = await Promise.all(
    entries.slice(0, MOST_ENTRIES).map((each) => walkEntry(context, who, each, found)),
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

/** The node may have a lease and a menu of its own, so what any machine would get proves nothing of it. */
function withoutMac({ progress, entry, snag }: Walked): Walked {
  const why = notFollowed('no MAC is known; set nodes[].mac in the settings');
  return {
    progress,
    entry: snag ? undefined : entry,
    snag: { ...why, evidence: snag && [`For any machine, ${snag.message}`] },
  };
}

async function follow(context: Context): Promise<NodePaths[]> {
  const offers = (['bios', 'uefi', 'ipxe'] as const).flatMap((as) =>
    leasesOf(context, as).map((each) => ({ ...each, as })),
  );
  const byNode = groupBy(
    offers.filter(({ lease }) => lease),
    ({ node, label }) => `${label} ${node.mac}`,
  );
  return Promise.all(
    [...byNode.values()].map(async (own) => {
      const [{ node, label }] = own;
      const ipxeLease = own.find(({ as }) => as === 'ipxe')?.lease;
      const byFile = groupBy(
        own,
        ({ lease }) => (lease && bootFileUrl(lease)) ?? lease?.bootFile?.value ?? '',
      );
      const paths = await Promise.all(
        [...byFile.values()].map(async (alike): Promise<BootPath[]> => {
          const [{ lease }] = alike;
          if (!lease?.bootFile?.value) return [];
          const firmware = alike.map(({ as }) => FIRMWARE[as]);
          const walked = await walk(
            context,
            { node, label },
            { mac: node.mac ?? UNKNOWN_MAC, lease, ipxeLease },
          );
          return walked.map((each) => ({ ...(node.mac ? each : withoutMac(each)), firmware, lease }));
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
      const isCertain = !!node.mac && open.every((path) => urlsOn(path).some(({ url }) => url === use.url));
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
