import type { Location } from '../util/location.js';

/** Something wrong with one field. The value of a mistyped field or a placeholder is left out of the config. */
export interface ConfigProblem {
  kind:
    | 'mistyped'
    | 'placeholder'
    | 'respelled'
    | 'cut-short'
    | 'near-miss'
    | 'misplaced'
    | 'unknown-key'
    | 'bad-value'
    | 'file-name';
  location: Location;
  /** Never holds a secret. */
  message: string;
  fix: string;
  /** For a near miss or a misplaced key, the path that it stands for. */
  meant?: string;
}
