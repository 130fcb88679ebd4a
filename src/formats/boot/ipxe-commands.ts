// What each iPXE command does, as far as it decides which kernel starts.
import type { Location } from '../../util/location.js';
import { unknownVariableIn, type MenuEntry, type Variables } from './menu.js';

const OPTION_WITH_VALUE = /^(-[ntdkm]|--(name|timeout|default|key|menu))$/;
/** Settings that the machine or DHCP may fill. Any other setting is unset until a script sets it. */
const MACHINE_SETTING =
  /\$\{([^}]*[/.]|\d|uuid|serial|asset|manufacturer|product|platform|buildarch|hostname|domain|ip|dns|gateway|netmask|filename|next-server|root-path|user-class)/;

/** The state of iPXE on one path through the scripts. Each item of a menu starts a new branch. */
export interface Branch {
  variables: Variables;
  /** What has been loaded so far. */
  entry: Omit<MenuEntry, 'location'> & { location?: Location };
  menuItems: string[];
  /** The last item that was added with `--default`. */
  defaultItem?: string;
  /** The machine takes this branch when nobody is at the console. */
  isAutomatic: boolean;
}

/** What the interpreter must do after a command. `exit` leaves the script, and `stop` ends the branch. */
export type Action =
  | { kind: 'succeed' | 'fail' | 'exit' | 'stop' | 'boot' }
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
  if (unknownVariableIn([name]) || !URL.canParse(name, location.file)) return name;
  return new URL(name, location.file).href;
}

function updateEntry(branch: Branch, fields: Partial<Branch['entry']>): Action {
  branch.entry = { ...branch.entry, ...fields };
  return SUCCEED;
}

const selectKernel: Command = (args, branch) =>
  updateEntry(branch, { kernel: urlOf(args), args: args.rest, location: args.location });

const addInitrd: Command = (args, branch) =>
  updateEntry(branch, { initrds: [...branch.entry.initrds, urlOf(args)] });

/** A file with arguments is a kernel. A file without them is a script, unless it is the loaded kernel. */
const boot: Command = (args, branch) => {
  if (args.rest.length > 0) selectKernel(args, branch);
  else if (args.first && !branch.entry.kernel?.endsWith(args.first))
    return { kind: 'chain', url: urlOf(args) };
  return { kind: 'boot' };
};

const setVariable: Command = ({ first, rest }, { variables }) => {
  const nameWithoutType = first.replace(/:.*/, '');
  variables.set(nameWithoutType, rest.join(' '));
  return SUCCEED;
};

const isSet: Command = ({ first, rest }) => {
  const unknown = unknownVariableIn([first, ...rest]);
  if (unknown && MACHINE_SETTING.test(first)) return { kind: 'unresolved', what: unknown };
  return succeedIf(first !== '' && !unknown);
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
  { names: ['imgargs'], run: ({ rest, location }, branch) => updateEntry(branch, { args: rest, location }) },
  {
    names: ['imgfree'],
    run: (_, branch) => updateEntry(branch, { kernel: undefined, initrds: [], args: [] }),
  },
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
  if (!command) return { kind: 'unresolved', what: `the command ${name}` };
  return command.run(parseArguments(words, location, command.flags), branch);
}
