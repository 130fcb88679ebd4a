import type { Outcome } from './run-check.js';

/** A value that this check finds unreadable makes every other judgement of that value moot. */
const FIELD_CHECK = 'config.fields';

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
  isWaived: (outcome: Outcome) => boolean,
): Map<Outcome, Outcome> {
  const problems = new Map<string, Outcome[]>();
  const add = (key: string, outcome: Outcome): unknown =>
    problems.get(key)?.push(outcome) ?? problems.set(key, [outcome]);
  for (const outcome of outcomes) {
    if (outcome.status !== 'fail' && !(outcome.status === 'warn' && outcome.unverified)) continue;
    add(outcome.check, outcome);
    add(`${outcome.check} ${outcome.target}`, outcome);
  }
  const badFields = (problems.get(FIELD_CHECK) ?? []).filter(
    (each) => each.status === 'fail' && !isWaived(each),
  );

  const causeOf = (outcome: Outcome): Outcome | undefined => {
    if (outcome.status === 'pass' || outcome.check === FIELD_CHECK) return undefined;
    for (const { check, target } of outcome.dependsOn ?? []) {
      const cause = problems
        .get(target === undefined ? check : `${check} ${target}`)
        ?.find((each) => each !== outcome);
      if (cause) return cause;
    }
    return badFields.find(({ location }) => isSameValue(location, outcome.location));
  };

  const blockers = new Map<Outcome, Outcome>();
  for (const outcome of outcomes) {
    const chain = [outcome];
    let cause = causeOf(outcome);
    for (; cause && !chain.includes(cause); cause = causeOf(cause)) chain.push(cause);
    // Findings that name each other must not all vanish.
    const root = cause === undefined ? chain.at(-1) : undefined;
    if (root && root !== outcome) blockers.set(outcome, root);
  }
  return blockers;
}
