// Decides what to report for a node that has several boot paths.
// A node's firmware is unknown, so a problem stops the node only when every path that it is offered has one.
import type { Context } from '../../../src/built-in.js';
import { isOnlyIn } from '../../../src/cluster/nodes/known-nodes.js';
import { needsWorkers } from '../../../src/cluster/routers.js';
import { directoryOf } from '../../shared/boot/boot-files.js';
import {
  notFollowed,
  showMenuCommand,
  stopsBoot,
  type PathFinding,
} from '../../shared/boot/path-findings.js';
import { bootProgress, pathState, type BootPath, type NodePaths } from '../../shared/boot/path.js';
import { list, LIST_NODES } from '../../shared/words.js';
import { dhcpFileStep } from './files/fetching.js';

export const OTHER_PATH_WORKS =
  'Each of these nodes is also offered a boot path that works, and installs if it takes that path.';
export const OTHER_FIRMWARE =
  "The node still installs if it starts with the other firmware, but other nodes' menus for this one work.";
export const OTHER_PATH_UNKNOWN =
  'Another boot path could not be followed, and the node may be using that one.';
const NO_WORKERS = 'The config asks for no workers, so the install finishes without this one.';
/** QEMU's network cards have iPXE in their ROM. */
const QEMU_MAC_PREFIX = '52:54:00:';

export interface NodeFinding extends Pick<NodePaths, 'node' | 'label'> {
  finding: PathFinding;
}

/** What the paths of all nodes show together. */
interface SiteOverview {
  nodes: NodePaths[];
  /** The directories in which some node's menu was found. */
  menuDirectories: Set<string>;
  /** The kinds of firmware with which some node reaches a menu entry. */
  firmwareInUse: Set<string>;
  needsWorkers: boolean;
  /** The install needs no worker, and no worker has a menu. */
  workersJoinLater: boolean;
  /** How the user can tell us a node's MAC. */
  macStep: string;
}

/** iPXE is named only where neither BIOS nor UEFI gets the same file. */
function firmwareOf({ firmware }: BootPath): string {
  return list(firmware.filter((each, index) => index === 0 || each !== 'iPXE'));
}

/** The menu that was read, or that the server refused to give. */
function menuOf({ menuUrl, findings }: BootPath): string | undefined {
  return menuUrl ?? findings.find(({ code, target }) => code === 'no-menu' && !target.endsWith('/'))?.target;
}

/**
 * The other nodes' working paths for the same firmware, if this path's menu is the node's own.
 * They show that somebody keeps that firmware's menus, so that this one is not just left over from a template.
 */
export function peersOfOwnMenu(path: BootPath, own: NodePaths, nodes: NodePaths[]): BootPath[] {
  const others = nodes.flatMap((each) => (each === own ? [] : each.paths));
  const menu = menuOf(path);
  if (!menu || path.uncertainty || others.some((each) => menuOf(each) === menu)) return [];
  return others.filter(
    (each) => each.entry && pathState(each) === 'works' && firmwareOf(each) === firmwareOf(path),
  );
}

/** The problems that stop a path, reworded to say which firmware takes that path. */
function blockersWithFirmware(path: BootPath): PathFinding[] {
  return path.findings
    .filter(stopsBoot)
    .map((each) => ({ ...each, message: `with ${firmwareOf(path)} firmware, ${each.message}` }));
}

/** Makes the node the target of an absent menu, in place of the directory. Other findings stay as they are. */
function attachMissingMenu(
  finding: PathFinding,
  { node, label }: NodePaths,
  path: BootPath,
  site: SiteOverview,
): PathFinding {
  if (finding.code !== 'no-menu' || !finding.target.endsWith('/')) return finding;
  // We do not know where GRUB looks, unless other nodes' menus were found in that directory.
  const isCertain = path.lease.address && site.menuDirectories.has(finding.target);
  const joinsLater = site.workersJoinLater && node.role === 'worker' && isOnlyIn(node, 'dhcp');
  return {
    ...finding,
    target: label,
    // A mistyped MAC shows as a missing menu, so this points at the node's line.
    location: node.location,
    uncertainty: isCertain ? undefined : finding.uncertainty,
    survivable: joinsLater ? NO_WORKERS : undefined,
  };
}

/** A broken path that the node probably does not take is only reported as unverified. */
function asUnverified(path: BootPath): PathFinding[] {
  return blockersWithFirmware(path).map(({ message, evidence }) => ({
    status: 'skip',
    unverified: true,
    target: 'other-path',
    message: `${message} The node may be using another boot path.`,
    evidence,
    step: `If a node starts with ${firmwareOf(path)} firmware, fix that boot path: --verbose shows where it is broken.`,
  }));
}

function stepFor({ node }: NodePaths, site: SiteOverview): string | undefined {
  return node.mac ? undefined : site.macStep;
}

