import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { STEPS } from '../../src/results/steps.js';
import { unverified } from '../shared/findings.js';
import { REGISTRY_CODES } from '../shared/registry/registry.js';
import { step } from '../shared/words.js';
import { checkComponents } from './lib/components.js';
import { locateRelease, type FoundManifest } from './lib/locate.js';
import { isFailure, MIRROR_AGAIN, unfetched } from './lib/pulls.js';
import { checkSignatures, fetchAhead } from './lib/signatures.js';

const UNSUPPORTED_BUILD = /nightly|[.-]ci[.-]|^registry\.(svc\.)?ci\.openshift\.org\//;

type Served = NonNullable<FoundManifest['served']>;

async function checkMirrored(context: Context, target: string, { place, image }: Served): Promise<Finding[]> {
  const contents = await context.probes.registry.contents(place, image.layers.at(-1) ?? '');
  if (contents.problem)
    return [
      await unfetched(context, target, `the release from ${place}`, { place, problem: contents.problem }),
    ];
  const { components, version } = contents.value;
  const [{ problem, found }] = await Promise.all([
    checkComponents(context, target, contents.value),
    fetchAhead(context, contents.value),
  ]);
  const release =
    place === target ? [] : [{ name: 'the release', repository: target, digest: image.digest, place }];
  const signatures = await checkSignatures(context, target, { release, components: found, version });
  const message = `The mirror has ${place === target && context.flows.mirrorsOf(target).length > 0 ? '' : 'the release and '}${found.length} of its ${components.length} components.`;
  return [problem ?? { status: 'pass', target, vantage: 'node', message }, ...signatures];
}

async function checkContent(context: Context, target: string, { place, image }: Served): Promise<Finding> {
  const blob = await context.probes.registry.blob(place, image.config);
  if (!blob.problem)
    return {
      status: 'pass',
      target,
      vantage: 'node',
      message: `Its manifest is there, and ${blob.value} serves its content.`,
    };
  const { hostname } = new URL(blob.problem.request.url);
  const finding = await unfetched(context, target, `the release's content from ${hostname}`, {
    place,
    problem: blob.problem,
  });
  if (!isFailure(finding)) return finding;
  return { ...finding, fix: finding.fix ?? step('Allow on the firewall or the proxy:', hostname) };
}

function halfMirrored({ flows: { mirrorsOf }, cluster }: Context): Finding[] {
  const release = 'quay.io/openshift-release-dev/ocp-release';
  const majors = cluster.openshiftVersion?.split('.', 1) ?? ['4', '5'];
  const contents = majors.map((major) => `quay.io/openshift-release-dev/ocp-v${major}.0-art-dev`);
  if (mirrorsOf(release).length === 0 || contents.some((each) => mirrorsOf(each).length > 0)) return [];
  const message = `A mirror covers the release, but none covers its components in ${contents[0]}.`;
  return [
    {
      status: 'problem',
      target: release,
      code: 'components-not-mirrored',
      location: cluster.mirrors[0]?.mirrors[0]?.location,
      message,
      uncertainty: 'The nodes may be able to pull them from there.',
      fix: MIRROR_AGAIN,
      step: STEPS.installer,
    },
  ];
}

export default defineBuiltIn({
  id: 'registry.release',
  title: 'The release can be fetched where the nodes will fetch it',
  consequence: 'The bootstrap node cannot pull the release, so the API never comes up.',
  drawing: { place: 'Registries' },
  codes: {
    'components-missing': 'fail',
    'components-not-mirrored': 'fail',
    'signatures-missing': 'fail',
    'tag-not-mirrored': 'fail',
    nightly: 'warn',
    ...REGISTRY_CODES,
  },
  explain: {
    does: "Fetches the release's manifest and starts one download, following its redirect. On a mirror it reads the list of components from the top layer and asks for each. What a mirror lacks only warns if sourcePolicy allows the source and the source serves it through the cluster's proxy. If it serves this host directly, that is inconclusive, as is a rate limit. Asks the mirror for the release's sigstore signature from 4.21, and for each component's from 4.22. Fails an OPENSHIFT_INSTALL_RELEASE_IMAGE_OVERRIDE by tag that the source does not serve, since mirrors are asked only for digests. Warns of a nightly or CI build. The release comes from --release-image, the settings or openshift-install.",
    fix: 'Mirror the release again, or allow the host that serves its content.',
    waive: 'The nightly warning, when you mean to test one.',
  },
  async run(context) {
    const { release, releaseIsMirrored } = context.flows;
    if (!release)
      return [unverified('releaseImage', 'No release is known.', STEPS.installer), ...halfMirrored(context)];
    const { repository: target, version } = release;
    const { findings, served } = await locateRelease(context, release);
    if (served && releaseIsMirrored) findings.push(...(await checkMirrored(context, target, served)));
    else if (served) findings.push(await checkContent(context, target, served));
    const nightly: Finding = {
      status: 'problem',
      target: 'releaseImage',
      code: 'nightly',
      message: 'The release is a nightly or CI build.',
      consequence: 'Such builds can hold broken images, and are deleted after a few days.',
      fix: 'Use a released build, unless you mean to test this one.',
    };
    return [...findings, ...(UNSUPPORTED_BUILD.test(`${target}:${version}`) ? [nightly] : [])];
  },
});
