// Which entries of its menu a node may start, and what stands in the way of each.
import type { Context, KnownNode, Location } from '../../../src/built-in.js';
import {
  parseKernelArgs,
  roleOfIgnitionUrl,
  type KernelArgs,
} from '../../../src/formats/boot/kernel-args.js';
import type { MenuEntry } from '../../../src/formats/boot/menu.js';
import { curlUrl } from '../commands.js';
import type { NodeLease } from '../dhcp/leases.js';
import { checkMiss, fetchBootFile, notFollowed, shownBootUrl, type PathFinding } from './boot-files.js';
import { checkAddress, checkNameservers, checkRootfs } from './kernel-args.js';
import type { FoundMenu } from './loaders.js';

const MOST_INITRDS = 8;

export interface Started {
  /** Empty when all is sound. */
  findings: PathFinding[];
  entry?: {
    location: Location;
    args: KernelArgs;
    role: KnownNode['role'];
    /** The URLs of the kernel and the initrds, where they were read. */
    kernel?: string;
    initrds: string[];
  };
}

function roleOf({ args }: MenuEntry): KnownNode['role'] {
  const { ignitionUrl, liveIgnitionUrl } = parseKernelArgs(args);
  return roleOfIgnitionUrl(ignitionUrl ?? liveIgnitionUrl);
}

/** Where a person can choose, they are taken to choose an entry for the node's role. */
export function entriesFor({ role }: KnownNode, { menu }: FoundMenu): MenuEntry[] {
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

export async function walkEntry(
  context: Context,
  who: NodeLease,
  entry: MenuEntry,
  { urlOf }: FoundMenu,
): Promise<Started> {
  if (entry.unresolved || !entry.kernel) {
    const why = `${shownBootUrl(entry.location.file)} has ${entry.unresolved ?? 'no kernel'}, which cannot be evaluated`;
    return { findings: [notFollowed(why)] };
  }
  const { node, label } = who;
  const location = { ...entry.location, file: shownBootUrl(entry.location.file), path: entry.label };
  const args = parseKernelArgs(entry.args);
  const fetch = (name: string): ReturnType<typeof fetchBootFile> => fetchBootFile(context, urlOf(name));
  const [kernel, initrds, address, nameservers] = await Promise.all([
    fetch(entry.kernel),
    Promise.all(entry.initrds.slice(0, MOST_INITRDS).map(fetch)),
    checkAddress(context, who, args),
    checkNameservers(context, who, args),
  ]);
  const role = roleOf(entry);
  const ignition = shownBootUrl(args.ignitionUrl ?? args.liveIgnitionUrl ?? '');
  const read = initrds.flatMap(({ file }) => file ?? []);
  const found: (PathFinding | false | undefined)[] = [
    role &&
      node.role &&
      role !== node.role && {
        status: 'problem',
        code: 'wrong-role',
        target: label,
        message: `the menu gives a ${node.role} the ${role}'s Ignition file, ${ignition}.`,
        consequence: `It installs as a ${role}, and the cluster lacks a ${node.role}.`,
        fix: `Name ${node.role}.ign in this entry, or give the node a menu of its own.`,
      },
    kernel.miss && checkMiss(kernel.miss, 'kernel'),
    ...initrds.map(({ miss }) => miss && checkMiss(miss, 'initramfs')),
    initrds.length === 0 && {
      status: 'problem',
      code: 'no-initramfs',
      target: 'initrd',
      message: 'the entry loads no initramfs.',
      fix: "Name the release's live initramfs in the entry's initrd.",
    },
    // An initrd that was not read may be the one that holds it.
    initrds.length > 0 && read.length === initrds.length && checkRootfs(args, read),
    address,
    nameservers,
  ];
  const reproduce = `curl -sSk -m 5 --noproxy '*' ${curlUrl(location.file)}`;
  return {
    findings: found.filter((each) => !!each).map((each) => ({ reproduce, ...each, location })),
    entry: { location, args, role, kernel: kernel.file?.url, initrds: read.map(({ url }) => url) },
  };
}
