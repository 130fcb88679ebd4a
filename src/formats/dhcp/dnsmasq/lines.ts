// Splits a dnsmasq file, and the files that it names, into directives.
import { basename } from 'node:path';
import type { Location } from '../../../util/location.js';
import type { UserError } from '../../../util/user-error.js';
import type { ReadIncluded, Unresolved } from '../../site-files.js';
import {
  daemonFileError,
  MAX_DEPTH,
  MAX_FILES,
  nearestKeyword,
  nestingError,
  noSuch,
} from '../server-files.js';
import { KEYWORDS, WITH_VALUE, WITHOUT_VALUE } from './keywords.js';

export interface Directive {
  keyword: string;
  fields: string[];
  /** dnsmasq treats a quoted address as text. */
  endsInQuotes: boolean;
  /** From a file of hosts or options, where dnsmasq logs a bad line and goes on. */
  isFromListFile?: boolean;
  location: Location;
}

export const dnsmasqError = (location: Location, cause: string): UserError =>
  daemonFileError('dnsmasq', location, cause);

/** The directives that name files, each with the keyword that is implied for every line of such a file. */
const INCLUDES = new Map([
  ['conf-file', undefined],
  ['conf-dir', undefined],
  ['dhcp-hostsfile', 'dhcp-host'],
  ['dhcp-hostsdir', 'dhcp-host'],
  ['dhcp-optsfile', 'dhcp-option'],
  ['dhcp-optsdir', 'dhcp-option'],
]);

/** Undefined when a quote is never closed. A `#` starts a comment only after a space. */
function fieldsIn(text: string): string[] | undefined {
  const fields = [''];
  let afterSpace = true;
  for (const [piece] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*){0,4096}"|[^"#,]+|[^]/g)) {
    if (piece === '"') return undefined;
    if (piece === '#' && afterSpace) break;
    afterSpace = /\s/.test(piece.slice(-1));
    if (piece === ',') fields.push('');
    else
      fields.push(fields.pop() + (piece[0] === '"' ? piece.slice(1, -1).replace(/\\(["\\])/g, '$1') : piece));
  }
  return fields.map((field) => field.trim());
}

function checked(directive: Directive): Directive {
  const { keyword, fields, location } = directive;
  const hasValue = fields.length > 0;
  if (!KEYWORDS.includes(keyword) && nearestKeyword(keyword, KEYWORDS))
    throw dnsmasqError(location, noSuch('option', keyword, KEYWORDS));
  if ((hasValue ? WITHOUT_VALUE : WITH_VALUE).includes(keyword))
    throw dnsmasqError(location, `${keyword} ${hasValue ? 'takes no' : 'needs a'} value`);
  const address = /^(address|listen-address|server)$/.test(keyword) && fields.at(-1)?.split('/').at(-1);
  if (address && /^(\d+\.){3}\d+$/.test(address) && address.split('.').some((octet) => Number(octet) > 255))
    throw dnsmasqError(location, `${address} is not an IPv4 address`);
  return directive;
}

function directiveIn(
  text: string,
  location: Location,
  impliedKeyword: string | undefined,
): Directive | undefined {
  const fields = fieldsIn(text);
  if (!fields && !impliedKeyword) throw dnsmasqError(location, 'a quote is never closed');
  if (!fields || fields.join() === '') return undefined;
  const endsInQuotes = /^[^#]*"\s*(#|$)/.test(text);
  if (impliedKeyword)
    return { keyword: impliedKeyword, fields, endsInQuotes, isFromListFile: true, location };
  const [name = '', ...value] = (fields.shift() ?? '').split('=');
  const keyword = name.trim();
  if (!/^[a-z][a-zA-Z\d-]*$/.test(keyword) || (value.length === 0 && fields.length > 0)) {
    throw dnsmasqError(location, 'a line should read "option" or "option=value"');
  }
  return checked({
    keyword,
    fields: value.length > 0 ? [value.join('=').trim(), ...fields] : [],
    endsInQuotes,
    location,
  });
}

/** `*.conf` requires an ending, and `.bak` excludes one. Editors' backup files are never read. */
function isWanted(name: string, endings: string[]): boolean {
  const wanted = endings.filter((ending) => /^\*./.test(ending));
  if (/^\.|~$|^#.*#$/.test(name)) return false;
  if (endings.some((ending) => /^[^*]/.test(ending) && name.endsWith(ending))) return false;
  return wanted.length === 0 || wanted.some((ending) => name.endsWith(ending.slice(1)));
}

/** In dnsmasq's order: files of hosts and options come after everything else. */
export function directivesIn(
  text: string,
  file: string,
  read: ReadIncluded,
  unresolved: Unresolved[],
): Directive[] {
  const directives: Directive[] = [];
  const seen = new Set([file]);
  const include = (
    { keyword, fields: [path = '', ...endings], location }: Directive,
    depth: number,
  ): void => {
    const files = path === '' ? [] : read(path, location);
    if (!files) unresolved.push({ what: `${path}, which could not be read`, location });
    for (const each of files ?? []) {
      const name = basename(each.file);
      const isInDirectory = keyword.endsWith('dir') || name !== basename(path);
      if (seen.has(each.file) || (isInDirectory && !isWanted(name, endings))) continue;
      if (seen.add(each.file).size > MAX_FILES || depth > MAX_DEPTH) throw nestingError(location);
      readFile(each.text, each.file, depth + 1, INCLUDES.get(keyword));
    }
  };
  const readFile = (content: string, name: string, depth: number, impliedKeyword?: string): void => {
    content.split('\n').forEach((line, index) => {
      const directive = directiveIn(line, { file: name, line: index + 1, path: '' }, impliedKeyword);
      if (directive && INCLUDES.has(directive.keyword)) include(directive, depth);
      else if (directive) directives.push(directive);
    });
  };
  readFile(text, file, 0);
  return [
    ...directives.filter(({ isFromListFile }) => !isFromListFile),
    ...directives.filter(({ isFromListFile }) => isFromListFile),
  ];
}
