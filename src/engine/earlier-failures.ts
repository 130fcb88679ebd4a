// Under --wait, what has shut the gate must be seen to pass. A round that merely fails to look opens no gate.
import type { Report, Result, Unverified } from '../results/report.js';
import { isPathDoubt } from './untested-paths.js';

const REASON = 'It did not work earlier in this run, and has not been seen to pass since.';

interface Failure extends Pick<Result, 'check' | 'target' | 'vantage'> {
  /** What its check left unverified in the same round, which therefore does not hide it. */
  unverifiedThen: Unverified[];
}

function entryOf(entries: Unverified[], { check, target, message }: Result): Unverified | undefined {
  return entries.find((each) => each.check === check && each.target === target && each.reason === message);
}

/** A mended target may drop out of the report, but so does one that could not be looked up. Then its whole check speaks. */
function wasSeenAgain(report: Report, { check, target, vantage, unverifiedThen }: Failure): boolean {
  const ofCheck = report.results.filter((result) => result.check === check && !isPathDoubt(result));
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

  /** Takes each round's report in turn, and withholds its verdict while an earlier failure goes unobserved. */
  hold(report: Report): Report {
    const unseen = this.#failures.filter((failure) => !wasSeenAgain(report, failure));
    const shutsGate = (result: Result): boolean =>
      result.status === 'fail' ||
      (result.status === 'warn' && (this.strict || entryOf(report.unverified, result)?.required === true));
    const current = report.results.filter(shutsGate).map(({ check, target, vantage }) => ({
      check,
      target,
      vantage,
      unverifiedThen: report.unverified.filter((each) => each.check === check),
    }));
    this.#failures = [...unseen, ...current];
    const isShut = ({ check, target }: Failure): boolean =>
      report.unverified.some((each) => each.required && each.check === check && each.target === target);
    const entries = unseen
      .filter((failure) => !isShut(failure))
      .map(({ check, target }) => ({ check, target, reason: REASON, required: true }));
    if (report.verdict === 'not-ready' || entries.length === 0) return report;
    return { ...report, verdict: 'no-verdict', unverified: [...entries, ...report.unverified] };
  }
}
