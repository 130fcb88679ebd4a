// Turns a dhcpd.conf's statements into its scopes and declarations.
import { isIPv4 } from 'node:net';
import type { Range } from '../../../util/addresses.js';
import type { ReadIncluded } from '../../site-files.js';
import { hexBytes, inOrder, macOf, MAX_DEPTH, MAX_FILES, networkOf, tooDeep } from '../server-files.js';
import { expressionOf } from './expressions.js';
import { doubtsOn, hostsIn, OPTION_CODES, PARAMETERS, secretsInStatement, settingIn } from './settings.js';
import { checkEnding, dhcpdError, statementsIn, wordOf, type Statement } from './syntax.js';
import type {
  AddressPool,
  Class,
  Declarations,
  DhcpdScope,
  HostDeclaration,
  SharedNetwork,
  Step,
} from './types.js';

/** Where a statement stands. */
interface Place {
  all: Declarations;
  codes: Map<string, number>;
  files: { read: ReadIncluded; count: number };
  depth: number;
  scope: DhcpdScope;
  network?: SharedNetwork;
  subnet?: Range;
  pool?: AddressPool;
  host?: HostDeclaration;
  inClass?: Class;
}

function enter({ block = [] }: Statement, place: Place, changes: Partial<Place> = {}): void {
  readAll(block, { ...place, ...changes });
}

const within = (parent: DhcpdScope): DhcpdScope => ({ parent, steps: [] });

function nameIn({ keyword, args, location }: Statement): string {
  if (args[0] && args.length === 1) return args[0].text;
  throw dhcpdError(location, `${keyword} takes one name`);
}

function required<T>(declaration: T | undefined, kind: string, { keyword, location }: Statement): T {
  if (declaration) return declaration;
  throw dhcpdError(location, `${keyword} belongs inside a ${kind}`);
}

function newNetwork({ all, scope }: Place): SharedNetwork {
  const network = { scope: within(scope), subnets: [], pools: [] };
  all.networks.push(network);
  return network;
}

function newPool(network: SharedNetwork): AddressPool {
  const pool = { scope: within(network.scope), allow: [], deny: [] };
  network.pools.push(pool);
  return pool;
}

function subnet(statement: Statement, place: Place): void {
  const { args, location } = statement;
  const [address = '', word, netmask = ''] = args.map(wordOf);
  const isWellFormed = args.length === 3 && word === 'netmask' && isIPv4(address) && isIPv4(netmask);
  const range = isWellFormed ? networkOf(address, netmask) : undefined;
  if (!range) throw dhcpdError(location, 'this should read "subnet ADDRESS netmask MASK"');
  if (range.first !== address) throw dhcpdError(location, `with this netmask, the subnet is ${range.first}`);
  if (place.subnet) throw dhcpdError(location, 'this subnet is inside another, whose } may be missing');
  const network = place.network ?? newNetwork(place);
  const scope = place.network ? within(place.scope) : network.scope;
  network.subnets.push({ range, netmask: { words: [netmask], location }, scope });
  enter(statement, place, { network, scope, subnet: range });
}

function range(statement: Statement, place: Place): void {
  const { args, location } = statement;
  const network = required(place.network, 'subnet', statement);
  const [one = '', other = one, ...rest] = args.map(wordOf).filter((word) => word !== 'dynamic-bootp');
  if (rest.length > 0 || !isIPv4(one) || !isIPv4(other)) {
    throw dhcpdError(location, 'this should read "range FIRST LAST;"');
  }
  if (!place.pool) required(place.subnet, 'subnet', statement);
  const subnets = place.subnet ? [place.subnet] : network.subnets.map((each) => each.range);
  if (!subnets.some((each) => each.contains(one) && each.contains(other))) {
    throw dhcpdError(location, 'the range is not inside its subnet');
  }
  const dynamic = { ...inOrder(one, other), location };
  place.all.dynamicRanges.push(dynamic);
  (place.pool ?? newPool(network)).range ??= dynamic;
}

function branch(statement: Statement, place: Place): void {
  const { keyword, args, location } = statement;
  if (keyword === 'if') place.scope.steps.push({ branches: [] });
  const step = place.scope.steps.at(-1);
  if (!step || !('branches' in step)) throw dhcpdError(location, `this ${keyword} follows no if`);
  const condition = keyword === 'else' ? args.slice(1) : args;
  const test = keyword === 'else' && args.length === 0 ? undefined : expressionOf(condition, place.codes);
  const steps: Step[] = [];
  step.branches.push({ test, steps, location });
  enter(statement, place, { scope: { steps } });
}

function match(statement: Statement, place: Place): void {
  const inClass = required(place.inClass, 'class', statement);
  const [first, ...rest] = statement.args;
  if (wordOf(first) === 'if') inClass.test = expressionOf(rest, place.codes);
  else {
    inClass.spawns = statement.keyword === 'spawn';
    inClass.key = expressionOf(inClass.spawns ? rest : statement.args, place.codes);
  }
}

