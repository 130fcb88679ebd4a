// Turns the text of a log into lines, and joins the lines that a terminal or a ticket wrapped.
import { stripVTControlCharacters } from 'node:util';
import type { Log } from '../input/logs.js';
import { UserError } from '../util/user-error.js';

/** A longer line is read in pieces. */
const MAX_LINE_LENGTH = 64 * 1024;
/** How many earlier lines a line may continue. */
const MAX_WRAPS = 6;
/** Wrapped lines are about as long as the terminal is wide, and only the first starts like a log message. */
const WRAPPED_LINE = /^.{50,200}$/;
const NEW_MESSAGE =
  /^\s*(?:$|[[{$#*]|time=|level=|[A-Z]{4,}\b|[IWEF]\d{4} |\w{3} +\d+ \d\d:|\d{4}[-/]\d\d|\S+\[\d+\]:|\S+ {2})/;
/** Go joins its errors with colons, so such a line only continues a line that ends in a colon. */
const GO_ERROR = /^\s*(?:x509:|dial tcp|Get "|[Ee]rror:)/;

/** Streams a log as blocks of whole lines. */
export async function* blocksOf({ name, text }: Log): AsyncIterable<string> {
  let rest = '';
  // Only a file that the user named is refused. A binary file in a bundle is read like any other.
  let mustCheckEncoding = name === undefined;
  for await (const chunk of text) {
    if (mustCheckEncoding && chunk.slice(0, 100).includes('\0'))
      throw new UserError(
        'That log is not UTF-8 text. Unpack it or, if PowerShell saved it as UTF-16, convert it first.',
      );
    mustCheckEncoding = false;
    rest += chunk;
    let end = rest.lastIndexOf('\n') + 1;
    if (end === 0 && rest.length > MAX_LINE_LENGTH) end = rest.length;
    if (end > 0) yield rest.slice(0, end);
    rest = rest.slice(end);
  }
  yield rest;
}

/** Removes colour codes and trailing space. */
export function cleanLine(raw: string): string {
  return (raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw).trimEnd();
}

/** A wrapped message, put together in two ways, since it may have been broken between words or inside a word. */
export interface UnwrappedMessage {
  withSpaces: string;
  withoutSpaces: string;
}

/** The returned function takes each line in turn. If that line continues a message, it gives the message so far. */
export function createUnwrapper(): (line: string) => UnwrappedMessage | undefined {
  let pieces: string[] = [];
  return (line) => {
    const before = pieces.at(-1) ?? '';
    const startsMessage = NEW_MESSAGE.test(line) || (GO_ERROR.test(line) && !before.endsWith(':'));
    if (startsMessage || !WRAPPED_LINE.test(before)) {
      pieces = [line];
      return undefined;
    }
    pieces = [...pieces.slice(-MAX_WRAPS), line.trimStart()];
    return { withSpaces: pieces.join(' '), withoutSpaces: pieces.join('') };
  };
}
