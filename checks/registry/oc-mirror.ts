import { defineBuiltIn, type Cluster, type Context, type Finding } from '../../src/built-in.js';
import {
  componentRepositories,
  mirrorsOf,
  OCP_COMPONENTS,
  parseImage,
  RELEASE_REPOSITORIES,
  sourceOf,
} from '../../src/cluster/images.js';
import { holdsFor, releasesWithKey } from '../../src/config/releases.js';
import { MANIFEST_FOLDERS } from '../../src/formats/manifests.js';
import { parseMirrorSets, type MirrorEntry, type PulledBy } from '../../src/formats/mirror-set.js';
import { STEPS } from '../../src/results/steps.js';
import { distinct } from '../../src/util/lists.js';
import { inapplicable, passed } from '../shared/findings.js';
import { list, withLines } from '../shared/words.js';
import { checkCatalogs } from './lib/catalogs.js';
import { checkComponents } from './lib/components.js';
import { locateRelease } from './lib/locate.js';

const TARGET = 'imageDigestSources';
const OLD_KEY = 'imageContentSources';
const NEW_KEY = releasesWithKey(TARGET);
/** The most workspaces, results in a workspace, and files in a folder that are searched. */
const MAX_ENTRIES = 100;
/** The installer makes these from the config, so they would agree with it and hide oc-mirror's own file. */
const GENERATED = /^manifests\/image-(digest-mirror-set|content-source-policy)(-\d+)?\.yaml$/;
const MANIFEST_COMES_LATE =
  'A manifest serves only the installed nodes. The bootstrap machine and the agent image take their mirrors from the config.';

/** oc-mirror version 2 writes to WORKSPACE/working-dir/cluster-resources, and version 1 to oc-mirror-workspace/results-TIME. */
async function foldersToSearch({ probes }: Context): Promise<string[]> {
  const below = (await probes.folder('.')).filter((name) => !/\.(ya?ml|json|ign|log|tar|gz)$/.test(name));
  const folders = ['.', ...below.slice(0, MAX_ENTRIES)].map(async (workspace) => [
    `${workspace}/working-dir/cluster-resources`,
    ...(await probes.folder(workspace))
      .filter((name) => /^(results-\d+|cluster-resources)$/.test(name))
      .slice(-MAX_ENTRIES)
      .map((name) => `${workspace}/${name}`),
  ]);
  return ['.', ...MANIFEST_FOLDERS, ...(await Promise.all(folders)).flat()];
}

/** One entry for each of the release's repositories, even if the file has one rule for their whole namespace. */
function releaseEntries(cluster: Cluster, text: string, by: PulledBy): MirrorEntry[] {
  const { releaseImage, distribution, locate } = cluster;
  const location = locate(TARGET);
  const rules = parseMirrorSets(text, by).map(({ source, mirrors }) => ({
    source,
    mirrors: mirrors.map((repository) => ({ repository, location })),
  }));
  const release = parseImage(releaseImage ?? '')?.repository;
  // A mirror may hold releases of two major versions. With ours unknown, the config says which it is for.
  const possible = componentRepositories(cluster).filter((each) => sourceOf(rules, each));
  const configured = possible.filter((each) => sourceOf(cluster.mirrors, each));
  const components = configured.length > 0 ? configured : possible;
  const isForThisInstall = (repository: string): boolean => {
    if (OCP_COMPONENTS.includes(repository) && !components.includes(repository)) return false;
    const isOkd = repository.includes('okd');
    if (release) return isOkd === (distribution === 'okd');
    // With no release the distribution is a guess: a pull secret for the mirror alone looks like OKD's.
    return !isOkd || sourceOf(rules, repository) === repository;
  };
  return distinct([...(release ? [release] : []), ...RELEASE_REPOSITORIES.filter(isForThisInstall)])
    .map((source) => ({ source, mirrors: mirrorsOf(rules, source) }))
    .filter(({ mirrors }) => mirrors.length > 0);
}

/** The files that mirror the release, newest first. */
async function findFiles(
  context: Context,
  by: PulledBy,
): Promise<{ file: string; entries: MirrorEntry[] }[]> {
  const { cluster, probes } = context;
  const found = [];
  for (const folder of await foldersToSearch(context)) {
    const names = (await probes.folder(folder)).filter(
      (name) => /\.ya?ml$/.test(name) && !GENERATED.test(`${folder}/${name}`),
    );
    for (const name of names.slice(0, MAX_ENTRIES)) {
      const read = await probes.file(`${folder}/${name}`);
      const entries = releaseEntries(cluster, read?.text ?? '', by);
      if (read && entries.length > 0) found.unshift({ file: read.file, modified: read.modified, entries });
    }
  }
  return found.sort((a, b) => b.modified.getTime() - a.modified.getTime());
}

/** The entries for whose source the config names none of the same mirrors. */
function entriesNotInConfig({ cluster, flows }: Context, entries: MirrorEntry[]): MirrorEntry[] {
  const release = parseImage(cluster.releaseImage ?? '')?.repository;
  // An installer that was extracted from the mirror names the release there, and needs rules for components only.
  return entries
    .filter(({ source }) => release === undefined || source === release || /-(art-dev|content)$/.test(source))
    .filter(({ source, mirrors }) => !flows.mirrorsOf(source).some((mirror) => mirrors.includes(mirror)));
}

