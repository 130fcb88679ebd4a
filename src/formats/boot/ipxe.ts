// An iPXE script, followed to each kernel that it can start. Every item of a menu is a branch of its own.
import type { Location } from '../../util/location.js';
import { shownUrl } from '../../util/urls.js';
import {
  expand,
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

/** Of all the lines that are run, on all branches. */
const MAX_CHARACTERS = 50_000;
const HARMLESS = /^(echo|dhcp|ifopen|ifconf|ifstat|route|sleep|console|colour|cpair|imgstat|ntp|show|sync)$/;
const TAKES_A_VALUE = /^(-[ntdkm]|--(name|timeout|default|key|menu))$/;
/** Settings that the machine or DHCP may fill. Any other is unset until a script sets it. */
const MACHINE_SETTING =
  /\$\{([^}]*[/.]|\d|uuid|serial|asset|manufacturer|product|platform|buildarch|hostname|domain|ip|dns|gateway|netmask|filename|next-server|root-path|user-class)/;

interface Line {
  words: string[];
  location: Location;
}

interface Script {
  lines: Line[];
  /** Where each `:label` stands. */
  labels: Map<string | undefined, number>;
}

/** One way through the scripts. */
interface Branch {
  variables: Variables;
  entry: Omit<MenuEntry, 'location'> & { location?: Location };
  items: string[];
  isAutomatic: boolean;
}

/** Whether a command succeeded, or where to go on. After `end`, nothing more of this branch runs. */
type Step = boolean | 'end' | 'return' | { label: string } | { choose: string; preset?: string };

export function isIpxeScript(text: string): boolean {
  return /^#![ig]pxe/.test(text);
}

/** A name is relative to the script that gives it. */
function resolved(name: string, { file }: Location): string {
  return unknownIn([name]) || !URL.canParse(name, file) ? name : new URL(name, file).href;
}

function scriptOf(file: MenuFile): Script {
  const all: Line[] = [];
  let continued: Line | undefined;
  maskBrokenLogins(file.text)
    .split('\n')
    .forEach((text, index) => {
      const line = continued ?? { words: [], location: placeIn(file, index + 1) };
      if (!continued) all.push(line);
      for (const word of wordsOf(text.replace(/(^|\s)#.*|\\\r?$/, ''))) line.words.push(word);
      continued = /\\\r?$/.test(text) ? line : undefined;
    });
  const lines = all.filter(({ words }) => words.length > 0);
  return { lines, labels: new Map(lines.map(({ words }, at) => [words[0], at] as const).reverse()) };
}

function splitOptions(words: string[]): { options: Map<string, string>; operands: string[] } {
  const options = new Map<string, string>();
  const operands = [...words];
  while (operands[0]?.startsWith('-')) {
    const option = operands.shift() ?? '';
    const [name = '', value = ''] = TAKES_A_VALUE.test(option)
      ? [option, operands.shift()]
      : option.split('=');
    options.set(name, value);
  }
  return { options, operands };
}

class Interpreter {
  readonly menu: Menu = { entries: [], offersChoice: false, unresolved: [] };
  readonly #menusSeen = new Set<Line>();
  #characters = 0;
  #files = 1;

  constructor(private readonly read: ReadMenu) {}

  #giveUp(what: string, location: Location): 'end' {
    this.menu.unresolved.push({ what, location });
    return 'end';
  }

  #boot({ entry, isAutomatic }: Branch, here: Location): 'end' {
    const unresolved = unknownIn([entry.kernel ?? '', ...entry.initrds, ...entry.args]);
    this.menu.entries.push({ ...entry, location: entry.location ?? here, unresolved });
    if (isAutomatic) this.menu.automatic = this.menu.entries.at(-1);
    return 'end';
  }

  async #chain(url: string, branch: Branch, location: Location): Promise<Step> {
    const unknown = this.#files++ < MAX_MENU_FILES ? unknownIn([url]) : 'so many scripts';
    if (unknown) return this.#giveUp(unknown, location);
    const file = await this.read(url);
    if (!file) return false;
    return isIpxeScript(file.text)
      ? this.run(scriptOf(file), branch)
      : this.#giveUp(`the step to ${shownUrl(url)}`, location);
  }

  async #command([name = '', ...words]: string[], branch: Branch, location: Location): Promise<Step> {
    const { entry, variables } = branch;
    const { options, operands } = splitOptions(words);
    const [first = '', ...rest] = operands;
    const select = (): unknown =>
      Object.assign(entry, { kernel: resolved(first, location), args: rest, location });
    if (name === '' || HARMLESS.test(name)) return true;
    if (name === 'set' || name === 'clear') variables.set(first.replace(/:.*/, ''), rest.join(' '));
    else if (['kernel', 'imgselect', 'imgload'].includes(name)) select();
    else if (['initrd', 'module', 'imgfetch'].includes(name))
      entry.initrds = [...entry.initrds, resolved(first, location)];
    else if (name === 'imgargs') Object.assign(entry, { args: rest, location });
    else if (name === 'imgfree') Object.assign(entry, { kernel: undefined, initrds: [], args: [] });
    else if (name === 'menu') branch.items = [];
    else if (name === 'item') branch.items = options.has('--gap') ? branch.items : [...branch.items, first];
    else if (['boot', 'chain', 'imgexec'].includes(name)) {
      if (rest.length > 0) select();
      else if (first && !entry.kernel?.endsWith(first))
        return this.#chain(resolved(first, location), branch, location);
      return this.#boot(branch, location);
    } else if (name === 'isset' || name === 'iseq') {
      const unknown = unknownIn(operands);
      if (unknown && (name === 'iseq' || MACHINE_SETTING.test(first))) return this.#giveUp(unknown, location);
      return name === 'iseq' ? first === (rest[0] ?? '') : first !== '' && !unknown;
    } else if (name === 'goto')
      return unknownIn([first]) ? this.#giveUp(`goto ${first}`, location) : { label: first };
    else if (name === 'choose')
      return { choose: first, preset: options.get('--default') ?? options.get('-d') };
    // Nobody presses a key before the time is up.
    else if (name === 'prompt') return !options.has('--timeout') && !options.has('-t');
    else if (name === 'exit') return 'return';
    else if (['shell', 'reboot', 'poweroff', 'sanboot'].includes(name)) return 'end';
    else return this.#giveUp(`the command ${name}`, location);
    return true;
  }

  /** From a word of a line onwards. A line that fails ends the script. */
  async run(script: Script, branch: Branch, from = { line: 0, word: 0 }): Promise<boolean | 'end'> {
    const { lines, labels } = script;
    let { line: at, word } = from;
    for (let line = lines[at]; line; line = lines[++at], word = 0) {
      const { words, location } = line;
      let succeeded = true;
      if ((this.#characters += words.join(' ').length) > MAX_CHARACTERS)
        return this.#giveUp('a script that runs so long', location);
      while (word <= words.length && !words[0]?.startsWith(':')) {
        const [start, isSkipped] = [word, words[word - 1] === (succeeded ? '||' : '&&')];
        while (word < words.length && words[word] !== '||' && words[word] !== '&&') word++;
        const command = words.slice(start, word++).flatMap((each) => wordsOf(expand(each, branch.variables)));
        if (isSkipped) continue;
        const step = await this.#command(command, branch, location);
        if (step === 'end' || step === 'return') return step === 'return' || step;
        if (typeof step === 'boolean') succeeded = step;
        else if ('label' in step) {
          const target = labels.get(`:${step.label}`) ?? -1;
          succeeded = target >= 0;
          if (succeeded) [at, word] = [target, Infinity];
        } else {
          if (this.#menusSeen.has(line)) return 'end';
          this.#menusSeen.add(line);
          this.menu.offersChoice = true;
          for (const item of branch.items) {
            if (this.#characters > MAX_CHARACTERS) break;
            const variables = new Map(branch.variables).set(step.choose, item);
            const isAutomatic = branch.isAutomatic && item === (step.preset ?? branch.items[0]);
            const entry = { ...branch.entry, label: item };
            await this.run(script, { variables, entry, isAutomatic, items: [] }, { line: at, word });
          }
          return 'end';
        }
      }
      if (!succeeded) return false;
    }
    return true;
  }
}

export async function parseIpxe(file: MenuFile, read: ReadMenu, known: Variables): Promise<Menu> {
  const interpreter = new Interpreter(read);
  const entry = { label: 'kernel', initrds: [], args: [] };
  await interpreter.run(scriptOf(file), { variables: new Map(known), entry, items: [], isAutomatic: true });
  return interpreter.menu;
}
