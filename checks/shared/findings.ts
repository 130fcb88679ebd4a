// The ready-made findings. One about a problem is written out, since it has so much to say.
import type { Finding } from '../../src/built-in.js';

export function passed(target: string, message: string): Finding {
  return { status: 'pass', target, message };
}

/** It applies, but was not or could not be tried. `step` is what would settle it. */
export function unverified(target: string, message: string, step?: string): Finding {
  return { status: 'skip', unverified: true, target, message, step };
}

export function inapplicable(target: string, message: string): Finding {
  return { status: 'skip', isInapplicable: true, target, message };
}

export function orPass(findings: Finding[], target: string, message: string): Finding[] {
  return findings.length > 0 ? findings : [passed(target, message)];
}
