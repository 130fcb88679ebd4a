// Under --wait, a target that failed must later be seen to pass. A round that could not test it does not make the site ready.
import type { Report, Result, Unverified } from '../results/report.js';
import { isUntestedPath } from './untested-paths.js';

const REASON = 'It did not work earlier in this run, and has not been seen to pass since.';

interface Failure extends Pick<Result, 'check' | 'target' | 'vantage' | 'node'> {
  /** What its check left unverified in the round that it failed. Only a new entry can mean that the target is now untested. */
  unverifiedThen: Unverified[];
}

function entryOf(entries: Unverified[], { check, target, message }: Result): Unverified | undefined {
  return entries.find((each) => each.check === check && each.target === target && each.reason === message);
}

/** A target may leave the report because it was fixed, or because it could not be looked up. The check's other results tell which. */
function wasSeenAgain(report: Report, { check, target, vantage, node, unverifiedThen }: Failure): boolean {
  // A node that has gone off since says nothing, whatever the other nodes see.
  if (node !== undefined && !report.results.some((result) => result.node === node)) return false;
  const ofCheck = report.results.filter((result) => result.check === check && !isUntestedPath(result));
  const ofTarget = ofCheck.filter((result) => result.target === target);
  const ofVantage = ofTarget.filter((result) => result.vantage === vantage);
  const closest = [ofVantage, ofTarget].find((results) => results.length > 0) ?? ofCheck;
  const isNewGap = (result: Result): boolean =>
    entryOf(report.unverified, result) !== undefined && entryOf(unverifiedThen, result) === undefined;
  return closest.some(({ status }) => status !== 'skip') && !closest.some(isNewGap);
}

export class EarlierFailures {
  #failures: Failure[] = [];

  constructor(private readonly strict: boolean) {}

  /** Takes each round's report in turn, and withholds its verdict while an earlier failure has not been tested again. */
  apply(report: Report): Report {
    const unseen = this.#failures.filter((failure) => !wasSeenAgain(report, failure));
    const preventsReady = (result: Result): boolean =>
      result.status === 'fail' ||
      (result.status === 'warn' && (this.strict || entryOf(report.unverified, result)?.required === true));
    const current = report.results.filter(preventsReady).map(({ check, target, vantage, node }) => ({
      check,
      target,
      vantage,
      node,
      unverifiedThen: report.unverified.filter((each) => each.check === check),
    }));
    this.#failures = [...unseen, ...current];
    const isAlreadyListed = ({ check, target }: Failure): boolean =>
      report.unverified.some((each) => each.required && each.check === check && each.target === target);
    const entries = unseen
      .filter((failure) => !isAlreadyListed(failure))
      .map(({ check, target }) => ({ check, target, reason: REASON, required: true }));
    if (report.verdict === 'not-ready' || entries.length === 0) return report;
    return { ...report, verdict: 'no-verdict', unverified: [...entries, ...report.unverified] };
  }
}
