import { beyondPreflight } from '../../checks/beyond-preflight.js';
import type { Sighting } from '../model/sighting.js';
import { UserError } from '../model/user-error.js';
import type { AnyCheck } from './any-check.js';

const RANK = { beyond: 0, likely: 1, possible: 2 };
/** A line that is longer is read in pieces. */
const LONGEST_LINE = 64 * 1024;
/** While it waits, the installer logs errors that mean nothing once it has got this far. */
const PROGRESS = /API v\S+ up\b|Install complete!/g;

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The first sighting of each symptom since the log last showed progress, most telling first. It streams. */
export async function diagnose(log: AsyncIterable<string>, checks: AnyCheck[]): Promise<Sighting[]> {
  const symptoms = [
    ...beyondPreflight.map((symptom) => ({ ...symptom, likelihood: 'beyond' as const, check: undefined })),
    ...checks.flatMap(({ id, symptoms: own = [] }) => own.map((symptom) => ({ ...symptom, check: id }))),
  ].map(({ pattern, ...symptom }) => ({
    ...symptom,
    pattern: new RegExp(pattern, `${pattern.flags.replace(/[gmy]/g, '')}m`),
  }));
  const seen = new Map<unknown, Sighting>();
  let line = 1;
  const scan = (lines: string): void => {
    const start = [...lines.matchAll(PROGRESS)].at(-1)?.index;
    if (start !== undefined) seen.clear();
    const text = lines.slice(start);
    line += countLines(lines.slice(0, start ?? 0));
    for (const symptom of symptoms) {
      const match = seen.has(symptom) ? null : symptom.pattern.exec(text);
      const { check, likelihood, cause } = symptom;
      if (match)
        seen.set(symptom, {
          check,
          likelihood,
          cause,
          line: line + countLines(text.slice(0, match.index)),
          text: match[0],
        });
    }
    line += countLines(text);
  };

  let rest = '';
  for await (const chunk of log) {
    if (line === 1 && chunk.slice(0, 100).includes('\0'))
      throw new UserError('That log is not UTF-8 text. Unpack or convert it first.');
    rest += chunk;
    const end = rest.lastIndexOf('\n') + 1 || (rest.length > LONGEST_LINE ? rest.length : 0);
    scan(rest.slice(0, end));
    rest = rest.slice(end);
  }
  scan(rest);
  return symptoms
    .flatMap((symptom) => seen.get(symptom) ?? [])
    .sort((a, b) => RANK[a.likelihood] - RANK[b.likelihood]);
}
