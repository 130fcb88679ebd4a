// Turns a dhcpd.conf's statements into its scopes and declarations.
import { isIPv4 } from 'node:net';
import { toNumber, type Range } from '../../../util/addresses.js';
import { lineOf } from '../../../util/location.js';
import type { ReadIncluded } from '../../site-files.js';
import { isInRange, type DynamicRange } from '../lease.js';
import {
  hexBytes,
  orderedRange,
  macOf,
  MAX_DEPTH,
  MAX_FILES,
  networkOf,
  nestingError,
} from '../server-files.js';
import { expressionOf } from './expressions.js';
import {
  checkUnreadStatement,
  hostsIn,
  OPTION_CODES,
  PARAMETERS,
  secretsInStatement,
  settingIn,
  withoutZeros,
  type KnownOptions,
} from './settings.js';
import { POOL_PERMIT } from './keywords.js';
import { checkEnding, dhcpdError, statementsIn, wordOf, type Statement } from './syntax.js';
import type {
  AddressPool,
  ClientClass,
  Declarations,
  DhcpdScope,
  HostDeclaration,
  SharedNetwork,
  Step,
} from './types.js';

/** The declarations around a statement, and what has been read so far. */
interface Surroundings {
  all: Declarations;
  options: KnownOptions;
  files: { read: ReadIncluded; count: number };
  depth: number;
  scope: DhcpdScope;
  network?: SharedNetwork;
  subnet?: Range;
  pool?: AddressPool;
  host?: HostDeclaration;
  inClass?: ClientClass;
}

function readBlock(
  { block = [] }: Statement,
  around: Surroundings,
  changes: Partial<Surroundings> = {},
): void {
  readAll(block, { ...around, ...changes });
}

const childScope = (parent: DhcpdScope): DhcpdScope => ({ parent, steps: [] });

function nameIn({ keyword, args, location }: Statement): string {
  if (args[0] && args.length === 1) return args[0].text;
  throw dhcpdError(location, `${keyword} takes one name`);
}

function required<T>(declaration: T | undefined, kind: string, { keyword, location }: Statement): T {
  if (declaration) return declaration;
  throw dhcpdError(location, `${keyword} belongs inside a ${kind}`);
}

function newNetwork({ all, scope }: Surroundings): SharedNetwork {
  const network = { scope: childScope(scope), subnets: [], pools: [] };
  all.networks.push(network);
  return network;
}

function newPool(network: SharedNetwork): AddressPool {
  const pool = { scope: childScope(network.scope), allow: [], deny: [] };
  network.pools.push(pool);
  return pool;
}

function readSubnet(statement: Statement, around: Surroundings): void {
  const { args, location } = statement;
  const [address = '', word, netmask = ''] = args.map(wordOf);
  const isWellFormed = args.length === 3 && word === 'netmask' && isIPv4(address) && isIPv4(netmask);
  const range = isWellFormed ? networkOf(address, netmask) : undefined;
  if (!range) throw dhcpdError(location, 'this should read "subnet ADDRESS netmask MASK"');
  if (range.first !== address) throw dhcpdError(location, `with this netmask, the subnet is ${range.first}`);
  if (around.subnet) throw dhcpdError(location, 'this subnet is inside another, whose } may be missing');
  const network = around.network ?? newNetwork(around);
  const scope = around.network ? childScope(around.scope) : network.scope;
  network.subnets.push({ range, netmask: { words: [netmask], location }, scope });
  readBlock(statement, around, { network, scope, subnet: range });
}

function readRange(statement: Statement, around: Surroundings): void {
  const { args, location } = statement;
  const network = required(around.network, 'subnet', statement);
  const [one = '', other = one, ...rest] = args
    .map((token) => withoutZeros(wordOf(token)))
    .filter((word) => word !== 'dynamic-bootp');
  if (rest.length > 0 || !isIPv4(one) || !isIPv4(other)) {
    throw dhcpdError(location, 'this should read "range FIRST LAST;"');
  }
  if (!around.pool) required(around.subnet, 'subnet', statement);
  const subnets = around.subnet ? [around.subnet] : network.subnets.map((each) => each.range);
  if (!subnets.some((each) => each.contains(one) && each.contains(other))) {
    throw dhcpdError(location, 'the range is not inside its subnet');
  }
  const dynamic = { ...orderedRange(one, other), location };
  around.all.dynamicRanges.push(dynamic);
  const pool = around.pool ?? newPool(network);
  pool.range ??= dynamic;
}

function readBranch(statement: Statement, around: Surroundings): void {
  const { keyword, args, location } = statement;
  if (keyword === 'if') around.scope.steps.push({ branches: [] });
  const step = around.scope.steps.at(-1);
  if (!step || !('branches' in step) || step.branches.some(({ test }) => !test))
    throw dhcpdError(location, `this ${keyword} follows no if`);
  const condition = keyword === 'else' ? args.slice(1) : args;
  const test =
    keyword === 'else' && args.length === 0 ? undefined : expressionOf(condition, around.options, location);
  const steps: Step[] = [];
  step.branches.push({ test, steps, location });
  readBlock(statement, around, { scope: { steps } });
}

function readMatch(statement: Statement, around: Surroundings): void {
  const inClass = required(around.inClass, 'class', statement);
  const [first, ...rest] = statement.args;
  if (wordOf(first) === 'if') inClass.test = expressionOf(rest, around.options, statement.location);
  else {
    inClass.spawns = statement.keyword === 'spawn';
    inClass.key = expressionOf(inClass.spawns ? rest : statement.args, around.options, statement.location);
  }
}

