// The Ignition files and images that the menus name. A fault of one stops a node only if no other path is whole.
import type { Context, Finding } from '../../../src/built-in.js';
import { isMachineConfigUrl } from '../../../src/formats/boot/ignition.js';
import { isStop } from '../../shared/boot/boot-files.js';
import { bootPathsOf } from '../../shared/boot/follow-paths.js';
import { mayGoOtherwise, stateOf, type BootPath, type NodePaths } from '../../shared/boot/path.js';
import { urlTarget, type BootUrl } from './files/fetching.js';
import { checkIgnition, type IgnitionFindings } from './files/ignition-files.js';
import { generatedFiles, type LocalFile } from './files/served-ignition.js';
import { checkImage } from './files/served-image.js';
import { OTHER_PATH_UNKNOWN, OTHER_PATH_WORKS } from './node-findings.js';

const MENU = 'The boot menu';

interface MenuUrl extends BootUrl {
  kind: 'ignition' | 'image';
}

type Judge = (file: MenuUrl) => Promise<IgnitionFindings>;

/** As written, so one may be no URL at all. */
function urlsOn({ entry }: BootPath): MenuUrl[] {
  if (!entry) return [];
  const { ignitionUrl, liveIgnitionUrl, rootfsUrl, imageUrl, skipsSignature } = entry.args;
  const named: [MenuUrl['kind'], url: string | false | undefined, namedBy?: string][] = [
    ['ignition', ignitionUrl],
    ['ignition', liveIgnitionUrl],
    ['image', rootfsUrl],
    ['image', imageUrl],
    [
      'image',
      !skipsSignature && imageUrl?.replace(/(?=\?|$)/, '.sig'),
      `${MENU}, lacking coreos.inst.insecure,`,
    ],
  ];
  return named.flatMap(([kind, url, namedBy = MENU]) =>
    url && !isMachineConfigUrl(url) ? [{ kind, url, namedBy, location: entry.location }] : [],
  );
}

/** Each URL is judged once, with the place of the first entry that names it. */
function createJudge(context: Context): Judge {
  let generated: Promise<LocalFile[]> | undefined;
  const judge: Judge = async (file) =>
    file.kind === 'image'
      ? { findings: [await checkImage(context, file)] }
      : checkIgnition(context, file, await (generated ??= generatedFiles(context)));
  const judged = new Map<string, Promise<IgnitionFindings>>();
  return (file) => {
    const key = `${file.kind} ${file.url}`;
    const result = judged.get(key) ?? judge(file);
    judged.set(key, result);
    return result;
  };
}

/** The node's other paths to the same role, with what their own URLs gave. */
function alternatives(
  { node, paths }: NodePaths,
  path: BootPath,
  judge: Judge,
): Promise<{ path: BootPath; urls: IgnitionFindings[] }[]> {
  const role = node.role ?? path.entry?.role;
  const others = paths.filter((each) => each !== path && (!role || (each.entry?.role ?? role) === role));
  return Promise.all(
    others.map(async (each) => ({ path: each, urls: await Promise.all(urlsOn(each).map(judge)) })),
  );
}

async function checkUse(own: NodePaths, path: BootPath, file: MenuUrl, judge: Judge): Promise<Finding[]> {
  const { findings, isForeign } = await judge(file);
  if (!isForeign && !findings.some(isStop)) return findings;
  const ours = (await alternatives(own, path, judge)).filter(
    ({ urls }) => !urls.some((each) => each.isForeign),
  );
  if (
    isForeign &&
    (path.uncertainty ?? ours.some((each) => each.path.entry ?? stateOf(each.path) === 'unfollowed'))
  )
    return [{ status: 'skip', target: urlTarget(file), message: "Is another cluster's, in a shared menu." }];
  const states = ours
    .filter(({ urls }) => !urls.some((each) => each.findings.some(isStop)))
    .map((each) => stateOf(each.path));
  const uncertainty = states.includes('unfollowed')
    ? OTHER_PATH_UNKNOWN
    : path.uncertainty && mayGoOtherwise(path.uncertainty);
  const lowered = (finding: Finding): Finding =>
    states.includes('sound')
      ? { ...finding, survivable: OTHER_PATH_WORKS }
      : { ...finding, uncertainty: finding.uncertainty ?? uncertainty };
  return findings.map((finding) => (isStop(finding) ? lowered(finding) : finding));
}

/** One or more findings for each use of a URL. The caller keeps the worst. */
export async function checkMenuUrls(context: Context, kind: MenuUrl['kind']): Promise<Finding[]> {
  const judge = createJudge(context);
  const uses = (await bootPathsOf(context)).flatMap((own) =>
    own.paths.flatMap((path) =>
      urlsOn(path)
        .filter((file) => file.kind === kind)
        .map((file) => checkUse(own, path, file, judge)),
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
