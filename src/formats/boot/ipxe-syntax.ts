// Splits an iPXE script into lines and commands.
import type { Location } from '../../util/location.js';
import { maskBrokenLogins, menuLocation, wordsOf, type MenuFile } from './menu.js';

const COMMENT_OR_CONTINUATION = /(^|\s)#.*|\\\r?$/;
const CONTINUATION = /\\\r?$/;

export interface Line {
  /** The name after the colon, on a line that starts with `:label`. */
  label?: string;
  commands: { operator?: '&&' | '||' | ';'; words: string[] }[];
  length: number;
  location: Location;
}

export interface Script {
  lines: Line[];
  /** Each label's index in `lines`. */
  labels: Map<string, number>;
}

function parseLine(words: string[], location: Location): Line {
  const label = words[0]?.startsWith(':') ? words[0].slice(1) : undefined;
  const line: Line = { label, commands: [{ words: [] }], length: words.join(' ').length, location };
  for (const word of label === undefined ? words : words.slice(1)) {
    if (word === '&&' || word === '||' || word === ';') line.commands.push({ operator: word, words: [] });
    else line.commands.at(-1)?.words.push(word);
  }
  return line;
}

export function parseScript(file: MenuFile): Script {
  const joined: { words: string[]; location: Location }[] = [];
  let isContinued = false;
  for (const [index, text] of maskBrokenLogins(file.text).split('\n').entries()) {
    if (!isContinued) joined.push({ words: [], location: menuLocation(file, index + 1) });
    for (const word of wordsOf(text.replace(COMMENT_OR_CONTINUATION, ''))) joined.at(-1)?.words.push(word);
    isContinued = CONTINUATION.test(text);
  }
  const lines = joined
    .filter(({ words }) => words.length > 0)
    .map(({ words, location }) => parseLine(words, location));
  const labels = new Map<string, number>();
  for (const [index, { label }] of lines.entries())
    if (label !== undefined && !labels.has(label)) labels.set(label, index);
  return { lines, labels };
}
