// Finds the menu entries that a node may start, and checks the files and arguments of each.
import type { Context, KnownNode } from '../../../src/built-in.js';
import {
  parseKernelArgs,
  roleOfIgnitionUrl,
  type KernelArgs,
} from '../../../src/formats/boot/kernel-args.js';
import type { MenuEntry } from '../../../src/formats/boot/menu.js';
import type { NodeLease } from '../dhcp/leases.js';
import { fetchBootFile, shownBootUrl, type FetchedBootFile } from './boot-files.js';
import { checkKernelNameservers, checkRootfs, checkStaticAddress } from './kernel-args.js';
import type { FoundMenu } from './menu-search.js';
import { fetchFinding, notFollowed, showMenuCommand, type PathFinding } from './path-findings.js';
import type { BootPath } from './path.js';

const MAX_INITRDS = 8;
const IGNITION_ARGUMENT = /ignition(_|\.config\.)url=/;

function roleOf({ args }: MenuEntry): KnownNode['role'] {
  const { ignitionUrl, liveIgnitionUrl } = parseKernelArgs(args);
  return roleOfIgnitionUrl(ignitionUrl ?? liveIgnitionUrl);
}

function mayStartCoreOs({ args, kernel = '', unresolved }: MenuEntry): boolean {
  return unresolved !== undefined || parseKernelArgs(args).isCoreOs || /rhcos|coreos/i.test(kernel);
}

/** An entry without an Ignition file is for rescue. */
function mayHaveIgnitionFile({ args, unresolved }: MenuEntry): boolean {
  return unresolved !== undefined || args.some((arg) => IGNITION_ARGUMENT.test(arg));
}

/** Where the menu offers a choice, we assume that a person picks an entry for the node's role. */
export function entriesForNode({ role }: KnownNode, { menu }: FoundMenu): MenuEntry[] {
  const { automatic, entries, offersChoice } = menu;
  const offered = (offersChoice || !automatic ? entries : [automatic]).filter(mayStartCoreOs);
  if (!role) return offered;
  const forThisRole = offered.filter((entry) => roleOf(entry) === role);
  const forUnknownRole = offered.filter((entry) => !roleOf(entry) && mayHaveIgnitionFile(entry));
  const forOtherRoles = offered.filter(roleOf);
  return [forThisRole, forUnknownRole, forOtherRoles].find((group) => group.length > 0) ?? offered;
}

function checkRole(
  { node, label }: NodeLease,
  role: KnownNode['role'],
  args: KernelArgs,
): PathFinding | undefined {
  if (!role || !node.role || role === node.role) return undefined;
  const ignitionUrl = shownBootUrl(args.ignitionUrl ?? args.liveIgnitionUrl ?? '');
  return {
    status: 'problem',
    code: 'wrong-role',
    target: label,
    message: `the menu gives a ${node.role} the ${role}'s Ignition file, ${ignitionUrl}.`,
    consequence: `The node installs as a ${role}, and the cluster lacks a ${node.role}.`,
    fix: `Name ${node.role}.ign in this entry, or give the node a menu of its own.`,
  };
}

function checkInitrds(initrds: FetchedBootFile[], args: KernelArgs): PathFinding[] {
  if (initrds.length === 0)
    return [
      {
        status: 'problem',
        code: 'no-initramfs',
        target: 'initrd',
        message: 'the menu entry loads no initramfs.',
        fix: "Name the release's live initramfs in the entry's initrd.",
      },
    ];
  const misses = initrds.flatMap(({ miss }) => miss ?? []);
  // An initrd that could not be fetched may hold the rootfs, so the rootfs is not checked then.
  if (misses.length > 0) return misses.map((miss) => fetchFinding(miss, 'initramfs'));
  const noRootfs = checkRootfs(
    args,
    initrds.flatMap(({ file }) => file ?? []),
  );
  return noRootfs ? [noRootfs] : [];
}

export async function checkMenuEntry(
  context: Context,
  nodeLease: NodeLease,
  entry: MenuEntry,
  { urlOf }: FoundMenu,
): Promise<Pick<BootPath, 'findings' | 'entry'>> {
  const menuUrl = shownBootUrl(entry.location.file);
  if (entry.unresolved || !entry.kernel)
    return {
      findings: [notFollowed(`${menuUrl} has ${entry.unresolved ?? 'no kernel'}, which cannot be evaluated`)],
    };
  const location = { ...entry.location, file: menuUrl, path: entry.label };
  const args = parseKernelArgs(entry.args);
  const role = roleOf(entry);
  const fetch = (name: string): Promise<FetchedBootFile> => fetchBootFile(context, urlOf(name));
  const [kernel, initrds, addressFinding, nameserverFinding] = await Promise.all([
    fetch(entry.kernel),
    Promise.all(entry.initrds.slice(0, MAX_INITRDS).map(fetch)),
    checkStaticAddress(context, nodeLease, args),
    checkKernelNameservers(context, nodeLease, args),
  ]);
  const findings = [
    checkRole(nodeLease, role, args),
    kernel.miss && fetchFinding(kernel.miss, 'kernel'),
    ...checkInitrds(initrds, args),
    addressFinding,
    nameserverFinding,
  ].filter((finding) => finding !== undefined);
  return {
    findings: findings.map((finding) => ({ reproduce: showMenuCommand(menuUrl), ...finding, location })),
    entry: {
      location,
      args,
      role,
      kernel: kernel.file?.url,
      initrds: initrds.flatMap(({ file }) => file?.url ?? []),
    },
  };
}
