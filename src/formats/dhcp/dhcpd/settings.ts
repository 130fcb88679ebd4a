// The statements of a dhcpd.conf that set something in a scope.
import { isIPv4 } from 'node:net';
import type { Location } from '../../../util/location.js';
import type { Unresolved } from '../../site-files.js';
import { OPTION, PXELINUX_OPTIONS } from '../options.js';
import { noSuch, routesMayBeDefault, sentOnlyIfAsked, type Setting } from '../server-files.js';
import { ADDRESS_OPTIONS, HARMLESS, NOT_EVALUATED, OTHER_OPTIONS, PERMITS, VALUES } from './keywords.js';
import { dhcpdError, listIn, wordOf, type Statement, type Token } from './syntax.js';

/** An option's code, or a server parameter. */
export type SettingKey = number | string;

export interface Assignment {
  key: SettingKey;
  setting: Setting;
}

export const OPTION_CODES: [string, number][] = [
  ['subnet-mask', OPTION.netmask],
  ['routers', OPTION.routers],
  ['domain-name-servers', OPTION.nameservers],
  ['host-name', OPTION.hostName],
  ['domain-name', OPTION.domain],
  ['interface-mtu', OPTION.mtu],
  ['ntp-servers', OPTION.ntpServers],
  ['vendor-class-identifier', OPTION.vendorClass],
  ['tftp-server-name', OPTION.tftpServer],
  ['bootfile-name', OPTION.bootFile],
  ['user-class', OPTION.userClass],
  ['pxe-system-type', OPTION.architecture],
  ['domain-search', OPTION.search],
  ['classless-static-routes', OPTION.routes],
  ['loader-configfile', OPTION.menuFile],
  ['loader-pathprefix', OPTION.pathPrefix],
];

/** The options that the file may name at this point. */
export interface KnownOptions {
  codes: Map<string, number>;
  /** An include was not read, and may define more. */
  isPartial?: boolean;
}

const FLAGS = [
  'use-host-decl-names',
  'get-lease-hostnames',
  'use-lease-addr-for-default-route',
  'boot-unknown-clients',
  'allow-booting',
];
const PERMISSIONS = new Map([
  ['unknown-clients', 'boot-unknown-clients'],
  ['booting', 'allow-booting'],
]);
export const PARAMETERS = ['option', 'filename', 'next-server', 'allow', 'deny', 'ignore', ...FLAGS];

export const withoutZeros = (address: string): string => address.replace(/\b0+(?=\d)/g, '');

/** IPv4 addresses and names, as `fixed-address` and the options that hold addresses take them. */
export function hostsIn(args: Token[], location: Location): string[] {
  return listIn(args, location).map(({ text, quoted }) => {
    const address = withoutZeros(text);
    if (!quoted && isIPv4(address)) return address;
    if (!quoted && /^[\w.-]+$/.test(text) && /[a-z]/i.test(text)) return text;
    throw dhcpdError(location, 'this takes an IPv4 address or a name, without quotes');
  });
}

function readAddresses(args: Token[], location: Location): Setting {
  const words = hostsIn(args, location);
  const name = words.find((word) => !isIPv4(word));
  return name ? { what: `the address of ${name}, which dhcpd looks up`, location } : { words, location };
}

function readStrings(args: Token[], location: Location): Setting {
  const values = listIn(args, location);
  if (values.some(({ quoted }) => !quoted)) throw dhcpdError(location, 'this takes text in double quotes');
  return { words: values.map(({ text }) => text), location };
}

/** A text option may also be one bare word. */
function readText(args: Token[], location: Location): Setting {
  const [value] = args;
  if (value && args.length === 1 && (value.quoted || /^[\w-]+$/.test(value.text))) {
    return { words: [value.text], location };
  }
  throw dhcpdError(location, 'this takes one string in double quotes, and then a semicolon');
}

/** A flag that is off has no words. */
function readFlag([value, ...rest]: Token[], location: Location): Setting {
  const word = wordOf(value);
  if (rest.length > 0 || !/^(on|true|off|false)$/.test(word))
    throw dhcpdError(location, 'this takes on or off');
  return { words: word === 'on' || word === 'true' ? ['on'] : [], location };
}

const READERS = new Map<SettingKey, (args: Token[], location: Location) => Setting>([
  [OPTION.netmask, readAddresses],
  [OPTION.routers, readAddresses],
  [OPTION.nameservers, readAddresses],
  [OPTION.ntpServers, readAddresses],
  [OPTION.search, readStrings],
  [OPTION.hostName, readText],
  [OPTION.domain, readText],
  [OPTION.mtu, readText],
  [OPTION.tftpServer, readText],
  [OPTION.bootFile, readText],
  ['filename', readText],
  ['next-server', readAddresses],
  ...FLAGS.map((name): [SettingKey, typeof readFlag] => [name, readFlag]),
]);

