// The text that `explain` prints: the list of checks, one check's page, or the causes that a log points to.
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
interface InstallPaths {
  directory?: string;
  settings?: string;
  isConfigRead: boolean;
}

export interface LogReport extends Diagnosis {
  /** The files that could not be read to their end. */
  unread: { file: string; why: string }[];
  /** By check, a flag that it needs, and what the user must fill in or agree to. */
  requiredFlags: Record<string, { flag: string; condition: string }>;
}

const LIKELIHOODS = { likely: 'Likely', possible: 'Possible', usual: 'Usual at this stage' };
const MAX_QUOTE_LENGTH = 160;
const CHECKS_PER_LINE = 3;
/** With the indent, a word of this length fits 80 columns. */
const LONG_WORD = /\S{74}(?=\S)/g;

/** Drops the bundle's folder and shortens a container id to a shell pattern, so that the name fits on a line. */
function shortFileName(file: string): string {
  return file.replace(/^log-bundle[^/]*\//, '').replace(/(?<=-[\da-f]{8})[\da-f]{56}/, '*');
}

function causeLines(
  { check, likelihood, cause, advice, seen }: LogCause,
  index: number,
  style: TextStyle,
): string[] {
  const heading = `${LIKELIHOODS[likelihood]} (${check ?? 'no check sees it'}): ${cause}`;
  const lines = [style.wrap(heading, `${index + 1}. `.padStart(4), '    ')];
  if (seen) {
    const { file, line, text } = seen;
    const quote = text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}...` : text;
    const place = file === undefined ? '' : `${shortFileName(file)}, `;
    lines.push(style.wrap(`${place}line ${line}: ${quote}`.replace(LONG_WORD, '$& '), '    ', '      '));
  }
  return advice ? [...lines, style.wrap(advice, '    ')] : lines;
}

/** The command is broken into lines that fit 80 columns. */
function commandFor(checks: string[], flag: string, { directory, settings }: InstallPaths): string {
  // Which config check reports a refused field depends on its value. They are all quick, so the whole group runs.
  const names = distinct(checks.map((check) => check.replace(/^config\..*/, 'config')));
  const lines: string[] = [];
  if (directory && directory !== '.') lines.push(directory);
  if (settings) lines.push(`--config ${settings}`);
  if (flag) lines.push(flag);
  for (let start = 0; start < names.length; start += CHECKS_PER_LINE)
    lines.push(`--only ${names.slice(start, start + CHECKS_PER_LINE).join(',')}`);
  return `  ocp-preflight ${lines.join(' \\\n    ')}`;
}

/** Each flag gets a command of its own, so that pasting the plain command never logs in or broadcasts. */
function commandLines(
  { logCauses, requiredFlags }: LogReport,
  style: TextStyle,
  paths: InstallPaths,
): string[] {
  const testable = logCauses.flatMap(({ check }, index) => (check ? { check, number: index + 1 } : []));
  const byFlag = groupBy(testable, ({ check }) => requiredFlags[check]?.flag ?? '');
  return [...byFlag].flatMap(([flag, group]) => {
    const numbers = group.map(({ number }) => number).join(', ');
    const which = byFlag.size === 1 ? 'them' : numbers.replace(/, (?=\d+$)/, ' and ');
    const condition = requiredFlags[group[0].check]?.condition;
    const heading = condition ? `To test ${which}, ${condition}:` : `To test ${which}:`;
    const checks = group.map(({ check }) => check);
    return ['', style.wrap(heading, ''), commandFor(checks, flag, paths)];
  });
}

function diagnosisLines(report: LogReport, style: TextStyle, paths: InstallPaths): string[] {
  const { stage, isComplete, logCauses } = report;
  const paragraph = (text: string): string => style.wrap(text, '');
  const reached = stage ? [paragraph(stage)] : [];
  if (isComplete) return reached;
  if (logCauses.length === 0) {
    const advice =
      'That does not prove that the site is healthy. Run the checks, and try the bundle from "openshift-install gather bootstrap".';
    return [...reached, paragraph(`This log shows no symptom that ocp-preflight knows. ${advice}`)];
  }
  const noConfig = `No config could be read, so some of these may not apply.${paths.directory ? '' : ' Name its directory with --dir.'}`;
  return [
    ...reached.flatMap((line) => [line, '']),
    'Causes, most likely first:',
    ...logCauses.flatMap((logCause, index) => causeLines(logCause, index, style)),
    ...commandLines(report, style, paths),
    ...(!paths.isConfigRead && logCauses.length > 1 ? ['', paragraph(noConfig)] : []),
  ];
}

export function explainLog(report: LogReport, style: TextStyle, paths: InstallPaths): string[] {
  const gaps = report.unread.map(({ file, why }) => `Cannot read all of ${shortFileName(file)}: ${why}.`);
  const caveat =
    gaps.length > 0 ? [...gaps, 'What follows comes from the rest, and may miss the cause.', ''] : [];
  return [...caveat.map((line) => style.wrap(line, '')), ...diagnosisLines(report, style, paths)];
}
