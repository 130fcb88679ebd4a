// Whether the mirrors hold each image that the release lists.
import type { Component, Context, Finding, RegistryProblem, ReleaseContents } from '../../../src/built-in.js';
import { distinct, groupBy } from '../../../src/util/lists.js';
import {
  isAbsence,
  isPulledThroughProxy,
  whyNotFromSource,
  withSource,
} from '../../shared/registry/sources.js';
import { list } from '../../shared/words.js';
import { isFailure, minorOf, MIRROR_AGAIN, skopeo, unfetched, worthAsking, type Mirrored } from './pulls.js';

type Sought = Mirrored & { problem?: RegistryProblem };

/** For each, the first place that has it. Otherwise the first problem that is more than an absence, if any. */
async function seek({ probes }: Context, components: Component[], places: string[]): Promise<Sought[]> {
  const sought = new Map<Component, Sought>();
  let wanted = components;
  for (const place of places) {
    const answers = await probes.registry.hasEach(
      place,
      wanted.map(({ digest }) => digest),
    );
    wanted = wanted.filter((component, index) => {
      const [kept, problem] = [sought.get(component), answers[index]?.problem];
      const saysMore = kept?.problem?.kind === 'not-found' && problem?.kind !== 'not-found';
      if (!kept || !problem || saysMore) sought.set(component, { ...component, place, problem });
      return problem;
    });
  }
  return [...sought.values()];
}

async function checkUnmapped(
  context: Context,
  target: string,
  components: Component[],
): Promise<Finding | undefined> {
  const unmapped = components.find(({ repository }) => context.flows.mirrorsOf(repository).length === 0);
  const problem =
    unmapped && (await context.probes.registry.has(unmapped.repository, unmapped.digest)).problem;
  if (!problem) return undefined;
  const what = `the release's components from ${unmapped.repository}, which no mirror covers`;
  const finding = await unfetched(context, target, what, { place: unmapped.repository, problem });
  return {
    ...finding,
    code: isFailure(finding) ? 'components-not-mirrored' : finding.code,
    fix: `Add ${unmapped.repository} as a source under imageDigestSources.`,
  };
}

async function checkMisses(
  context: Context,
  target: string,
  misses: Sought[],
  { components, version }: ReleaseContents,
): Promise<Finding | undefined> {
  const absent = misses.filter(({ problem }) => problem?.kind === 'not-found');
  const first = absent[0] ?? misses[0];
  if (!first?.problem) return undefined;
  const lacks = `${list(distinct(absent.map(({ place }) => place)))} lacks ${absent.length} of the release's ${components.length} components`;
  const finding: Finding = absent[0]
    ? {
        status: 'problem',
        target,
        vantage: 'node',
        code: 'components-missing',
        message: `${lacks}: ${list(
          absent.map(({ name }) => name),
          20,
        )}.`,
        evidence: absent.map(({ name, digest }) => `${name} ${digest}`),
        consequence: 'The install stops at the first of them that it needs, with "manifest unknown".',
        fix: MIRROR_AGAIN,
        reproduce: skopeo(first.place, first.digest, first.problem),
      }
    : await unfetched(context, target, "all of the release's components", {
        place: first.place,
        problem: first.problem,
      });
  if (
    finding.status !== 'problem' ||
    !(isAbsence(first.problem) || isPulledThroughProxy(context, first.repository))
  )
    return finding;
  const whyNots = [];
  for (const [repository, images] of groupBy(misses, (miss) => miss.repository)) {
    const digests = images.map(({ digest }) => digest);
    whyNots.push(await whyNotFromSource(context, repository, digests, minorOf(context, version)));
  }
  const worst = whyNots.find((each) => each?.isCertain) ?? whyNots.find(Boolean);
  return withSource(context, finding, first.repository, worst);
}

/** `found`: each component that a mirror serves. */
export async function checkComponents(
  context: Context,
  target: string,
  contents: ReleaseContents,
): Promise<{ problem?: Finding; found: Mirrored[] }> {
  const unmapped = await checkUnmapped(context, target, contents.components);
  if (unmapped) return { problem: unmapped, found: [] };
  const sought: Sought[] = [];
  for (const [repository, components] of groupBy(contents.components, (each) => each.repository)) {
    const places = await worthAsking(context, context.flows.mirrorsOf(repository));
    sought.push(...(await seek(context, components, places)));
  }
  const misses = sought.filter(({ problem }) => problem);
  return {
    problem: await checkMisses(context, target, misses, contents),
    found: sought.filter(({ problem }) => !problem),
  };
}
