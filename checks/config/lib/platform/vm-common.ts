// What the rules for vSphere and Nutanix share.
import { canonicalAddress } from '../../../../src/util/addresses.js';
import { isSubdomain } from '../../../../src/util/names.js';
import { eachField, fieldsAt, isEmpty, type Finder, type Patterns } from '../finders.js';

export function isHostOrAddress(text: string): boolean {
  return canonicalAddress(text) !== undefined || isSubdomain(text);
}

/** Finds the names of failure domains that the config does not define. */
export function unknownFailureDomains(patterns: Patterns): Finder {
  return (context) => {
    const names = fieldsAt(context, 'platform.*.failureDomains[].name').map(({ value }) => value);
    const known = new Set(names);
    // A failure domain with a missing or repeated name may be the one that was meant.
    if (known.size < names.length || names.some(isEmpty)) return [];
    const restsOn = [`platform.${context.cluster.platform}.failureDomains`];
    const fix =
      names.length > 0
        ? `Use one of ${names.join(', ')}.`
        : 'Define that failure domain, or remove this name.';
    return eachField(
      patterns,
      ({ subject, value }) =>
        !isEmpty(value) &&
        !known.has(value) && { message: `${subject} is not the name of a failure domain.`, fix, restsOn },
    )(context);
  };
}
