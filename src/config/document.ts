// A parsed YAML file, with the line of each value.
import type { Located } from '../util/location.js';

export interface Entry {
  key: string;
  line: number;
  value: Tree;
}

export interface ScalarTree {
  kind: 'scalar';
  text: string;
  /** Unquoted, so that it may stand for a number, a boolean or null. */
  isPlain: boolean;
  /** YAML took part of the line for a tag or an anchor, or for a comment that touches the text. */
  isCutShort: boolean;
}

/** YAML with lines. Scalars stay as written: what they mean depends on their field. */
export type Tree = { line: number } & (
  ScalarTree | { kind: 'map'; entries: Entry[] } | { kind: 'list'; items: Tree[] }
);

/** One of the user's files. `value` has the known fields that could be read, and `tree` all that was written. */
export interface Document<T> extends Located<T> {
  tree: Tree;
}
