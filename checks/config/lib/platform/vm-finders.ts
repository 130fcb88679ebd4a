// What the rules for vSphere and Nutanix share.
import type { Context } from '../../../../src/built-in.js';
import { holdsFor } from '../../../../src/config/releases.js';
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { isSubdomain } from '../../../../src/util/names.js';
import { eachField, eachList, fieldsAt, isEmpty, repeated } from '../finders.js';
import type { FindingAt, Rule } from '../rules.js';

type Finder = (context: Context) => FindingAt[];

export function isHostOrAddress(text: string): boolean {
  return canonicalAddress(text) !== undefined || isSubdomain(text);
}

/** For a field that came with this release: whoever writes it has that release, unless told otherwise. */
export function unlessBefore(from: string): (context: Context) => boolean {
  return ({ cluster }) => holdsFor({ from }, cluster.openshiftVersion) !== 'no';
}

/** Narrows each rule to the configs for which `applies` holds. */
export function onlyWhen(applies: (context: Context) => boolean, rules: Rule[]): Rule[] {
  return rules.map((rule) => ({
    ...rule,
    when: (context) => applies(context) && rule.when?.(context) !== false,
  }));
}

export function onPlatform(name: string, rules: Rule[]): Rule[] {
  return onlyWhen(({ cluster }) => cluster.platform === name, rules);
}

export function under(parents: string | string[], ...fields: string[]): string[] {
  return [parents].flat().flatMap((parent) => fields.map((field) => `${parent}.${field}`));
}

export function atMost(patterns: string | string[], limit: number): Finder {
  return eachList(patterns, ({ length }) => length > limit && `has ${length} entries, and may have ${limit}`);
}

/** Judges each list by itself. */
export function repeatedIn(lists: string[]): Finder {
  return (context) => fieldsAt(context, lists).flatMap(({ path }) => repeated(`${path}[]`)(context));
}

/** Names of failure domains that the config does not define. */
export function unknownDomains(patterns: string | string[]): Finder {
  return (context) => {
    const names = fieldsAt(context, 'platform.*.failureDomains[].name').map(({ value }) => value);
    const known = new Set(names);
    // A domain that lacks its name, or has another's, may be the one meant.
    if (known.size < names.length || names.some(isEmpty)) return [];
    const restsOn = [`platform.${context.cluster.platform}.failureDomains`];
    const fix = names.length > 0 ? `Use one of ${names.join(', ')}.` : 'Define it, or remove this.';
    return eachField(
      patterns,
      ({ subject, value }) =>
        !isEmpty(value) &&
        !known.has(value) && { message: `${subject} is not the name of a failure domain.`, fix, restsOn },
    )(context);
  };
}
