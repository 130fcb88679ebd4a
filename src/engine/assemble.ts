import type { Cluster } from '../model/cluster.js';
import type { Report, Result, Unverified } from '../model/report.js';
import { findBlockers, withCausesFailed } from './blocking.js';
import type { CheckFinding } from './run-check.js';
import { EVERY_CHECK, isNamed } from './select.js';
import { isPathDoubt } from './unseen.js';
import type { Waivers } from './waivers.js';

export interface Round {
  cluster: Cluster;
  findings: CheckFinding[];
  /** The ids of the checks that declare `readsValues`. */
  valueReaders: string[];
  /** The applicable checks that the flags left out. */
  excluded: Unverified[];
  /** Ids, groups or `all`. */
  required: string[];
  assumptions: string[];
  waivers: Waivers;
  strict: boolean;
}

function toResult(finding: CheckFinding, blocker: CheckFinding | undefined): Result {
  const { check, status, target, message, code, vantage, evidence, consequence, fix, reproduce, location } =
    finding;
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

function verdictOf(summary: Report['summary'], unverified: Unverified[], strict: boolean): Report['verdict'] {
  if (summary.fail > 0 || (strict && summary.warn > 0)) return 'not-ready';
  return summary.error > 0 || unverified.some(({ required }) => required) ? 'no-verdict' : 'ready';
}

export function assembleReport(round: Round): Report {
  const { cluster, valueReaders, excluded, required, assumptions, waivers, strict } = round;
  const isWaived = (finding: CheckFinding): boolean => waivers.covering(finding) !== undefined;
  const findings = withCausesFailed(round.findings, isWaived);
  const blockers = findBlockers(findings, valueReaders, isWaived);
  const isRequired = (check: string): boolean => required.includes(EVERY_CHECK) || isNamed(check, required);
  const withholds = (finding: CheckFinding): boolean | undefined =>
    isRequired(finding.check) || (finding.withholdsVerdict && !waivers.covering(finding));
  const unverified: Unverified[] = [];
  const results = findings.map((finding) => {
    const result = waivers.apply(toResult(finding, blockers.get(finding)));
    const { check, target, status, message } = result;
    if (status === 'blocked' || status === 'error' || (finding.unverified && finding.status !== 'fail')) {
      unverified.push({ check, target, reason: message, required: withholds(finding) || undefined });
    }
    return result;
  });
  unverified.push(...excluded.map((entry) => ({ ...entry, required: isRequired(entry.check) || undefined })));
  results.push(
    ...waivers.unused(
      results,
      unverified.filter((entry) => !isPathDoubt(entry)),
    ),
  );
  const summary = { pass: 0, fail: 0, warn: 0, skip: 0, blocked: 0, waived: 0, error: 0 };
  for (const { status } of results) summary[status]++;
  const { name, domain, platform, method, openshiftVersion } = cluster;
  return {
    schemaVersion: 1,
    verdict: verdictOf(summary, unverified, strict),
    cluster: { name, domain, platform, method, openshiftVersion },
    assumptions,
    summary,
    unverified,
    results,
  };
}
