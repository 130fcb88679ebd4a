// A config field is lost when it is missing or cannot be used. The findings that follow from the loss are blocked behind it.
import type { Location } from '../util/location.js';
import { isWithin } from './paths.js';
import type { ConfigProblem } from './problem.js';

/** The field is written, but its value is left out of the cluster. */
export const UNREADABLE: ConfigProblem['kind'][] = ['mistyped', 'placeholder', 'respelled', 'cut-short'];
export const STRAY: ConfigProblem['kind'][] = ['near-miss', 'misplaced', 'unknown-key'];
const LOSING_CODES: string[] = [...UNREADABLE, ...STRAY, 'missing', 'bad-value', 'bad-auth'];

interface LocatedFinding {
  target?: string;
  code?: string;
  location?: Location;
  restsOn?: string[];
}

/** Each lost field, with the finding that reports it. An unknown key also loses the field that it was meant to be. */
export function lostFields<T extends LocatedFinding>(
  findings: T[],
  problems: ConfigProblem[],
): { cause: T; field: Location }[] {
  const meant = new Map(problems.map((each) => [`${each.location.file} ${each.location.path}`, each.meant]));
  return findings.flatMap((cause) => {
    const { target, code = '', location } = cause;
    if (!location || location.path !== target || !LOSING_CODES.includes(code)) return [];
    const paths = [target, meant.get(`${location.file} ${target}`) ?? []].flat();
    return paths.map((path) => ({ cause, field: { ...location, path } }));
  });
}

/** A finding depends on the field at its location, on that field's parents and children, and on the fields in `restsOn`. */
export function restsOnField({ location, restsOn = [] }: LocatedFinding, { file, path }: Location): boolean {
  if (location?.file === file && (isWithin(location.path, path) || isWithin(path, location.path)))
    return true;
  return restsOn.some((field) => isWithin(field, path) || isWithin(field, path.replace(/\[\d+\]/g, '[]')));
}