/** The config may know the same registry by another name, or use a copy of it. */
async function configMirrorsServeRelease(context: Context): Promise<boolean> {
  const release = parseImage(context.cluster.releaseImage ?? '');
  if (context.offline || !release) return false;
  const { served } = await locateRelease(context, release);
  if (!served) return false;
  const contents = await context.probes.registry.contents(served.pullFrom, served.image.layers.at(-1) ?? '');
  return !contents.problem && !(await checkComponents(context, release.repository, contents.value)).problem;
}

function stepToTryMirrors({ offline, flows }: Context): string | undefined {
  if (offline) return STEPS.online;
  return flows.release ? undefined : STEPS.installer;
}

function blockToPaste({ config, openshiftVersion }: Cluster, entries: MirrorEntry[]): string {
  const readsNewKey = holdsFor(NEW_KEY, openshiftVersion);
  const written = ([TARGET, OLD_KEY] as const).find((key) => config[key]?.length);
  const key = { yes: TARGET, no: OLD_KEY, maybe: written ?? TARGET }[readsNewKey];
  const lines = entries.flatMap(({ source, mirrors }) => [
    `- source: ${source}`,
    '  mirrors:',
    ...mirrors.map((mirror) => `  - ${mirror}`),
  ]);
  const block = [`${key}:`, ...lines];
  if (written === key) return withLines("Replace the release's entries with these:", ...block);
  if (written)
    return withLines(`Rename ${written} to ${key}, and replace the release's entries with these:`, ...block);
  const oldKeyHint = readsNewKey === 'maybe' ? ` (before ${NEW_KEY.from}, name the key ${OLD_KEY})` : '';
  return withLines(`Add to install-config.yaml${oldKeyHint}:`, ...block);
}

async function compareWithFiles(context: Context): Promise<Finding[]> {
  const { cluster, flows } = context;
  const byDigest = await findFiles(context, 'digest');
  // A set for tags has no entry for the components, so it counts only where there is no other.
  const files = byDigest.length > 0 ? byDigest : await findFiles(context, 'tag');
  const [newest] = files;
  if (!newest) return [inapplicable(TARGET, 'The install directory has no oc-mirror file for the release.')];
  const agreeing = files.find(({ entries }) => entriesNotInConfig(context, entries).length === 0);
  if (agreeing) return [passed(TARGET, `Agrees with ${agreeing.file}.`)];

  const { file, entries } = newest;
  const differing = entriesNotInConfig(context, entries);
  const isMissing = differing.some(({ source }) => flows.mirrorsOf(source).length === 0);
  if (!isMissing && (await configMirrorsServeRelease(context)))
    return [passed(TARGET, `Differs from ${file}, but its mirrors serve the release.`)];
  const differences = differing.map(
    ({ source, mirrors }) =>
      `${source} to ${list(mirrors)}, where the config has ${list(flows.mirrorsOf(source)) || 'no mirror'}`,
  );
  return [
    {
      status: 'problem',
      target: TARGET,
      code: isMissing ? 'missing' : 'differs',
      location: cluster.locate(cluster.config[OLD_KEY]?.length ? OLD_KEY : TARGET),
      message: `${file} sends ${differences.join('; and ')}.`,
      evidence: context.manifests.some((each) => each.file === file) ? [MANIFEST_COMES_LATE] : undefined,
      fix: blockToPaste(cluster, entries),
      step: isMissing ? undefined : stepToTryMirrors(context),
    },
  ];
}

export default defineBuiltIn({
  id: 'registry.oc-mirror',
  title: 'The config and the catalogs name the mirrors that oc-mirror filled',
  consequence: 'The nodes look for the release in the wrong place, so the API never comes up.',
  offline: true,
  codes: { missing: 'inconclusive', differs: 'inconclusive', 'catalog-missing': 'warn' },
  fromNodes: 'subnet',
  explain: {
    does: [
      "Compares the config's mirrors with the ImageDigestMirrorSet or ImageContentSourcePolicy that oc-mirror wrote, or else its ImageTagMirrorSet. Operators' entries do not count, nor does the way that the rules are written.",
      "Searches the install directory's YAML files, openshift/ and manifests/, and working-dir/cluster-resources and results-* in it or one folder down. oc adm release mirror only prints its rules, so save them as a YAML file.",
      'Is inconclusive when the config agrees with none of these files on the release or its components, since a file may be for another site. It gives the block to paste.',
      'Passes other mirrors when they are seen to serve the whole release.',
      "Warns when the release is mirrored and a CatalogSource manifest's image is not in the mirror, or is on a public registry with no mirror set for it.",
    ],
    fix: 'Paste the block that the finding gives into install-config.yaml.',
    waive: 'When the file is for another site, or the nodes know the registry by another name.',
  },
  run: async (context) => (await Promise.all([compareWithFiles(context), checkCatalogs(context)])).flat(),
});
