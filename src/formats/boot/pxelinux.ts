// A PXELINUX menu, as ldlinux and menu.c32 read it.
import type { Location } from '../../util/location.js';
import { shownUrl } from '../../util/urls.js';
import {
  firstEntries,
  maskBrokenLogins,
  MAX_MENU_FILES,
  placeIn,
  wordsOf,
  type Menu,
  type MenuEntry,
  type MenuFile,
  type ReadMenu,
} from './menu.js';

const KERNEL_KEYWORDS = ['kernel', 'linux', 'com32', 'pxe', 'boot', 'config'];
const MENU_MODULE = /menu\.c32$/i;
const OTHER_PROGRAM = /\.(c32|0)$/i;

interface Line {
  keyword: string;
  words: string[];
  location: Location;
}

/** The lines under one LABEL, or before the first. A later line replaces an earlier one. */
type Section = Map<string, Line>;

function linesOf(file: MenuFile): Line[] {
  let isHelpText = false;
  return file.text.split('\n').flatMap((text, index) => {
    const words = wordsOf(text);
    const keyword = words
      .splice(0, words[0]?.toLowerCase() === 'menu' ? 2 : 1)
      .join(' ')
      .toLowerCase();
    if (keyword === 'text' || keyword === 'endtext') isHelpText = keyword === 'text';
    return isHelpText ? [] : [{ keyword, words, location: placeIn(file, index + 1) }];
  });
}

function entryOf(label: Line, own: Section, sharedAppend?: Line): MenuEntry {
  const name = label.words[0] ?? '';
  const [program, append = sharedAppend] = [own.get('kernel'), own.get('append')];
  const [kernel = name, ...afterKernel] = program?.words ?? [];
  const entry = { label: name, location: (append ?? program ?? label).location, initrds: [], args: [] };
  if (own.has('localboot') || /chain\.c32$/i.test(kernel)) return entry;
  if (program?.keyword === 'config' || (program?.keyword !== 'linux' && OTHER_PROGRAM.test(kernel)))
    return { ...entry, unresolved: `the step to ${shownUrl(kernel)}` };
  const initrd = own.get('initrd')?.words[0];
  const args = [...afterKernel, ...(append?.words ?? []), ...(initrd ? [`initrd=${initrd}`] : [])];
  // Only the first is loaded.
  const initrds = args.find((arg) => arg.startsWith('initrd='))?.slice('initrd='.length) ?? '';
  return {
    ...entry,
    kernel,
    args: args.filter((arg) => arg !== '-'),
    initrds: maskBrokenLogins(initrds, /,/).split(',').filter(Boolean),
  };
}

export async function parsePxelinux(first: MenuFile, read: ReadMenu): Promise<Menu> {
  const menu: Menu = { entries: [], offersChoice: false, unresolved: [] };
  const settings: Section = new Map();
  const labels: (Line & { own: Section })[] = [];
  let files = 1;
  const take = async (file: MenuFile): Promise<void> => {
    for (const line of linesOf(file)) {
      const { keyword, words, location } = line;
      if (keyword === 'label') labels.push({ ...line, own: new Map() });
      else if (['default', 'ui', 'prompt', 'ontimeout'].includes(keyword)) settings.set(keyword, line);
      else if (keyword === 'include' || keyword === 'menu include') {
        const included = files++ < MAX_MENU_FILES ? await read(words[0] ?? '') : undefined;
        if (included) await take(included);
        else menu.unresolved.push({ what: `the included file ${shownUrl(words[0] ?? '')}`, location });
      } else
        (labels.at(-1)?.own ?? settings).set(KERNEL_KEYWORDS.includes(keyword) ? 'kernel' : keyword, line);
    }
  };
  await take(first);

  menu.entries = firstEntries(labels, menu.unresolved).map((label) =>
    entryOf(label, label.own, settings.get('append')),
  );
  const valueOf = (keyword: string): string => settings.get(keyword)?.words[0] ?? '';
  const showsMenu = settings.has('ui') || MENU_MODULE.test(valueOf('default'));
  menu.offersChoice = showsMenu || Number(valueOf('prompt')) > 0 || !settings.has('default');
  const command =
    menu.offersChoice && valueOf('ontimeout') ? settings.get('ontimeout') : settings.get('default');
  const [name = '', ...extra] = command?.words ?? [];
  menu.automatic = menu.entries.find(({ label }) => label === name);
  if (menu.automatic) menu.automatic.args = [...menu.automatic.args, ...extra];
  else if (showsMenu)
    menu.automatic =
      menu.entries[
        Math.max(
          0,
          labels.findIndex(({ own }) => own.has('menu default')),
        )
      ];
  else if (command && name) {
    // What is no label is a kernel.
    menu.automatic = entryOf(command, new Map([['kernel', command]]), settings.get('append'));
    menu.entries.push(menu.automatic);
  }
  return menu;
}
