// Nodes try a source's mirrors in order, and then the source itself.
import type { Context, Finding, RegistryProblem } from '../../../src/built-in.js';
import { sourceOf } from '../../../src/cluster/images.js';
import { holdsFor } from '../../../src/config/releases.js';

/** Earlier installers drop `sourcePolicy`. */
const HONOURS_POLICY = { from: '4.21' };

export const FORBIDDEN = 'sourcePolicy keeps the nodes from the source.';

export function isSourceForbidden(
  { cluster }: Context,
  repository: string,
  release = cluster.openshiftVersion,
): boolean {
  const source = sourceOf(cluster.mirrors, repository);
  return (
    holdsFor(HONOURS_POLICY, release) === 'yes' &&
    (cluster.config.imageDigestSources ?? []).some(
      (rule) => rule.source === source && rule.sourcePolicy === 'NeverContactSource',
    )
  );
}

/** A bastion often has a way out that the nodes lack. Only the cluster's proxy is certain to be theirs too. */
export function isPulledThroughProxy({ cluster }: Context, repository: string): boolean {
  return cluster.proxy?.route(`https://${repository}`).via === 'proxy';
}

export function isAbsence({ kind }: RegistryProblem): boolean {
  return kind === 'not-found' || kind === 'denied';
}

/** Nodes might well get past it: they wait out a rate limit, and need no TLS for a token. */
export function isInconclusive({ kind, untested }: RegistryProblem): boolean {
  return kind === 'rate-limited' || untested !== undefined;
}

/** Why the source may not stand in for its mirrors. Undefined when it serves all of the images. */
export async function whyNotFromSource(
  context: Context,
  repository: string,
  [first = '', ...others]: string[],
  release?: string,
): Promise<{ reason: string; isCertain: boolean } | undefined> {
  if (isSourceForbidden(context, repository, release)) return { reason: FORBIDDEN, isCertain: true };
  const { registry } = context.probes;
  const manifest = await registry.manifest(repository, first);
  const problem =
    manifest.problem ??
    (await registry.blob(repository, manifest.value.config)).problem ??
    (await Promise.all(others.map((digest) => registry.has(repository, digest)))).find((each) => each.problem)
      ?.problem;
  if (!problem) return undefined;
  const isCertain = !isInconclusive(problem);
  return { reason: `The source ${isCertain ? 'is' : 'may be'} no way round: ${problem.detail}.`, isCertain };
}

/** Weighs what the mirrors lack by what the source does with the same images. */
export function withSource(
  context: Context,
  finding: Finding,
  source: string,
  whyNot: Awaited<ReturnType<typeof whyNotFromSource>>,
): Finding {
  if (whyNot?.isCertain) return { ...finding, evidence: [whyNot.reason, ...(finding.evidence ?? [])] };
  const turning = { ...finding, message: `${finding.message} The nodes will turn to ${source} instead.` };
  if (whyNot) return { ...turning, uncertainty: whyNot.reason };
  return isPulledThroughProxy(context, source)
    ? { ...turning, survivable: 'The nodes pull it from the source, through the proxy, which is slower.' }
    : {
        ...turning,
        uncertainty: 'This host reaches that, but the nodes of a mirrored site often have no way out.',
      };
}
