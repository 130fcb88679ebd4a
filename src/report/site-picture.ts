// The picture in the HTML report, as SVG. It uses attributes and no styles, since some servers strip those.
import type { Vantage } from '../cluster/flows/flows.js';
import { BOOT_PATH, PLACES, type Drawings } from '../results/picture.js';
import { LABELS, worstStatus } from './digest.js';
import { markup, type Markup } from './markup.js';
import type { ShownReport, ShownResult, ShownStatus } from './shown.js';

const INK = '#1f2328';
export const LOOKS: Record<ShownStatus, { sign: string; colour: string; dashes?: string }> = {
  pass: { sign: '✓', colour: '#116329' },
  fail: { sign: '✗', colour: '#b3131f', dashes: '7 4' },
  error: { sign: '✗', colour: '#b3131f', dashes: '7 4' },
  inconclusive: { sign: '?', colour: '#b3131f', dashes: '2 4' },
  warn: { sign: '!', colour: '#7d4e00', dashes: '12 3' },
  waived: { sign: '!', colour: '#7d4e00', dashes: '12 3' },
  blocked: { sign: '?', colour: '#57606a', dashes: '2 4' },
  skip: { sign: '–', colour: '#57606a', dashes: '2 4' },
};

const [WIDTH, ROW, SIDE, MIDDLE] = [640, 50, 84, 156];

function box(x: number, y: number, width: number, height: number, words: string[]): Markup {
  const lines = words.map(
    (word, index) =>
      markup`<text x="${x + width / 2}" y="${y + height / 2 + 6 + (index - (words.length - 1) / 2) * 20}">${word}</text>`,
  );
  return markup`<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="6" fill="#f6f8fa" stroke="#8c959f"/>${lines}`;
}

function arrow(vantage: Vantage, y: number, results: ShownResult[]): Markup | false {
  if (results.length === 0) return false;
  const status = worstStatus(results);
  const { sign, colour, dashes = 'none' } = LOOKS[status];
  const [from, to] =
    vantage === 'installer' ? [SIDE + 1, (WIDTH - MIDDLE) / 2] : [WIDTH - SIDE - 1, (WIDTH + MIDDLE) / 2];
  const back = to + Math.sign(from - to) * 9;
  return markup`<g fill="${colour}"><line x1="${from}" y1="${y}" x2="${back}" y2="${y}" stroke="${colour}" stroke-width="2" stroke-dasharray="${dashes}"/>
<path d="M${to} ${y}L${back} ${y - 5}V${y + 5}z"/><text x="${(from + to) / 2}" y="${y - 8}" font-size="15" font-weight="bold">${sign} ${status === 'skip' ? 'not verified' : LABELS[status]}</text></g>`;
}

/** Joins a step of the boot path to the one above it. */
function nextStep(y: number): Markup {
  return markup`<path d="M${WIDTH / 2 - 7} ${y - 29}h14l-7 9z"/>`;
}

function isOnBootPath(name: string | undefined): boolean {
  return BOOT_PATH.some((step) => step === name);
}

/** Undefined when no flow was tested. */
export function drawSite(report: ShownReport, drawings: Drawings): Markup | undefined {
  const open = new Set(report.unverified.map(({ check, target }) => `${check} ${target}`));
  // A skip is drawn only if it is about an untested flow. Otherwise the site may not have that place at all.
  const results = report.results.filter(
    ({ check, target, status, vantage }) => status !== 'skip' || (vantage && open.has(`${check} ${target}`)),
  );
  const rows = PLACES.flatMap((name) => {
    const own = results.filter(({ check, status }) => {
      const drawing = drawings.get(check);
      return drawing?.place === name && !(drawing.problemsOnly && status === 'pass');
    });
    const from = (vantage: Vantage): ShownResult[] =>
      own.filter(
        (result) =>
          (result.vantage ?? 'node') === vantage ||
          (result.status === 'pass' && drawings.get(result.check)?.bothVantages),
      );
    return own.length > 0 ? [{ name, installer: from('installer'), node: from('node') }] : [];
  });
  if (rows.length === 0) return undefined;
  const height = Math.max(rows.length * ROW, 60) + 2;
  const drawn = rows.map(({ name, installer, node }, index) => {
    const y = index * ROW + ROW / 2 + 4;
    const follows = isOnBootPath(name) && isOnBootPath(rows[index - 1]?.name);
    return markup`${follows && nextStep(y)}${box((WIDTH - MIDDLE) / 2, y - 19, MIDDLE, 38, [name])}${arrow('installer', y, installer)}${arrow('node', y, node)}\n`;
  });
  return markup`<svg viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" height="${height}" role="img" font-family="sans-serif" font-size="16" text-anchor="middle" fill="${INK}">
<title>The flows from the installer host and from the nodes, each with its result. The table of results below says the same.</title>
${box(1, 1, SIDE, height - 2, ['Installer', 'host'])}${box(WIDTH - SIDE - 1, 1, SIDE, height - 2, ['Nodes'])}${drawn}</svg>`;
}
