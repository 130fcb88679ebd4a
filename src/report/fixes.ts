// Fixes as people read them: those of like findings merged, and one that several findings share spelled out once.
import { distinct, groupBy } from '../util/lists.js';

/** A sentence of a fix, and the lines to paste that follow it. */
export interface FixStep {
  text: string;
  lines: string[];
}

export interface Fix {
  /** `Fix`, or `Fix 1` where a later finding points to it. */
  label: string;
  steps: FixStep[];
}

/** A bare sentence this short is quicker to read again than to look up. */
const SHORT_FIX = 40;

/** Steps with the same sentence become one step with all their lines. */
export function mergeFixes(fixes: string[]): FixStep[] {
  const steps = fixes
    .flatMap((fix) => fix.split(/\n(?! {2})/))
    .map((step) => {
      const [text = '', ...lines] = step.split('\n');
      return { text, block: lines.join('\n') };
    });
  return [...groupBy(steps, ({ text }) => text)].map(([text, alike]) => ({
    text,
    lines: distinct(alike.map(({ block }) => block))
      .flatMap((block) => (block === '' ? [] : block.split('\n')))
      .map((line) => line.slice(2)),
  }));
}

interface Owner {
  check: string;
  fix: Fix;
}

function isShort([first, ...others]: FixStep[]): boolean {
  return !first || (others.length === 0 && first.lines.length === 0 && first.text.length <= SHORT_FIX);
}

function blockKey(lines: string[]): string {
  return JSON.stringify(lines);
}

/** Numbers each fix that a later finding repeats, whole or in its lines to paste, and has the later one point to it. */
export function shareFixes<T extends { check: string; fix: Fix }>(findings: T[]): T[] {
  const owners = new Map<string, Owner>();
  const earlier = (key: string, finding: Owner): Owner | undefined => {
    const owner = owners.get(key) ?? finding;
    owners.set(key, owner);
    return owner === finding ? undefined : owner;
  };
  const repeats = findings.map((finding) => {
    const { steps } = finding.fix;
    const whole = isShort(steps) ? undefined : earlier(JSON.stringify(steps), finding);
    const blocks = steps.map(({ lines }) =>
      whole || lines.length === 0 ? undefined : earlier(blockKey(lines), finding),
    );
    return { finding, whole, blocks };
  });
  const pointedTo = new Set(repeats.flatMap(({ whole, blocks }) => [whole, ...blocks]));
  const numbers = new Map<Owner, number>(
    findings.filter((finding) => pointedTo.has(finding)).map((finding, index) => [finding, index + 1]),
  );
  const nameOf = (owner: Owner): string => `fix ${numbers.get(owner)}, under ${owner.check} above`;
  const pointTo = (owner: Owner, { text, lines }: FixStep): FixStep => {
    const blocks = owner.fix.steps.map((step) => step.lines).filter((block) => block.length > 0);
    const position = blocks.map(blockKey).indexOf(blockKey(lines)) + 1;
    const which = blocks.length > 1 ? `block ${position}` : lines.length > 1 ? 'the lines' : 'the line';
    return { text: `${text} (see ${which} of ${nameOf(owner)})`, lines: [] };
  };
  return repeats.map(({ finding, whole, blocks }) => ({
    ...finding,
    fix: {
      label: numbers.has(finding) ? `Fix ${numbers.get(finding)}` : 'Fix',
      steps: whole
        ? [{ text: `The same as ${nameOf(whole)}.`, lines: [] }]
        : finding.fix.steps.map((step, index) => (blocks[index] ? pointTo(blocks[index], step) : step)),
    },
  }));
}
