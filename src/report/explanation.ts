import type { Check } from '../api.js';
import type { BuiltInCheck } from '../built-in.js';
import type { Diagnosis, LogCause } from '../explain/diagnosis.js';
import { distinct, groupBy } from '../util/lists.js';
import type { TextStyle } from './text-style.js';

interface CheckText extends Pick<Check, 'id' | 'title' | 'consequence' | 'offline'> {
  explain?: Check['explain'] | BuiltInCheck['explain'];
}

export function listChecks(checks: CheckText[], style: TextStyle): string[] {
  const width = Math.max(...checks.map(({ id }) => id.length)) + 2;
  return checks.map(({ id, title }) => style.wrap(title, id.padEnd(width), ' '.repeat(width)));
}

export function explainCheck(check: CheckText, style: TextStyle): string[] {
  const { id, title, consequence, explain, offline } = check;
  // A plugin's own text is not validated.
  const section = (heading: string, text: unknown): string[] =>
    typeof text === 'string' ? ['', heading, style.wrap(text, '  ')] : [];
  const [summary, ...conditions] = [explain?.does].flat();
  return [
    `${id}: ${title}`,
    ...section('Why it matters', consequence),
    ...section('What it does', summary && `${summary}${offline ? ' It runs offline too.' : ''}`),
    ...conditions.map((condition) => style.wrap(String(condition), '  - ', '    ')),
    ...section('The fix', explain?.fix),
    ...section('When to waive it', explain?.waive),
  ];
}

/** Where the install's config and settings are, quoted for a shell, and whether the config could be read. */
export interface InstallPaths {
  directory?: string;
  settings?: string;
  isRead: boolean;
}

export interface LogReport extends Diagnosis {
  /** The files that could not be read to their end. */
  unread: { file: string; why: string }[];
  /** By check, a flag that it needs, and what the user must fill in or agree to. */
  options: Record<string, { flag: string; terms: string }>;
}

const LIKELIHOODS = { likely: 'Likely', possible: 'Possible', usual: 'Usual at this stage' };
const LONGEST_QUOTE = 160;
/** With the indent, a word of this length fits 80 columns. */
const LONG_WORD = /\S{74}(?=\S)/g;

/** Within its bundle, and with a container's id cut to a shell pattern, a name fits a line. */
function shortName(file: string): string {
  return file.replace(/^log-bundle[^/]*\//, '').replace(/(?<=-[\da-f]{8})[\da-f]{56}/, '*');
}

function entry(
  { check, likelihood, cause, advice, seen }: LogCause,
  index: number,
  style: TextStyle,
): string[] {
  const heading = `${LIKELIHOODS[likelihood]} (${check ?? 'no check sees it'}): ${cause}`;
  const lines = [style.wrap(heading, `${index + 1}. `.padStart(4), '    ')];
  if (seen) {
    const { file, line, text } = seen;
    const quote = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
    const place = file === undefined ? '' : `${shortName(file)}, `;
    lines.push(style.wrap(`${place}line ${line}: ${quote}`.replace(LONG_WORD, '$& '), '    ', '      '));
  }
  return advice ? [...lines, style.wrap(advice, '    ')] : lines;
}

/** Three checks to a line keep it within 80 columns. */
function command(checks: string[], flag: string, { directory, settings }: InstallPaths): string {
  // Which of the config's checks judges a refused field depends on its value, and all of them are quick.
  const names = distinct(checks.map((check) => check.replace(/^config\..*/, 'config')));
  const only = names.flatMap((_, at) => (at % 3 ? [] : `--only ${names.slice(at, at + 3).join(',')}`));
  const words = [directory !== '.' && directory, settings && `--config ${settings}`, flag, ...only];
  return `  ocp-preflight ${words.filter(Boolean).join(' \\\n    ')}`;
}

/** A flag gets a command of its own, so that no one logs in or broadcasts by pasting the plain one. */
function commands({ logCauses, options }: LogReport, style: TextStyle, site: InstallPaths): string[] {
  const tests = logCauses.flatMap(({ check }, at) => (check ? { check, number: at + 1 } : []));
  const groups = groupBy(tests, ({ check }) => options[check]?.flag ?? '');
  return [...groups].flatMap(([flag, group]) => {
    const which =
      groups.size === 1
        ? 'them'
        : group
            .map(({ number }) => number)
            .join(', ')
            .replace(/, (?=\d+$)/, ' and ');
    const terms = options[group[0].check]?.terms;
    const checks = group.map(({ check }) => check);
    return ['', style.wrap(`To test ${which}${terms ? `, ${terms}` : ''}:`, ''), command(checks, flag, site)];
  });
}

function causes(report: LogReport, style: TextStyle, site: InstallPaths): string[] {
  const { stage, isComplete, logCauses } = report;
  const paragraph = (text: string): string => style.wrap(text, '');
  const reached = stage ? [paragraph(stage)] : [];
  if (isComplete) return reached;
  if (logCauses.length === 0) {
    const advice =
      'That does not clear the site: run the checks, and try the bundle of "openshift-install gather bootstrap".';
    return [...reached, paragraph(`This log shows no symptom that ocp-preflight knows. ${advice}`)];
  }
  const unknown = `No config could be read, so some of these may not apply.${site.directory ? '' : ' Name its directory with --dir.'}`;
  return [
    ...reached.flatMap((line) => [line, '']),
    'Causes, most likely first:',
    ...logCauses.flatMap((logCause, index) => entry(logCause, index, style)),
    ...commands(report, style, site),
    ...(!site.isRead && logCauses.length > 1 ? ['', paragraph(unknown)] : []),
  ];
}

export function explainLog(report: LogReport, style: TextStyle, site: InstallPaths): string[] {
  const gaps = report.unread.map(({ file, why }) => `Cannot read all of ${shortName(file)}: ${why}.`);
  const caveat =
    gaps.length > 0 ? [...gaps, 'What follows comes from the rest, and may miss the cause.', ''] : [];
  return [...caveat.map((line) => style.wrap(line, '')), ...causes(report, style, site)];
}
