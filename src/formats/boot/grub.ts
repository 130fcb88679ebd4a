// Parses a grub.cfg. Conditions and functions are not evaluated, so what depends on them is unresolved.
import { shownUrl } from '../../util/urls.js';
import { commandsOf, type Command } from './grub-syntax.js';
import {
  expandVariables,
  leavesTimeToChoose,
  limitEntries,
  MAX_MENU_FILES,
  unknownVariableIn,
  withoutUnsetVariables,
  wordsOf,
  type Menu,
  type MenuEntry,
  type MenuFault,
  type MenuFile,
  type ReadMenu,
  type Variables,
} from './menu.js';

const KERNEL = /^linux(efi|16)?$/;
const INITRD = /^initrd(efi|16)?$/;
/** These are evaluated here, or do not affect what an entry starts. */
const KNOWN_COMMAND =
  /^(\w+=.*|(linux|initrd)(efi|16)?|set|export|boot|menuentry|submenu|function|source|configfile|search|if|elif|fi|for|while|until|done|insmod|echo|sleep|clear|true|serial|terminal_(in|out)put|terminfo|loadfont|load_video|background_\w+|play|password\w*|savedefault|net_ls_\w+)$/;
/** GRUB sets these itself. */
const OWN_VARIABLE = /^(net_|pxe_|grub_|feature_|(root|prefix|cmdpath|fw_path|config_\w+|chosen|\d+)$)/;

/** A variable that is set under a condition or by a loop stays unknown. */
function applyAssignment({ words, isConditional }: Command, variables: Variables): void {
  const [assignment = ''] = words[0] === 'set' ? words.slice(1) : words;
  const [, name, value = ''] = /^(\w+)=(.*)/.exec(assignment) ?? [];
  if (words[0] === 'for' && words[1]) variables.set(words[1], `\${${words[1]}}`);
  if (name) variables.set(name, isConditional ? `\${${name}}` : expandVariables(value, variables));
}

