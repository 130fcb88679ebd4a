// What the menus of PXELINUX, GRUB and iPXE have in common.
import type { Location } from '../../util/location.js';
import { BROKEN_LOGIN, replaceLogins } from '../../util/urls.js';
import type { Unresolved } from '../site-files.js';

export const MAX_MENU_BYTES = 128 * 1024;
/** The limit on the files that one menu includes or chains to. */
export const MAX_MENU_FILES = 16;
const MAX_ENTRIES = 256;
const MAX_WORD_LENGTH = 8192;
const VARIABLE = /\$\{([^${}]*)\}/g;

export interface MenuFile {
  url: string;
  text: string;
}

/** Fetches a file by the name that a menu gives it. Undefined when the loader would not get it. */
export type ReadMenu = (name: string) => Promise<MenuFile | undefined>;

export interface MenuEntry {
  label: string;
  /** The line with the kernel's arguments. */
  location: Location;
  /** Absent when the entry starts no kernel, as for the local disk. */
  kernel?: string;
  initrds: string[];
  args: string[];
  /** Why we cannot tell what the entry starts, such as 'a condition'. */
  unresolved?: string;
  /** A command on the way that may change what the entry starts. */
  unknownCommand?: string;
  fault?: MenuFault;
  /** An initrd= that names none of the loaded images. Only UEFI reads it. */
  unknownInitrd?: string;
}

/** A mistake that keeps the loader from starting a kernel as the menu means it to. */
export interface MenuFault {
  /** A clause that quotes no argument, since a URL may hold a token. */
  what: string;
  fix: string;
  location: Location;
  /** Why some builds of the loader may boot anyway. */
  uncertainty?: string;
}

export interface Menu {
  entries: MenuEntry[];
  /** The entry that starts when nobody is at the console. */
  automatic?: MenuEntry;
  offersChoice: boolean;
  /** The parts that could not be evaluated. They might add or replace entries. */
  unresolved: Unresolved[];
  /** Why no entry starts. */
  fault?: MenuFault;
  /** The PXELINUX module that shows the menu, and the directories of PATH. */
  module?: { name: string; directories: string[]; isNeeded: boolean };
}

export type Variables = Map<string, string>;

export function menuLocation({ url }: MenuFile, line: number): Location {
  return { file: url, line, path: `line ${line}` };
}

/** Keeps the first MAX_ENTRIES entries, and notes in `unresolved` that there are more. */
export function limitEntries<T extends { location: Location }>(all: T[], unresolved: Unresolved[]): T[] {
  const firstDropped = all[MAX_ENTRIES];
  if (firstDropped)
    unresolved.push({ what: `more than ${MAX_ENTRIES} entries`, location: firstDropped.location });
  return all.slice(0, MAX_ENTRIES);
}

/** A menu with several systems is made for a person. With one, a wait of a second or so is not meant for a choice. */
export function leavesTimeToChoose(seconds: number, entries: MenuEntry[]): boolean {
  return seconds >= 2 || (seconds > 0 && hasSeveralSystems(entries));
}

export function hasSeveralSystems(entries: MenuEntry[]): boolean {
  return entries.filter(({ initrds, unresolved, fault }) => initrds[0] ?? unresolved ?? fault).length > 1;
}

/** Masks each URL login that the loader would split, since its pieces would be shown as a server or file name. */
export function maskBrokenLogins(text: string, breaks = /[/?#\\\s]/): string {
  return replaceLogins(text, (login) => (breaks.test(login.replace(VARIABLE, '')) ? BROKEN_LOGIN : login));
}

export function wordsOf(text: string): string[] {
  return maskBrokenLogins(text).split(/\s+/).filter(Boolean);
}

/** A variable stays as `${name}` if its value is unknown, or if the word would get too long. */
export function expandVariables(word: string, variables: Variables): string {
  let length = word.length;
  return word.replace(VARIABLE, (written, name: string) => {
    const value = variables.get(name) ?? written;
    length += value.length;
    return length > MAX_WORD_LENGTH ? written : value;
  });
}

/** A variable that nothing sets is empty. `own` matches those that the loader or the machine may set. */
export function withoutUnsetVariables(word: string, variables: Variables, own: RegExp): string {
  return word.replace(VARIABLE, (written, name: string) =>
    own.test(name) || variables.has(name.replace(/:.*/, '')) ? written : '',
  );
}

/** Describes the first variable that is left after expansion, for a message. */
export function unknownVariableIn(words: string[]): string | undefined {
  const text = words.join(' ');
  // GRUB reads what follows a `$` in a password as a variable's name, so that name must not be shown.
  const [variable] = replaceLogins(text, () => '').match(VARIABLE) ?? [];
  if (variable) return `the variable ${variable}`;
  return text.match(VARIABLE) ? "a variable in a URL's login" : undefined;
}
