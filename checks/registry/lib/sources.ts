// Nodes try a source's mirrors in order, and then the source itself.
import type { Context, RegistryProblem, PullProblem } from '../../../src/built-in.js';
import { sourceOf } from '../../../src/model/images.js';
import { holdsFor } from '../../../src/model/releases.js';
import { sentence } from '../../shared/requests.js';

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
export function isProxied({ cluster }: Context, repository: string): boolean {
  return cluster.proxy?.route(`https://${repository}`).via === 'proxy';
}

export function isAbsence({ kind }: RegistryProblem): boolean {
  return kind === 'not-found' || kind === 'denied';
}

/** Nodes might well get past it: they wait out a rate limit, and need no TLS for a token. */
export function isInconclusive({ kind, untested }: PullProblem): boolean {
  return kind === 'rate-limited' || untested !== undefined;
}

/** Why the source cannot stand in for its mirrors, as a sentence. Undefined when it serves all of the images, or may. */
export async function whyNotFromSource(
  context: Context,
  repository: string,
  [first = '', ...others]: string[],
  release?: string,
): Promise<string | undefined> {
  if (isSourceForbidden(context, repository, release)) return FORBIDDEN;
  const { registry } = context.probes;
  const manifest = await registry.manifest(repository, first);
  const problem =
    manifest.problem ??
    (await registry.blob(repository, manifest.value.config)).problem ??
    (await Promise.all(others.map((digest) => registry.has(repository, digest)))).find((each) => each.problem)
      ?.problem;
  return problem && !isInconclusive(problem)
    ? sentence(`the source is no way round: ${problem.detail}`)
    : undefined;
}
