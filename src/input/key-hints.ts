import type { Shape } from '../model/shape.js';

export function fieldsOf(shape: Shape): [string, Shape][] {
  return typeof shape === 'string' || Array.isArray(shape) ? [] : Object.entries(shape);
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
