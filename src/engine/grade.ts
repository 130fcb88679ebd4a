// Gives a built-in check's finding its severity: that of its code, lowered by what the check saw and by where this host is.
import type { Context, Finding } from '../built-in.js';
import { severityOf, type Codes, type Severity } from '../results/severity.js';
import { STEPS } from '../results/steps.js';

export interface Graded extends Omit<Finding, 'status'> {
  status: Severity | 'pass' | 'skip';
}

/** The target was seen to work, and no part of it is unverified. */
export function isEstablished({ status, unverified }: { status: string; unverified?: boolean }): boolean {
  return (status === 'pass' || status === 'warn') && !unverified;
}

const OUTSIDE = 'This host is outside the machine network, so the nodes may get a different result.';
const FAILED_OUTSIDE =
  'This was seen from outside the machine network. If the nodes may get a different result, test with --via.';

/** A finding that has a node was seen from there, wherever this host is. */
async function isFromOutside({ vantage, node }: Finding, { site, offline }: Context): Promise<boolean> {
  return vantage === 'node' && !node && !offline && site.isOutside();
}

export async function grade(finding: Finding, codes: Codes, context: Context): Promise<Graded> {
  if (finding.status !== 'problem') return { ...finding, status: finding.status };
  const { mayBeOurPath, survivable, consequence, fix, step } = finding;
  const isOutside = await isFromOutside(finding, context);
  const isPathUncertain = isOutside && mayBeOurPath;
  const uncertainty = [finding.uncertainty, isPathUncertain && OUTSIDE].filter(Boolean).join(' ');
  const status = severityOf(codes, { ...finding, uncertainty });
  return {
    ...finding,
    status,
    message: uncertainty ? `${finding.message} ${uncertainty}` : finding.message,
    consequence: survivable ?? consequence,
    unverified: Boolean(finding.unverified || uncertainty || status === 'inconclusive'),
    step: step ?? (isPathUncertain ? STEPS.via : undefined),
    fix: isOutside && status === 'fail' ? [fix ?? [], FAILED_OUTSIDE].flat().join('\n') : fix,
  };
}
