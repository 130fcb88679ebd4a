import { defineBuiltIn, type Cluster, type Context, type Finding } from '../../src/built-in.js';
import { mirrorsOf, parseImage, RELEASE_REPOSITORIES, sourceOf } from '../../src/cluster/images.js';
import { holdsFor } from '../../src/config/releases.js';
import { parseMirrorSets } from '../../src/formats/mirror-set.js';
import { STEPS } from '../../src/results/steps.js';
import { distinct } from '../../src/util/lists.js';
import { inapplicable, passed } from '../shared/findings.js';
import { list, step } from '../shared/words.js';
import { checkComponents } from './lib/components.js';
import { locateRelease } from './lib/locate.js';

const TARGET = 'imageDigestSources';
const OLD_KEY = 'imageContentSources';
/** Of workspaces, of results in each, and of files in a folder. */
const MAX_ENTRIES = 100;

interface Entry {
  source: string;
  mirrors: string[];
}

/** Version 2 writes to WORKSPACE/working-dir/cluster-resources, and 1 to oc-mirror-workspace/results-TIME. */
async function foldersToSearch({ probes }: Context): Promise<string[]> {
  const below = (await probes.folder('.')).filter((name) => !/\.(ya?ml|json|ign|log|tar|gz)$/.test(name));
  const folders = ['.', ...below.slice(0, MAX_ENTRIES)].map(async (workspace) => [
    `${workspace}/working-dir/cluster-resources`,
    ...(await probes.folder(workspace))
      .filter((name) => /^(results-\d+|cluster-resources)$/.test(name))
      .slice(-MAX_ENTRIES)
      .map((name) => `${workspace}/${name}`),
  ]);
  return ['.', ...(await Promise.all(folders)).flat()];
}

/** One entry for each of the release's repositories, also where the file has one for their whole namespace. */
function releaseEntries({ releaseImage, distribution, locate }: Cluster, text: string): Entry[] {
  const location = locate(TARGET);
  const rules = parseMirrorSets(text).map(({ source, mirrors }) => ({
    source,
    mirrors: mirrors.map((repository) => ({ repository, location })),
  }));
  const release = parseImage(releaseImage ?? '')?.repository;
  // With no release, a pull secret for the mirror alone looks like OKD's.
  const isOurs = (repository: string): boolean =>
    release
      ? repository.includes('okd') === (distribution === 'okd')
      : !repository.includes('okd') || sourceOf(rules, repository) === repository;
  return distinct([...(release ? [release] : []), ...RELEASE_REPOSITORIES.filter(isOurs)])
    .map((source) => ({ source, mirrors: mirrorsOf(rules, source) }))
    .filter(({ mirrors }) => mirrors.length > 0);
}

/** Those that mirror the release, newest first. */
async function findFiles(context: Context): Promise<{ file: string; entries: Entry[] }[]> {
  const { cluster, probes } = context;
  const found = [];
  for (const folder of await foldersToSearch(context)) {
    const names = (await probes.folder(folder)).filter((name) => /\.ya?ml$/.test(name));
    for (const name of names.slice(0, MAX_ENTRIES)) {
      const read = await probes.file(`${folder}/${name}`);
      const entries = releaseEntries(cluster, read?.text ?? '');
      if (read && entries.length > 0) found.unshift({ file: read.file, modified: read.modified, entries });
    }
  }
  return found.sort((a, b) => b.modified.getTime() - a.modified.getTime());
}

/** The entries that the config sends to none of their mirrors. */
function unmet({ cluster, flows }: Context, entries: Entry[]): Entry[] {
  const release = parseImage(cluster.releaseImage ?? '')?.repository;
  // An installer that was extracted from the mirror names the release there, and needs rules for components only.
  return entries
    .filter(({ source }) => release === undefined || source === release || /-(art-dev|content)$/.test(source))
    .filter(({ source, mirrors }) => !flows.mirrorsOf(source).some((mirror) => mirrors.includes(mirror)));
}

/** The config may know the same registry by another name, or use a copy of it. */
async function doOwnMirrorsServe(context: Context): Promise<boolean> {
  const release = parseImage(context.cluster.releaseImage ?? '');
  if (context.offline || !release) return false;
  const { served } = await locateRelease(context, release);
  if (!served) return false;
  const contents = await context.probes.registry.contents(served.place, served.image.layers.at(-1) ?? '');
  return !contents.problem && !(await checkComponents(context, release.repository, contents.value)).problem;
}

function stepToTryMirrors({ offline, flows }: Context): string | undefined {
  if (offline) return STEPS.online;
  return flows.release ? undefined : STEPS.installer;
}

function blockToPaste({ config, openshiftVersion }: Cluster, entries: Entry[]): string {
  const readsNewKey = holdsFor({ from: '4.14' }, openshiftVersion);
  const written = ([TARGET, OLD_KEY] as const).find((key) => config[key]?.length);
  const key = { yes: TARGET, no: OLD_KEY, maybe: written ?? TARGET }[readsNewKey];
  const sentence = written
    ? `${written === key ? 'Replace' : `Rename ${written} to ${key}, and replace`} the release's entries with these:`
    : `Add to install-config.yaml${readsNewKey === 'maybe' ? ` (up to 4.13, name the key ${OLD_KEY})` : ''}:`;
  const lines = entries.flatMap(({ source, mirrors }) => [
    `- source: ${source}`,
    '  mirrors:',
    ...mirrors.map((mirror) => `  - ${mirror}`),
  ]);
  return step(sentence, `${key}:`, ...lines);
}

export default defineBuiltIn({
  id: 'registry.oc-mirror',
  title: 'The config names the mirrors that oc-mirror filled',
  consequence: 'The nodes look for the release where it is not, so the API never comes up.',
  offline: true,
  codes: { missing: 'inconclusive', differs: 'inconclusive' },
  explain: {
    does: "Looks for an ImageDigestMirrorSet or ImageContentSourcePolicy in the install directory's YAML files, and in working-dir/cluster-resources and results-* there or one folder down. oc adm release mirror only prints its own, so save that as a YAML file. It is inconclusive, with the block to paste, when the config sends the release or its components elsewhere than every such file does, since the file may be for another site. Operators' entries do not count, nor does the way that the rules are written. Other mirrors pass when they are seen to serve the whole release.",
    fix: 'Paste the block that the finding gives into install-config.yaml.',
    waive: 'When the file is for another site, or the nodes know the registry by another name.',
  },
  async run(context): Promise<Finding[]> {
    const { cluster, flows } = context;
    const files = await findFiles(context);
    const [newest] = files;
    if (!newest) return [inapplicable(TARGET, 'No file of oc-mirror for the release is here.')];
    const agreeing = files.find(({ entries }) => unmet(context, entries).length === 0);
    if (agreeing) return [passed(TARGET, `Agrees with ${agreeing.file}.`)];

    const { file, entries } = newest;
    const wrong = unmet(context, entries);
    const isMissing = wrong.some(({ source }) => flows.mirrorsOf(source).length === 0);
    if (!isMissing && (await doOwnMirrorsServe(context)))
      return [
        {
          status: 'pass',
          target: TARGET,
          message: `Differs from ${file}, but its mirrors serve the release.`,
        },
      ];
    const differences = wrong.map(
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
        fix: blockToPaste(cluster, entries),
        step: isMissing ? undefined : stepToTryMirrors(context),
      },
    ];
  },
});
