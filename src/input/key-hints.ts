// Where else a key is a field.
import type { Shape } from '../config/shape.js';

export function fieldsOf(shape: Shape): [string, Shape][] {
  return typeof shape === 'string' || Array.isArray(shape) ? [] : Object.entries(shape);
}

/** Kubernetes' own fields and NMState's are nobody's home. */
const NO_HOME = /^metadata\.(?!name$)|\.networkConfig\./;

function pathsIn(shape: Shape, path: string): string[] {
  if (Array.isArray(shape)) return pathsIn((shape as readonly [Shape])[0], `${path}[]`);
  return fieldsOf(shape).flatMap(([field, inner]) => {
    const child = path === '' ? field : `${path}.${field}`;
    return NO_HOME.test(child) ? [] : [child, ...pathsIn(inner, child)];
  });
}

const allPaths = new Map<Shape, string[]>();

/** How many levels up and then down lead from one field's map to another's. */
function stepsBetween(from: string, to: string): number {
  const parents = (path: string): string[] =>
    path
      .replace(/\[\d*\]/g, '')
      .split('.')
      .slice(0, -1);
  const [a, b] = [parents(from), parents(to)];
  const fork = a.findIndex((part, index) => part !== b[index]);
  return a.length + b.length - 2 * (fork < 0 ? a.length : fork);
}

/**
 * The paths at which the last key of `path` is a field, nearest first, as in `compute[].replicas`.
 * A short key such as `type` has many meanings, so it counts only nearby or at the top level.
 */
export function homesOf(path: string, key: string, root: Shape): string[] {
  const paths = allPaths.get(root) ?? pathsIn(root, '');
  allPaths.set(root, paths);
  const ending = `.${key.toLowerCase()}`;
  return paths
    .filter((home) => `.${home.toLowerCase()}`.endsWith(ending))
    .filter((home) => key.length > 6 || !home.includes('.') || stepsBetween(path, home) <= 2)
    .sort((a, b) => stepsBetween(path, a) - stepsBetween(path, b));
}
