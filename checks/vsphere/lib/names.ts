// The findings on one name in the config.
import { distance } from 'fastest-levenshtein';
import type { Finding, InventoryName } from '../../../src/built-in.js';
import { quote } from '../../shared/commands.js';
import { unverified } from '../../shared/findings.js';
import { step } from '../../shared/words.js';

export function targetOfName({
  name,
  location,
}: InventoryName): Pick<Finding, 'target' | 'location' | 'vantage'> {
  return { target: name, location, vantage: 'installer' };
}

export function present(wanted: InventoryName, noun: string): Finding {
  return { ...targetOfName(wanted), status: 'pass', message: `The ${noun} exists.` };
}

/** The choice most like an inventory name or path, if any is like it at all. */
function nearest(wanted: string, choices: string[]): string | undefined {
  const last = (path: string): string => path.toLowerCase().split('/').at(-1) ?? '';
  const gap = (choice: string): number => distance(last(wanted), last(choice));
  const similar = choices.filter((choice) => choices.length === 1 || gap(choice) <= last(wanted).length / 2);
  return similar.sort((a, b) => gap(a) - gap(b) || distance(wanted, a) - distance(wanted, b))[0];
}

export function absent(wanted: InventoryName, noun: string, choices: string[], where = 'vCenter'): Finding {
  const { name } = wanted;
  const guess = nearest(name, choices);
  return {
    ...targetOfName(wanted),
    status: 'problem',
    code: `no-${noun.replace(' ', '-')}`,
    message: `${where} has no ${noun} ${name} that this account can see.${guess ? ` The nearest is ${guess}.` : ''}`,
    fix: guess
      ? step('Create it, or if you meant the nearest, write:', guess)
      : 'Create it, correct the name, or let this account see it.',
    reproduce: `govc find / -name ${quote(name.split('/').at(-1) ?? name)}`,
  };
}

/** The object exists, but the installer compares letter by letter. */
export function misspelt(
  wanted: InventoryName,
  noun: string,
  spelling: string,
  survivable: string | undefined,
): Finding {
  return {
    ...targetOfName(wanted),
    status: 'problem',
    survivable,
    code: 'inexact-name',
    message: `The installer knows the ${noun} ${wanted.name} only as ${spelling}.`,
    fix: step('Write:', spelling),
  };
}

export function unsearched(wanted: InventoryName, noun: string): Finding {
  const message = `vCenter could not be searched in full for the ${noun} ${wanted.name}. Give its full path to have it checked.`;
  return { ...targetOfName(wanted), ...unverified(wanted.name, message) };
}
