import {
  defineBuiltIn,
  type Context,
  type Component,
  type Finding,
  type RegistryProblem,
} from '../../src/built-in.js';
import { distinct } from '../../src/model/lists.js';
import { quote } from '../shared/commands.js';
import { fromProblem, usableOf } from './lib/registry.js';
import { sentence } from '../shared/requests.js';
import { list, step } from '../shared/words.js';

const UNSUPPORTED_BUILD = /nightly|[.-]ci[.-]|^registry\.(svc\.)?ci\.openshift\.org\//;
const MIRROR_AGAIN =
  'Mirror the release again, and use the imageDigestSources that the mirroring tool prints.';

function skopeo(repository: string, version: string): string {
  return `skopeo inspect --raw --authfile pull-secret.json ${quote(`docker://${repository}${version.includes(':') ? '@' : ':'}${version}`)}`;
}

async function unfetched(
  context: Context,
  target: string,
  what: string,
  problem: RegistryProblem,
): Promise<Finding> {
  const finding = await fromProblem(context, problem);
  // If the login check could not get in either, that is the cause.
  const atLogin =
    problem.kind.startsWith('login-') || !/\/v2\/.+\/(manifests|blobs)\//.test(problem.request.url);
  return {
    ...finding,
    target,
    message: `The nodes cannot fetch ${what}. ${sentence(problem.detail)}`,
    dependsOn: [...(finding.dependsOn ?? []), ...(atLogin ? [{ check: 'registry.auth' as const }] : [])],
  };
}

/** A mirror that is down is passed over, so that it cannot hide what the others lack. */
async function worthAsking(context: Context, places: string[]): Promise<string[]> {
  const usable = await usableOf(context, places);
  return usable.length > 0 ? usable : places;
}

/** Undefined when one of the places has it. Otherwise the first problem that is more than an absence, if any. */
async function missingFrom(
  { probes }: Context,
  places: string[],
  digest: string,
): Promise<RegistryProblem | undefined> {
  const problems: RegistryProblem[] = [];
  for (const place of places) {
    const { problem } = await probes.registry.has(place, digest);
    if (!problem) return undefined;
    problems.push(problem);
  }
  return problems.find(({ kind }) => kind !== 'not-found') ?? problems[0];
}

async function judgeComponents(context: Context, target: string, components: Component[]): Promise<Finding> {
  const { mirrorsOf } = context.flows;
  const unmapped = components.find(({ repository }) => mirrorsOf(repository).length === 0);
  const direct = unmapped && (await missingFrom(context, [unmapped.repository], unmapped.digest));
  if (unmapped && direct) {
    const finding = await unfetched(
      context,
      target,
      `the release's components from ${unmapped.repository}, which no mirror covers`,
      direct,
    );
    return {
      ...finding,
      code: 'components-not-mirrored',
      fix: `Add ${unmapped.repository} as a source under imageDigestSources.`,
    };
  }
  const mirrored = components.filter(({ repository }) => mirrorsOf(repository).length > 0);
  const placesOf = new Map<string, string[]>();
  for (const repository of distinct(mirrored.map((each) => each.repository)))
    placesOf.set(repository, await worthAsking(context, mirrorsOf(repository)));
  const problems = await Promise.all(
    mirrored.map(({ repository, digest }) => missingFrom(context, placesOf.get(repository) ?? [], digest)),
  );
  const absent = mirrored.filter((_, index) => problems[index]?.kind === 'not-found');
  if (absent[0]) {
    const places = await worthAsking(
      context,
      distinct(absent.flatMap(({ repository }) => mirrorsOf(repository))),
    );
    return {
      status: 'fail',
      target,
      vantage: 'node',
      code: 'components-missing',
      message: `${list(places)} lacks ${absent.length} of the release's ${components.length} components: ${list(
        absent.map(({ name }) => name),
        20,
      )}.`,
      evidence: absent.map(({ name, digest }) => `${name} ${digest}`),
      consequence: 'The install stops at the first of them that it needs, with "manifest unknown".',
      fix: MIRROR_AGAIN,
      reproduce: skopeo(places[0] ?? '', absent[0].digest),
    };
  }
  const other = problems.find((problem) => problem !== undefined);
  if (other) return unfetched(context, target, "all of the release's components", other);
  return {
    status: 'pass',
    target,
    vantage: 'node',
    message: `The mirror has the release and ${mirrored.length} of its ${components.length} components.`,
  };
}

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
    for (const place of mirrorsOf(target).length > 0
      ? await worthAsking(context, mirrorsOf(target))
      : [target]) {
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
