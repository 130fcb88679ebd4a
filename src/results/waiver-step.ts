import { distinct } from '../util/lists.js';

/** Opens the step of a fix that holds a waiver. Reports for people print all such waivers as one block. */
export const WAIVE = 'If you know that the site is correct, add to the settings file:';

function yamlText(text: string): string {
  return /^[a-z][\w.:/-]*\.[\w.:/-]*\w$/i.test(text) ? text : JSON.stringify(text);
}

/** A step of a fix, with the waivers as its lines to paste. */
export function waiverStep(findings: { check: string; target: string }[]): string {
  const waivers = findings.map(
    ({ check, target }) =>
      `    - check: ${check}\n      target: ${yamlText(target)}\n      reason: checked by other means`,
  );
  return [WAIVE, '  waivers:', ...distinct(waivers)].join('\n');
}
