import type { Context } from '../../../src/built-in.js';
import { required } from './finders.js';
import { unreadPaths } from './reading-rules.js';
import type { Breach } from './rules.js';

export function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}.`) || path.startsWith(`${ancestor}[`);
}

/** The required fields that are absent, without those that already fail as misspelt or unreadable. */
export function missing(context: Context, patterns: string | string[]): Breach[] {
  const absent = required(patterns)(context);
  const unread = absent.length > 0 ? unreadPaths(context) : [];
  return absent.filter(
    ({ at }) => !unread.some((path) => isWithin(typeof at === 'string' ? at : at.path, path)),
  );
}
