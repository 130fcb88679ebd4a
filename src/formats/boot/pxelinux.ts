// Parses a PXELINUX menu, as ldlinux and menu.c32 read it.
import type { Location } from '../../util/location.js';
import { shownUrl } from '../../util/urls.js';
import {
  hasSeveralSystems,
  leavesTimeToChoose,
  limitEntries,
  maskBrokenLogins,
  MAX_MENU_FILES,
  menuLocation,
  wordsOf,
  type Menu,
  type MenuEntry,
  type MenuFault,
  type MenuFile,
  type ReadMenu,
} from './menu.js';

const KERNEL_KEYWORDS = ['kernel', 'linux', 'com32', 'pxe', 'boot', 'config', 'localboot'];
/** These apply to the whole menu, even when they stand under a LABEL. */
const GLOBAL_KEYWORDS = ['default', 'ui', 'prompt', 'timeout', 'ontimeout'];
const MENU_MODULE = /menu\.c32$|^(vesa)?menu$/i;
const OTHER_PROGRAM = /\.(c32|0)$/i;
/** The start of an argument that an install needs. */
const NEEDED_ARGUMENT = /^(initrd|coreos\.(inst\.(install_dev|ignition_url)|live\.rootfs_url))=/;
const COMMENT_OR_TEXT = /^(#|menu |say$)/;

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

/** PXELINUX skips a line that starts with no keyword, such as the rest of a wrapped APPEND. */
function lostArgument(section: Section, args: string[]): MenuFault | undefined {
  for (const { keyword, words, location } of section.values()) {
    const names = [keyword, ...words].flatMap((word) => NEEDED_ARGUMENT.exec(word)?.[0] ?? []);
    const lost = names.find((name) => !args.some((arg) => arg.startsWith(name)));
    if (lost && !COMMENT_OR_TEXT.test(keyword))
      return {
        what: `PXELINUX skips the line with ${lost}, since it does not start with APPEND`,
        fix: 'Put all the arguments on one APPEND line. A backslash does not continue a line.',
        location,
      };
  }
  return undefined;
}

/** An odd IPAPPEND adds the leased address as a static ip=. NetworkManager then ignores ip=dhcp. */
function appendedAddress(sections: Section[], args: string[]): MenuFault | undefined {
  const [line] = sections.flatMap((section) => section.get('ipappend') ?? section.get('sysappend') ?? []);
  const needsDhcp =
    args.some((arg) => arg.startsWith('coreos.')) && !args.some((arg) => /^(nameserver=|ip=.*:)/.test(arg));
  if (!line || Number(line.words[0]) % 2 !== 1 || !needsDhcp) return undefined;
  const what = 'IPAPPEND adds a static ip=, which leaves the node with no DNS server';
  return { what, fix: 'Use IPAPPEND 2, or add nameserver=.', location: line.location };
}

function isLocalDisk(entry: MenuEntry | undefined): boolean {
  return entry !== undefined && !entry.kernel;
}

function entryOf({ words: [label = ''], location, section }: Label, globals: Section): MenuEntry {
  const kernelLine = section.get('kernel');
  const append = section.get('append') ?? globals.get('append');
  const kernel = kernelLine?.words[0] ?? label;
  const entry = { label, location: (append ?? kernelLine)?.location ?? location, initrds: [], args: [] };
  if (kernelLine?.keyword === 'localboot' || /chain\.c32$/i.test(kernel)) return entry;
  if (startsOtherProgram(kernelLine?.keyword, kernel))
    return { ...entry, unresolved: `a jump to ${shownUrl(kernel)}` };
  const args = argumentsOf(section, append);
  return {
    ...entry,
    kernel,
    args,
    initrds: initrdsIn(args),
    fault: lostArgument(section, args) ?? appendedAddress([section, globals], args),
  };
}

interface Config {
  globals: Section;
  labels: Label[];
  unresolved: Menu['unresolved'];
  directories: string[];
}

/** Reads a file together with the files that it includes. */
async function readConfig(first: MenuFile, read: ReadMenu): Promise<Config> {
  const config: Config = { globals: new Map(), labels: [], unresolved: [], directories: [] };
  const { globals, labels, unresolved, directories } = config;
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
      else if (keyword === 'path') directories.push(...line.words.flatMap((word) => word.split(/:(?!\/\/)/)));
      else if (keyword === 'include' || keyword === 'menu include') await include(line);
      else section.set(KERNEL_KEYWORDS.includes(keyword) ? 'kernel' : keyword, line);
    }
  };
  await addFile(first);
  return config;
}