function readValue(key: SettingKey, args: Token[], location: Location): Assignment | undefined {
  const read = READERS.get(key);
  if (!read) return undefined;
  const isComputed = wordOf(args[0]) === '=';
  return { key, setting: isComputed ? { what: 'a computed value', location } : read(args, location) };
}

/** A name with a dot belongs to an option space, which is not followed. */
export function checkOptionName(name: string, { codes, isPartial }: KnownOptions, location: Location): void {
  if (isPartial || codes.has(name) || /\.|^unknown-\d+$/.test(name)) return;
  const builtIn = [...ADDRESS_OPTIONS, ...OTHER_OPTIONS];
  if (!builtIn.includes(name))
    throw dhcpdError(location, noSuch('option', name, [...builtIn, ...codes.keys()]));
}

const TYPE =
  /^((array of )?(\{.*\}|boolean|((un)?signed )?integer (8|16|32)|ip6?-address|text|string|domain-name|domain-list( compressed)?|zerolen)|encapsulate \S+)$/;

function defineOption({ args, location }: Statement, { codes }: KnownOptions): void {
  const [name = '', , code, equals, ...type] = args.map(wordOf);
  if (equals !== '=' || !TYPE.test(type.join(' ')))
    throw dhcpdError(
      location,
      'this should read "option NAME code NUMBER = TYPE;", with a type such as text',
    );
  if (!name.includes('.') || PXELINUX_OPTIONS.includes(Number(code))) codes.set(name, Number(code));
}

function readOption(statement: Statement, known: KnownOptions): Assignment | undefined {
  const { args, location } = statement;
  const [name = '', second] = args.map(wordOf);
  if (name === 'space') return undefined;
  if (second === 'code') return void defineOption(statement, known);
  checkOptionName(name, known, location);
  const names = OPTION_CODES.map(([each]) => each);
  const code = known.codes.get(name);
  if (code === undefined) {
    if (ADDRESS_OPTIONS.includes(name) && second !== '=') hostsIn(args.slice(1), location);
    return undefined;
  }
  if (code === OPTION.routes) return { key: code, setting: routesMayBeDefault(location) };
  if (PXELINUX_OPTIONS.includes(code)) return { key: code, setting: sentOnlyIfAsked(code, location) };
  if (names.includes(name)) return readValue(code, args.slice(1), location);
  if (!READERS.has(code)) return undefined;
  return { key: code, setting: { what: `option ${code}, which the file redefines`, location } };
}

/** What one of `PARAMETERS` sets, if that affects a lease. An option's definition goes into `known`. */
export function settingIn(statement: Statement, known: KnownOptions): Assignment | undefined {
  const { keyword, args, location } = statement;
  if (keyword === 'option') return readOption(statement, known);
  if (READERS.has(keyword)) return readValue(keyword, args, location);
  if (args.length !== 1)
    throw dhcpdError(location, `outside a pool, ${keyword} takes one word and a semicolon`);
  if (wordOf(args[0]) === 'known-clients') throw dhcpdError(location, 'known-clients belongs inside a pool');
  if (!PERMITS.includes(wordOf(args[0])))
    throw dhcpdError(location, noSuch('keyword', wordOf(args[0]), PERMITS));
  const key = PERMISSIONS.get(wordOf(args[0]));
  return key ? { key, setting: { words: keyword === 'allow' ? ['on'] : [], location } } : undefined;
}

/** Throws if dhcpd would. Otherwise the statement is harmless, or an uncertainty. */
export function checkUnreadStatement(
  { keyword, args, location }: Statement,
  declarations: string[],
): Unresolved[] {
  const value = args.map(wordOf).join(' ');
  if (!value.startsWith('=') && VALUES.get(keyword)?.test(value) === false)
    throw dhcpdError(location, `${keyword} does not take this value`);
  if (HARMLESS.includes(keyword)) return [];
  if (NOT_EVALUATED.includes(keyword) || /^ldap-[a-z-]{1,32}$/.test(keyword))
    return [{ what: `the statement ${keyword}`, location }];
  // dhcpd takes any expression: a lone word, a call, or a comparison such as DHCPDARGS=eth0.
  if (args.length === 0 || /^[(=]/.test(value)) return [];
  throw dhcpdError(location, noSuch('statement', keyword, [...declarations, ...PARAMETERS, ...HARMLESS]));
}

export function secretsInStatement(statement: Statement): string[] {
  return [statement, ...(statement.block ?? [])]
    .filter(({ keyword, args }) => (keyword === 'secret' || keyword === 'ldap-password') && args.length > 0)
    .map(({ args }) => args.map((token) => token.text).join(''));
}
