import { WAIVE } from '../results/waiver-step.js';
import {
  countStatuses,
  describeCluster,
  describeTargets,
  describeUnverified,
  describeVerdict,
  gather,
  LABELS,
  resultsByGroup,
  some,
  waiversToPaste,
  worstStatus,
  type Gathered,
} from './digest.js';
import type { ShownReport, ShownStatus } from './shown.js';
import { createPen, type Pen, type Style, type TextOptions } from './text-style.js';

/** Of many like findings, this many are spelled out unless `--verbose` is given. */
const SHOWN = 10;

const STYLES: Record<ShownStatus, Style> = {
  pass: 'green',
  fail: 'red',
  error: 'red',
  inconclusive: 'red',
  warn: 'yellow',
  waived: 'yellow',
  blocked: 'dim',
  skip: 'dim',
};

/** Wraps the text as if it had no colour, and then paints those of its first words that are given a style. */
function wrapPainted(pen: Pen, text: string, indent: string, painted: [Style, string][]): string {
  return painted.reduce(
    (wrapped, [style, words]) => wrapped.replace(words, () => pen.paint(style, words)),
    pen.wrap(text, '', indent),
  );
}

function evidenceLines(pen: Pen, evidence: string[], indent: string): string[] {
  return evidence.map((line) => pen.paint('dim', pen.wrap(line, indent, `${indent}  `)));
}

function overview(report: ShownReport, pen: Pen, verbose: boolean): string[] {
  const groups = [...resultsByGroup(report)].filter(
    ([, results]) => verbose || worstStatus(results) !== 'skip',
  );
  const width = Math.max(...groups.map(([group]) => group.length));
  const labelWidth = Math.max(
    LABELS.blocked.length,
    ...groups.map(([, results]) => LABELS[worstStatus(results)].length),
  );
  return groups.flatMap(([group, results]) => {
    const worst = worstStatus(results);
    const quiet = verbose ? results.filter(({ status }) => ['pass', 'skip', 'blocked'].includes(status)) : [];
    const head = `${LABELS[worst].padEnd(labelWidth)} ${group.padEnd(width)}  `;
    return [
      wrapPainted(pen, head + countStatuses(results), ' '.repeat(head.length), [
        [STYLES[worst], LABELS[worst]],
      ]),
      ...quiet.flatMap(({ status, check, target, message, evidence = [] }) => [
        pen.wrap(`${status} ${check} ${target}: ${message}`, '        ', '          '),
        ...evidenceLines(pen, evidence, '          '),
      ]),
    ];
  });
}

function finding(
  { check, status, results, consequence, fix, places, reproduce }: Gathered,
  pen: Pen,
  verbose: boolean,
): string[] {
  const shown = verbose ? results : results.slice(0, SHOWN);
  const hidden = results.slice(shown.length).map(({ target }) => target);
  const field = (name: string, text: string): string => pen.wrap(`${name}: ${text}`, '  ', '    ');
  return [
    '',
    wrapPainted(pen, `${LABELS[status]} ${check}  ${describeTargets(results)}`, '    ', [
      ['bold', check],
      [STYLES[status], LABELS[status]],
    ]),
    ...shown.flatMap(({ message, evidence = [] }) => [
      results.length > 1 ? pen.wrap(message, '  - ', '    ') : pen.wrap(message, '  '),
      ...evidenceLines(pen, verbose ? evidence : [], '    '),
    ]),
    ...(hidden.length > 0 ? [pen.wrap(`Likewise ${some(hidden, 100)}.`, '  - ', '    ')] : []),
    ...(places.length > 0 ? [field('Config', some(places, verbose ? Infinity : 3))] : []),
    ...(consequence ? [field('Later', consequence)] : []),
    // Lines to paste start at the margin: in a zone file, an indent changes a record's meaning.
    ...fix.steps.flatMap(({ text, lines }, index) => [
      index === 0 ? field(fix.label, text) : pen.wrap(text, '    '),
      ...lines.map((line) => pen.paint('cyan', line)),
    ]),
    ...(reproduce ? [`  See it: ${pen.paint('cyan', reproduce)}`] : []),
  ];
}

export function renderText(report: ShownReport, options: TextOptions & { verbose: boolean }): string {
  const pen = createPen(options);
  const bullets = (heading: string, items: string[]): string[] =>
    items.length === 0 ? [] : [heading, ...items.map((item) => pen.wrap(item, '  - ', '    '))];
  const unverified = describeUnverified(report);
  const shown = options.verbose ? unverified : unverified.slice(0, 2 * SHOWN);
  if (shown.length < unverified.length)
    shown.push(`${unverified.length - shown.length} more; --verbose lists them.`);
  const waivers = waiversToPaste(report).map((line) => pen.paint('cyan', line));
  const verdict = describeVerdict(report);
  const style = report.verdict === 'ready' ? 'green' : 'red';
  return [
    pen.paint('bold', pen.wrap(describeCluster(report.cluster), '', '  ')),
    ...bullets('Assumed:', report.assumptions),
    '',
    ...overview(report, pen, options.verbose),
    ...gather(report).flatMap((each) => finding(each, pen, options.verbose)),
    ...(waivers.length > 0 ? ['', pen.wrap(WAIVE, ''), ...waivers] : []),
    '',
    wrapPainted(pen, `${verdict}: ${countStatuses(report.results)}.`, '  ', [
      [style, verdict.replace(/ \(.*/, '')],
    ]),
    ...bullets('Not verified:', shown),
    '',
  ].join('\n');
}
