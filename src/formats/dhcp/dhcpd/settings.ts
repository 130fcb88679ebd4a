// The statements of a dhcpd.conf that set something in a scope.
import { isIPv4 } from 'node:net';
import type { Location } from '../../../util/location.js';
import type { Unresolved } from '../../site-files.js';
import { OPTION, PXELINUX_OPTIONS } from '../options.js';
import { sentOnlyIfAsked, nearestKeyword, type Setting } from '../server-files.js';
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
  ['ntp-servers', OPTION.ntpServers],
  ['vendor-class-identifier', OPTION.vendorClass],
  ['tftp-server-name', OPTION.tftpServer],
  ['bootfile-name', OPTION.bootFile],
  ['user-class', OPTION.userClass],
  ['pxe-system-type', OPTION.architecture],
  ['domain-search', OPTION.search],
  ['loader-configfile', OPTION.menuFile],
  ['loader-pathprefix', OPTION.pathPrefix],
];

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

/** IPv4 addresses and names, as `fixed-address` and the options that hold addresses take them. */
export function hostsIn(args: Token[], location: Location): string[] {
  return listIn(args, location).map(({ text, quoted }) => {
    const address = text.replace(/\b0+(?=\d)/g, '');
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

function readOption({ args, location }: Statement, codes: Map<string, number>): Assignment | undefined {
  const name = wordOf(args[0]);
  if (wordOf(args[1]) === 'code') {
    const code = Number(wordOf(args[2]));
    if (!name.includes('.') || PXELINUX_OPTIONS.includes(code)) codes.set(name, code);
    return undefined;
  }
  const names = OPTION_CODES.map(([each]) => each);
  const code = codes.get(name);
  if (code === undefined) {
    const meant = nearestKeyword(name, names);
    if (meant) throw dhcpdError(location, `there is no option ${name}; did you mean ${meant}?`);
    return undefined;
  }
  if (PXELINUX_OPTIONS.includes(code)) return { key: code, setting: sentOnlyIfAsked(code, location) };
  if (names.includes(name)) return readValue(code, args.slice(1), location);
  if (!READERS.has(code)) return undefined;
  return { key: code, setting: { what: `option ${code}, which the file redefines`, location } };
}

/** What one of `PARAMETERS` sets, if that affects a lease. An option's definition goes into `codes`. */
export function settingIn(statement: Statement, codes: Map<string, number>): Assignment | undefined {
  const { keyword, args, location } = statement;
  if (keyword === 'option') return readOption(statement, codes);
  if (READERS.has(keyword)) return readValue(keyword, args, location);
  if (args.length !== 1)
    throw dhcpdError(location, `outside a pool, ${keyword} takes one word and a semicolon`);
  if (wordOf(args[0]) === 'known-clients') throw dhcpdError(location, 'known-clients belongs inside a pool');
  const key = PERMISSIONS.get(wordOf(args[0]));
  return key ? { key, setting: { words: keyword === 'allow' ? ['on'] : [], location } } : undefined;
}

/** Statements that change nothing that we predict. */
const HARMLESS = [
  /^(ddns|omapi|ping|update|log|do|dynamic-bootp|always|dhcpv6|server)(-|$)/,
  /(-lease-time|-file-name|-option-space|-threshold|6)$/,
  /^(authoritative|not|interface|local-address|failover|no|key|zone|on|set|unset|execute|lease|min-secs)$/,
  /^(one-lease-per-client|db-time-format|stash-agent-options|ignore-client-uids|echo-client-id)$/,
];

/** Throws if the keyword is a typo of one that we read. Otherwise the statement is harmless, or an uncertainty. */
export function checkUnreadStatement({ keyword, location }: Statement, declarations: string[]): Unresolved[] {
  if (HARMLESS.some((pattern) => pattern.test(keyword))) return [];
  const meant = keyword.length > 3 && nearestKeyword(keyword, [...declarations, ...PARAMETERS]);
  if (meant) throw dhcpdError(location, `there is no statement ${keyword}; did you mean ${meant}?`);
  return [{ what: /^[a-z-]{1,32}$/.test(keyword) ? `the statement ${keyword}` : 'a statement', location }];
}

export function secretsInStatement(statement: Statement): string[] {
  return [statement, ...(statement.block ?? [])]
    .filter(({ keyword, args }) => (keyword === 'secret' || keyword === 'ldap-password') && args.length > 0)
    .map(({ args }) => args.map((token) => token.text).join(''));
}
