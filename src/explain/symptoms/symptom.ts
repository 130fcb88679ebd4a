import type { CheckId } from '../../check-ids.js';
import type { PartName } from './parts.js';

/** In the order of an install. Only the agent method has `hosts`. */
export type StageName =
  'config' | 'infrastructure' | 'hosts' | 'api' | 'bootstrap' | 'operators' | 'complete';

/**
 * Causes by the check that sees them, most common first; `none` is one that no check sees.
 * A cause that holds only where the install has a certain part names it.
 */
export type Suspects = Partial<Record<CheckId | 'none', string | [cause: string, part: PartName]>>;

export interface BuiltInSymptom {
  /** The message. What it matches is printed, so it must stop short of any value that may be secret. */
  pattern: RegExp;
  /** What the same line must name too, such as the server that was being reached. */
  about?: RegExp;
  /** The stage that this fault stops, if there is only one. */
  stage?: StageName;
  /** A later line that takes it back. */
  curedBy?: RegExp;
  likely?: Suspects;
  possible?: Suspects;
}
