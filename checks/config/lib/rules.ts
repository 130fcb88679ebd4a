// Most config checks are a table of rules. A rule says which configs it applies to, and finds the places
// that break it:
//
//   {
//     code: 'bad-value',
//     source: 'installer: validateDiskType',
//     when: ({ cluster }) => cluster.platform === 'vsphere',
//     find: oneOf('platform.vsphere.diskType', ['thin', 'thick']),
//   }
//
// `applyRules` turns a table into findings, and `codesOf` gives the check its `codes`. finders.ts has
// ready-made `find` functions, such as `oneOf`.
import type { Codes, Context, Finding, Location } from '../../../src/built-in.js';
import { holdsFor, type Releases } from '../../../src/config/releases.js';
import { isAsSevere, severityOf, type Severity } from '../../../src/results/severity.js';
import { groupBy } from '../../../src/util/lists.js';
import { unlessOtherRelease } from '../../shared/unknown-release.js';

/** Lets a function return `condition && result`. */
export type Maybe<T> = T | false | undefined;

/** A place that breaks a rule. Its `fix`, `consequence` and other fields of a finding replace the rule's. */
export interface Violation extends Partial<Omit<Finding, 'status' | 'code' | 'location'>> {
  /** A path in install-config.yaml, or a location in any file. Its path is the default target. */
  at: string | Location;
  message: string;
}

/** A sentence that holds for every config, or a function that returns it for some. */
type Reason<C> = string | ((context: C) => Maybe<string>);

interface RuleFields<C> {
  code: string;
  /** Where the rule was confirmed, as `program: function`. Users do not see it. */
  source: string;
  /** The releases that have the rule. Default: all. For an unknown release, see `unlessOtherRelease`. */
  releases?: Releases;
  /** The configs that the rule applies to. Default: all. */
  when?(context: C): boolean;
  find(context: C): Maybe<Violation> | Maybe<Violation>[];
  /** Default: "Correct it." */
  fix?: string;
  /** Why the install usually finishes anyway. The finding is then a warning. */
  survivable?: Reason<C>;
  /** The unknown fact that could make the config right. The finding is then inconclusive. */
  uncertainty?: Reason<C>;
  /** Other fields that the rule reads. If one is misspelt or unreadable, the report shows that problem instead. */
  restsOn?: Finding['restsOn'];
  /** Findings that can cause this one. The report then shows the cause instead. */
  dependsOn?: Finding['dependsOn'];
}

/** By default a rule fails, with the check's consequence. A warning must state its own consequence. */
type RuleSeverity =
  { severity?: 'inconclusive'; consequence?: string } | { severity: 'warn'; consequence: string };

/** A check that first looks something up, such as DNS records, hands it to its rules in a wider context `C`. */
export type Rule<C extends Context = Context> = RuleFields<C> & RuleSeverity;

/**
 * A row of a table: one rule, or a group. If a place breaks several rules of a `worstOf` group, only the most
 * severe is reported, and of equally severe rules the first.
 */
export type Row<C extends Context = Context> = Rule<C> | { worstOf: Rule<C>[] };

export function applyRules<C extends Context>(rows: Row<C>[], context: C): Finding[] {
  return rows.flatMap((row) =>
    'worstOf' in row ? applyWorstOf(row.worstOf, context) : applyRule(row, context),
  );
}

function applyRule<C extends Context>(rule: Rule<C>, context: C): Finding[] {
  const { releases = {} } = rule;
  const release = context.cluster.openshiftVersion;
  if (holdsFor(releases, release) === 'no' || rule.when?.(context) === false) return [];
  return [rule.find(context)].flat().flatMap((violation) => {
    if (!violation) return [];
    const finding = toFinding(violation, rule, context);
    // An unknown release lowers a finding's severity, and a warning has none lower.
    return rule.severity === 'warn' ? finding : unlessOtherRelease(finding, releases, release);
  });
}

function toFinding<C extends Context>({ at, ...overrides }: Violation, rule: Rule<C>, context: C): Finding {
  const location = typeof at === 'string' ? context.install.locate(at) : at;
  return {
    target: location.path,
    consequence: rule.consequence,
    survivable: reasonFor(rule.survivable, context),
    uncertainty: reasonFor(rule.uncertainty, context),
    restsOn: rule.restsOn,
    dependsOn: rule.dependsOn,
    ...overrides,
    status: 'problem',
    code: rule.code,
    location,
    fix: overrides.fix ?? rule.fix ?? 'Correct it.',
  };
}

function reasonFor<C>(reason: Reason<C> | undefined, context: C): string | undefined {
  return (typeof reason === 'function' ? reason(context) : reason) || undefined;
}

function applyWorstOf<C extends Context>(rules: Rule<C>[], context: C): Finding[] {
  const codes = codesOf(rules);
  const found = rules.flatMap((rule) =>
    applyRule(rule, context).map((finding) => ({ rule, finding, severity: severityOf(codes, finding) })),
  );
  const byPlace = groupBy(found, ({ finding }) => `${finding.location?.file} ${finding.target}`);
  return [...byPlace.values()].flatMap((atPlace) => {
    const worst = atPlace.reduce((kept, next) => (isAsSevere(kept.severity, next.severity) ? kept : next));
    return atPlace.filter(({ rule }) => rule === worst.rule).map(({ finding }) => finding);
  });
}

/** The severity of each code in a table. Throws if a code has two, so that such a check cannot load. */
export function codesOf(rows: Row<never>[]): Codes {
  const codes: Codes = {};
  for (const rule of rows.flatMap((row) => ('worstOf' in row ? row.worstOf : row))) {
    const severity: Severity = rule.severity ?? 'fail';
    codes[rule.code] ??= severity;
    if (codes[rule.code] !== severity)
      throw new Error(
        `The code ${rule.code} has two severities. Lower one rule with survivable or uncertainty.`,
      );
  }
  return codes;
}
