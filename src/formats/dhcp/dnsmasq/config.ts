// Reads dnsmasq's DHCP directives, as its src/option.c does.
import { isIPv4, isIPv6 } from 'node:net';
import { lineOf, type Location } from '../../../util/location.js';
import { UserError } from '../../../util/user-error.js';
import type { Unresolved } from '../../site-files.js';
import { OPTION, PXELINUX_OPTIONS } from '../options.js';
import {
  hexBytes,
  sentOnlyIfAsked,
  orderedRange,
  noSuch,
  routesMayBeDefault,
  networkOf,
  optionIn,
} from '../server-files.js';
import { KEYWORDS, ONLY_ONCE, OTHER_OPTIONS } from './keywords.js';
import { dnsmasqError, type Directive } from './lines.js';
import type { DnsmasqConfig, DhcpHost } from './types.js';

/** dnsmasq's own number for the next server, in a file of options. */
export const NEXT_SERVER = 255;
const ADDRESS_OPTIONS = [OPTION.netmask, OPTION.routers, OPTION.nameservers, OPTION.ntpServers, NEXT_SERVER];
const OPTION_CODES = new Map([
  ['netmask', OPTION.netmask],
  ['router', OPTION.routers],
  ['dns-server', OPTION.nameservers],
  ['domain-name', OPTION.domain],
  ['ntp-server', OPTION.ntpServers],
  ['vendor-class', OPTION.vendorClass],
  ['tftp-server', OPTION.tftpServer],
  ['bootfile-name', OPTION.bootFile],
  ['user-class', OPTION.userClass],
  ['client-arch', OPTION.architecture],
  ['domain-search', OPTION.search],
  ['server-ip-address', NEXT_SERVER],
  ['hostname', OPTION.hostName],
  ['mtu', OPTION.mtu],
  ['classless-static-route', OPTION.routes],
]);
const OPTION_NAMES = [...OPTION_CODES.keys(), ...OTHER_OPTIONS];
const ARCHITECTURES = new Map([
  ['x86pc', 0],
  ['x86-64_efi', 7],
]);
const SYSTEMS =
  /^(\d+|x86pc|pc98|alpha|arc_x86|intel_lean_client|(ia32|ia64|bc|xscale|x86-64|arm32|arm64)_efi)$/i;
const LEASE_TIME = /^(\d*|\d+[smhdw]|infinite|deprecated)$/i;

