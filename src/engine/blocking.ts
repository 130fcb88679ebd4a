// One cause gives one failure. Every check runs, and a finding may name the findings that would explain it.
// If one of those is there, the first finding is reported as `blocked` behind it.
import { lostFields, restsOnField } from '../config/lost-fields.js';
import type { ConfigProblem } from '../config/problem.js';
import { isAsSevere } from '../results/severity.js';
import { groupBy } from '../util/lists.js';
import type { CheckFinding } from './run-check.js';

/** A plain warning says that the thing works, so it explains nothing. An unverified warning can. */
function canBeCause({ status, unverified }: CheckFinding): boolean {
  return status === 'fail' || (isAsSevere(status, 'warn') && unverified === true);
}

function mayBlock(cause: CheckFinding, finding: CheckFinding): boolean {
  const isItself = cause.check === finding.check && cause.target === finding.target;
  const isOtherNode = cause.node && finding.node && cause.node !== finding.node && !cause.speaksForOthers;
  return !isItself && !isOtherNode && isAsSevere(cause.status, finding.status);
}

type FindCause = (finding: CheckFinding) => CheckFinding | undefined;

/** Finds the first of the causes that a finding's `dependsOn` names. */
function byDependsOn(causes: CheckFinding[]): FindCause {
  const byCheck = groupBy(causes, ({ check }) => check);
  const byTarget = groupBy(causes, ({ check, target }) => `${check} ${target}`);
  return (finding) => {
    for (const { check, target, code } of finding.dependsOn ?? []) {
      const candidates = target === undefined ? byCheck.get(check) : byTarget.get(`${check} ${target}`);
      const cause = candidates?.find((each) => mayBlock(each, finding) && (!code || code === each.code));
      if (cause) return cause;
    }
    return undefined;
  };
}

/** Finds the fault of a node's own network that keeps it from reaching a server. */
function byCutOffNode(causes: CheckFinding[]): FindCause {
  const byNode = groupBy(
    causes.filter(({ cutsNodeOff }) => cutsNodeOff),
    ({ node = '' }) => node,
  );
  return (finding) =>
    finding.node && finding.vantage === 'node' && !finding.cutsNodeOff
      ? byNode.get(finding.node)?.find((each) => each.check !== finding.check && mayBlock(each, finding))
      : undefined;
}

/** If only the live system may be cut off, then the paths that are blocked from it prove no more than that. */
export function withCutOffNodesInDoubt(
  findings: CheckFinding[],
  isWaived: (finding: CheckFinding) => boolean,
): CheckFinding[] {
  const isDoubt = (each: CheckFinding): boolean =>
    Boolean(each.cutsNodeOff) && each.status === 'inconclusive' && !isWaived(each);
  const nodes = new Set(findings.filter(isDoubt).map(({ node }) => node));
  return findings.map((each) =>
    each.status === 'fail' && each.mayBeOurPath && nodes.has(each.node)
      ? { ...each, status: 'inconclusive', unverified: true }
      : each,
  );
}

/** Finds a cause that says that a config field, which the finding needs, is missing or unusable. */
function byLostField(causes: CheckFinding[], all: CheckFinding[], problems: ConfigProblem[]): FindCause {
  const losses = lostFields(causes, problems);
  const order = new Map(all.map((finding, index) => [finding, index]));
  // Two findings on one field would otherwise block each other.
  const isEarlier = (a: CheckFinding, b: CheckFinding): boolean => (order.get(a) ?? 0) < (order.get(b) ?? 0);
  return (finding) =>
    losses.find(
      ({ cause, field }) =>
        isEarlier(cause, finding) && mayBlock(cause, finding) && restsOnField(finding, field),
    )?.cause;
}

/** The end of the chain of causes. Undefined when the chain is a circle, since its findings must not all vanish. */
function rootCause(finding: CheckFinding, findCause: FindCause): CheckFinding | undefined {
  const visited = new Set<CheckFinding>();
  let current = finding;
  while (!visited.has(current)) {
    visited.add(current);
    const cause = findCause(current);
    if (!cause) return current;
    current = cause;
  }
  return undefined;
}

/** Maps each blocked finding to its root cause. A waived finding blocks nothing. */
export function findBlockers(
  findings: CheckFinding[],
  problems: ConfigProblem[],
  isWaived: (finding: CheckFinding) => boolean,
): Map<CheckFinding, CheckFinding> {
  const causes = findings.filter((each) => canBeCause(each) && !isWaived(each));
  const namedCause = byDependsOn(causes);
  const lostField = byLostField(causes, findings, problems);
  const cutOff = byCutOffNode(causes);
  const blockers = new Map<CheckFinding, CheckFinding>();
  for (const finding of findings.filter(({ status }) => status !== 'pass')) {
    const root = rootCause(finding, (each) => namedCause(each) ?? cutOff(each) ?? lostField(each));
    if (root && mayBlock(root, finding)) blockers.set(finding, root);
  }
  return blockers;
}
