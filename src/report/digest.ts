// What the reports for people have in common: headline, gathered findings and verdict.
import { distinct, groupBy } from '../model/lists.js';
import { lineOf } from '../model/location.js';
import { groupOf, type Report, type Result, type Status } from '../model/report.js';

/** A sentence of a fix, and the lines to paste that follow it. */
export interface FixStep {
  text: string;
  lines: string[];
}

/** Findings of one check that differ only in their targets. */
export interface Gathered {
  check: string;
  status: Status;
  results: Result[];
  consequences: string[];
  fix: FixStep[];
  /** `file:line (path)`. */
  places: string[];
  reproduce?: string;
}

export const LABELS: Record<Status, string> = {
  pass: 'ok',
  fail: 'FAIL',
  error: 'ERROR',
  warn: 'WARN',
  blocked: 'blocked',
  waived: 'WAIVED',
  skip: 'skip',
};

const METHOD_NAMES = {
  upi: 'user-provisioned (UPI)',
  ipi: 'installer-provisioned (IPI)',
  agent: 'agent-based',
};
const COUNTED: [Status, string, string][] = [
  ['fail', 'failure', 'failures'],
  ['error', 'check broke', 'checks broke'],
  ['warn', 'warning', 'warnings'],
  ['blocked', 'blocked', 'blocked'],
  ['waived', 'waived', 'waived'],
  ['pass', 'passed', 'passed'],
];
/** Most pressing first. */
const STATUS_ORDER: Status[] = ['fail', 'error', 'warn', 'blocked', 'waived', 'pass', 'skip'];

function distinctTexts(texts: (string | undefined)[]): string[] {
  return distinct(texts.filter((text) => text !== undefined));
}

export function worstStatus(results: Result[]): Status {
  return STATUS_ORDER.find((status) => results.some((result) => result.status === status)) ?? 'skip';
}

export function describeCluster({
  name,
  domain,
  platform,
  method,
  openshiftVersion,
}: Report['cluster']): string {
  if (name === '' && platform === 'unknown') return 'Unknown cluster';
  const version = openshiftVersion ? `, version ${openshiftVersion}` : '';
  return `${domain || name || 'Unnamed cluster'}: platform ${platform}, ${METHOD_NAMES[method]}${version}`;
}

export function countStatuses(results: Result[]): string {
  const counts = COUNTED.flatMap(([status, one, many]) => {
    const count = results.filter((result) => result.status === status).length;
    return count === 0 ? [] : [`${count} ${count === 1 ? one : many}`];
  });
  return counts.join(', ') || 'nothing checked';
}

export function describeVerdict({ verdict, unverified, summary }: Report): string {
  const required = distinct(unverified.filter((entry) => entry.required).map(({ check }) => check));
  if (verdict === 'no-verdict')
    return `NO VERDICT${required.length > 0 ? ` (not established: ${required.join(', ')})` : ''}`;
  if (verdict === 'not-ready') return summary.fail > 0 ? 'NOT READY' : 'NOT READY (--strict)';
  return unverified.length > 0 ? 'READY AS FAR AS VERIFIED' : 'READY';
}

export function resultsByGroup(report: Report): Map<string, Result[]> {
  return groupBy(report.results, ({ check }) => groupOf(check));
}

/** Steps with the same sentence become one step with all their lines. */
function mergeFixes(fixes: string[]): FixStep[] {
  const steps = fixes
    .flatMap((fix) => fix.split(/\n(?! {2})/))
    .map((step) => {
      const [text = '', ...lines] = step.split('\n');
      return { text, block: lines.join('\n') };
    });
  return [...groupBy(steps, ({ text }) => text)].map(([text, alike]) => ({
    text,
    lines: distinct(alike.map(({ block }) => block))
      .flatMap((block) => (block === '' ? [] : block.split('\n')))
      .map((line) => line.slice(2)),
  }));
}

export function describePlace({ location }: Result): string | undefined {
  if (!location) return undefined;
  return location.path ? `${lineOf(location)} (${location.path})` : lineOf(location);
}

export function gather(report: Report, statuses: Status[]): Gathered[] {
  return statuses.flatMap((status) => {
    const matching = report.results.filter((result) => result.status === status);
    return [...groupBy(matching, ({ check, code }) => `${check} ${code}`).values()].map((results) => ({
      check: results[0].check,
      status,
      results,
      consequences: distinctTexts(results.map(({ consequence }) => consequence)),
      fix: mergeFixes(distinctTexts(results.map(({ fix }) => fix))),
      places: distinctTexts(results.map(describePlace)),
      reproduce: results[0].reproduce,
    }));
  });
}

/** One sentence for each reason, naming the checks that it holds for. */
export function describeUnverified({ unverified }: Report): string[] {
  const byReason = [...groupBy(unverified, ({ reason }) => reason)];
  return byReason.map(
    ([reason, entries]) => `${distinctTexts(entries.map(({ check }) => check)).join(', ')}: ${reason}`,
  );
}
