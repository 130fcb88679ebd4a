// Whether the mirrors hold each image that the release lists.
import type { Component, Context, Finding, RegistryProblem } from '../../../src/built-in.js';
import { distinct } from '../../../src/model/lists.js';
import { list } from '../../shared/words.js';
import { MIRROR_AGAIN, skopeo, unfetched, worthAsking } from './pulls.js';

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

export async function judgeComponents(
  context: Context,
  target: string,
  components: Component[],
): Promise<Finding> {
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
