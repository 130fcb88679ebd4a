// A node's firmware is unknown, so a fault stops it only when every path that it is offered has one.
import type { Context } from '../../../src/built-in.js';
import { isOnlyIn } from '../../../src/cluster/nodes/known-nodes.js';
import { directoryOf, isStop, notFollowed, type PathFinding } from '../../shared/boot/boot-files.js';
import { AT_LOADER, stateOf, type BootPath, type NodePaths } from '../../shared/boot/path.js';
import { list, LIST_NODES } from '../../shared/words.js';
import { dhcpFileStep } from './files/fetching.js';

export const OTHER_PATH_WORKS =
  'Each of these nodes is offered another path that works, and installs if it takes that one.';
export const OTHER_PATH_UNKNOWN =
  'Another path that is offered could not be followed, and may be the one in use.';
/** QEMU's network cards have iPXE in their ROM. */
const QEMU_MAC = '52:54:00:';

/** A finding, and one node that meets it. */
export interface Met extends Pick<NodePaths, 'node' | 'label'> {
  finding: PathFinding;
}

/** What the paths of all nodes show together. */
interface Overview {
  menuDirectories: Set<string>;
  /** Those by which some node reaches a menu's entry. */
  firmwareInUse: Set<string>;
  /** The install needs no worker, and none has a menu. */
  areWorkersForLater: boolean;
  /** What would tell a node's MAC. */
  step: string;
}

function firmwareOf({ firmware }: BootPath): string {
  return list(firmware.filter((each, index) => index === 0 || each !== 'iPXE'));
}

function stopsOn(path: BootPath): PathFinding[] {
  return path.findings
    .filter(isStop)
    .map((each) => ({ ...each, message: `with ${firmwareOf(path)} firmware, ${each.message}` }));
}

function forNode(
  finding: PathFinding,
  { node, label }: NodePaths,
  path: BootPath,
  overview: Overview,
): PathFinding {
  if (finding.code !== 'no-menu' || !finding.target.endsWith('/')) return finding;
  // Where GRUB looks is not known, until other nodes' menus are found there.
  const isCertain = path.lease.address && overview.menuDirectories.has(finding.target);
  const isForLater = overview.areWorkersForLater && node.role === 'worker' && isOnlyIn(node, 'dhcp');
  return {
    ...finding,
    target: label,
    // A mistyped MAC shows as a missing menu, so this points at the node's line.
    location: node.location,
    uncertainty: isCertain ? undefined : finding.uncertainty,
    survivable: isForLater
      ? 'The config asks for no workers, so the install finishes without this one.'
      : undefined,
  };
}

function otherPath(path: BootPath): PathFinding[] {
  return stopsOn(path).map(({ message, evidence }) => ({
    status: 'skip',
    unverified: true,
    target: 'other-path',
    message: `${message} Another path that is offered may be the one in use.`,
    evidence,
    step: `If a node starts with ${firmwareOf(path)} firmware, mend that boot path: --verbose shows where it is broken.`,
  }));
}

function besideSound(
  own: NodePaths,
  sound: BootPath[],
  broken: BootPath[],
  overview: Overview,
): PathFinding[] {
  const best = sound.find(({ findings }) => findings.length === 0) ?? sound[0];
  if (best?.uncertainty)
    return [{ ...notFollowed(best.uncertainty), step: own.node.mac ? undefined : overview.step }];
  // Another entry of the same menu is as good.
  const lost = broken.find((path) => !sound.some(({ lease }) => lease === path.lease));
  const notes = best?.findings ?? [];
  if (!lost) return notes;
  const stops = stopsOn(lost).map((each) => forNode(each, own, lost, overview));
  if (sound.every(({ firmware }) => firmware[0] === 'iPXE')) {
    const grounds = own.node.mac?.startsWith(QEMU_MAC)
      ? { survivable: "A QEMU machine's network card has iPXE built in, and boots without it." }
      : { uncertainty: 'Only a network card that has iPXE built in boots without it.' };
    return [...notes, ...stops.map((each) => ({ ...each, ...grounds }))];
  }
  const misled = stops.find(({ code }) => code === 'wrong-role');
  return [...notes, ...(misled ? [{ ...misled, survivable: OTHER_PATH_WORKS }] : otherPath(lost))];
}

function checkNode(own: NodePaths, overview: Overview): PathFinding[] {
  // The path that got furthest is most likely the one in use.
  const paths = own.paths.toSorted((a, b) => b.progress - a.progress);
  const [sound = [], unfollowed = [], broken = []] = ['sound', 'unfollowed', 'broken'].map((state) =>
    paths.filter((path) => stateOf(path) === state),
  );
  if (sound.length > 0) return besideSound(own, sound, broken, overview);
  const [[furthest, ...others], [open]] = [broken, unfollowed];
  if (!furthest) {
    const step = own.node.mac ? undefined : overview.step;
    return (open?.findings ?? []).map((each) => (each.status === 'skip' ? { ...each, step } : each));
  }
  const isUnused = !overview.firmwareInUse.has(firmwareOf(furthest));
  if (open && open.progress > AT_LOADER && open.lease !== furthest.lease && isUnused)
    return [...open.findings, ...otherPath(furthest)];
  const said = furthest.findings.map(({ message }) => message);
  const elsewhere = others.flatMap((path) =>
    stopsOn({ ...path, findings: path.findings.filter(({ message }) => !said.includes(message)) }),
  );
  return furthest.findings
    .filter(({ status }) => status === 'problem')
    .map((each) => forNode(each, own, furthest, overview))
    .map((each) => ({
      ...each,
      uncertainty: each.uncertainty ?? (open && isStop(each) ? OTHER_PATH_UNKNOWN : undefined),
      evidence: [...(each.evidence ?? []), ...elsewhere.map(({ message }) => message)],
    }));
}

export async function checkNodes(context: Context, nodes: NodePaths[]): Promise<Met[]> {
  const paths = nodes.flatMap((each) => each.paths);
  const ofWorkers = nodes.flatMap((each) => (each.node.role === 'worker' ? each.paths : []));
  const overview: Overview = {
    menuDirectories: new Set(paths.map(({ menuUrl = '' }) => directoryOf(menuUrl))),
    firmwareInUse: new Set(paths.filter(({ entry }) => entry).map(firmwareOf)),
    areWorkersForLater: context.cluster.replicas.workers === 0 && !ofWorkers.some(({ menuUrl }) => menuUrl),
    step: (await dhcpFileStep(context)) ?? LIST_NODES,
  };
  return nodes.flatMap((own) =>
    checkNode(own, overview).map((finding) => ({ node: own.node, label: own.label, finding })),
  );
}