/** Removes the leading fields that pass the test from `fields`, and returns them as tags. */
function takeTags(fields: string[], isTag: (field: string) => boolean): string[] {
  const count = fields.findIndex((field) => !isTag(field));
  return fields.splice(0, count < 0 ? fields.length : count).map(tagIn);
}
const isCondition = (field: string): boolean => /^(tag|net):/.test(field);
const tagIn = (field: string): string => field.replace(/^(tag|net|set):/, '').replace(/^#/, '!');

function macPattern(field: string, location: Location): string {
  if (!/^[\da-f*: -]+$/i.test(field))
    throw dnsmasqError(location, 'a MAC address has a character that is not hex');
  const octets = field.toLowerCase().replace(/^0?1-/, '').split(':');
  return octets.map((octet) => (octet === '*' ? octet : octet.padStart(2, '0'))).join(':');
}

function readRange({ fields, location }: Directive, { ranges }: DnsmasqConfig): void {
  const start = fields.findIndex((field) => /^[\da-f.: ]*$/i.test(field));
  const tags = fields.slice(0, start);
  const [one = '', other = '', ...rest] = fields.slice(start);
  if (isIPv6(one)) return;
  const kind = other === 'static' || other === 'proxy' ? other : 'dynamic';
  const end = kind === 'dynamic' ? other : one;
  const [netmask] = takeTags(rest, (field) => isIPv4(field));
  if (!isIPv4(one) || !isIPv4(end) || !LEASE_TIME.test(rest.join())) {
    throw dnsmasqError(location, 'this should read "dhcp-range=FIRST,LAST[,NETMASK][,TIME]"');
  }
  if (netmask && networkOf(one, netmask)?.contains(end) === false) {
    throw dnsmasqError(location, 'the range does not fit its netmask');
  }
  const needs = tags.filter(isCondition).map(tagIn);
  const sets = tags.filter((tag) => !isCondition(tag)).map(tagIn);
  ranges.push({ kind, ...orderedRange(one, end), netmask, needs, sets, location });
}

function readHost({ fields, location }: Directive, { hosts, reserved }: DnsmasqConfig): void {
  const entry: DhcpHost = { needs: [], sets: [], macs: [], location };
  for (const field of fields) {
    if (/^(id:|\[)/i.test(field) || LEASE_TIME.test(field)) continue;
    if (/^(set|net):/.test(field)) entry.sets.push(tagIn(field));
    else if (field.startsWith('tag:')) entry.needs.push(tagIn(field));
    else if (field.includes(':')) entry.macs.push(macPattern(field, location));
    else if (isIPv4(field)) entry.address = field;
    else if (field === 'ignore') entry.isIgnored = true;
    else if (/^[a-z\d][\w-]*(\.|$)/i.test(field)) entry.name = field.replace(/\.$/, '');
    else throw dnsmasqError(location, 'a host name has an invalid character');
  }
  const earlier = entry.address && reserved.get(entry.address);
  if (earlier)
    throw dnsmasqError(location, `${earlier.file}:${earlier.line} already gives out ${entry.address}`);
  if (entry.address) reserved.set(entry.address, location);
  hosts.push(entry);
}

/** The code is undefined for an option that we do not read. */
function optionAndTags({ fields, location }: Directive): { tags: string[]; code?: number; words: string[] } {
  const words = [...fields];
  const tags = takeTags(words, (field) => !/^(\d*$|option6?:|vendor:|(vi-)?encap:)/.test(field));
  const option = words.shift();
  if (option === undefined) throw dnsmasqError(location, 'this names no option, by number or as option:NAME');
  const name = option.toLowerCase().replace(/^option:/, '');
  const code = /^\d+$/.test(option) ? Number(option) : OPTION_CODES.get(name);
  if (option.startsWith('option:') && !OPTION_NAMES.includes(name))
    throw dnsmasqError(location, noSuch('DHCP option', name, OPTION_NAMES, 'option:'));
  return { tags, code, words: words.join() === '' ? [] : words };
}

function readOption(directive: Directive, { options }: DnsmasqConfig): void {
  const { location, endsInQuotes } = directive;
  const { tags: needs, code, words } = optionAndTags(directive);
  if (code === undefined) return;
  if (ADDRESS_OPTIONS.includes(code) && (endsInQuotes || !words.every((word) => isIPv4(word)))) {
    throw dnsmasqError(location, 'this option takes IPv4 addresses, with commas between them and no quotes');
  }
  const isOptional = PXELINUX_OPTIONS.includes(code) && directive.keyword !== 'dhcp-option-force';
  const setting = code === OPTION.routes ? routesMayBeDefault(location) : { words, location };
  options.push({ needs, code, setting: isOptional ? sentOnlyIfAsked(code, location) : setting, location });
}

/** A test of whether the client's option contains `wanted`. Undefined stands for a pattern that we cannot match. */
function optionContains(
  code: number,
  wanted: string | undefined,
): DnsmasqConfig['matchers'][number]['holds'] {
  return (request) => {
    if (wanted === '' && code === OPTION.ipxe) return request.options.has(code);
    const value = optionIn(request, code);
    if (value === undefined) return false;
    return value === null || wanted === undefined ? null : value.includes(wanted);
  };
}

function readMatch(directive: Directive, { matchers }: DnsmasqConfig): void {
  const { tags, code = 0, words } = optionAndTags(directive);
  const [tag] = tags;
  if (!tag || tags.length > 1) throw dnsmasqError(directive.location, 'dhcp-match sets exactly one tag');
  const value = words.join();
  let wanted = value.includes('*') ? undefined : value;
  if (code === OPTION.architecture && /^\d+$/.test(value)) wanted = String.fromCharCode(0, Number(value));
  else if (value.includes(':')) wanted = hexBytes(value) ?? wanted;
  matchers.push({ tag, holds: optionContains(code, wanted) });
}

const readClassMatch =
  (code: number) =>
  ({ fields: [tag = '', ...text] }: Directive, { matchers }: DnsmasqConfig): void =>
    void matchers.push({ tag: tagIn(tag), holds: optionContains(code, text.join()) });
/** For what a relay or the client adds to a request. No option has the code 0, so the result is always unknown. */
const readUnknownMatch = readClassMatch(0);

const READERS: Record<string, (directive: Directive, config: DnsmasqConfig) => unknown> = {
  'dhcp-range': readRange,
  'dhcp-host': readHost,
  'dhcp-option': readOption,
  'dhcp-option-force': readOption,
  'dhcp-match': readMatch,
  'dhcp-vendorclass': readClassMatch(OPTION.vendorClass),
  'dhcp-userclass': readClassMatch(OPTION.userClass),
  'dhcp-circuitid': readUnknownMatch,
  'dhcp-remoteid': readUnknownMatch,
  'dhcp-subscrid': readUnknownMatch,
  'dhcp-name-match': readUnknownMatch,
  'dhcp-mac': ({ fields: [tag = '', mac = ''], location }, { macTags }) =>
    macTags.push({ tag: tagIn(tag), mac: macPattern(mac, location) }),
  'dhcp-ignore': ({ fields, location }, { ignores }) => ignores.push({ needs: fields.map(tagIn), location }),
  'tag-if'({ fields, location }, { tagRules }) {
    const sets = fields.filter((field) => field.startsWith('set:')).map(tagIn);
    tagRules.push({ needs: fields.filter(isCondition).map(tagIn), sets, location });
  },
  'dhcp-boot'({ fields: [...fields], location }, { boots }) {
    const needs = takeTags(fields, isCondition);
    const [file, , server = ''] = fields;
    if (file === undefined) throw dnsmasqError(location, 'dhcp-boot names no file');
    boots.push({ needs, file, server, location });
  },
  'pxe-service'({ fields: [...fields], location }, { services }) {
    const needs = takeTags(fields, isCondition);
    const [system = '', , file = '', server = ''] = fields;
    if (!SYSTEMS.test(system))
      throw dnsmasqError(location, 'this needs a system such as x86PC or X86-64_EFI');
    const architecture = ARCHITECTURES.get(system.toLowerCase()) ?? Number(system);
    services.push({ needs, architecture, file, server, location });
  },
};

const NOT_EVALUATED =
  /^(conf-script|read-ethers|shared-network|dhcp-((split-)?relay|option-pxe|pxe-vendor|alternate-port))$/;

function readDirective(directive: Directive, config: DnsmasqConfig): void {
  const { keyword, location } = directive;
  if (Object.hasOwn(READERS, keyword)) return void READERS[keyword]?.(directive, config);
  if (NOT_EVALUATED.test(keyword)) config.unresolved.push({ what: `the effect of ${keyword}`, location });
  // A later release may know it.
  if (!KEYWORDS.includes(keyword)) config.unresolved.push({ what: 'an unknown option', location });
  const earlier = config.otherDirectives.get(keyword);
  if (earlier?.[0] && ONLY_ONCE.includes(keyword))
    throw dnsmasqError(location, `${lineOf(earlier[0].location)} already sets ${keyword}`);
  if (earlier) earlier.push(directive);
  else config.otherDirectives.set(keyword, [directive]);
}

export function configOf(directives: Directive[], unresolved: Unresolved[]): DnsmasqConfig {
  const config: DnsmasqConfig = {
    ranges: [],
    hosts: [],
    reserved: new Map(),
    options: [],
    boots: [],
    services: [],
    matchers: [],
    macTags: [],
    tagRules: [],
    ignores: [],
    otherDirectives: new Map(),
    unresolved,
  };
  for (const directive of directives) {
    try {
      readDirective(directive, config);
    } catch (error) {
      if (!directive.isFromListFile || !(error instanceof UserError)) throw error;
    }
  }
  return config;
}
