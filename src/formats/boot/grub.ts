// A grub.cfg. Conditions and functions are not evaluated: what they decide is unresolved.
import type { Location } from '../../util/location.js';
import { shownUrl } from '../../util/urls.js';
import {
  expand,
  firstEntries,
  maskBrokenLogins,
  MAX_MENU_FILES,
  placeIn,
  unknownIn,
  wordsOf,
  type Menu,
  type MenuEntry,
  type MenuFile,
  type ReadMenu,
  type Variables,
} from './menu.js';

const PIECE = /\\\n|[\n;]|[^\S\n]+|'[^']*'|"(?:\\[^]|[^"\\])*"|\\.|\$\{[^${}\s]*\}|[^]/g;
const OPENS_CONDITION = ['if', 'for', 'while', 'until'];
const LEADS_A_COMMAND = ['then', 'else', 'do'];
const KERNEL = /^linux(efi|16)?$/;
const INITRD = /^initrd(efi|16)?$/;

interface Command {
  words: string[];
  location: Location;
  /** What follows in braces. */
  body: Command[];
  isConditional: boolean;
}

function unquoted(piece: string): string {
  if (piece.length > 1 && piece.startsWith("'")) return piece.slice(1, -1);
  if (piece.length > 1 && piece.startsWith('"')) return piece.slice(1, -1).replace(/\\\n|\\(["\\$])/g, '$1');
  return piece.replace(/^\\(?=.)/, '');
}

function commandsOf(file: MenuFile): Command[] {
  const top: Command[] = [];
  const open: { commands: Command[]; conditions: number }[] = [];
  let block = { commands: top, conditions: 0 };
  let words: string[] = [];
  let word: string | undefined;
  let [line, firstLine, isComment] = [1, 1, false];
  const endWord = (): void => {
    if (word !== undefined) words.push(word.replace(/\$(\w+)/g, '$${$1}'));
    word = undefined;
  };
  const endCommand = (): void => {
    endWord();
    if (LEADS_A_COMMAND.includes(words[0] ?? '')) words.shift();
    if (OPENS_CONDITION.includes(words[0] ?? '')) block.conditions++;
    if (words[0] === 'fi' || words[0] === 'done') block.conditions--;
    const location = placeIn(file, firstLine);
    if (words.length > 0)
      block.commands.push({ words, location, body: [], isConditional: block.conditions > 0 });
    words = [];
  };
  // Whole comment lines go first, since an apostrophe in one opens no quotation.
  const text = maskBrokenLogins(file.text)
    .replaceAll('\r', '')
    .replace(/^[ \t]*#.*/gm, '');
  for (const [piece] of text.matchAll(PIECE)) {
    if (words.length === 0 && word === undefined) firstLine = line;
    line += piece.split('\n').length - 1;
    isComment = !piece.includes('\n') && (isComment || (piece === '#' && word === undefined));
    if (isComment || piece === '\\\n') continue;
    if (['\n', ';', '{', '}'].includes(piece)) endCommand();
    else if (piece.trim() === '') endWord();
    else word = (word ?? '') + unquoted(piece);
    if (piece === '{') {
      open.push(block);
      block = { commands: block.commands.at(-1)?.body ?? [], conditions: 0 };
    } else if (piece === '}') block = open.pop() ?? block;
  }
  endCommand();
  return top;
}

function assign({ words, isConditional }: Command, variables: Variables): void {
  const [, name, value = ''] = /^(\w+)=(.*)/.exec(words[words[0] === 'set' ? 1 : 0] ?? '') ?? [];
  if (name) variables.set(name, isConditional ? `\${${name}}` : expand(value, variables));
}

function onDevice(path: string, variables: Variables): string {
  const root = variables.get('root')?.replace(/^\((.*)\)$/, '$1');
  return root === undefined || /^\(|^\w+:\/\//.test(path) ? path : `(${root})${path}`;
}

function entryOf({ words: [, label = ''], location, body }: Command, outer: Variables): MenuEntry {
  const variables = new Map(outer);
  const entry: MenuEntry = { label, location, initrds: [], args: [] };
  for (const command of body) {
    assign(command, variables);
    const [name = '', ...rest] = command.words.flatMap((word) => wordsOf(expand(word, variables)));
    const [kernel = '', ...args] = rest;
    if (KERNEL.test(name))
      Object.assign(entry, { kernel: onDevice(kernel, variables), args, location: command.location });
    else if (INITRD.test(name)) entry.initrds = rest.map((path) => onDevice(path, variables));
    else if (['configfile', 'source', 'search'].includes(name)) entry.unresolved = `the command ${name}`;
    else continue;
    if (command.isConditional) entry.unresolved = 'a condition';
  }
  entry.unresolved ??= unknownIn([entry.kernel ?? '', ...entry.initrds, ...entry.args]);
  return entry;
}

export async function parseGrub(first: MenuFile, read: ReadMenu, known: Variables): Promise<Menu> {
  const variables = new Map(known);
  const unresolved: Menu['unresolved'] = [];
  let items: Command[] = [];
  let files = 1;
  /** True once another file has taken over. */
  const run = async (file: MenuFile): Promise<boolean> => {
    const commands = commandsOf(file);
    for (const command of commands) {
      const { words, location, isConditional } = command;
      const [name = '', operand = ''] = words;
      assign(command, variables);
      if (name === 'menuentry' || name === 'submenu') items.push(command);
      if (name !== 'source' && name !== 'configfile') continue;
      const path = onDevice(expand(operand, variables), variables);
      if (isConditional || unknownIn([path]) || files++ >= MAX_MENU_FILES) {
        unresolved.push({ what: `${name} ${shownUrl(path)}`, location });
        continue;
      }
      const next = await read(path);
      if (next && name === 'configfile') items = [];
      if (next && ((await run(next)) || name === 'configfile')) return true;
    }
    // A file may start a kernel with no menu at all.
    const kernel = commands.find(({ words }) => KERNEL.test(words[0] ?? ''));
    if (kernel) items = [{ ...kernel, words: ['menuentry', 'linux'], body: commands }];
    return false;
  };
  await run(first);

  const wanted = variables.get('default') ?? '0';
  const chosen = items.find(({ words }, index) => String(index) === wanted || words.includes(wanted));
  const leaves: Command[] = [];
  // The loop also visits what it appends.
  for (const item of items) {
    if (item.words[0] === 'menuentry') leaves.push(item);
    if (item.words[0] === 'submenu') item.body.forEach((inner) => items.push(inner));
  }
  const entries = firstEntries(leaves, unresolved).map((item) => entryOf(item, variables));
  const automatic = chosen && entries[leaves.indexOf(chosen)];
  const offersChoice =
    !automatic || variables.get('timeout') !== '0' || leaves.some((item) => item.isConditional);
  return { entries, automatic, offersChoice, unresolved };
}
