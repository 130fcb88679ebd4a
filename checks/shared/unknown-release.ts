import type { FindingBody } from '../../src/built-in.js';
import { describeReleases, holdsFor, isInAllSupported, type Releases } from '../../src/config/releases.js';
import { STEPS } from '../../src/results/steps.js';

/**
 * Lowers a problem that only some releases have, when the release is unknown. It becomes inconclusive if every
 * supported release has it, and a warning otherwise.
 */
export function unlessOtherRelease<Problem extends FindingBody>(
  problem: Problem,
  releases: Releases,
  release: string | undefined,
): Problem {
  if (holdsFor(releases, release) !== 'maybe' || problem.survivable) return problem;
  const bound = `This applies to releases ${describeReleases(releases)}. Give your release with --openshift-version.`;
  if (isInAllSupported(releases))
    return {
      ...problem,
      uncertainty: [problem.uncertainty ?? [], bound].flat().join(' '),
      step: STEPS.installer,
    };
  const survivable = 'Other releases install anyway.';
  return { ...problem, message: `${problem.message} ${bound}`, uncertainty: undefined, survivable };
}