/** A path that names no device and is no URL is on the device in `root`. */
function withRootDevice(path: string, variables: Variables): string {
  const root = variables.get('root')?.replace(/^\((.*)\)$/, '$1');
  return root === undefined || /^\(|^\w+:\/\//.test(path) ? path : `(${root})${path}`;
}

function unknownCommandIn(commands: Command[]): string | undefined {
  const name = commands.find(({ words: [name = ''] }) => !KNOWN_COMMAND.test(name))?.words[0];
  // A stray line may start with anything, such as a URL with a token.
  return name && (/^\w+$/.test(name) ? `the command ${name}` : 'a line that is no command');
}

function faultOf({ kernel, initrds, args, location }: MenuEntry): MenuFault | undefined {
  if (!kernel && initrds[0])
    return {
      what: 'the entry has an initrd line, but no linux line',
      fix: 'Add or correct the linux line.',
      location,
    };
  if (/^\([hc]d\d/.test(kernel ?? '') && args.some((arg) => arg.startsWith('coreos.inst.')))
    return {
      what: "the kernel is on the node's own disk",
      fix: 'Remove the disk from root or from the path.',
      location,
    };
  const hasUrl = [kernel ?? '', ...initrds].some((path) => /^\w+:\/\//.test(path));
  const fix = 'Write it as (http,SERVER:PORT)/PATH.';
  return hasUrl
    ? { what: 'GRUB takes the URL of a kernel or initrd for a file name', fix, location }
    : undefined;
}

function secondKernel(body: Command[]): MenuFault | undefined {
  const location = body.filter(loadsKernel)[1]?.location;
  const what = "the entry has a second linux line, after which GRUB 2.06 loses the kernel's arguments";
  return (
    location && {
      what,
      fix: 'Keep one linux line.',
      location,
      uncertainty: 'Other builds of GRUB may keep them.',
    }
  );
}

/** `before` is an unknown command that runs before the menu. */
function entryOf(item: Command, outer: Variables, before: string | undefined): MenuEntry {
  const {
    words: [, label = ''],
    location,
    body,
    error,
  } = item;
  if (error) return { label, location, initrds: [], args: [], fault: error };
  const variables = new Map(outer);
  const unknownCommand = unknownCommandIn(body) ?? before;
  const entry: MenuEntry = { label, location, initrds: [], args: [], unknownCommand };
  // An unknown command may set any variable.
  const expand = (word: string): string =>
    expandVariables(unknownCommand ? word : withoutUnsetVariables(word, variables, OWN_VARIABLE), variables);
  for (const command of body) {
    applyAssignment(command, variables);
    const [name = '', ...rest] = command.words.flatMap((word) => wordsOf(expand(word)));
    const [kernel = '', ...args] = rest;
    if (KERNEL.test(name))
      Object.assign(entry, {
        kernel: withRootDevice(kernel, variables),
        args,
        // GRUB forgets the initrd when it loads a kernel.
        initrds: [],
        location: command.location,
      });
    else if (INITRD.test(name)) entry.initrds = rest.map((path) => withRootDevice(path, variables));
    else if (['configfile', 'source', 'search'].includes(name)) entry.unresolved = `the command ${name}`;
    else continue;
    if (command.isConditional) entry.unresolved = 'a condition';
  }
  entry.unresolved ??= unknownVariableIn([entry.kernel ?? '', ...entry.initrds, ...entry.args]);
  return entry.unresolved ? entry : { ...entry, fault: faultOf(entry) ?? secondKernel(body) };
}

function loadsKernel({ words: [name = ''] }: Command): boolean {
  return KERNEL.test(name);
}

/** Runs the top-level commands of a file and of the files that it loads, and collects the menu's items. */
class Interpreter {
  /** The `menuentry` and `submenu` commands. */
  items: Command[] = [];
  readonly unresolved: Menu['unresolved'] = [];
  unknownCommand?: string;
  fault?: MenuFault;
  #filesRead = 1;

  constructor(
    private readonly read: ReadMenu,
    private readonly variables: Variables,
  ) {}

  /** `replaced` means that `configfile` loaded another file, from which GRUB does not return. */
  async run(file: MenuFile): Promise<'finished' | 'replaced'> {
    const commands = commandsOf(file);
    this.unknownCommand ??= unknownCommandIn(commands);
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
    this.#runWithoutMenu(commands);
    return 'finished';
  }

  /** A file may start a kernel with no menu at all, if it has a boot line. */
  #runWithoutMenu(commands: Command[]): void {
    const kernel = commands.find(loadsKernel);
    if (kernel && commands.some(({ words }) => words[0] === 'boot'))
      this.items = [{ ...kernel, words: ['menuentry', 'linux'], body: commands }];
    const stray =
      kernel ?? commands.find(({ words, body }) => words[0] !== 'function' && body.some(loadsKernel));
    if (stray && this.items.length === 0)
      this.fault = {
        what: 'the linux line is in no menuentry, so GRUB stops at its prompt',
        fix: 'Add or correct the menuentry line.',
        location: stray.location,
      };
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

/** The menu's items, and then the commands in its submenus. */
function flattenSubmenus(items: Command[]): Command[] {
  const queue = [...items];
  // The loop also visits the items that it appends.
  for (const { words, body, error } of queue)
    if (words[0] === 'submenu')
      body.forEach((inner) => queue.push({ ...inner, error: error ?? inner.error }));
  return queue;
}

export async function parseGrub(file: MenuFile, read: ReadMenu, known: Variables): Promise<Menu> {
  const variables = new Map(known);
  const interpreter = new Interpreter(read, variables);
  await interpreter.run(file);
  const { items, unresolved, fault } = interpreter;
  const before = interpreter.unknownCommand ?? unresolved[0]?.what;

  const commands = flattenSubmenus(items);
  const menuEntries = commands.filter(({ words }) => words[0] === 'menuentry');
  // A variable that only a submenu sets is unknown, and not unset.
  const inSubmenus: Variables = new Map();
  for (const command of commands) applyAssignment({ ...command, isConditional: true }, inSubmenus);
  inSubmenus.delete('root');
  const outer = new Map([...inSubmenus, ...variables]);
  const entries = limitEntries(menuEntries, unresolved).map((item) => entryOf(item, outer, before));
  // The default is an index, a title or an id.
  const wanted = variables.get('default') ?? '0';
  const defaultItem = items.find(({ words }, index) => String(index) === wanted || words.includes(wanted));
  // With no timeout, or a negative one, GRUB waits.
  const seconds = Number(/^\d+$/.exec(variables.get('timeout') ?? '')?.[0] ?? Infinity);
  const automatic = defaultItem && entries[menuEntries.indexOf(defaultItem)];
  const offersChoice =
    !automatic || leavesTimeToChoose(seconds, entries) || menuEntries.some((item) => item.isConditional);
  return { entries, automatic, offersChoice, unresolved, fault };
}
