// In JSON, an inconclusive finding is a warning whose unverified entry is required. Reports for people give it its own status.
import type { Report, Result, Status } from '../results/report.js';

export type ShownStatus = Status | 'inconclusive';

export interface ShownResult extends Omit<Result, 'status'> {
  status: ShownStatus;
}

export interface ShownReport extends Omit<Report, 'results'> {
  results: ShownResult[];
}

export function toShownReport(report: Report): ShownReport {
  const required = new Set(
    report.unverified.flatMap(({ check, target, reason, required }) =>
      required ? `${check} ${target} ${reason}` : [],
    ),
  );
  const isInconclusive = ({ status, check, target, message }: Result): boolean =>
    status === 'warn' && required.has(`${check} ${target} ${message}`);
  return {
    ...report,
    results: report.results.map((each) =>
      isInconclusive(each) ? { ...each, status: 'inconclusive' } : each,
    ),
  };
}
