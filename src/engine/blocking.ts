import { groupBy } from '../model/lists.js';
import type { Outcome } from './run-check.js';

function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}.`) || path.startsWith(`${ancestor}[`);
}

function isSameValue(a: Outcome['location'], b: Outcome['location']): boolean {
  return !!a && !!b && a.file === b.file && (isWithin(a.path, b.path) || isWithin(b.path, a.path));
}

/**
 * For each outcome that only follows from another, the one at the root. Checks try first and name their
 * suspects afterwards, so nothing is held back by a failure that turns out not to matter.
 */
export function findBlockers(
  outcomes: Outcome[],
  valueReaders: string[],
  isWaived: (outcome: Outcome) => boolean,
): Map<Outcome, Outcome> {
  const problems = outcomes.filter(
    ({ status, unverified }) => status === 'fail' || (status === 'warn' && unverified),
  );
  const byCheck = groupBy(problems, ({ check }) => check);
  const byTarget = groupBy(problems, ({ check, target }) => `${check} ${target}`);
  const unreadable = problems.filter(
    (each) => valueReaders.includes(each.check) && each.status === 'fail' && !isWaived(each),
  );

  const causeOf = (outcome: Outcome): Outcome | undefined => {
    if (outcome.status === 'pass' || valueReaders.includes(outcome.check)) return undefined;
    for (const { check, target } of outcome.dependsOn ?? []) {
      const suspects = target === undefined ? byCheck.get(check) : byTarget.get(`${check} ${target}`);
      const cause = suspects?.find((each) => each !== outcome);
      if (cause) return cause;
    }
    return unreadable.find(({ location }) => isSameValue(location, outcome.location));
  };

  /** Undefined for findings that name each other, which must not all vanish. */
  const rootOf = (outcome: Outcome, visited: Outcome[]): Outcome | undefined => {
    if (visited.includes(outcome)) return undefined;
    const cause = causeOf(outcome);
    return cause ? rootOf(cause, [...visited, outcome]) : outcome;
  };

  const blockers = new Map<Outcome, Outcome>();
  for (const outcome of outcomes) {
    const root = rootOf(outcome, []);
    if (root && root !== outcome) blockers.set(outcome, root);
  }
  return blockers;
}
