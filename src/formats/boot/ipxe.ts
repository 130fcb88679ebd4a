// Runs an iPXE script to find each kernel that it can start. The commands are in ipxe-commands.ts.
import type { Location } from '../../util/location.js';
import { shownUrl } from '../../util/urls.js';
import { applyCommand, MACHINE_SETTING, type Action, type Branch } from './ipxe-commands.js';
import { parseScript, type Line, type Script } from './ipxe-syntax.js';
import {
  expandVariables,
  MAX_MENU_FILES,
  menuLocation,
  unknownVariableIn,
  withoutUnsetVariables,
  wordsOf,
  type Menu,
  type MenuFault,
  type MenuFile,
  type ReadMenu,
  type Variables,
} from './menu.js';

/** Counted over all the lines that run, on all branches. This ends a script that loops. */
const MAX_CHARACTERS = 50_000;
/** A setting with a misspelt type, such as `${mac:hexhpy}`, is empty. */
const UNKNOWN_TYPE =
  /\$\{[^${}:]*:(?!((uri)?string|ipv[46]|u?int\d+|hex(hyp|raw)?|base64|[ug]uid|busdevfn|dnssl)\})\w*\}/g;

/** Indexes into a script's lines, and into the commands of that line. */
interface Position {
  line: number;
  command: number;
}

/** How a command or a script ended. After `stop`, nothing more runs on this branch. */
type Result = 'succeed' | 'fail' | 'stop';

const FIRST_LINE = /^#![ig]pxe\s/;

/** Also true of a script that lacks its first line. */
export function isIpxeScript(text: string): boolean {
  return FIRST_LINE.test(text) || (!text.includes('\0') && /^[ \t]*(kernel|initrd|chain) /m.test(text));
}

function noFirstLine(file: MenuFile): MenuFault {
  const what = 'the script does not start with #!ipxe, so iPXE does not run it';
  return {
    what,
    fix: 'Make #!ipxe the first line, with no byte order mark.',
    location: menuLocation(file, 1),
  };
}

/** A setting that is empty leaves no word. `iseq ${unset} a` then has one operand, and is false as it should be. */
function expand(word: string, variables: Variables): string[] {
  return wordsOf(
    expandVariables(
      withoutUnsetVariables(word.replace(UNKNOWN_TYPE, ''), variables, MACHINE_SETTING),
      variables,
    ),
  );
}

class Interpreter {
  readonly menu: Menu = { entries: [], offersChoice: false, unresolved: [] };
  /** The lines whose `choose` has run. An item that leads back to its menu adds nothing new. */
  readonly #visitedMenus = new Set<Line>();
  /** Why the last line failed, while no command has succeeded since. */
  failure?: MenuFault;
  earlyExit?: MenuFault;
  #charactersRun = 0;
  #filesRead = 1;

  constructor(private readonly read: ReadMenu) {}

  runFile(file: MenuFile, branch: Branch): Promise<Result> | Result {
    if (FIRST_LINE.test(file.text)) return this.run(parseScript(file), branch);
    this.failure = noFirstLine(file);
    return 'fail';
  }

  /** A line that fails ends the script. */
  async run(script: Script, branch: Branch, start: Position = { line: 0, command: 0 }): Promise<Result> {
    let position = start;
    for (;;) {
      const next = await this.#runLine(script, branch, position);
      if (typeof next === 'string') return next;
      position = next;
    }
  }

  /** Returns where the script goes on, or how it ended. */
  async #runLine(script: Script, branch: Branch, start: Position): Promise<Position | Result> {
    const line = script.lines[start.line];
    if (!line) return 'succeed';
    this.#charactersRun += line.length;
    if (this.#charactersRun > MAX_CHARACTERS)
      return this.#giveUp('a script that runs too long', line.location);

    let result: Result = 'succeed';
    for (const [index, { operator, words }] of line.commands.entries()) {
      const skippedOperator = result === 'succeed' ? '||' : '&&';
      if (index < start.command || operator === skippedOperator) continue;
      const expanded = words.flatMap((word) => expand(word, branch.variables));
      this.failure = undefined;
      const action = applyCommand(expanded, branch, line.location);
      if (action.kind === 'exit') return this.#exit(line, script.lines[start.line + 1]);
      if (action.kind === 'choose')
        return this.#tryEachItem(script, branch, action, line, { line: start.line, command: index + 1 });
      const target = action.kind === 'goto' ? script.labels.get(action.label) : undefined;
      if (target !== undefined) return { line: target, command: 0 };
      result = await this.#perform(action, branch, line.location);
      if (result === 'stop') return result;
    }
    return result === 'succeed' ? { line: start.line + 1, command: 0 } : result;
  }

