// What each iPXE command does, as far as it decides which kernel starts.
import type { Location } from '../../util/location.js';
import { unknownVariableIn, type MenuEntry, type Variables } from './menu.js';

const OPTION_WITH_VALUE = /^(-[ntdkm]|--(name|timeout|default|key|menu))$/;
/** Settings that the machine or DHCP may fill. Any other setting is unset until a script sets it. */
export const MACHINE_SETTING =
  /^(.*[/.]|\d|uuid|(board-)?serial|asset|manufacturer|product|platform|buildarch|version|hostname|domain|ip|dns|gateway|netmask|filename|(next|dhcp)-server|root-path|(user|vendor)-class|hwaddr|sysmac|mtu|ntp|syslog|cwd?uri|unixtime|bus|chip|cpu|memsize|ifname|errno|username|password)/;
/** The commands of iPXE that are not evaluated here. Any other word is a mistake, and fails. */
const OTHER_COMMAND =
  /^(autoboot|cert\w+|config|cpuid|fc\w+|fdt|form|gdbstub|help|i[bpw](stat|list)|ifclose|iflinkwait|img(decrypt|extract|mem|set|trust|verify)|inc|login|lotest|\w+sum|nslookup|nstat|params?|pciscan|ping|present|profstat|pxebs|read|san(un)?hook|shim|st(art|op)pxe|time|usbscan|vcreate|vdestroy)$/;

/** The state of iPXE on one path through the scripts. Each item of a menu starts a new branch. */
export interface Branch {
  variables: Variables;
  /** What has been loaded so far. */
  entry: Omit<MenuEntry, 'location'> & { location?: Location };
  /** The URL of each loaded image, by its name. */
  images: Map<string, string>;
  menuItems: string[];
  /** The last item that was added with `--default`. */
  defaultItem?: string;
  /** The machine takes this branch when nobody is at the console. */
  isAutomatic: boolean;
}

/** What the interpreter must do after a command. `exit` leaves the script, and `stop` ends the branch. */
export type Action =
  | { kind: 'succeed' | 'exit' | 'stop' | 'boot' }
  | { kind: 'fail'; why?: string }
  | { kind: 'chain'; url: string }
  | { kind: 'goto'; label: string }
  | { kind: 'choose'; variable: string; defaultItem?: string }
  | { kind: 'unresolved'; what: string };

interface Arguments {
  options: Map<string, string>;
  /** The first word after the options, or ''. */
  first: string;
  rest: string[];
  location: Location;
}

type Command = (args: Arguments, branch: Branch) => Action;

const SUCCEED: Action = { kind: 'succeed' };

function succeedIf(condition: boolean): Action {
  return { kind: condition ? 'succeed' : 'fail' };
}

/** A file's name is relative to the script that names it. */
function urlOf({ first: name, location }: Arguments): string {
  if (unknownVariableIn([name.replace(/\?.*/, '')]) || !URL.canParse(name, location.file)) return name;
  return new URL(name, location.file).href;
}

function updateEntry(branch: Branch, fields: Partial<Branch['entry']>): Action {
  branch.entry = { ...branch.entry, ...fields };
  return SUCCEED;
}

