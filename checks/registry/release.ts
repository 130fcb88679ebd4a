import { defineBuiltIn, type Context, type Finding } from '../../src/built-in.js';
import { step } from '../shared/words.js';
import { judgeComponents } from './lib/components.js';
import { MIRROR_AGAIN, skopeo, unfetched, worthAsking } from './lib/pulls.js';
import { PROBLEM_CODES } from './lib/registry.js';

const UNSUPPORTED_BUILD = /nightly|[.-]ci[.-]|^registry\.(svc\.)?ci\.openshift\.org\//;

async function judgeAt(context: Context, target: string, place: string, version: string): Promise<Finding> {
  const { flows, probes } = context;
  const { value: manifest, problem } = await probes.registry.manifest(place, version);
  if (problem) {
    const finding = await unfetched(context, target, `the release from ${place}`, problem);
    if (problem.kind !== 'not-found' && problem.kind !== 'denied') return finding;
    const isMirror = place !== flows.release?.repository;
    // Mirrors are looked up by digest, and need not keep tags.
    if (isMirror && !version.includes(':'))
      return {
        ...finding,
        status: 'warn',
        unverified: true,
        fix: 'Name the release by its digest, as "openshift-install version" prints it.',
      };
    return {
      ...finding,
      fix: isMirror ? MIRROR_AGAIN : 'Correct the release image, or use a pull secret that may read it.',
      reproduce: skopeo(place, version),
    };
  }
  if (flows.releaseIsMirrored) {
    const components = await probes.registry.components(place, manifest.layers.at(-1) ?? '');
    return components.problem
      ? unfetched(context, target, `the release from ${place}`, components.problem)
      : judgeComponents(context, target, components.value);
  }
  const blob = await probes.registry.blob(place, manifest.config);
  if (!blob.problem)
    return {
      status: 'pass',
      target,
      vantage: 'node',
      message: `Its manifest is there, and ${blob.value} serves its content.`,
    };
  const { hostname } = new URL(blob.problem.request.url);
  const finding = await unfetched(context, target, `the release's content from ${hostname}`, blob.problem);
  return { ...finding, fix: step('Allow on the firewall or the proxy:', hostname) };
}

function halfMirrored({ flows: { mirrorsOf }, cluster }: Context): Finding[] {
  const [release, content] = [
    'quay.io/openshift-release-dev/ocp-release',
    'quay.io/openshift-release-dev/ocp-v4.0-art-dev',
  ];
  if (mirrorsOf(release).length === 0 || mirrorsOf(content).length > 0) return [];
  const message = `A mirror covers the release, but none covers its components in ${content}.`;
  return [
    {
      status: 'warn',
      target: release,
      code: 'components-not-mirrored',
      location: cluster.mirrors[0]?.mirrors[0]?.location,
      message,
      fix: MIRROR_AGAIN,
    },
  ];
}

export default defineBuiltIn({
  id: 'registry.release',
  title: 'The release can be fetched where the nodes will fetch it',
  consequence: 'The bootstrap node cannot pull the release, so the API never comes up.',
  drawing: { place: 'Registries' },
  codes: ['components-missing', 'components-not-mirrored', 'nightly', ...PROBLEM_CODES],
  explain: {
    does: "Fetches the release's manifest and starts one download, following its redirect. On a mirror it reads the list of components from the top layer and asks for each. Warns of a nightly or CI build. The release comes from --release-image, the settings or openshift-install.",
    fix: 'Mirror the release again, or allow the host that serves its content.',
    waive: 'The nightly warning, when you mean to test one.',
  },
  symptoms: [
    {
      pattern: /Mirrors also failed|manifest unknown/,
      cause: 'The mirror lacks the release or one of its components.',
      likelihood: 'likely',
    },
  ],
  async run(context) {
    const { release, mirrorsOf } = context.flows;
    if (!release) {
      const message = 'No release is known. Name one with --release-image, or put openshift-install on PATH.';
      return [
        { status: 'skip', target: 'releaseImage', unverified: true, message },
        ...halfMirrored(context),
      ];
    }
    const { repository: target, version } = release;
    const attempts: Finding[] = [];
    const mirrors = mirrorsOf(target);
    const places = mirrors.length > 0 ? await worthAsking(context, mirrors) : [target];
    for (const place of places) {
      attempts.push(await judgeAt(context, target, place, version));
      if (attempts.at(-1)?.status === 'pass') break;
    }
    const best =
      attempts.find(({ status }) => status === 'pass') ??
      attempts.find(({ code }) => code === 'components-missing') ??
      attempts[0];
    const nightly: Finding = {
      status: 'warn',
      target: 'releaseImage',
      code: 'nightly',
      message: 'The release is a nightly or CI build.',
      consequence: 'Such builds can hold broken images, and are deleted after a few days.',
      fix: 'Use a released build, unless you mean to test this one.',
    };
    return [...(best ? [best] : []), ...(UNSUPPORTED_BUILD.test(`${target}:${version}`) ? [nightly] : [])];
  },
});
