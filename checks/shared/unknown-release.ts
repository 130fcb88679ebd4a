import type { Finding } from '../../src/built-in.js';
import { describeReleases, holdsFor, isInAllSupported, type Releases } from '../../src/config/releases.js';
import { STEPS } from '../../src/results/steps.js';

/** With the release unknown, a problem that every supported release has is inconclusive, and one that only some have warns. */
export function unlessOtherRelease(
  problem: Finding,
  releases: Releases,
  release: string | undefined,
): Finding {
  if (holdsFor(releases, release) !== 'maybe' || problem.survivable) return problem;
  const bound = `That holds for releases ${describeReleases(releases)}; --openshift-version says which is yours.`;
  if (isInAllSupported(releases))
    return {
      ...problem,
      uncertainty: [problem.uncertainty ?? [], bound].flat().join(' '),
      step: STEPS.installer,
    };
  const survivable = 'Other releases install in spite of it.';
  return { ...problem, message: `${problem.message} ${bound}`, uncertainty: undefined, survivable };
}
