// A field of the config that is absent or cannot be used is lost to everything that rests on it.
import type { Location } from '../util/location.js';
import { isWithin } from './paths.js';
import type { ConfigProblem } from './problem.js';

/** The field is written, but its value is left out of the model. */
export const UNREADABLE: ConfigProblem['kind'][] = ['mistyped', 'placeholder', 'respelled', 'cut-short'];
export const STRAY: ConfigProblem['kind'][] = ['near-miss', 'misplaced', 'unknown-key'];
const LOSING_CODES: string[] = [...UNREADABLE, ...STRAY, 'missing', 'bad-value', 'bad-auth'];

interface Placed {
  target?: string;
  code?: string;
  location?: Location;
  restsOn?: string[];
}

/** A stray key also loses the field that it was meant to be. */
export function lostFields<T extends Placed>(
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

/** A finding rests on its own location, with all above and below it, and on the fields in `restsOn`. */
export function restsOnField({ location, restsOn = [] }: Placed, { file, path }: Location): boolean {
  if (location?.file === file && (isWithin(location.path, path) || isWithin(path, location.path)))
    return true;
  return restsOn.some((field) => isWithin(field, path) || isWithin(field, path.replace(/\[\d+\]/g, '[]')));
}
