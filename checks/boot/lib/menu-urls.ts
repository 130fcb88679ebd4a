// Checks the Ignition files and images that the boot menus name.
// A problem with one of them stops a node only if the node has no other path that works.
import type { Context, Finding } from '../../../src/built-in.js';
import { isMachineConfigUrl } from '../../../src/formats/boot/ignition.js';
import { bootPathsOf } from '../../shared/boot/follow-paths.js';
import { mayTakeAnotherPath, pathState, type BootPath, type NodePaths } from '../../shared/boot/path.js';
import { stopsBoot } from '../../shared/boot/path-findings.js';
import { isNamedRootfs, type BootImage } from './files/config-images.js';
import { urlTarget, type BootUrl } from './files/fetching.js';
import { checkIgnition, type UrlFindings } from './files/ignition-urls.js';
import { generatedFiles, type LocalIgnition } from './files/served-ignition.js';
import { checkImage } from './files/served-image.js';
import { OTHER_FIRMWARE, OTHER_PATH_UNKNOWN, OTHER_PATH_WORKS, peersOfOwnMenu } from './node-findings.js';

const MENU = 'The boot menu';

interface MenuUrl extends BootImage {
  kind: 'ignition' | 'image';
}

type UrlChecker = (file: MenuUrl) => Promise<UrlFindings>;

/** Another path of the same node, with the results for its own URLs. */
interface Alternative {
  path: BootPath;
  urls: UrlFindings[];
}

/** The URLs are as the menu writes them, so they may be malformed. */
function urlsOf({ entry }: BootPath): MenuUrl[] {
  if (!entry) return [];
  const { ignitionUrl, liveIgnitionUrl, rootfsUrl, imageUrl, skipsSignature } = entry.args;
  const signatureUrl = skipsSignature ? undefined : imageUrl?.replace(/(?=\?|$)/, '.sig');
  // The rootfs may also be a further initrd, which the node then prefers.
  const [initramfs, ...further] = entry.initrds;
  const rootfs = further.find(isNamedRootfs) ?? rootfsUrl;
  const named = (kind: MenuUrl['kind'], url: string | undefined, namedBy = MENU): MenuUrl[] =>
    url && !isMachineConfigUrl(url) ? [{ kind, url, namedBy, location: entry.location }] : [];
  return [
    ...named('ignition', ignitionUrl),
    ...named('ignition', liveIgnitionUrl),
    ...named('image', rootfs).map((file) => ({ ...file, isRootfs: true, initramfs })),
    ...named('image', imageUrl),
    ...named('image', signatureUrl, `${MENU}, which has no coreos.inst.insecure,`),
  ];
}

/** Each URL is checked once. Its findings point at the first entry that names it. */
function createUrlChecker(context: Context): UrlChecker {
  let generated: Promise<LocalIgnition[]> | undefined;
  const check: UrlChecker = async (file) => {
    if (file.kind === 'image') return { findings: [await checkImage(context, file)] };
    generated ??= generatedFiles(context);
    return checkIgnition(context, file, await generated);
  };
  const results = new Map<string, Promise<UrlFindings>>();
  return (file) => {
    const key = `${file.kind} ${file.url} ${file.initramfs}`;
    const result = results.get(key) ?? check(file);
    results.set(key, result);
    return result;
  };
}

/** The node's other paths to the same role in this cluster. */
async function alternativesTo(
  path: BootPath,
  { node, paths }: NodePaths,
  checkUrl: UrlChecker,
): Promise<Alternative[]> {
  const role = node.role ?? path.entry?.role;
  const others = paths.filter((each) => each !== path && (!role || (each.entry?.role ?? role) === role));
  const alternatives = await Promise.all(
    others.map(async (each) => ({ path: each, urls: await Promise.all(urlsOf(each).map(checkUrl)) })),
  );
  return alternatives.filter(({ urls }) => !urls.some(({ isOtherCluster }) => isOtherCluster));
}

async function isAnyWhole(paths: BootPath[], checkUrl: UrlChecker): Promise<boolean> {
  for (const path of paths) {
    const urls = await Promise.all(urlsOf(path).map(checkUrl));
    if (!urls.some(({ findings }) => findings.some(stopsBoot))) return true;
  }
  return false;
}

/** Lowers a problem's severity if the node has, or may have, another path that works. */
function withAlternatives(
  problem: Finding,
  path: BootPath,
  alternatives: Alternative[],
  isKept: boolean,
): Finding {
  const whole = alternatives.filter(({ urls }) => !urls.some(({ findings }) => findings.some(stopsBoot)));
  const working = whole.filter((each) => pathState(each.path) === 'works');
  if (working.length > 0)
    return isKept && working.every((each) => each.path.lease !== path.lease)
      ? { ...problem, uncertainty: problem.uncertainty ?? OTHER_FIRMWARE }
      : { ...problem, survivable: OTHER_PATH_WORKS };
  const uncertainty = whole.some((each) => pathState(each.path) === 'unknown')
    ? OTHER_PATH_UNKNOWN
    : path.uncertainty && mayTakeAnotherPath(path.uncertainty);
  return { ...problem, uncertainty: problem.uncertainty ?? uncertainty };
}

async function checkUrlOnPath(
  file: MenuUrl,
  path: BootPath,
  nodePaths: NodePaths,
  nodes: NodePaths[],
  checkUrl: UrlChecker,
): Promise<Finding[]> {
  const { findings, isOtherCluster } = await checkUrl(file);
  if (!isOtherCluster && !findings.some(stopsBoot)) return findings;
  const alternatives = await alternativesTo(path, nodePaths, checkUrl);
  const mayStartAnotherEntry =
    path.uncertainty !== undefined ||
    alternatives.some((each) => each.path.entry !== undefined || pathState(each.path) === 'unknown');
  if (isOtherCluster && mayStartAnotherEntry) {
    const message = 'The file belongs to another cluster that shares this menu.';
    return [{ status: 'skip', target: urlTarget(file), message }];
  }
  const isKept = await isAnyWhole(peersOfOwnMenu(path, nodePaths, nodes), checkUrl);
  return findings.map((finding) =>
    stopsBoot(finding) ? withAlternatives(finding, path, alternatives, isKept) : finding,
  );
}

/** Gives findings for each use of a URL, so a target may repeat. The caller keeps the worst. */
export async function checkMenuUrls(context: Context, kind: MenuUrl['kind']): Promise<Finding[]> {
  const checkUrl = createUrlChecker(context);
  const nodes = await bootPathsOf(context);
  const uses = nodes.flatMap((nodePaths) =>
    nodePaths.paths.flatMap((path) =>
      urlsOf(path)
        .filter((file) => file.kind === kind)
        .map((file) => checkUrlOnPath(file, path, nodePaths, nodes, checkUrl)),
    ),
  );
  return (await Promise.all(uses)).flat();
}

export async function kernelsInMenus(context: Context): Promise<BootUrl[]> {
  const entries = (await bootPathsOf(context)).flatMap(({ paths }) =>
    paths.flatMap(({ entry }) => entry ?? []),
  );
  return entries.flatMap(({ kernel, location }) =>
    kernel ? [{ url: kernel, location, namedBy: MENU }] : [],
  );
}