/** What to say of a broken path, when the node also has paths that work. */
function reportBrokenAlternative(
  nodePaths: NodePaths,
  broken: BootPath,
  working: BootPath[],
  site: SiteOverview,
): PathFinding[] {
  const blockers = blockersWithFirmware(broken).map((each) =>
    attachMissingMenu(each, nodePaths, broken, site),
  );
  const worksOnlyWithIpxe = working.every(({ firmware }) => firmware[0] === 'iPXE');
  if (worksOnlyWithIpxe) {
    const caveat = nodePaths.node.mac?.startsWith(QEMU_MAC_PREFIX)
      ? { survivable: "A QEMU machine's network card has iPXE built in, so the node still boots." }
      : { uncertainty: 'The node still boots if its network card has iPXE built in.' };
    return blockers.map((each) => ({ ...each, ...caveat }));
  }
  if (peersOfOwnMenu(broken, nodePaths, site.nodes).length > 0)
    return blockers.map((each) => ({ ...each, uncertainty: each.uncertainty ?? OTHER_FIRMWARE }));
  const wrongRole = blockers.find(({ code }) => code === 'wrong-role');
  return wrongRole ? [{ ...wrongRole, survivable: OTHER_PATH_WORKS }] : asUnverified(broken);
}

function reportWorkingNode(
  nodePaths: NodePaths,
  working: BootPath[],
  broken: BootPath[],
  site: SiteOverview,
): PathFinding[] {
  const best = working.find(({ findings }) => findings.length === 0) ?? working[0];
  if (best?.uncertainty) return [{ ...notFollowed(best.uncertainty), step: stepFor(nodePaths, site) }];
  const warnings = best?.findings ?? [];
  // A broken entry does not matter when another entry of the same menu works.
  const alternative = broken.find((path) => !working.some(({ lease }) => lease === path.lease));
  return alternative
    ? [...warnings, ...reportBrokenAlternative(nodePaths, alternative, working, site)]
    : warnings;
}

/** Reports the problems of `furthest`. The problems of the other broken paths become its evidence. */
function reportBrokenNode(
  nodePaths: NodePaths,
  { furthest, others, unknown }: { furthest: BootPath; others: BootPath[]; unknown?: BootPath },
  site: SiteOverview,
): PathFinding[] {
  // No node gets anywhere with the broken path's firmware, while other firmware at least gets a loader.
  const probablyTakesUnknown =
    unknown &&
    unknown.stage !== 'loader' &&
    unknown.lease !== furthest.lease &&
    !site.firmwareInUse.has(firmwareOf(furthest));
  if (probablyTakesUnknown) return [...unknown.findings, ...asUnverified(furthest)];

  const isNew = ({ message }: PathFinding): boolean =>
    !furthest.findings.some((each) => each.message === message);
  const otherProblems = others.flatMap((path) =>
    blockersWithFirmware({ ...path, findings: path.findings.filter(isNew) }),
  );
  return furthest.findings
    .filter(({ status }) => status === 'problem')
    .map((each) => attachMissingMenu(each, nodePaths, furthest, site))
    .map((each) => ({
      ...each,
      uncertainty: each.uncertainty ?? (unknown && stopsBoot(each) ? OTHER_PATH_UNKNOWN : undefined),
      evidence: [...(each.evidence ?? []), ...otherProblems.map(({ message }) => message)],
    }));
}

/** Other nodes install from the network, so this one probably lacks its own menu, and gets the default one. */
function leftOut({ node, label }: NodePaths, { menuUrl = '' }: BootPath, site: SiteOverview): PathFinding {
  return {
    status: 'problem',
    code: 'no-menu',
    target: label,
    location: node.location,
    message: `the loader reads ${menuUrl}, which starts no CoreOS kernel, while other nodes get one.`,
    fix: 'Correct that menu, or give the node one of its own.',
    reproduce: showMenuCommand(menuUrl),
    ...(node.role === 'worker' && !site.needsWorkers
      ? { survivable: NO_WORKERS }
      : { uncertainty: 'This node may start from an ISO.' }),
  };
}

function reportNode(nodePaths: NodePaths, site: SiteOverview): PathFinding[] {
  // The path that gets furthest is most likely the one in use.
  const paths = nodePaths.paths.toSorted((a, b) => bootProgress(b) - bootProgress(a));
  const working = paths.filter((path) => pathState(path) === 'works');
  const broken = paths.filter((path) => pathState(path) === 'broken');
  if (working.length > 0) return reportWorkingNode(nodePaths, working, broken, site);

  const unknown = paths.find((path) => pathState(path) === 'unknown');
  const [furthest, ...others] = broken;
  if (furthest) return reportBrokenNode(nodePaths, { furthest, others, unknown }, site);
  if (unknown?.startsNoCoreOs && !unknown.uncertainty && site.firmwareInUse.size > 0)
    return [leftOut(nodePaths, unknown, site)];
  const step = stepFor(nodePaths, site);
  return (unknown?.findings ?? []).map((each) => (each.status === 'skip' ? { ...each, step } : each));
}

export async function findingsByNode(context: Context, nodes: NodePaths[]): Promise<NodeFinding[]> {
  const paths = nodes.flatMap((each) => each.paths);
  const workerPaths = nodes.flatMap((each) => (each.node.role === 'worker' ? each.paths : []));
  const site: SiteOverview = {
    nodes,
    menuDirectories: new Set(paths.map(({ menuUrl = '' }) => directoryOf(menuUrl))),
    firmwareInUse: new Set(paths.filter(({ entry }) => entry).map(firmwareOf)),
    needsWorkers: needsWorkers(context.cluster),
    workersJoinLater: !needsWorkers(context.cluster) && !workerPaths.some(({ menuUrl }) => menuUrl),
    macStep: (await dhcpFileStep(context)) ?? LIST_NODES,
  };
  return nodes.flatMap((nodePaths) => {
    const { node, label } = nodePaths;
    return reportNode(nodePaths, site).map((finding) => ({ node, label, finding }));
  });
}
