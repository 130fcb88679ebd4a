// Finds the menu entries that a node may start, and checks the files and arguments of each.
import type { Context, KnownNode } from '../../../src/built-in.js';
import {
  parseKernelArgs,
  roleOfIgnitionUrl,
  type KernelArgs,
} from '../../../src/formats/boot/kernel-args.js';
import type { MenuEntry, MenuFault } from '../../../src/formats/boot/menu.js';
import { shownUrl } from '../../../src/util/urls.js';
import type { NodeLease } from '../dhcp/leases.js';
import { fetchBootFile, shownBootUrl, type FetchedBootFile } from './boot-files.js';
import {
  checkInstallArguments,
  checkInstallDevice,
  checkIpSyntax,
  checkKernelNameservers,
  checkRootfs,
  checkStaticAddress,
} from './kernel-args.js';
import type { FoundMenu } from './menu-search.js';
import {
  checkBootFile,
  faultFinding,
  notFollowed,
  showMenuCommand,
  type PathFinding,
} from './path-findings.js';
import type { BootPath } from './path.js';

const MAX_INITRDS = 8;
const IGNITION_ARGUMENT = /ignition(_url=|\.config\.url=|\.firstboot)/;

function roleOf({ args }: MenuEntry): KnownNode['role'] {
  const { ignitionUrl, liveIgnitionUrl } = parseKernelArgs(args);
  return roleOfIgnitionUrl(ignitionUrl ?? liveIgnitionUrl);
}

function mayStartCoreOs({ args, kernel = '', unresolved, fault }: MenuEntry, namesCoreOs: boolean): boolean {
  if (fault) return namesCoreOs;
  return unresolved !== undefined || parseKernelArgs(args).isCoreOs || /rhcos|coreos/i.test(kernel);
}

/** An entry without an Ignition file is for rescue. With ignition.firstboot, the file may be in the initramfs. */
function mayHaveIgnitionFile({ args, unresolved, fault }: MenuEntry): boolean {
  return (unresolved ?? fault) !== undefined || args.some((arg) => IGNITION_ARGUMENT.test(arg));
}

/** Where the menu offers a choice, we assume that a person picks an entry for the node's role. */
export function entriesForNode({ role }: KnownNode, { menu, namesCoreOs }: FoundMenu): MenuEntry[] {
  const { automatic, entries, offersChoice, fault } = menu;
  if (fault) return [];
  const offered = (offersChoice || !automatic ? entries : [automatic]).filter((entry) =>
    mayStartCoreOs(entry, namesCoreOs),
  );
  if (!role) return offered;
  const forThisRole = offered.filter((entry) => roleOf(entry) === role);
  const forUnknownRole = offered.filter((entry) => !roleOf(entry) && mayHaveIgnitionFile(entry));
  const forOtherRoles = offered.filter(roleOf);
  return [forThisRole, forUnknownRole, forOtherRoles].find((group) => group.length > 0) ?? offered;
}

/** Why a node that gets no entry never starts one that is there. */
export function whyNoEntryStarts({ menu: { fault, automatic, entries } }: FoundMenu): MenuFault | undefined {
  const unused = entries.find(({ args }) => parseKernelArgs(args).isCoreOs);
  if (fault || !automatic || !unused) return fault;
  return {
    what: `it starts the entry at line ${automatic.location.line} with no time to choose, and not the one for CoreOS at line ${unused.location.line}`,
    fix: 'Make the entry for CoreOS the default.',
    location: automatic.location,
  };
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
  const unusable = initrds.flatMap((each) => checkBootFile(each, 'initramfs') ?? []);
  // An initrd that could not be fetched may hold the rootfs, so the rootfs is not checked then.
  if (unusable.length > 0) return unusable;
  const noRootfs = checkRootfs(
    args,
    initrds.flatMap(({ file }) => file ?? []),
  );
  return noRootfs ? [noRootfs] : [];
}

function checkInitrdName({ unknownInitrd, initrds, location }: MenuEntry): PathFinding | undefined {
  if (!unknownInitrd || initrds.length === 0) return undefined;
  const what = `initrd=${shownUrl(unknownInitrd)} names none of the images that iPXE loads`;
  const uncertainty = 'Only UEFI needs that name, and a recent iPXE may do without it.';
  return faultFinding({
    what,
    fix: 'Use the same name in initrd= and in initrd --name.',
    location,
    uncertainty,
  });
}

export async function checkMenuEntry(
  context: Context,
  nodeLease: NodeLease & { firmware: string },
  entry: MenuEntry,
  { urlOf }: FoundMenu,
): Promise<Pick<BootPath, 'findings' | 'entry'>> {
  const menuUrl = shownBootUrl(entry.location.file);
  const cannotEvaluate = (what: string): PathFinding =>
    notFollowed(`${menuUrl} has ${what}, which cannot be evaluated`);
  if (entry.fault) return { findings: [faultFinding(entry.fault)] };
  if (entry.unresolved || !entry.kernel)
    return { findings: [cannotEvaluate(entry.unresolved ?? 'no kernel')] };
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
    checkBootFile(kernel, 'kernel'),
    ...checkInitrds(initrds, args),
    nodeLease.firmware === 'bios' ? undefined : checkInitrdName(entry),
    // An entry with no initramfs has usually lost its whole line of arguments.
    initrds.length > 0 ? (checkInstallArguments(args) ?? checkInstallDevice(args)) : undefined,
    checkIpSyntax(nodeLease, args) ?? addressFinding,
    nameserverFinding,
    entry.unknownCommand ? cannotEvaluate(entry.unknownCommand) : undefined,
  ].filter((finding) => finding !== undefined);
  return {
    findings: findings.map((finding) => ({ reproduce: showMenuCommand(menuUrl), ...finding, location })),
    entry: {
      location,
      args,
      role,
      kernel: kernel.file?.url,
      initrds: initrds.flatMap((each) => (checkBootFile(each, 'initramfs') ? [] : (each.file?.url ?? []))),
    },
  };
}
