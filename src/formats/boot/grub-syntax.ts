// Splits a grub.cfg into commands.
import type { Location } from '../../util/location.js';
import { maskBrokenLogins, menuLocation, type MenuFault, type MenuFile } from './menu.js';

/** A comment, a continued line, a separator, blanks, a quoted string, an escape, a variable, or any one character. */
const TOKEN = /(?<![^\s;{}])(#.*)|\\\n|[\n;]|[^\S\n]+|'[^']*'|"(?:\\[^]|[^"\\])*"|\\.|\$\{[^${}\s]*\}|[^]/g;
const ENDS_COMMAND = ['\n', ';', '{', '}'];
const OPENS_CONDITION = ['if', 'for', 'while', 'until'];
const CLOSES_CONDITION = ['fi', 'done'];
const PRECEDES_COMMAND = ['then', 'else', 'do'];
const RESERVED = ['&', '|', '<', '>'];
const QUOTES = ["'", '"'];

export interface Command {
  words: string[];
  location: Location;
  /** The commands in the braces that follow it. */
  body: Command[];
  isConditional: boolean;
  /** A syntax error in it or in its body. GRUB drops the command, and reads on. */
  error?: MenuFault;
}

function unquote(token: string): string {
  if (token.length > 1 && token.startsWith("'")) return token.slice(1, -1);
  if (token.length > 1 && token.startsWith('"')) return token.slice(1, -1).replace(/\\\n|\\(["\\$])/g, '$1');
  return token.replace(/^\\(?=.)/, '');
}

function isPartOfWord(token: string): boolean {
  return !ENDS_COMMAND.includes(token) && token.trim() !== '';
}

/** The tokens outside comments, each with the line on which it starts. */
function* tokensOf(file: MenuFile): Iterable<{ token: string; line: number }> {
  const text = maskBrokenLogins(file.text).replaceAll('\r', '');
  let line = 1;
  for (const [token, comment] of text.matchAll(TOKEN)) {
    if (!comment && token !== '\\\n') yield { token, line };
    line += token.split('\n').length - 1;
  }
}

/** The commands in one pair of braces, or at the top of the file. */
interface Block {
  commands: Command[];
  openConditions: number;
  owner?: Command;
}

function refuse(command: Command | undefined, what: string, fix: string, location = command?.location): void {
  if (command && location) command.error ??= { what: `GRUB cannot read ${what}`, fix, location };
}

function refuseToken(token: string, command: Command | undefined, location: Location): void {
  if (QUOTES.includes(token)) refuse(command, 'a quote that is not closed', 'Close the quote.', location);
  else refuse(command, `an unquoted ${token}`, 'Put that argument in single quotes.', location);
}

function addCommand(block: Block, written: string[], location: Location): void {
  const words = written.map((word) => word.replace(/\$(\w+)/g, '$${$1}'));
  if (PRECEDES_COMMAND.includes(words[0] ?? '')) words.shift();
  const [name] = words;
  if (name === undefined) return;
  if (OPENS_CONDITION.includes(name)) block.openConditions++;
  if (CLOSES_CONDITION.includes(name)) block.openConditions--;
  block.commands.push({ words, location, body: [], isConditional: block.openConditions > 0 });
}

interface Statement {
  words: string[];
  location: Location;
  /** The token that ends it. */
  end: string;
  badToken?: string;
}

function* statementsOf(file: MenuFile): Iterable<Statement> {
  let words: string[] = [];
  let isInWord = false;
  let firstLine = 1;
  let badToken: string | undefined;
  for (const { token, line } of tokensOf({ ...file, text: `${file.text}\n` })) {
    if (words.length === 0) firstLine = line;
    if (RESERVED.includes(token) || QUOTES.includes(token)) badToken ??= token;
    if (isPartOfWord(token)) words.push(`${isInWord ? words.pop() : ''}${unquote(token)}`);
    isInWord = isPartOfWord(token);
    if (!ENDS_COMMAND.includes(token)) continue;
    yield { words, location: menuLocation(file, firstLine), end: token, badToken };
    words = [];
    badToken = undefined;
  }
}

export function commandsOf(file: MenuFile): Command[] {
  const top: Block = { commands: [], openConditions: 0 };
  const outerBlocks: Block[] = [];
  let block = top;
  for (const { words, location, end, badToken } of statementsOf(file)) {
    addCommand(block, words, location);
    const last = block.commands.at(-1);
    if (badToken) refuseToken(badToken, end === '{' ? last : (block.owner ?? last), location);
    if (end === '{') {
      if (words.length === 0)
        refuse(last, 'a { on a line of its own', 'Move it to the end of the line before.');
      outerBlocks.push(block);
      block = { commands: last?.body ?? [], openConditions: 0, owner: last };
    }
    if (end === '}') block = outerBlocks.pop() ?? block;
  }
  for (const { owner } of [...outerBlocks, block])
    refuse(owner, 'a { that is not closed', 'Add the missing }.');
  return top.commands;
}
