import { groupBy } from '../model/lists.js';
import { isAsSevere } from '../model/severity.js';
import type { CheckFinding } from './run-check.js';

function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}.`) || path.startsWith(`${ancestor}[`);
}

function isSameValue(a: CheckFinding['location'], b: CheckFinding['location']): boolean {
  return !!a && !!b && a.file === b.file && (isWithin(a.path, b.path) || isWithin(b.path, a.path));
}

function restsOnField({ restsOn = [] }: CheckFinding, path: string): boolean {
  return restsOn.some((field) => isWithin(field, path.replace(/\[\d+\]/g, '[]')));
}

/** Whether a finding is about the field that a stray key left unset, and not about a section that holds both. */
function followsFrom(stray: CheckFinding, finding: CheckFinding): boolean {
  const { location, standsFor } = finding;
  if (standsFor || !stray.standsFor) return false;
  if (restsOnField(finding, stray.standsFor.path)) return true;
  return isSameValue(stray.standsFor, location) && !isWithin(stray.target, location?.path ?? '');
}

/** A stray key that would only warn fails when the config fails for lack of its field. It is the one to mend. */
export function withCausesFailed(
  findings: CheckFinding[],
  isWaived: (finding: CheckFinding) => boolean,
): CheckFinding[] {
  const failures = findings.filter((each) => each.status === 'fail' && !isWaived(each));
  return findings.map((finding) => {
    const effect =
      finding.status === 'warn' && finding.standsFor && failures.find((each) => followsFrom(finding, each));
    return effect ? { ...finding, status: 'fail', evidence: [effect.message] } : finding;
  });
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
  // A warning says that something works, unless it left that unverified.
  const problems = findings.filter(
    (each) =>
      (each.status === 'fail' || (isAsSevere(each.status, 'warn') && each.unverified)) && !isWaived(each),
  );
  const byCheck = groupBy(problems, ({ check }) => check);
  const byTarget = groupBy(problems, ({ check, target }) => `${check} ${target}`);
  const unreadable = problems.filter((each) => valueReaders.includes(each.check) && each.status === 'fail');
  const strays = findings.filter((each) => each.standsFor && !isWaived(each));

  const causeOf = (finding: CheckFinding): CheckFinding | undefined => {
    if (finding.status === 'pass') return undefined;
    const mayHide = (each: CheckFinding): boolean =>
      each !== finding && isAsSevere(each.status, finding.status);
    const stray = strays.find((each) => mayHide(each) && followsFrom(each, finding));
    if (stray || valueReaders.includes(finding.check)) return stray;
    for (const { check, target, code } of finding.dependsOn ?? []) {
      const suspects = target === undefined ? byCheck.get(check) : byTarget.get(`${check} ${target}`);
      const cause = suspects?.find((each) => mayHide(each) && (code === undefined || code === each.code));
      if (cause) return cause;
    }
    return unreadable.find(
      ({ location }) =>
        isSameValue(location, finding.location) || (location && restsOnField(finding, location.path)),
    );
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