const DECLARATIONS: Record<string, (statement: Statement, place: Place) => void> = {
  subnet,
  range,
  match,
  spawn: match,
  if: branch,
  elsif: branch,
  else: branch,
  group: (statement, place) => enter(statement, place, { scope: within(place.scope) }),
  'shared-network'(statement, place) {
    const network = newNetwork(place);
    enter(statement, place, { network, scope: network.scope });
  },
  pool(statement, place) {
    const pool = newPool(required(place.network, 'subnet', statement));
    enter(statement, place, { pool, scope: pool.scope });
    if (!pool.range) throw dhcpdError(statement.location, 'this pool has no range');
  },
  host(statement, place) {
    const { location } = statement;
    const host = { label: nameIn(statement), scope: within(place.scope), location };
    if (place.host) throw dhcpdError(location, 'this host is inside another, whose } may be missing');
    const earlier = place.all.hosts.get(host.label)?.location;
    if (earlier) throw dhcpdError(location, `the host at ${earlier.file}:${earlier.line} has the same name`);
    place.all.hosts.set(host.label, host);
    enter(statement, place, { host, scope: host.scope, pool: undefined });
  },
  hardware(statement, { host }) {
    const [type, address = '', ...rest] = statement.args.map(wordOf);
    const bytes = rest.length === 0 ? hexBytes(address) : undefined;
    if (!bytes)
      throw dhcpdError(statement.location, 'this should read "hardware ethernet 52:54:00:12:34:56;"');
    const mac = type === 'ethernet' ? macOf(bytes) : undefined;
    Object.assign(
      required(host, 'host', statement),
      { mac },
      type === 'ethernet' && !mac && { badMac: address },
    );
  },
  'fixed-address'(statement, place) {
    const { args, location } = statement;
    const host = required(place.host, 'host', statement);
    if (host.fixed) throw dhcpdError(location, 'a host takes one fixed-address');
    host.fixed = { words: hostsIn(args, location), location };
  },
  class(statement, place) {
    const name = nameIn(statement);
    const fresh = { scope: within(place.scope), subclasses: new Map(), location: statement.location };
    const inClass: Class = place.all.classes.get(name) ?? fresh;
    place.all.classes.set(name, inClass);
    enter(statement, place, { inClass, scope: inClass.scope, pool: undefined });
  },
  subclass(statement, place) {
    const [name, value] = statement.args;
    const parent = place.all.classes.get(name?.text ?? '');
    const bytes = value?.quoted ? value.text : hexBytes(wordOf(value));
    if (!parent || bytes === undefined)
      throw dhcpdError(statement.location, 'this needs a declared class and a value');
    const scope = within(parent.scope);
    parent.subclasses.set(bytes, scope);
    enter(statement, place, { scope, pool: undefined });
  },
  include(statement, place) {
    const { location } = statement;
    const path = nameIn(statement);
    if (++place.files.count > MAX_FILES) throw tooDeep(location);
    const files = place.files.read(path, location);
    if (!files) place.all.unresolved.push({ what: `${path}, which could not be read`, location });
    for (const { file, text } of files ?? []) readAll(statementsIn(text, file), place);
  },
};

function read(statement: Statement, place: Place): void {
  const { keyword, args, location } = statement;
  checkEnding(statement);
  if (Object.hasOwn(DECLARATIONS, keyword)) DECLARATIONS[keyword]?.(statement, place);
  else if (place.pool && (keyword === 'allow' || keyword === 'deny')) {
    place.pool[keyword].push(args.map((token) => wordOf(token).replace('-', ' ') || token.text).join(' '));
  } else if (place.host && (keyword === 'host-identifier' || wordOf(args[0]) === 'dhcp-client-identifier')) {
    place.host.identifier = location;
  } else if (PARAMETERS.includes(keyword)) {
    const [key, setting] = settingIn(statement, place.codes) ?? [];
    if (key && setting) place.scope.steps.push({ key, setting });
  } else {
    for (const secret of secretsInStatement(statement)) place.all.secrets.push(secret);
    place.all.unresolved.push(...doubtsOn(statement, Object.keys(DECLARATIONS)));
  }
}

function readAll(statements: Statement[], place: Place): void {
  const inner = { ...place, depth: place.depth + 1 };
  for (const statement of statements) {
    if (inner.depth > MAX_DEPTH) throw tooDeep(statement.location);
    read(statement, inner);
  }
}

export function declarationsIn(text: string, file: string, readIncluded: ReadIncluded): Declarations {
  const all: Declarations = {
    networks: [],
    hosts: new Map(),
    classes: new Map(),
    dynamicRanges: [],
    unresolved: [],
    secrets: [],
  };
  const files = { read: readIncluded, count: 0 };
  readAll(statementsIn(text, file), {
    all,
    codes: new Map(OPTION_CODES),
    files,
    depth: 0,
    scope: { steps: [] },
  });
  return all;
}