  /** Performs an action that does not move within the script. */
  async #perform(action: Action, branch: Branch, location: Location): Promise<Result> {
    switch (action.kind) {
      case 'boot':
        return this.#addEntry(branch, location);
      case 'chain':
        return this.#chain(action.url, branch, location);
      case 'unresolved':
        return this.#giveUp(action.what, location);
      case 'succeed':
      case 'stop':
        return action.kind;
      case 'fail':
        return this.#fail(action.why ?? 'the line fails', location);
      default:
        // A `goto` gets here only when its label is missing.
        return this.#fail('goto names a label that the script lacks', location);
    }
  }

  /** An `exit` is a mistake when nothing can ever reach the line after it. */
  #exit({ commands, location }: Line, next: Line | undefined): 'succeed' {
    if (commands.length === 1 && next && next.label === undefined)
      this.earlyExit = {
        what: 'exit ends the script before its other lines',
        fix: 'Remove that line.',
        location,
      };
    return 'succeed';
  }

  #fail(why: string, location: Location): 'fail' {
    this.failure = { what: `${why}, which ends the script`, fix: 'Correct that line.', location };
    return 'fail';
  }

  /** Runs the rest of the script once for each item of the menu. */
  async #tryEachItem(
    script: Script,
    branch: Branch,
    { variable, defaultItem = branch.menuItems[0] }: Extract<Action, { kind: 'choose' }>,
    line: Line,
    next: Position,
  ): Promise<'stop'> {
    if (this.#visitedMenus.has(line)) return 'stop';
    this.#visitedMenus.add(line);
    this.menu.offersChoice = true;
    for (const item of branch.menuItems) {
      if (this.#charactersRun > MAX_CHARACTERS) break;
      const itemBranch = {
        variables: new Map(branch.variables).set(variable, item),
        entry: { ...branch.entry, label: item },
        images: new Map(branch.images),
        menuItems: [],
        isAutomatic: branch.isAutomatic && item === defaultItem,
      };
      const result = await this.run(script, itemBranch, next);
      if (result === 'fail' && this.failure)
        this.menu.entries.push({
          label: item,
          location: line.location,
          initrds: [],
          args: [],
          fault: this.failure,
        });
    }
    return 'stop';
  }

  async #chain(url: string, branch: Branch, location: Location): Promise<Result> {
    if (this.#filesRead++ >= MAX_MENU_FILES) return this.#giveUp('too many chained scripts', location);
    // A server such as matchbox gets all that iPXE knows in the query, and usually goes by the MAC alone.
    const asked = url.replace(/\?.*/, (query) => query.replace(/\$\{[^${}]*\}/g, ''));
    const unknown = unknownVariableIn([url]);
    if (unknown) this.#giveUp(unknown, location);
    if (unknownVariableIn([asked])) return 'stop';
    const file = await this.read(asked);
    if (!file) return unknown ? 'stop' : 'fail';
    if (!isIpxeScript(file.text)) return this.#giveUp(`a jump to ${shownUrl(url)}`, location);
    return this.runFile(file, branch);
  }

  #addEntry({ entry, images, isAutomatic }: Branch, bootLine: Location): 'stop' {
    const unresolved = unknownVariableIn([entry.kernel ?? '', ...entry.initrds, ...entry.args]);
    const named = entry.args.flatMap((arg) => /^initrd=[/\\]?(.*)/.exec(arg)?.[1] ?? []);
    const unknownInitrd = named.find((name) => name !== 'initrd.magic' && !images.has(name));
    this.menu.entries.push({ ...entry, location: entry.location ?? bootLine, unresolved, unknownInitrd });
    if (isAutomatic) this.menu.automatic = this.menu.entries.at(-1);
    return 'stop';
  }

  #giveUp(what: string, location: Location): 'stop' {
    this.menu.unresolved.push({ what, location });
    return 'stop';
  }
}

export async function parseIpxe(file: MenuFile, read: ReadMenu, known: Variables): Promise<Menu> {
  const interpreter = new Interpreter(read);
  const branch: Branch = {
    variables: new Map(known),
    entry: { label: 'kernel', initrds: [], args: [] },
    images: new Map(),
    menuItems: [],
    isAutomatic: true,
  };
  const result = await interpreter.runFile(file, branch);
  const { menu, failure, earlyExit } = interpreter;
  const { location } = branch.entry;
  if (result === 'fail') menu.fault = failure;
  else if (result === 'succeed' && earlyExit) menu.fault = earlyExit;
  else if (result === 'succeed' && location)
    menu.fault = {
      what: 'the script loads this kernel, but has no boot line',
      fix: 'End the script with boot.',
      location,
    };
  return menu;
}
