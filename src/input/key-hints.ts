import { distance } from 'fastest-levenshtein';
import type { Shape } from '../model/shape.js';

export function fieldsOf(shape: Shape): [string, Shape][] {
  return typeof shape === 'string' || Array.isArray(shape) ? [] : Object.entries(shape);
}

function stem(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, '').replace(/ies$/, 'y').replace(/s$/, '');
}

/** Names that a mirror manifest or the old vSphere layout has for a field. */
const OTHER_NAMES: Record<string, string> = {
  imagedigestmirror: 'imageDigestSources',
  repositorydigestmirror: 'imageContentSources',
  username: 'user',
};

/** The field that a key was probably meant to be. */
export function nearMiss(key: string, fields: string[]): string | undefined {
  const allowed = key.length >= 9 ? 2 : key.length >= 5 ? 1 : 0;
  const gap = (field: string): number =>
    OTHER_NAMES[stem(key)] === field ? 0 : distance(stem(key), stem(field));
  return key.length > 60
    ? undefined
    : fields.filter((field) => gap(field) <= allowed).sort((a, b) => gap(a) - gap(b))[0];
}

/** The shallowest path, no longer than `depth`, at which a key is a field. */
export function homeOf(key: string, root: Shape, depth: number): string | undefined {
  let level: [path: string, shape: Shape][] = [['', root]];
  for (let step = 0; step < depth; step++) {
    level = level.flatMap(([path, shape]) =>
      fieldsOf(shape).map(([field, inner]): [string, Shape] => [`${path}.${field}`, inner]),
    );
    const homes = level
      .filter(([path]) => path.toLowerCase().endsWith(`.${key.toLowerCase()}`))
      .map(([path]) => path.slice(1));
    if (homes[0])
      return homes.length > 1 ? homes[0].replace(/^platform\.\w+\./, 'platform.<name>.') : homes[0];
  }
  return undefined;
}
