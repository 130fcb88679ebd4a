import type { Check, CheckContext, Finding } from '../api.js';

/** A finding and its check, on the way to becoming a result. */
export interface Outcome extends Omit<Finding, 'status'> {
  check: string;
  status: Finding['status'] | 'error';
}

/** The target of a result that is about a check as a whole. */
export const WHOLE_CLUSTER = 'cluster';

async function findingsOf(check: Check, context: CheckContext): Promise<Finding[]> {
  const reason = check.skip?.(context);
  if (reason !== undefined) return [{ status: 'skip', target: WHOLE_CLUSTER, message: reason }];
  if (context.offline && !check.offline) {
    return [
      { status: 'skip', target: WHOLE_CLUSTER, message: 'Needs the network (--offline).', unverified: true },
    ];
  }
  const findings = await check.run(context);
  if (findings.length === 0) throw new Error('it reported nothing');
  return findings;
}

/** Never rejects: a check that throws or outlasts the deadline gives an `error`. */
export async function runCheck(
  check: Check,
  context: CheckContext,
  deadline: Promise<never>,
): Promise<Outcome[]> {
  try {
    const findings = await Promise.race([findingsOf(check, context), deadline]);
    return findings.map((finding) => {
      const isProblem = finding.status === 'fail' || finding.status === 'warn';
      const consequence = isProblem ? (finding.consequence ?? check.consequence) : undefined;
      return { ...finding, check: check.id, consequence };
    });
  } catch (error) {
    const message = `The check broke: ${error instanceof Error ? error.message : String(error)}`;
    return [{ check: check.id, status: 'error', target: WHOLE_CLUSTER, code: 'check-broke', message }];
  }
}
