// Finds the places in a file where a key would be a known field.
import type { Shape } from '../config/shape.js';

export function fieldsOf(shape: Shape): [string, Shape][] {
  return typeof shape === 'string' || Array.isArray(shape) ? [] : Object.entries(shape);
}

/** Kubernetes' own fields and NMState's are never suggested. */
const NEVER_SUGGESTED = /^metadata\.(?!name$)|\.networkConfig\./;

function pathsIn(shape: Shape, path: string): string[] {
  if (Array.isArray(shape)) return pathsIn((shape as readonly [Shape])[0], `${path}[]`);
  return fieldsOf(shape).flatMap(([field, inner]) => {
    const child = path === '' ? field : `${path}.${field}`;
    return NEVER_SUGGESTED.test(child) ? [] : [child, ...pathsIn(inner, child)];
  });
}

const allPaths = new Map<Shape, string[]>();

/** The distance between two fields: the levels up to their common parent, and then down. */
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
export function placesForKey(path: string, key: string, root: Shape): string[] {
  const paths = allPaths.get(root) ?? pathsIn(root, '');
  allPaths.set(root, paths);
  const ending = `.${key.toLowerCase()}`;
  return paths
    .filter((place) => `.${place.toLowerCase()}`.endsWith(ending))
    .filter((place) => key.length > 6 || !place.includes('.') || stepsBetween(path, place) <= 2)
    .sort((a, b) => stepsBetween(path, a) - stepsBetween(path, b));
}