/** Returns the image's URL. Its name is that of the file, unless --name gives another. */
function loadImage(args: Arguments, { images }: Branch): string {
  const url = images.get(args.first) ?? urlOf(args);
  images.set(
    args.options.get('--name') ?? args.options.get('-n') ?? url.replace(/\?.*/, '').replace(/.*\//, ''),
    url,
  );
  return url;
}

const selectKernel: Command = (args, branch) => {
  const kernel = loadImage(args, branch);
  const keepsArguments = kernel === branch.entry.kernel && args.rest.length === 0;
  const initrds = branch.entry.initrds.filter((url) => url !== kernel);
  return updateEntry(
    branch,
    keepsArguments ? {} : { kernel, initrds, args: args.rest, location: args.location },
  );
};

const addInitrd: Command = (args, branch) => {
  const url = loadImage(args, branch);
  // The second word of an initrd line is a name, such as initrd.img. Arguments make the image a kernel.
  if (args.rest.some((word) => word.startsWith('coreos.'))) return selectKernel(args, branch);
  return updateEntry(branch, { initrds: [...branch.entry.initrds, url] });
};

const setArguments: Command = (args, branch) =>
  branch.images.has(args.first)
    ? selectKernel(args, branch)
    : { kind: 'fail', why: 'imgargs names no loaded image' };

const freeImages: Command = ({ first, rest }, branch) => {
  const names = first ? [first, ...rest] : [...branch.images.keys()];
  const freed = names.map((name) => branch.images.get(name));
  for (const name of names) branch.images.delete(name);
  const { kernel, initrds } = branch.entry;
  return updateEntry(branch, {
    kernel: freed.includes(kernel) ? undefined : kernel,
    initrds: first ? initrds.filter((url) => !freed.includes(url)) : [],
  });
};

/** A file with arguments is a kernel. A file without them is a script, unless it is loaded already. */
const boot: Command = (args, branch) => {
  const isLoaded = branch.images.has(args.first) || urlOf(args) === branch.entry.kernel;
  if (args.first && args.rest.length === 0 && !isLoaded) return { kind: 'chain', url: urlOf(args) };
  if (args.first) selectKernel(args, branch);
  return branch.entry.kernel ? { kind: 'boot' } : { kind: 'fail', why: 'boot has no kernel to start' };
};

const setVariable: Command = ({ first, rest }, { variables }) => {
  const nameWithoutType = first.replace(/:.*/, '');
  variables.set(nameWithoutType, rest.join(' '));
  return SUCCEED;
};

const isSet: Command = ({ first, rest }) => {
  const unknown = unknownVariableIn([first, ...rest]);
  return unknown ? { kind: 'unresolved', what: unknown } : succeedIf(first !== '');
};

const isEqual: Command = ({ first, rest }) => {
  const unknown = unknownVariableIn([first, ...rest]);
  return unknown ? { kind: 'unresolved', what: unknown } : succeedIf(first === (rest[0] ?? ''));
};

const goTo: Command = ({ first: label }) =>
  unknownVariableIn([label]) ? { kind: 'unresolved', what: `goto ${label}` } : { kind: 'goto', label };

const startMenu: Command = (_, branch) => {
  branch.menuItems = [];
  branch.defaultItem = undefined;
  return SUCCEED;
};

const addMenuItem: Command = ({ options, first }, branch) => {
  // A gap or an item without a label cannot be chosen.
  if (options.has('--gap') || options.has('-g') || first === '') return SUCCEED;
  branch.menuItems.push(first);
  if (options.has('--default') || options.has('-d')) branch.defaultItem = first;
  return SUCCEED;
};

const choose: Command = ({ options, first }, branch) => ({
  kind: 'choose',
  variable: first,
  defaultItem: options.get('--default') ?? options.get('-d') ?? branch.defaultItem,
});

/** Assumes that nobody presses a key before a timeout. */
const prompt: Command = ({ options }) => succeedIf(!options.has('--timeout') && !options.has('-t'));

/** `flags` are options that take no value here, although they do in other commands. */
const COMMANDS: { names: string[]; run: Command; flags?: string[] }[] = [
  { names: ['kernel', 'imgselect', 'imgload'], run: selectKernel },
  { names: ['initrd', 'module', 'imgfetch'], run: addInitrd },
  { names: ['imgargs'], run: setArguments },
  { names: ['imgfree'], run: freeImages },
  { names: ['boot', 'chain', 'imgexec'], run: boot },
  { names: ['set', 'clear'], run: setVariable },
  { names: ['isset'], run: isSet },
  { names: ['iseq'], run: isEqual },
  { names: ['goto'], run: goTo },
  { names: ['menu'], run: startMenu },
  { names: ['item'], run: addMenuItem, flags: ['--default', '-d'] },
  { names: ['choose'], run: choose, flags: ['-k'] },
  { names: ['prompt'], run: prompt },
  { names: ['exit'], run: () => ({ kind: 'exit' }) },
  { names: ['shell', 'reboot', 'poweroff', 'sanboot'], run: () => ({ kind: 'stop' }) },
  // These do not affect which kernel starts.
  { names: ['dhcp', 'ifopen', 'ifconf', 'ifstat', 'route', 'ntp', 'sync', 'sleep'], run: () => SUCCEED },
  { names: ['echo', 'show', 'imgstat', 'console', 'colour', 'cpair'], run: () => SUCCEED },
];

function parseArguments(words: string[], location: Location, flags: string[] = []): Arguments {
  const options = new Map<string, string>();
  const remaining = [...words];
  while (remaining[0]?.startsWith('-')) {
    const option = remaining.shift() ?? '';
    const takesValue = OPTION_WITH_VALUE.test(option) && !flags.includes(option);
    const [name = '', value = ''] = takesValue ? [option, remaining.shift()] : option.split('=');
    options.set(name, value);
  }
  const [first = '', ...rest] = remaining;
  return { options, first, rest, location };
}

/** Applies a command to the branch. An empty command, as after a trailing `||`, succeeds. */
export function applyCommand([name, ...words]: string[], branch: Branch, location: Location): Action {
  if (!name) return SUCCEED;
  const command = COMMANDS.find(({ names }) => names.includes(name));
  if (command) return command.run(parseArguments(words, location, command.flags), branch);
  if (OTHER_COMMAND.test(name)) return { kind: 'unresolved', what: `the command ${name}` };
  // A stray line may start with anything, such as a URL with a token.
  return {
    kind: 'fail',
    why: /^\w+$/.test(name) ? `iPXE has no command ${name}` : 'the line is no iPXE command',
  };
}
