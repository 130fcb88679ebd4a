// What the menus of PXELINUX, GRUB and iPXE have in common.
import type { Location } from '../../util/location.js';
import { BROKEN_LOGIN, replaceLogins } from '../../util/urls.js';
import type { Unresolved } from '../site-files.js';

export const MAX_MENU_BYTES = 128 * 1024;
/** Includes and chains, for one menu. */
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
  /** What keeps us from knowing what it starts. */
  unresolved?: string;
}

export interface Menu {
  entries: MenuEntry[];
  /** What starts when nobody is at the console. */
  automatic?: MenuEntry;
  offersChoice: boolean;
  /** What might add entries, or replace them. */
  unresolved: Unresolved[];
}

export type Variables = Map<string, string>;

export function placeIn({ url }: MenuFile, line: number): Location {
  return { file: url, line, path: `line ${line}` };
}

/** The entries that are read. The rest are noted as unresolved. */
export function firstEntries<T extends { location: Location }>(all: T[], unresolved: Unresolved[]): T[] {
  const over = all[MAX_ENTRIES];
  if (over) unresolved.push({ what: `more than ${MAX_ENTRIES} entries`, location: over.location });
  return all.slice(0, MAX_ENTRIES);
}

/** Masks each login that the loader would cut into pieces, since those would be shown as a server or a file. */
export function maskBrokenLogins(text: string, breaks = /[/?#\\\s]/): string {
  return replaceLogins(text, (login) => (breaks.test(login.replace(VARIABLE, '')) ? BROKEN_LOGIN : login));
}

export function wordsOf(text: string): string[] {
  return maskBrokenLogins(text).split(/\s+/).filter(Boolean);
}

/** A variable with no known value stays, as `${name}`. So does one that would grow without bound. */
export function expand(word: string, variables: Variables): string {
  let length = word.length;
  return word.replace(VARIABLE, (written, name: string) => {
    const value = variables.get(name) ?? written;
    length += value.length;
    return length > MAX_WORD_LENGTH ? written : value;
  });
}

export function unknownIn(words: string[]): string | undefined {
  const text = words.join(' ');
  // GRUB takes the end of a password with a `$` for a variable's name.
  const [variable] = replaceLogins(text, () => '').match(VARIABLE) ?? [];
  if (variable) return `the variable ${variable}`;
  return text.match(VARIABLE) ? "a variable in a URL's login" : undefined;
}
