// Parses a grub.cfg. Conditions and functions are not evaluated, so what depends on them is unresolved.
import type { Location } from '../../util/location.js';
import { shownUrl } from '../../util/urls.js';
import {
  expandVariables,
  limitEntries,
  maskBrokenLogins,
  MAX_MENU_FILES,
  menuLocation,
  unknownVariableIn,
  wordsOf,
  type Menu,
  type MenuEntry,
  type MenuFile,
  type ReadMenu,
  type Variables,
} from './menu.js';

/** A continued line, a separator, blanks, a quoted string, an escape, a variable, or any one character. */
const TOKEN = /\\\n|[\n;]|[^\S\n]+|'[^']*'|"(?:\\[^]|[^"\\])*"|\\.|\$\{[^${}\s]*\}|[^]/g;
const ENDS_COMMAND = ['\n', ';', '{', '}'];
const OPENS_CONDITION = ['if', 'for', 'while', 'until'];
const CLOSES_CONDITION = ['fi', 'done'];
const PRECEDES_COMMAND = ['then', 'else', 'do'];
const KERNEL = /^linux(efi|16)?$/;
const INITRD = /^initrd(efi|16)?$/;

interface Command {
  words: string[];
  location: Location;
  /** The commands in the braces that follow it. */
  body: Command[];
  isConditional: boolean;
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
  // Whole comment lines are removed first, since an apostrophe in a comment does not start a string.
  const text = maskBrokenLogins(file.text)
    .replaceAll('\r', '')
    .replace(/^[ \t]*#.*/gm, '');
  let line = 1;
  let isComment = false;
  let isInWord = false;
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.includes('\n')) isComment = false;
    else if (token === '#' && !isInWord) isComment = true;
    if (!isComment && token !== '\\\n') {
      yield { token, line };
      isInWord = isPartOfWord(token);
    }
    line += token.split('\n').length - 1;
  }
}

/** The commands in one pair of braces, or at the top of the file. */
interface Block {
  commands: Command[];
  openConditions: number;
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

function commandsOf(file: MenuFile): Command[] {
  const top: Block = { commands: [], openConditions: 0 };
  const outerBlocks: Block[] = [];
  let block = top;
  let words: string[] = [];
  let isInWord = false;
  let firstLine = 1;
  for (const { token, line } of tokensOf(file)) {
    if (words.length === 0) firstLine = line;
    if (isPartOfWord(token)) {
      const start = isInWord ? words.pop() : '';
      words.push(`${start}${unquote(token)}`);
    }
    isInWord = isPartOfWord(token);
    if (!ENDS_COMMAND.includes(token)) continue;
    addCommand(block, words, menuLocation(file, firstLine));
    words = [];
    if (token === '{') {
      outerBlocks.push(block);
      block = { commands: block.commands.at(-1)?.body ?? [], openConditions: 0 };
    }
    if (token === '}') block = outerBlocks.pop() ?? block;
  }
  addCommand(block, words, menuLocation(file, firstLine));
  return top.commands;
}

/** A variable that is set under a condition stays unknown. */
function applyAssignment({ words, isConditional }: Command, variables: Variables): void {
  const [assignment = ''] = words[0] === 'set' ? words.slice(1) : words;
  const [, name, value = ''] = /^(\w+)=(.*)/.exec(assignment) ?? [];
  if (name) variables.set(name, isConditional ? `\${${name}}` : expandVariables(value, variables));
}

/** A path that names no device and is no URL is on the device in `root`. */
function withRootDevice(path: string, variables: Variables): string {
  const root = variables.get('root')?.replace(/^\((.*)\)$/, '$1');
  return root === undefined || /^\(|^\w+:\/\//.test(path) ? path : `(${root})${path}`;
}

function entryOf({ words: [, label = ''], location, body }: Command, outer: Variables): MenuEntry {
  const variables = new Map(outer);
  const entry: MenuEntry = { label, location, initrds: [], args: [] };
  for (const command of body) {
    applyAssignment(command, variables);
    const [name = '', ...rest] = command.words.flatMap((word) => wordsOf(expandVariables(word, variables)));
    const [kernel = '', ...args] = rest;
    if (KERNEL.test(name))
      Object.assign(entry, {
        kernel: withRootDevice(kernel, variables),
        args,
        location: command.location,
      });
    else if (INITRD.test(name)) entry.initrds = rest.map((path) => withRootDevice(path, variables));
    else if (['configfile', 'source', 'search'].includes(name)) entry.unresolved = `the command ${name}`;
    else continue;
    if (command.isConditional) entry.unresolved = 'a condition';
  }
  entry.unresolved ??= unknownVariableIn([entry.kernel ?? '', ...entry.initrds, ...entry.args]);
  return entry;
}

/** Runs the top-level commands of a file and of the files that it loads, and collects the menu's items. */
class Interpreter {
  /** The `menuentry` and `submenu` commands. */
  items: Command[] = [];
  readonly unresolved: Menu['unresolved'] = [];
  #filesRead = 1;

  constructor(
    private readonly read: ReadMenu,
    private readonly variables: Variables,
  ) {}

  /** `replaced` means that `configfile` loaded another file, from which GRUB does not return. */
  async run(file: MenuFile): Promise<'finished' | 'replaced'> {
    const commands = commandsOf(file);
    for (const command of commands) {
      const [name] = command.words;
      applyAssignment(command, this.variables);
      if (name === 'menuentry' || name === 'submenu') this.items.push(command);
      const next = name === 'source' || name === 'configfile' ? await this.#load(command) : undefined;
      if (!next) continue;
      if (name === 'configfile') this.items = [];
      const result = await this.run(next);
      if (result === 'replaced' || name === 'configfile') return 'replaced';
    }
    // A file may start a kernel with no menu at all.
    const kernel = commands.find(({ words }) => KERNEL.test(words[0] ?? ''));
    if (kernel) this.items = [{ ...kernel, words: ['menuentry', 'linux'], body: commands }];
    return 'finished';
  }

  async #load({
    words: [name, operand = ''],
    location,
    isConditional,
  }: Command): Promise<MenuFile | undefined> {
    const path = withRootDevice(expandVariables(operand, this.variables), this.variables);
    if (!isConditional && !unknownVariableIn([path]) && this.#filesRead++ < MAX_MENU_FILES)
      return this.read(path);
    this.unresolved.push({ what: `${name} ${shownUrl(path)}`, location });
    return undefined;
  }
}

/** The `menuentry` commands, with those of the submenus last. */
function flattenSubmenus(items: Command[]): Command[] {
  const queue = [...items];
  // The loop also visits the items that it appends.
  for (const { words, body } of queue) if (words[0] === 'submenu') body.forEach((inner) => queue.push(inner));
  return queue.filter(({ words }) => words[0] === 'menuentry');
}

export async function parseGrub(file: MenuFile, read: ReadMenu, known: Variables): Promise<Menu> {
  const variables = new Map(known);
  const interpreter = new Interpreter(read, variables);
  await interpreter.run(file);
  const { items, unresolved } = interpreter;

  const menuEntries = flattenSubmenus(items);
  const entries = limitEntries(menuEntries, unresolved).map((item) => entryOf(item, variables));
  // The default is an index, a title or an id.
  const wanted = variables.get('default') ?? '0';
  const defaultItem = items.find(({ words }, index) => String(index) === wanted || words.includes(wanted));
  const automatic = defaultItem && entries[menuEntries.indexOf(defaultItem)];
  const offersChoice =
    !automatic || variables.get('timeout') !== '0' || menuEntries.some((item) => item.isConditional);
  return { entries, automatic, offersChoice, unresolved };
}