/** What a DEFAULT or ONTIMEOUT starts. A name that is not a label is the file name of a kernel. */
function startedBy(command: Line | undefined, entries: MenuEntry[], globals: Section): MenuEntry | undefined {
  const [name, ...extraArgs] = command?.words ?? [];
  if (!command || !name) return undefined;
  const labelled = entries.find(({ label }) => label === name);
  labelled?.args.push(...extraArgs);
  if (labelled) return labelled;
  const entry = entryOf({ ...command, section: new Map([['kernel', command]]) }, globals);
  if (entry.kernel && entry.initrds.length === 0)
    entry.fault = {
      what: `${command.keyword.toUpperCase()} names ${shownUrl(name)}, but there is no such LABEL`,
      fix: "Name the LABEL of the node's entry there.",
      location: command.location,
    };
  entries.push(entry);
  return entry;
}

function noDefault(location: Location): MenuFault {
  const what = 'there is no DEFAULT or UI line, so PXELINUX stops at its prompt';
  return { what, fix: "Add a DEFAULT line with the LABEL of the node's entry.", location };
}

interface Start {
  /** What the DEFAULT or ONTIMEOUT line starts. */
  entryFor: (keyword: 'default' | 'ontimeout') => MenuEntry | undefined;
  isShared: boolean;
  hasTime: boolean;
}

/** Without a menu module. The prompt is shown on request, and after a DEFAULT that is missing or fails. */
function startFromPrompt(
  { entryFor, isShared, hasTime }: Start,
  isAsked: boolean,
): Pick<Menu, 'automatic' | 'offersChoice'> {
  const onEnter = entryFor('default');
  const prompts = isAsked || !onEnter || onEnter.fault !== undefined;
  const onTimeout = prompts ? entryFor('ontimeout') : undefined;
  const pressesEnter = hasTime && onEnter?.kernel && !onEnter.fault;
  const automatic = pressesEnter ? onEnter : (onTimeout ?? onEnter);
  // A person types a label only where there is a choice to make.
  return { automatic, offersChoice: prompts && hasTime && (isShared || isLocalDisk(automatic)) };
}

export async function parsePxelinux(file: MenuFile, read: ReadMenu): Promise<Menu> {
  const { globals, labels, unresolved, directories } = await readConfig(file, read);
  const entries = limitEntries(labels, unresolved).map((label) => entryOf(label, globals));
  const valueOf = (keyword: string): string => globals.get(keyword)?.words[0] ?? '';
  const seconds = parseInt(valueOf('timeout')) / 10 || Infinity;
  if (seconds === Infinity) globals.delete('ontimeout');
  const entryFor: Start['entryFor'] = (keyword) => startedBy(globals.get(keyword), entries, globals);
  const isShared = hasSeveralSystems(entries);
  const hasTime = leavesTimeToChoose(seconds, entries);

  const name = valueOf('ui') || MENU_MODULE.exec(valueOf('default'))?.input;
  if (!name) {
    const start = startFromPrompt({ entryFor, isShared, hasTime }, Number(valueOf('prompt')) > 0);
    const isStuck = !start.automatic && !start.offersChoice && unresolved.length === 0;
    return { entries, unresolved, ...start, fault: isStuck ? noDefault(menuLocation(file, 1)) : undefined };
  }
  const marked = labels.findLastIndex(({ section }) => section.has('menu default'));
  const selected = entries.find(({ label }) => label === valueOf('default')) ?? entries[Math.max(0, marked)];
  const onTimeout = entryFor('ontimeout');
  // Without the module PXELINUX shows its prompt, from which ONTIMEOUT still starts.
  const module = { name, directories, isNeeded: isShared || !onTimeout?.initrds[0] };
  return { entries, automatic: onTimeout ?? selected, offersChoice: hasTime, unresolved, module };
}
