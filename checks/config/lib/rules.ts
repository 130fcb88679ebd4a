// A rule of the installer, or of a program after it, as a row of a table.
import type { Context, Finding, Location } from '../../../src/built-in.js';
import { distinct } from '../../../src/model/lists.js';
import { describeReleases, holdsFor, type Releases } from '../../../src/model/releases.js';

/** One place that breaks a rule. */
export interface Breach {
  /** A path in install-config.yaml, or a place in any file. */
  at: string | Location;
  message: string;
  /** Default: the rule's. */
  fix?: string;
  dependsOn?: Finding['dependsOn'];
}

/** Lets a rule say `condition && breach`. */
export type Maybe<T> = T | false | undefined;

/** `C` is for a check that first looks something up, and hands it to its rules with the context. */
export interface Rule<C extends Context = Context> {
  code: string;
  /** Where the rule was confirmed, as `program: function`. */
  source: string;
  /** Default: all. With the release unknown, a rule with a bound only warns. */
  releases?: Releases;
  /** Default: `fail`. */
  status?: 'warn';
  /** For a rule that fails some configs and only warns of others. */
  warnsWhen?(context: C): boolean;
  /** Where the check's own does not fit. */
  consequence?: string;
  /** Default: "Correct it." */
  fix?: string;
  restsOn?: Finding['restsOn'];
  /** Default: every config. */
  when?(context: C): boolean;
  find(context: C): Maybe<Breach> | Maybe<Breach>[];
}

/** Under `firstOf`, a place that breaks several rules is reported only for the first. */
export type Row<C extends Context = Context> = Rule<C> | { firstOf: Rule<C>[] };

/** For a limit that has since been lifted. With the release unknown it says nothing, since the config may well be sound. */
export function inPastReleases(releases: Releases): Pick<Rule, 'releases' | 'when'> {
  return { releases, when: ({ cluster }) => cluster.openshiftVersion !== undefined };
}

function applyRule<C extends Context>(rule: Rule<C>, context: C): Finding[] {
  const { code, releases = {}, consequence, restsOn } = rule;
  const holds = holdsFor(releases, context.cluster.openshiftVersion);
  if (holds === 'no' || rule.when?.(context) === false) return [];
  const onlyWarns = rule.status === 'warn' || rule.warnsWhen?.(context);
  const isInDoubt = holds === 'maybe' && !onlyWarns;
  const doubt = ` That holds for releases ${describeReleases(releases)}; --openshift-version says which is yours.`;
  return [rule.find(context)].flat().flatMap((breach): Finding | [] => {
    if (!breach) return [];
    const { at, message, fix = rule.fix ?? 'Correct it.', dependsOn } = breach;
    const location = typeof at === 'string' ? context.install.locate(at) : at;
    return {
      status: onlyWarns || isInDoubt ? 'warn' : 'problem',
      target: location.path,
      location,
      code,
      message: isInDoubt ? message + doubt : message,
      fix,
      ...(consequence && { consequence }),
      ...(restsOn && { restsOn }),
      ...(dependsOn && { dependsOn }),
    };
  });
}

function applyFirstOf<C extends Context>(rules: Rule<C>[], context: C): Finding[] {
  const placeOf = ({ location, target }: Finding): string => `${location?.file} ${target}`;
  const findings: Finding[] = [];
  for (const rule of rules) {
    const reported = new Set(findings.map(placeOf));
    findings.push(...applyRule(rule, context).filter((finding) => !reported.has(placeOf(finding))));
  }
  return findings;
}

export function rulesIn<C extends Context>(row: Row<C>): Rule<C>[] {
  return 'firstOf' in row ? row.firstOf : [row];
}

export function applyRules<C extends Context>(rows: Row<C>[], context: C): Finding[] {
  return rows.flatMap((row) => applyFirstOf(rulesIn(row), context));
}

export function codesOf<C extends Context>(rows: Row<C>[]): string[] {
  return distinct(rows.flatMap(rulesIn).map(({ code }) => code));
}

export { orPass } from '../../shared/findings.js'; // TRANSITION

/** In place of a pass, when some rules could not be applied. */
export function orUnverified(
  findings: Finding[],
  skip: Pick<Finding, 'target' | 'message' | 'dependsOn'>,
): Finding[] {
  return findings.length > 0 ? findings : [{ status: 'skip', unverified: true, ...skip }];
}
