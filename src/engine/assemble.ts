import type { Cluster } from '../model/cluster.js';
import type { Report, Result, Unverified } from '../model/report.js';
import { findBlockers } from './blocking.js';
import type { Outcome } from './run-check.js';

export interface Round {
  cluster: Cluster;
  outcomes: Outcome[];
  /** The applicable checks that the flags left out. */
  excluded: Unverified[];
  assumptions: string[];
  strict: boolean;
}

function toResult(outcome: Outcome, blocker: Outcome | undefined): Result {
  const { check, status, target, message, code, vantage, evidence, consequence, fix, reproduce, location } =
    outcome;
  if (!blocker)
    return { check, status, target, message, code, vantage, evidence, consequence, fix, reproduce, location };
  const waiting = `Waits on ${blocker.check} (${blocker.target}).`;
  return {
    check,
    status: 'blocked',
    target,
    message: waiting,
    vantage,
    evidence: [message],
    blockedBy: blocker.check,
  };
}

function verdictOf(summary: Report['summary'], strict: boolean): Report['verdict'] {
  if (summary.fail > 0 || (strict && summary.warn > 0)) return 'not-ready';
  return summary.error > 0 ? 'no-verdict' : 'ready';
}

export function assembleReport({ cluster, outcomes, excluded, assumptions, strict }: Round): Report {
  const blockers = findBlockers(outcomes);
  const summary = { pass: 0, fail: 0, warn: 0, skip: 0, blocked: 0, waived: 0, error: 0 };
  const unverified: Unverified[] = [];
  const results = outcomes.map((outcome) => {
    const result = toResult(outcome, blockers.get(outcome));
    const { check, target, status, message } = result;
    summary[status]++;
    if (status === 'blocked' || status === 'error' || (outcome.unverified && outcome.status !== 'fail')) {
      unverified.push({ check, target, reason: message });
    }
    return result;
  });
  const { name, domain, platform, method, openshiftVersion } = cluster;
  return {
    schemaVersion: 1,
    verdict: verdictOf(summary, strict),
    cluster: { name, domain, platform, method, openshiftVersion },
    assumptions,
    summary,
    unverified: [...unverified, ...excluded],
    results,
  };
}
