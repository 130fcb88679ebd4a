// Reads a machine's role and domain from its name. Sites name nodes after their roles, such as ocp-cp-1 or worker02.
import type { ClusterNode } from '../cluster.js';

/** `boot`, `cp` and `w` count only at the start of a word. A word that may also name a helper, such as `infra`, needs a number. */
const ROLE_WORD =
  /(?:(bootstrap|(?<![a-z])boot)|(master|control[-_]?plane|(?:control|(?<![a-z])cp)(?=[-_ ]?\d))|(worker|(?:compute|infra|(?<![a-z])w)(?=[-_ ]?\d)))(?![a-z])[-_]?\d*/;

export function shortName(name: string): string {
  return name.toLowerCase().replace(/\..*/s, '');
}

/** Empty for a short name. */
export function domainOf(name: string): string {
  return name.toLowerCase().replace(/^[^.]*\.?|\.$/g, '');
}

export function roleInName(name = ''): ClusterNode['role'] {
  const [, bootstrap, master, worker] = ROLE_WORD.exec(shortName(name)) ?? [];
  if (bootstrap) return 'bootstrap';
  if (master) return 'master';
  return worker ? 'worker' : undefined;
}

/** The short name without its role and number: lab-master1 and lab-worker2 both give `lab-`. */
export function stemOf(name: string): string {
  return shortName(name).replace(ROLE_WORD, '');
}
