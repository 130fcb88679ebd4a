// Parses a PXELINUX menu, as ldlinux and menu.c32 read it.
import type { Location } from '../../util/location.js';
import { shownUrl } from '../../util/urls.js';
import {
  limitEntries,
  maskBrokenLogins,
  MAX_MENU_FILES,
  menuLocation,
  wordsOf,
  type Menu,
  type MenuEntry,
  type MenuFile,
  type ReadMenu,
} from './menu.js';

const KERNEL_KEYWORDS = ['kernel', 'linux', 'com32', 'pxe', 'boot', 'config'];
/** These apply to the whole menu, even when they stand under a LABEL. */
const GLOBAL_KEYWORDS = ['default', 'ui', 'prompt', 'ontimeout'];
const MENU_MODULE = /menu\.c32$/i;
const OTHER_PROGRAM = /\.(c32|0)$/i;

interface Line {
  keyword: string;
  words: string[];
  location: Location;
}

/** The lines under one LABEL, or before the first LABEL, by keyword. A later line replaces an earlier one. */
type Section = Map<string, Line>;

interface Label extends Line {
  section: Section;
}

function linesOf(file: MenuFile): Line[] {
  let isHelpText = false;
  return file.text.split('\n').flatMap((text, index) => {
    const words = wordsOf(text);
    const keywordLength = words[0]?.toLowerCase() === 'menu' ? 2 : 1;
    const keyword = words.splice(0, keywordLength).join(' ').toLowerCase();
    if (keyword === 'text' || keyword === 'endtext') isHelpText = keyword === 'text';
    return isHelpText ? [] : [{ keyword, words, location: menuLocation(file, index + 1) }];
  });
}

/** Whether the label hands over to another menu or loader, and not to a Linux kernel. */
function startsOtherProgram(keyword: string | undefined, file: string): boolean {
  return keyword === 'config' || (keyword !== 'linux' && OTHER_PROGRAM.test(file));
}

function argumentsOf(section: Section, append: Line | undefined): string[] {
  const afterKernel = section.get('kernel')?.words.slice(1) ?? [];
  const initrd = section.get('initrd')?.words[0];
  const args = [...afterKernel, ...(append?.words ?? []), ...(initrd ? [`initrd=${initrd}`] : [])];
  // "APPEND -" means no arguments.
  return args.filter((arg) => arg !== '-');
}

/** PXELINUX loads only the files of the first initrd= argument. */
function initrdsIn(args: string[]): string[] {
  const names = args.find((arg) => arg.startsWith('initrd='))?.slice('initrd='.length) ?? '';
  return maskBrokenLogins(names, /,/).split(',').filter(Boolean);
}

function entryOf({ words: [label = ''], location, section }: Label, globals: Section): MenuEntry {
  const kernelLine = section.get('kernel');
  const append = section.get('append') ?? globals.get('append');
  const kernel = kernelLine?.words[0] ?? label;
  const entry = { label, location: (append ?? kernelLine)?.location ?? location, initrds: [], args: [] };
  if (section.has('localboot') || /chain\.c32$/i.test(kernel)) return entry;
  if (startsOtherProgram(kernelLine?.keyword, kernel))
    return { ...entry, unresolved: `a jump to ${shownUrl(kernel)}` };
  const args = argumentsOf(section, append);
  return { ...entry, kernel, args, initrds: initrdsIn(args) };
}

interface Config {
  globals: Section;
  labels: Label[];
  unresolved: Menu['unresolved'];
}

/** Reads a file together with the files that it includes. */
async function readConfig(first: MenuFile, read: ReadMenu): Promise<Config> {
  const { globals, labels, unresolved }: Config = { globals: new Map(), labels: [], unresolved: [] };
  let filesRead = 1;
  const include = async ({ words: [name = ''], location }: Line): Promise<void> => {
    const file = filesRead++ < MAX_MENU_FILES ? await read(name) : undefined;
    if (file) await addFile(file);
    else unresolved.push({ what: `the included file ${shownUrl(name)}`, location });
  };
  const addFile = async (file: MenuFile): Promise<void> => {
    for (const line of linesOf(file)) {
      const { keyword } = line;
      const section = labels.at(-1)?.section ?? globals;
      if (keyword === 'label') labels.push({ ...line, section: new Map() });
      else if (GLOBAL_KEYWORDS.includes(keyword)) globals.set(keyword, line);
      else if (keyword === 'include' || keyword === 'menu include') await include(line);
      else section.set(KERNEL_KEYWORDS.includes(keyword) ? 'kernel' : keyword, line);
    }
  };
  await addFile(first);
  return { globals, labels, unresolved };
}

export async function parsePxelinux(file: MenuFile, read: ReadMenu): Promise<Menu> {
  const { globals, labels, unresolved } = await readConfig(file, read);
  const entries = limitEntries(labels, unresolved).map((label) => entryOf(label, globals));
  const valueOf = (keyword: string): string => globals.get(keyword)?.words[0] ?? '';
  const showsMenu = globals.has('ui') || MENU_MODULE.test(valueOf('default'));
  const offersChoice = showsMenu || Number(valueOf('prompt')) > 0 || !globals.has('default');

  const command = globals.get(offersChoice && valueOf('ontimeout') ? 'ontimeout' : 'default');
  const [name = '', ...extraArgs] = command?.words ?? [];
  let automatic = entries.find(({ label }) => label === name);
  if (automatic) {
    automatic.args = [...automatic.args, ...extraArgs];
  } else if (showsMenu) {
    const marked = labels.findIndex(({ section }) => section.has('menu default'));
    automatic = entries[Math.max(0, marked)];
  } else if (command && name) {
    // A name that is not a label is the file name of a kernel.
    automatic = entryOf({ ...command, section: new Map([['kernel', command]]) }, globals);
    entries.push(automatic);
  }
  return { entries, automatic, offersChoice, unresolved };
}
