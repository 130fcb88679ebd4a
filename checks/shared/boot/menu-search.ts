// What the menu searches of PXELINUX, GRUB and iPXE have in common.
import type { Context } from '../../../src/built-in.js';
import { MAX_MENU_BYTES, type Menu, type MenuFile, type ReadMenu } from '../../../src/formats/boot/menu.js';
import type { Lease } from '../../../src/formats/dhcp/lease.js';
import { toNumber } from '../../../src/util/addresses.js';
import { fetchBootFile, isFileProblem, shownBootUrl, type FailedFetch } from './boot-files.js';
import { noMenuFinding, notFollowed, type PathFinding } from './path-findings.js';

/** A machine that boots from the network. */
export interface BootClient {
  mac: string;
  lease: Lease;
  /** The lease that iPXE gets when it asks DHCP again. */
  ipxeLease?: Lease;
}

export interface FoundMenu {
  menu: Menu;
  url: string;
  /** The URL of a file that the menu names. */
  urlOf(this: void, name: string): string;
  /** The files that the menu includes or chains to, and that could not be fetched. */
  misses: FailedFetch[];
  /** CoreOS is named somewhere in the menu's files. */
  namesCoreOs: boolean;
}

export interface MenuSearch {
  found?: FoundMenu;
  findings: PathFinding[];
  /** The node did not get a loader, so no search began. */
  hasNoLoader?: boolean;
}

/**
 * The names under which PXELINUX and GRUB look for a machine's own menu: its MAC, then its address in hexadecimal,
 * one digit shorter each time. They try the machine's UUID first, but we cannot know that.
 */
export function machineMenuNames({ mac, lease }: BootClient): string[] {
  const hex = lease.address ? toNumber(lease.address.value).toString(16).toUpperCase().padStart(8, '0') : '';
  return [`01-${mac.replaceAll(':', '-')}`, ...Array.from(hex, (_, cut) => hex.slice(0, 8 - cut))];
}

/** Tries the URLs in order, and parses the first menu that the server has. */
export async function findFirstMenu(
  context: Context,
  urls: string[],
  urlOf: FoundMenu['urlOf'],
  parse: (file: MenuFile, read: ReadMenu) => Promise<Menu>,
): Promise<MenuSearch> {
  let misses: FailedFetch[] = [];
  let isTooLarge = false;
  let namesCoreOs = false;
  const read = async (url: string): Promise<MenuFile | undefined> => {
    const { file, miss } = await fetchBootFile(context, url, MAX_MENU_BYTES);
    if (miss) misses.push(miss);
    isTooLarge ||= file?.isWhole === false;
    namesCoreOs ||= /coreos|rhcos|ignition/i.test(file?.bytes.toString() ?? '');
    return file && { url: file.url, text: file.bytes.toString() };
  };
  for (const url of urls) {
    const file = await read(url);
    if (file) {
      misses = [];
      const menu = await parse(file, (name) => read(urlOf(name)));
      return isTooLarge
        ? { findings: [notFollowed(`${shownBootUrl(url)} leads to a file too large for a menu`)] }
        : { found: { menu, url, urlOf, misses, namesCoreOs }, findings: [] };
    }
    if (!misses.every(isFileProblem)) break;
  }
  // Most names are expected to be absent, so any other failure says more.
  const miss = misses.find(({ kind }) => kind !== 'absent') ?? misses[0];
  return { findings: [miss ? noMenuFinding(miss) : notFollowed('the loader asks for no menu')] };
}

/**
 * Adds the finding for a missing second file of the loader. The search goes on without that file, so that waiving
 * the finding hides nothing else. `noMenuUncertainty` says why the loader may find a menu where we found none.
 */
export function completeSearch(
  { found, findings }: MenuSearch,
  secondFileFinding: PathFinding | undefined,
  noMenuUncertainty: string | undefined,
): MenuSearch {
  const ofMenu = findings.map((each) =>
    each.code === 'no-menu' ? { ...each, uncertainty: noMenuUncertainty } : each,
  );
  return { found, findings: secondFileFinding ? [secondFileFinding, ...ofMenu] : ofMenu };
}
