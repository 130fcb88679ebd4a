// Ranges of OpenShift releases, for rules and fields that only some releases have.

/** Bounds as `X.Y`, both included. An open end holds for every release on that side. */
export interface Releases {
  from?: string;
  upTo?: string;
}

/** For any dotted version, so 4.9 is below 4.10. */
export function isBelow(version: string, other: string): boolean {
  // Not localeCompare, whose first call loads a collator and takes a tenth of an offline run.
  const padded = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(10, '0'));
  return padded(version) < padded(other);
}

/** `maybe` when there is a bound and the release is unknown. */
export function holdsFor({ from, upTo }: Releases, release: string | undefined): 'yes' | 'no' | 'maybe' {
  if (from === undefined && upTo === undefined) return 'yes';
  if (release === undefined) return 'maybe';
  return isBelow(release, from ?? release) || isBelow(upTo ?? release, release) ? 'no' : 'yes';
}

/** The oldest release that Red Hat still supports. The rules still cover older releases, for users who name one. */
const OLDEST_SUPPORTED = '4.16';

export function isInAllSupported(releases: Releases): boolean {
  return releases.upTo === undefined && holdsFor(releases, OLDEST_SUPPORTED) === 'yes';
}

export function describeReleases({ from, upTo }: Releases): string {
  if (from && upTo) return `from ${from} up to ${upTo}`;
  if (from) return `from ${from}`;
  return upTo ? `up to ${upTo}` : '';
}
