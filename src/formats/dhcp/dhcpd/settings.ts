// The statements of a dhcpd.conf that set something in a scope.
import { isIPv4 } from 'node:net';
import type { Location } from '../../../util/location.js';
import type { Unresolved } from '../../site-files.js';
import { ifAskedFor, meantKeyword, OPTION, PXELINUX_OPTIONS, type Setting } from '../server-files.js';
import { dhcpdError, listIn, wordOf, type Statement, type Token } from './syntax.js';

/** An option's code, or a server parameter. */
export type Key = number | string;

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

function addresses(args: Token[], location: Location): Setting {
  const words = hostsIn(args, location);
  const name = words.find((word) => !isIPv4(word));
  return name ? { what: `the address of ${name}, which dhcpd looks up`, location } : { words, location };
}

function strings(args: Token[], location: Location): Setting {
  const values = listIn(args, location);
  if (values.some(({ quoted }) => !quoted)) throw dhcpdError(location, 'this takes text in double quotes');
  return { words: values.map(({ text }) => text), location };
}

/** A text option may also be one bare word. */
function text(args: Token[], location: Location): Setting {
  const [value] = args;
  if (value && args.length === 1 && (value.quoted || /^[\w-]+$/.test(value.text))) {
    return { words: [value.text], location };
  }
  throw dhcpdError(location, 'this takes one text in double quotes, and then a semicolon');
}

function flag([value, ...rest]: Token[], location: Location): Setting {
  const word = wordOf(value);
  if (rest.length > 0 || !/^(on|true|off|false)$/.test(word))
    throw dhcpdError(location, 'this takes on or off');
  return { words: word === 'on' || word === 'true' ? ['on'] : [], location };
}

const READERS = new Map<Key, (args: Token[], location: Location) => Setting>([
  [OPTION.netmask, addresses],
  [OPTION.routers, addresses],
  [OPTION.nameservers, addresses],
  [OPTION.ntpServers, addresses],
  [OPTION.search, strings],
  [OPTION.hostName, text],
  [OPTION.domain, text],
  [OPTION.tftpServer, text],
  [OPTION.bootFile, text],
  ['filename', text],
  ['next-server', addresses],
  ...FLAGS.map((name): [Key, typeof flag] => [name, flag]),
]);

function valueOf(key: Key, args: Token[], location: Location): [Key, Setting] | undefined {
  const read = READERS.get(key);
  if (!read) return undefined;
  return [key, wordOf(args[0]) === '=' ? { what: 'a computed value', location } : read(args, location)];
}

function option({ args, location }: Statement, codes: Map<string, number>): [Key, Setting] | undefined {
  const name = wordOf(args[0]);
  if (wordOf(args[1]) === 'code') {
    const code = Number(wordOf(args[2]));
    if (!name.includes('.') || PXELINUX_OPTIONS.includes(code)) codes.set(name, code);
    return undefined;
  }
  const names = OPTION_CODES.map(([each]) => each);
  const code = codes.get(name);
  if (code === undefined) {
    const meant = meantKeyword(name, names);
    if (meant) throw dhcpdError(location, `there is no option ${name}; did you mean ${meant}?`);
    return undefined;
  }
  if (PXELINUX_OPTIONS.includes(code)) return [code, ifAskedFor(code, location)];
  if (names.includes(name)) return valueOf(code, args.slice(1), location);
  return READERS.has(code) ? [code, { what: `option ${code} under a type of its own`, location }] : undefined;
}

/** What one of `PARAMETERS` sets, if that bears on a lease. An option's definition goes into `codes`. */
export function settingIn(statement: Statement, codes: Map<string, number>): [Key, Setting] | undefined {
  const { keyword, args, location } = statement;
  if (keyword === 'option') return option(statement, codes);
  if (READERS.has(keyword)) return valueOf(keyword, args, location);
  if (args.length !== 1)
    throw dhcpdError(location, `outside a pool, ${keyword} takes one word and a semicolon`);
  if (wordOf(args[0]) === 'known-clients') throw dhcpdError(location, 'known-clients belongs inside a pool');
  const key = PERMISSIONS.get(wordOf(args[0]));
  return key ? [key, { words: keyword === 'allow' ? ['on'] : [], location }] : undefined;
}

/** Statements that change nothing that we predict. */
const HARMLESS = [
  /^(ddns|omapi|ping|update|log|do|dynamic-bootp|always|dhcpv6|server)(-|$)/,
  /(-lease-time|-file-name|-option-space|-threshold|6)$/,
  /^(authoritative|not|interface|local-address|failover|no|key|zone|on|set|unset|execute|lease|min-secs)$/,
  /^(one-lease-per-client|db-time-format|stash-agent-options|ignore-client-uids|echo-client-id)$/,
];

/** A statement that we do not read is harmless, a misspelt one of `declarations` or `PARAMETERS`, or a doubt. */
export function doubtsOn({ keyword, location }: Statement, declarations: string[]): Unresolved[] {
  if (HARMLESS.some((pattern) => pattern.test(keyword))) return [];
  const meant = keyword.length > 3 && meantKeyword(keyword, [...declarations, ...PARAMETERS]);
  if (meant) throw dhcpdError(location, `there is no statement ${keyword}; did you mean ${meant}?`);
  return [{ what: /^[a-z-]{1,32}$/.test(keyword) ? `the statement ${keyword}` : 'a statement', location }];
}

export function secretsInStatement(statement: Statement): string[] {
  return [statement, ...(statement.block ?? [])]
    .filter(({ keyword, args }) => (keyword === 'secret' || keyword === 'ldap-password') && args.length > 0)
    .map(({ args }) => args.map((token) => token.text).join(''));
}
