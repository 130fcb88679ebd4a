// Under --wait, what has failed must be seen to pass. A round that merely fails to look opens no gate.
import type { Report, Result } from '../model/report.js';
import { isPathDoubt } from './untested-paths.js';

const REASON = 'It failed earlier in this run, and has not been seen to pass since.';

interface Failure extends Pick<Result, 'check' | 'target' | 'vantage'> {
  /** The targets that its check left unverified in the same round, which therefore do not hide it. */
  unverifiedThen: string[];
}

function unverifiedTargets({ unverified }: Report, check: string): string[] {
  return unverified.filter((each) => each.check === check && !isPathDoubt(each)).map(({ target }) => target);
}

function isEstablished({ unverified }: Report, { check, target, status, message }: Result): boolean {
  const isListed = (): boolean =>
    unverified.some((each) => each.check === check && each.target === target && each.reason === message);
  return status !== 'skip' && !isListed();
}

function wasSeenAgain(report: Report, { check, target, vantage, unverifiedThen }: Failure): boolean {
  const ofCheck = report.results.filter((result) => result.check === check);
  const ofTarget = ofCheck.filter((result) => result.target === target);
  const ofVantage = ofTarget.filter((result) => result.vantage === vantage);
  const closest = [ofVantage, ofTarget].find((results) => results.length > 0);
  if (closest) return closest.some((result) => isEstablished(report, result));
  // A mended target may drop out of the report, but so does one that could not be looked up.
  return unverifiedTargets(report, check).every((each) => unverifiedThen.includes(each));
}

export class EarlierFailures {
  #failures: Failure[] = [];

  constructor(private readonly strict: boolean) {}

  /** Takes each round's report in turn, and withholds its verdict while an earlier failure goes unobserved. */
  hold(report: Report): Report {
    const unseen = this.#failures.filter((failure) => !wasSeenAgain(report, failure));
    const current = report.results
      .filter(({ status }) => status === 'fail' || (this.strict && status === 'warn'))
      .filter((result) => isEstablished(report, result))
      .map(({ check, target, vantage }) => ({
        check,
        target,
        vantage,
        unverifiedThen: unverifiedTargets(report, check),
      }));
    this.#failures = [...unseen, ...current];
    if (report.verdict !== 'ready' || unseen.length === 0) return report;
    const entries = unseen.map(({ check, target }) => ({ check, target, reason: REASON, required: true }));
    return { ...report, verdict: 'no-verdict', unverified: [...entries, ...report.unverified] };
  }
}
