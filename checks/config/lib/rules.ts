// A rule of the installer, or of a program after it, as a row of a table.
import type { Context, Finding, Location } from '../../../src/built-in.js';
import { describeReleases, holdsFor, type Releases } from '../../../src/model/releases.js';

/** One place that breaks a rule. */
export interface Breach {
  /** A path in install-config.yaml, or a place in any file. */
  at: string | Location;
  message: string;
  fix?: string;
  dependsOn?: Finding['dependsOn'];
}

export interface Rule {
  code: string;
  /** Where the rule was confirmed, as `program: function`. */
  source: string;
  /** Default: all. With the release unknown, a rule with a bound only warns. */
  releases?: Releases;
  /** Default: `fail`. */
  status?: 'warn';
  /** Where the check's own does not fit. */
  consequence?: string;
  /** Default: every config. */
  when?(context: Context): boolean;
  find(context: Context): Breach | Breach[] | false | undefined;
}

function judge(rule: Rule, context: Context): Finding[] {
  const { code, releases = {}, status = 'fail', consequence } = rule;
  const holds = holdsFor(releases, context.cluster.openshiftVersion);
  if (holds === 'no' || rule.when?.(context) === false) return [];
  const doubt = ` That holds for releases ${describeReleases(releases)}; --openshift-version says which is yours.`;
  return [rule.find(context) || []].flat().map(({ at, message, fix = 'Correct it.', dependsOn }) => {
    const location = typeof at === 'string' ? context.install.locate(at) : at;
    return {
      status: holds === 'maybe' ? 'warn' : status,
      target: location.path,
      location,
      code,
      message: holds === 'maybe' ? message + doubt : message,
      consequence,
      fix,
      dependsOn,
    };
  });
}

export function applyRules(rules: Rule[], context: Context): Finding[] {
  return rules.flatMap((rule) => judge(rule, context));
}

export function codesOf(rules: Rule[]): string[] {
  return rules.map(({ code }) => code);
}

export function orPass(findings: Finding[], target: string, message: string): Finding[] {
  return findings.length > 0 ? findings : [{ status: 'pass', target, message }];
}
