// Checks try first and name their suspects afterwards, so nothing is held back by a failure that turns out not to matter.
import type { ConfigProblem } from '../config/install-config.js';
import { lostFields, restsOnField } from '../config/lost-fields.js';
import { isAsSevere } from '../results/severity.js';
import { groupBy } from '../util/lists.js';
import type { CheckFinding } from './run-check.js';

/** A warning says that something works, unless it left that unverified. */
function isCause({ status, unverified }: CheckFinding): boolean {
  return status === 'fail' || (isAsSevere(status, 'warn') && unverified === true);
}

function mayHide(cause: CheckFinding, finding: CheckFinding): boolean {
  const isItself = cause.check === finding.check && cause.target === finding.target;
  return !isItself && isAsSevere(cause.status, finding.status);
}

/** For each finding that only follows from another, by `dependsOn` or `restsOn`, the one at the root. */
export function findBlockers(
  findings: CheckFinding[],
  problems: ConfigProblem[],
  isWaived: (finding: CheckFinding) => boolean,
): Map<CheckFinding, CheckFinding> {
  const causes = findings.filter((each) => isCause(each) && !isWaived(each));
  const byCheck = groupBy(causes, ({ check }) => check);
  const byTarget = groupBy(causes, ({ check, target }) => `${check} ${target}`);
  const losses = lostFields(causes, problems);
  const order = new Map(findings.map((finding, index) => [finding, index]));

  const namedCause = (finding: CheckFinding): CheckFinding | undefined =>
    finding.dependsOn
      ?.map(({ check, target, code }) =>
        (target === undefined ? byCheck.get(check) : byTarget.get(`${check} ${target}`))?.find(
          (each) => mayHide(each, finding) && (code === undefined || code === each.code),
        ),
      )
      .find(Boolean);

  // Of two findings on one field, the earlier check has read it first.
  const lossUnder = (finding: CheckFinding): CheckFinding | undefined =>
    losses.find(
      ({ cause, field }) =>
        (order.get(cause) ?? 0) < (order.get(finding) ?? 0) &&
        mayHide(cause, finding) &&
        restsOnField(finding, field),
    )?.cause;

  /** Undefined for findings that name each other, which must not all vanish. */
  const rootOf = (finding: CheckFinding, visited: CheckFinding[]): CheckFinding | undefined => {
    if (visited.includes(finding)) return undefined;
    const cause = namedCause(finding) ?? lossUnder(finding);
    return cause ? rootOf(cause, [...visited, finding]) : finding;
  };

  const blockers = new Map<CheckFinding, CheckFinding>();
  for (const finding of findings.filter(({ status }) => status !== 'pass')) {
    const root = rootOf(finding, []);
    if (root && mayHide(root, finding)) blockers.set(finding, root);
  }
  return blockers;
}
