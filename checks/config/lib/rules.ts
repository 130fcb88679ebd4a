// A rule of the installer, or of a program after it, as a row of a table.
import type { Codes, Context, Finding, Location } from '../../../src/built-in.js';
import { holdsFor, type Releases } from '../../../src/config/releases.js';
import { isAsSevere, severityOf, type Severity } from '../../../src/results/severity.js';
import { groupBy } from '../../../src/util/lists.js';
import { unlessOtherRelease } from '../../shared/unknown-release.js';

/** The part of a finding that a rule's `find` gives. The rule fills in what it leaves out. */
export interface FindingAt extends Partial<Omit<Finding, 'status' | 'location'>> {
  /** A path in install-config.yaml, or a place in any file. Its path is the default target. */
  at: string | Location;
  message: string;
}

/** Lets a rule say `condition && finding`. */
export type Maybe<T> = T | false | undefined;

type Fact<C> = string | ((context: C) => Maybe<string>);

/** `C` is for a check that first looks something up, and hands it to its rules with the context. */
export type Rule<C extends Context = Context> = {
  code: string;
  /** Where the rule was confirmed, as `program: function`. */
  source: string;
  /** Default: all. With the release unknown, a bound lowers the rule: see `unlessOtherRelease`. */
  releases?: Releases;
  /** As on a finding, for all that the rule finds. */
  survivable?: Fact<C>;
  uncertainty?: Fact<C>;
  /** Default: "Correct it." */
  fix?: string;
  restsOn?: Finding['restsOn'];
  dependsOn?: Finding['dependsOn'];
  /** Default: every config. */
  when?(context: C): boolean;
  find(context: C): Maybe<FindingAt> | Maybe<FindingAt>[];
} & (
  | { /** Default: `fail`. */ severity?: 'inconclusive'; /** Default: the check's. */ consequence?: string }
  | { severity: 'warn'; consequence: string }
);

/** Under `firstOf`, a place that breaks several rules is reported only for the first of the most severe. */
export type Row<C extends Context = Context> = Rule<C> | { firstOf: Rule<C>[] };

/** For a limit that has since been lifted. With the release unknown it says nothing, since the config may well be sound. */
export function inPastReleases(releases: Releases): Pick<Rule, 'releases' | 'when'> {
  return { releases, when: ({ cluster }) => cluster.openshiftVersion !== undefined };
}

function applyRule<C extends Context>(rule: Rule<C>, context: C): Finding[] {
  const { code, releases = {}, severity, consequence, restsOn, dependsOn } = rule;
  const release = context.cluster.openshiftVersion;
  if (holdsFor(releases, release) === 'no' || rule.when?.(context) === false) return [];
  const stated = (fact?: Fact<C>): string | undefined =>
    (typeof fact === 'function' ? fact(context) : fact) || undefined;
  return [rule.find(context)].flat().flatMap((found): Finding | [] => {
    if (!found) return [];
    const { at, fix = rule.fix ?? 'Correct it.', ...own } = found;
    const location = typeof at === 'string' ? context.install.locate(at) : at;
    const [survivable, uncertainty] = [stated(rule.survivable), stated(rule.uncertainty)];
    const defaults = { target: location.path, consequence, survivable, uncertainty, restsOn, dependsOn };
    const finding: Finding = { ...defaults, ...own, status: 'problem', code, location, fix };
    return severity === 'warn' ? finding : unlessOtherRelease(finding, releases, release);
  });
}

function applyFirstOf<C extends Context>(rules: Rule<C>[], context: C): Finding[] {
  const codes = codesOf(rules);
  const found = rules.flatMap((rule) => applyRule(rule, context).map((finding) => ({ rule, finding })));
  const places = groupBy(found, ({ finding }) => `${finding.location?.file} ${finding.target}`);
  return [...places.values()].flatMap((rivals) => {
    const worst = rivals.reduce((kept, each) =>
      isAsSevere(severityOf(codes, kept.finding), severityOf(codes, each.finding)) ? kept : each,
    );
    return rivals.filter(({ rule }) => rule === worst.rule).map(({ finding }) => finding);
  });
}

export function rulesIn<C extends Context>(row: Row<C>): Rule<C>[] {
  return 'firstOf' in row ? row.firstOf : [row];
}

export function applyRules<C extends Context>(rows: Row<C>[], context: C): Finding[] {
  return rows.flatMap((row) =>
    'firstOf' in row ? applyFirstOf(row.firstOf, context) : applyRule(row, context),
  );
}

/** Throws if two rules give one code two severities, so that such a check cannot load. */
export function codesOf(rows: Row<never>[]): Codes {
  const codes: Codes = {};
  for (const rule of rows.flatMap(rulesIn)) {
    const severity: Severity = rule.severity ?? 'fail';
    if ((codes[rule.code] ??= severity) !== severity)
      throw new Error(`The code ${rule.code} has two severities. Lower one rule by survivable or doubt.`);
  }
  return codes;
}

/** In place of a pass, when some rules could not be applied. */
export function orUnverified(findings: Finding[], entry: Finding): Finding[] {
  return findings.length > 0 ? findings : [entry];
}
