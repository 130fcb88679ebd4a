// Matches the ids and groups in --only, --skip and --require against the checks.
import { groupOf, LEFT_OUT } from '../results/report.js';
import { UserError } from '../util/user-error.js';
import type { AnyCheck } from './any-check.js';

export const EVERY_CHECK = 'all';

export function isNamed(id: string, names: string[]): boolean {
  return names.includes(id) || names.includes(groupOf(id));
}

export function assertKnown(names: string[], checks: AnyCheck[], where: string): void {
  const ids = checks.map(({ id }) => id);
  const unknown = names.find((name) => !ids.some((id) => isNamed(id, [name])));
  if (unknown === undefined) return;
  const siblings = ids.filter((id) => groupOf(id) === groupOf(unknown));
  const choices =
    siblings.length > 0
      ? `That group has ${siblings.join(', ')}`
      : `The groups are ${[...new Set(ids.map(groupOf))].join(', ')}`;
  throw new UserError(`${where} names "${unknown}", which is no check or group. ${choices}.`);
}

/** For each check that the flags leave out, why. */
export function findExclusions(
  checks: AnyCheck[],
  only: string[] | undefined,
  skip: string[] = [],
): Map<AnyCheck, string> {
  assertKnown(only ?? [], checks, '--only');
  assertKnown(skip, checks, '--skip');
  const exclusions = new Map<AnyCheck, string>();
  for (const check of checks) {
    if (isNamed(check.id, skip)) exclusions.set(check, LEFT_OUT['--skip']);
    else if (only && !isNamed(check.id, only)) exclusions.set(check, LEFT_OUT['--only']);
  }
  if (exclusions.size === checks.length) throw new UserError('--only and --skip leave no check to run.');
  return exclusions;
}
