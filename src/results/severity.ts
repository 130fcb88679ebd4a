/**
 * - `fail`: it is broken, and that stops the install on any but a very unusual site.
 * - `inconclusive`: it did not work and would stop the install, but this host's place in the network or an unknown fact could explain it.
 * - `warn`: the install usually finishes in spite of it.
 */
export type Severity = 'fail' | 'inconclusive' | 'warn';

/** Worst first. */
export const SEVERITIES: Severity[] = ['fail', 'inconclusive', 'warn'];

/** The kinds of problem that a check can find, by their stable names. */
export type Codes = Record<string, Severity>;

/** Whether `status` is at least as severe as `other`. A pass or a skip ranks below a warning. */
export function isAsSevere(status: string, other: string): boolean {
  const rank = (each: string): number => SEVERITIES.toReversed().findIndex((severity) => severity === each);
  return rank(status) >= rank(other);
}

/** The severity of a problem's code, unless what the check saw lowers it. */
export function severityOf(
  codes: Codes,
  { code = '', uncertainty, survivable }: { code?: string; uncertainty?: string; survivable?: string },
): Severity {
  const declared = codes[code] ?? 'fail';
  if (survivable) return 'warn';
  return uncertainty && declared === 'fail' ? 'inconclusive' : declared;
}
