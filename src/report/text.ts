import type { Report, Status } from '../model/report.js';
import {
  countStatuses,
  describeCluster,
  describeUnverified,
  describeVerdict,
  gather,
  LABELS,
  resultsByGroup,
  worstStatus,
  type Gathered,
} from './digest.js';
import { createPen, type Pen, type Style, type TextOptions } from './pen.js';

/** Of many like findings, this many are spelled out unless `--verbose` is given. */
const SHOWN = 10;

const STYLES: Record<Status, Style> = {
  pass: 'green',
  fail: 'red',
  error: 'red',
  warn: 'yellow',
  waived: 'yellow',
  blocked: 'dim',
  skip: 'dim',
};

function overview(report: Report, pen: Pen, verbose: boolean): string[] {
  const groups = [...resultsByGroup(report)].filter(
    ([, results]) => verbose || worstStatus(results) !== 'skip',
  );
  const width = Math.max(...groups.map(([group]) => group.length));
  return groups.flatMap(([group, results]) => {
    const worst = worstStatus(results);
    const quiet = verbose ? results.filter(({ status }) => ['pass', 'skip', 'blocked'].includes(status)) : [];
    return [
      `${pen.paint(STYLES[worst], LABELS[worst].padEnd(7))} ${group.padEnd(width)}  ${countStatuses(results)}`,
      ...quiet.flatMap(({ status, check, target, message, evidence = [] }) => [
        pen.wrap(`${status} ${check} ${target}: ${message}`, '        ', '          '),
        ...evidence.map((line) => pen.paint('dim', `          ${line}`)),
      ]),
    ];
  });
}

function some(items: string[], limit: number): string {
  const more = items.length - limit;
  return items.slice(0, limit).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function finding(
  { check, status, results, consequences, fix, places, reproduce }: Gathered,
  pen: Pen,
  verbose: boolean,
): string[] {
  const shown = verbose ? results : results.slice(0, SHOWN);
  const hidden = results.slice(shown.length).map(({ target }) => target);
  const targets = [...new Set(results.map(({ target }) => target))];
  const field = (name: string, text: string): string => pen.wrap(`${name}: ${text}`, '  ', '    ');
  return [
    '',
    `${pen.paint(STYLES[status], LABELS[status])} ${pen.paint('bold', check)}  ${targets.length > 2 ? `${targets.length} targets` : targets.join(', ')}`,
    ...shown.flatMap(({ message, evidence = [] }) => [
      results.length > 1 ? pen.wrap(message, '  - ', '    ') : pen.wrap(message, '  '),
      ...(verbose ? evidence : []).map((line) => pen.paint('dim', `    ${line}`)),
    ]),
    ...(hidden.length > 0 ? [pen.wrap(`Likewise ${some(hidden, 100)}.`, '  - ', '    ')] : []),
    ...(places.length > 0 ? [field('Config', some(places, verbose ? Infinity : 3))] : []),
    ...consequences.map((consequence) => field('Later', consequence)),
    // Lines to paste start at the margin: in a zone file, an indent changes a record's meaning.
    ...fix.flatMap(({ text, lines }, index) => [
      index === 0 ? field('Fix', text) : pen.wrap(text, '    '),
      ...lines.map((line) => pen.paint('cyan', line)),
    ]),
    ...(reproduce ? [`  See it: ${pen.paint('cyan', reproduce)}`] : []),
  ];
}

export function renderText(report: Report, options: TextOptions & { verbose: boolean }): string {
  const pen = createPen(options);
  const bullets = (heading: string, items: string[]): string[] =>
    items.length === 0 ? [] : [heading, ...items.map((item) => pen.wrap(item, '  - ', '    '))];
  const unverified = describeUnverified(report);
  const shown = options.verbose ? unverified : unverified.slice(0, 2 * SHOWN);
  if (shown.length < unverified.length)
    shown.push(`${unverified.length - shown.length} more; --verbose lists them.`);
  const style = report.verdict === 'ready' ? 'green' : 'red';
  return [
    pen.paint('bold', describeCluster(report.cluster)),
    ...bullets('Assumed:', report.assumptions),
    '',
    ...overview(report, pen, options.verbose),
    ...gather(report, ['fail', 'error', 'warn', 'waived']).flatMap((each) =>
      finding(each, pen, options.verbose),
    ),
    '',
    `${pen.paint(style, describeVerdict(report))}: ${countStatuses(report.results)}.`,
    ...bullets('Not verified:', shown),
    '',
  ].join('\n');
}
