import type { Check } from '../api.js';
import type { Sighting } from '../model/sighting.js';
import type { Pen } from './pen.js';

type Described = Omit<Check, 'skip' | 'run'>;

export function listChecks(checks: Described[], pen: Pen): string[] {
  const width = Math.max(...checks.map(({ id }) => id.length)) + 2;
  return checks.map(({ id, title }) => pen.wrap(title, id.padEnd(width), ' '.repeat(width)));
}

export function explainCheck({ id, title, consequence, explain, offline }: Described, pen: Pen): string[] {
  const parts = {
    'Why it matters': consequence,
    'What it does': explain?.does && `${explain.does}${offline ? ' It runs offline too.' : ''}`,
    'The fix': explain?.fix,
    'When to waive it': explain?.waive,
  };
  return [
    `${id}: ${title}`,
    ...Object.entries(parts).flatMap(([heading, text]) =>
      typeof text === 'string' ? ['', heading, pen.wrap(text, '  ')] : [],
    ),
  ];
}

export function explainLog(sightings: Sighting[], pen: Pen): string[] {
  if (sightings.length === 0) {
    return [
      pen.wrap(
        'This log shows no symptom that ocp-preflight knows. That does not clear the site: run the checks, and try the journal of the bootstrap node.',
        '',
      ),
    ];
  }
  const entries = sightings.flatMap(({ check, likelihood, cause, line, text }, index) => [
    pen.wrap(
      check ? `${likelihood === 'likely' ? 'Likely' : 'Possible'} (${check}): ${cause}` : cause,
      `${index + 1}. `.padStart(4),
      '    ',
    ),
    `    line ${line}: ${text.length > 160 ? `${text.slice(0, 160)}...` : text}`,
  ]);
  const checks = [...new Set(sightings.flatMap(({ check }) => check ?? []))];
  return [
    'Causes, most likely first:',
    ...entries,
    ...(checks.length > 0
      ? ['', 'To test those that can be tested:', `  ocp-preflight --only ${checks.join(',')}`]
      : []),
  ];
}
