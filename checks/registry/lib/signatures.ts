// The nodes' image policy wants a sigstore signature, from the very repository that served the image.
import type { Component, Context, Finding, ReleaseContents } from '../../../src/built-in.js';
import { holdsFor, type Releases } from '../../../src/config/releases.js';
import { STEPS } from '../../../src/results/steps.js';
import { distinct, groupBy } from '../../../src/util/lists.js';
import { unverified } from '../../shared/findings.js';
import { list } from '../../shared/words.js';
import { minorOf, skopeo, unfetched, worthAsking, type Mirrored } from './pulls.js';

/** From cluster-update-keys' ClusterImagePolicy. OKD ships none. */
const POLICY: { repository: string; releases: Releases; featureSet?: string }[] = [
  { repository: 'ocp-release', releases: { from: '4.21' } },
  { repository: 'ocp-release', releases: { from: '4.17' }, featureSet: 'TechPreviewNoUpgrade' },
  { repository: 'ocp-v4.0-art-dev', releases: { from: '4.22' } },
  { repository: 'ocp-v5.0-art-dev', releases: { from: '4.22' } },
];

function needsSignature({ cluster }: Context, { repository }: Component, release: string): boolean {
  return POLICY.some(
    (row) =>
      repository === `quay.io/openshift-release-dev/${row.repository}` &&
      holdsFor(row.releases, release) === 'yes' &&
      [undefined, cluster.config.featureSet].includes(row.featureSet),
  );
}

/** What is signed is the architecture's own manifest. A release's components are all lists, or none is. */
async function asInstances({ probes }: Context, components: Mirrored[]): Promise<Mirrored[]> {
  const resolve = async (image: Mirrored): Promise<Mirrored> => {
    const { value } = await probes.registry.manifest(image.place, image.digest);
    return { ...image, digest: value?.digest ?? image.digest };
  };
  const [first] = components;
  return first && (await resolve(first)).digest !== first.digest
    ? Promise.all(components.map(resolve))
    : components;
}

/** Fetches the manifest that `asInstances` will want, so that it can travel beside the search for components. */
export async function fetchAhead(context: Context, { components, version }: ReleaseContents): Promise<void> {
  const release = minorOf(context, version);
  const first = release && components.find((each) => needsSignature(context, each, release));
  if (!first) return;
  const [place] = await worthAsking(context, context.flows.mirrorsOf(first.repository));
  if (place) await context.probes.registry.manifest(place, first.digest);
}

function signatureTag({ digest }: Mirrored): string {
  return `${digest.replace(':', '-')}.sig`;
}

export async function checkSignatures(
  context: Context,
  target: string,
  served: { release: Mirrored[]; components: Mirrored[]; version?: string },
): Promise<Finding[]> {
  const { registry } = context.probes;
  const release = minorOf(context, served.version);
  if (release === undefined) {
    const message = 'The release does not say its version, so signatures were not looked for.';
    return [unverified(target, message, STEPS.installer)];
  }
  const isNeeded = (image: Mirrored): boolean => needsSignature(context, image, release);
  const images = [
    ...served.release.filter(isNeeded),
    ...(await asInstances(context, served.components.filter(isNeeded))),
  ];
  const byPlace = [...groupBy(images, ({ place }) => place)].map(async ([place, group]) => {
    const answers = await registry.hasEach(place, group.map(signatureTag));
    return group.map((image, index) => ({ ...image, problem: answers[index]?.problem }));
  });
  const asked = (await Promise.all(byPlace)).flat();
  const unsigned = asked.filter(({ problem }) => problem?.kind === 'not-found');
  const [first] = unsigned;
  const survivable = registry.shell.disablesImagePolicy
    ? 'This shell has the installer turn the image policy off, which is not supported.'
    : undefined;
  if (!first?.problem) {
    const other = asked.find(({ problem }) => problem);
    if (!other?.problem) return [];
    const failed = { place: other.place, problem: other.problem };
    return [{ ...(await unfetched(context, target, 'the signatures', failed)), survivable }];
  }
  return [
    {
      status: 'problem',
      survivable,
      uncertainty: served.version?.includes('-ec.')
        ? 'An early candidate may be older than that rule.'
        : undefined,
      target,
      vantage: 'node',
      code: 'signatures-missing',
      message: `Nodes of ${release} demand a sigstore signature, and ${list(distinct(unsigned.map(({ place }) => place)))} has none for ${list(
        unsigned.map(({ name }) => name),
        5,
      )}.`,
      evidence: unsigned.map((image) => `${image.name} ${signatureTag(image)}`),
      consequence: 'The nodes refuse the image, with "A signature was required, but no signature exists".',
      fix: 'Mirror the release again with oc-mirror 4.21 or later, with --v2 and without --remove-signatures. "oc adm release mirror" copies no signatures.',
      reproduce: skopeo(first.place, signatureTag(first), first.problem),
    },
  ];
}
