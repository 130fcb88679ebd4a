import type { Context } from '../../../src/built-in.js';
import { required } from './finders.js';
import { unreadPaths } from './reading-rules.js';
import type { Breach } from './rules.js';

export function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}.`) || path.startsWith(`${ancestor}[`);
}

function parentOf(path: string): string {
  return path.replace(/[^.]*$/, '');
}

/** The required fields that are absent, without those that already fail as misspelt or unreadable. */
export function missing(context: Context, patterns: string | string[]): Breach[] {
  const absent = required(patterns)(context);
  const unread = absent.length > 0 ? unreadPaths(context) : [];
  return absent.flatMap((breach) => {
    const path = typeof breach.at === 'string' ? breach.at : breach.at.path;
    if (unread.some((each) => isWithin(path, each))) return [];
    // An unknown key beside it may be its name, misspelt beyond recognition.
    const dependsOn = context.cluster.problems
      .filter(({ kind, location }) => kind === 'unknown-key' && parentOf(location.path) === parentOf(path))
      .map(({ location }) => ({ check: 'config.fields' as const, target: location.path }));
    return { ...breach, dependsOn };
  });
}
