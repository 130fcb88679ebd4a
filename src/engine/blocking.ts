import { groupBy } from '../model/lists.js';
import type { CheckFinding } from './run-check.js';

function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}.`) || path.startsWith(`${ancestor}[`);
}

function isSameValue(a: CheckFinding['location'], b: CheckFinding['location']): boolean {
  return !!a && !!b && a.file === b.file && (isWithin(a.path, b.path) || isWithin(b.path, a.path));
}

/**
 * For each finding that only follows from another, the one at the root. Checks try first and name their
 * suspects afterwards, so nothing is held back by a failure that turns out not to matter.
 */
export function findBlockers(
  findings: CheckFinding[],
  valueReaders: string[],
  isWaived: (finding: CheckFinding) => boolean,
): Map<CheckFinding, CheckFinding> {
  const problems = findings.filter(
    ({ status, unverified }) => status === 'fail' || (status === 'warn' && unverified),
  );
  const byCheck = groupBy(problems, ({ check }) => check);
  const byTarget = groupBy(problems, ({ check, target }) => `${check} ${target}`);
  const unreadable = problems.filter(
    (each) => valueReaders.includes(each.check) && each.status === 'fail' && !isWaived(each),
  );

  const causeOf = (finding: CheckFinding): CheckFinding | undefined => {
    if (finding.status === 'pass' || valueReaders.includes(finding.check)) return undefined;
    for (const { check, target } of finding.dependsOn ?? []) {
      const suspects = target === undefined ? byCheck.get(check) : byTarget.get(`${check} ${target}`);
      const cause = suspects?.find((each) => each !== finding);
      if (cause) return cause;
    }
    return unreadable.find(({ location }) => isSameValue(location, finding.location));
  };

  /** Undefined for findings that name each other, which must not all vanish. */
  const rootOf = (finding: CheckFinding, visited: CheckFinding[]): CheckFinding | undefined => {
    if (visited.includes(finding)) return undefined;
    const cause = causeOf(finding);
    return cause ? rootOf(cause, [...visited, finding]) : finding;
  };

  const blockers = new Map<CheckFinding, CheckFinding>();
  for (const finding of findings) {
    const root = rootOf(finding, []);
    if (root && root !== finding) blockers.set(finding, root);
  }
  return blockers;
}