const DECLARATIONS: Record<string, (statement: Statement, around: Surroundings) => void> = {
  subnet: readSubnet,
  range: readRange,
  match: readMatch,
  spawn: readMatch,
  if: readBranch,
  elsif: readBranch,
  else: readBranch,
  group: (statement, around) => readBlock(statement, around, { scope: childScope(around.scope) }),
  'shared-network'(statement, around) {
    const network = newNetwork(around);
    readBlock(statement, around, { network, scope: network.scope });
  },
  pool(statement, around) {
    const pool = newPool(required(around.network, 'subnet', statement));
    readBlock(statement, around, { pool, scope: pool.scope });
    if (!pool.range) throw dhcpdError(statement.location, 'this pool has no range');
  },
  host(statement, around) {
    const { location } = statement;
    const host = { label: nameIn(statement), scope: childScope(around.scope), location };
    if (around.host) throw dhcpdError(location, 'this host is inside another, whose } may be missing');
    const earlier = around.all.hosts.get(host.label)?.location;
    if (earlier) throw dhcpdError(location, `the host at ${earlier.file}:${earlier.line} has the same name`);
    around.all.hosts.set(host.label, host);
    readBlock(statement, around, { host, scope: host.scope, pool: undefined });
  },
  hardware(statement, { host }) {
    const [type, address = '', ...rest] = statement.args.map(wordOf);
    const bytes = rest.length === 0 ? hexBytes(address) : undefined;
    if (!bytes || !/^(ethernet|token-ring|fddi|infiniband)$/.test(type ?? ''))
      throw dhcpdError(statement.location, 'this should read "hardware ethernet 52:54:00:12:34:56;"');
    const declaration = required(host, 'host', statement);
    if (declaration.mac) throw dhcpdError(statement.location, 'a host takes one hardware address');
    declaration.mac = type === 'ethernet' ? macOf(bytes) : undefined;
    if (type === 'ethernet' && !declaration.mac) declaration.badMac = address;
  },
  'fixed-address'(statement, around) {
    const { args, location } = statement;
    const host = required(around.host, 'host', statement);
    if (host.fixed) throw dhcpdError(location, 'a host takes one fixed-address');
    host.fixed = { words: hostsIn(args, location), location };
  },
  class(statement, around) {
    const name = nameIn(statement);
    // A class may be declared again, as in each subnet, with a new test.
    const tests = statement.block?.filter(
      ({ keyword, args }) => keyword === 'match' && wordOf(args[0]) === 'if',
    );
    if (tests?.[1]) throw dhcpdError(tests[1].location, 'a class takes one "match if"');
    const fresh = { scope: childScope(around.scope), subclasses: new Map(), location: statement.location };
    const inClass: ClientClass = around.all.classes.get(name) ?? fresh;
    around.all.classes.set(name, inClass);
    readBlock(statement, around, { inClass, scope: inClass.scope, pool: undefined });
  },
  subclass(statement, around) {
    const [name, value] = statement.args;
    const parent = around.all.classes.get(name?.text ?? '');
    const bytes = value?.quoted ? value.text : hexBytes(wordOf(value));
    if (!parent || bytes === undefined)
      throw dhcpdError(statement.location, 'this needs a declared class and a value');
    const scope = childScope(parent.scope);
    parent.subclasses.set(bytes, scope);
    readBlock(statement, around, { scope, pool: undefined });
  },
  include(statement, around) {
    const { location } = statement;
    const path = nameIn(statement);
    if (++around.files.count > MAX_FILES) throw nestingError(location);
    const files = around.files.read(path, location);
    if (!files) around.all.unresolved.push({ what: `${path}, which could not be read`, location });
    around.options.isPartial ||= !files;
    for (const { file, text } of files ?? []) readAll(statementsIn(text, file), around);
  },
};

function permitIn({ args, location }: Statement): string {
  const permit = args.map((token) => wordOf(token).replace('-', ' ') || token.text).join(' ');
  if (POOL_PERMIT.test(permit)) return permit;
  throw dhcpdError(location, 'in a pool, this takes clients such as unknown-clients or members of "NAME"');
}

function readStatement(statement: Statement, around: Surroundings): void {
  const { keyword, args, location } = statement;
  checkEnding(statement);
  if (Object.hasOwn(DECLARATIONS, keyword)) DECLARATIONS[keyword]?.(statement, around);
  else if (around.pool && (keyword === 'allow' || keyword === 'deny')) {
    around.pool[keyword].push(permitIn(statement));
  } else if (around.host && (keyword === 'host-identifier' || wordOf(args[0]) === 'dhcp-client-identifier')) {
    around.host.identifier = location;
  } else if (PARAMETERS.includes(keyword)) {
    const assignment = settingIn(statement, around.options);
    if (assignment) around.scope.steps.push(assignment);
  } else {
    for (const secret of secretsInStatement(statement)) around.all.secrets.push(secret);
    around.all.unresolved.push(...checkUnreadStatement(statement, Object.keys(DECLARATIONS)));
  }
}

function readAll(statements: Statement[], around: Surroundings): void {
  const inner = { ...around, depth: around.depth + 1 };
  for (const statement of statements) {
    if (inner.depth > MAX_DEPTH) throw nestingError(statement.location);
    readStatement(statement, inner);
  }
}

function refuseOverlaps(ranges: DynamicRange[]): void {
  const sorted = ranges.toSorted((one, other) => Number(toNumber(one.first) - toNumber(other.first)));
  for (const [index, { first, location }] of sorted.entries()) {
    const before = sorted[index - 1];
    if (before && isInRange(before, first))
      throw dhcpdError(location, `the range at ${lineOf(before.location)} also has ${first}`);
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
    options: { codes: new Map(OPTION_CODES) },
    files,
    depth: 0,
    scope: { steps: [] },
  });
  refuseOverlaps(all.dynamicRanges);
  return all;
}
