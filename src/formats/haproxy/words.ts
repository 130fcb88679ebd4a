// The words of an HAProxy line, and the addresses, options and secrets in them.
import { unbracket } from '../../util/addresses.js';
import { hostName } from '../../util/names.js';
import { MASK, shownUrl, TOKEN_LENGTH } from '../../util/urls.js';
import type { BackendServer } from './types.js';

const ESCAPED_LETTERS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const SPACES = ' \t\r\v\f';

/** The character that starts at `at`, or the escape sequence that does, and its length in the line. */
function readCharacter(line: string, at: number, mayEscape: boolean): { text: string; length: number } {
  const character = line.charAt(at);
  const match =
    mayEscape && character === '\\' && /^([ #\\'"$nrt]|x[\da-fA-F]{2})/.exec(line.slice(at + 1, at + 4));
  if (!match) return { text: character, length: 1 };
  const [code] = match;
  const text = code.startsWith('x')
    ? String.fromCharCode(parseInt(code.slice(1), 16))
    : (ESCAPED_LETTERS[code] ?? code);
  return { text, length: 1 + code.length };
}

/** The word that starts at `start`, and where it ends. Undefined when a quote is never closed. */
function readWord(line: string, start: number): { word: string; end: number } | undefined {
  let word = '';
  let openQuote: string | undefined;
  let at = start;
  while (at < line.length) {
    const character = line.charAt(at);
    if (!openQuote && (character === '#' || SPACES.includes(character))) break;
    const { text, length } = readCharacter(line, at, openQuote !== "'");
    if (character === openQuote) openQuote = undefined;
    else if (!openQuote && (character === '"' || character === "'")) openQuote = character;
    else word += text;
    at += length;
  }
  return openQuote ? undefined : { word, end: at };
}

/** Undefined when a quote is never closed. Environment variables stay as they are written. */
export function splitHaproxyLine(line: string): string[] | undefined {
  const words: string[] = [];
  let at = 0;
  while (at < line.length && line[at] !== '#') {
    if (SPACES.includes(line.charAt(at))) {
      at++;
      continue;
    }
    const read = readWord(line, at);
    if (!read) return undefined;
    words.push(read.word);
    at = read.end;
  }
  return words;
}

export function hasVariable(word: string): boolean {
  return /\$[\w{]/.test(word);
}

const UNITS: Record<string, number> = { us: 0.001, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function milliseconds(time: string): number | undefined {
  const [, count, unit = 'ms'] = /^(\d+)(us|ms|[smhd])?$/.exec(time) ?? [];
  return count === undefined ? undefined : Number(count) * (UNITS[unit] ?? 1);
}

/** The C library also takes short and octal forms, such as 192.0.2.02, as a URL does. */
function hostOf(written: string): string | undefined {
  return /^[\d.]+$/.test(written) ? URL.parse(`http://${written}`)?.hostname : hostName(written);
}

/** A local socket, or UDP. */
export function isNotTcp(word: string): boolean {
  return /^(\/|(unix|abnsz?|uxst|uxdg|sockpair|quic[46]|udp[46]?)@)/.test(word);
}

/** The host is '' for a wildcard, and undefined when it is neither a name nor an address. */
export function splitAddress(word: string): { host?: string; port: string } {
  const bare = word.replace(/^(ipv[46]|tcp[46]?)@/, '');
  // The last colon starts the port, even in an IPv6 address without brackets.
  const colon = bare.endsWith(']') ? -1 : bare.lastIndexOf(':');
  const written = unbracket(colon < 0 ? bare : bare.slice(0, colon));
  const host = written === '' || written === '*' ? '' : hostOf(written);
  return {
    host: host === '0.0.0.0' || host === '::' ? '' : host,
    port: colon < 0 ? '' : bare.slice(colon + 1),
  };
}

export type ServerOptions = Omit<BackendServer, 'label' | 'host' | 'port' | 'portOffset' | 'location'>;

const SERVER_FLAGS = new Map<string, Partial<ServerOptions>>([
  ['backup', { isBackup: true }],
  ['no-backup', { isBackup: false }],
  ['disabled', { isDisabled: true }],
  ['enabled', { isDisabled: false }],
  ['check', { isChecked: true }],
  ['no-check', { isChecked: false }],
  ['track', { isChecked: true, isTracking: true }],
  ['check-ssl', { checksOverTls: true }],
  ['no-check-ssl', { checksOverTls: false }],
  ['id', { hasId: true }],
  ['ca-file', { hasCaFile: true }],
  ['init-addr', { mayStayUnresolved: true }],
]);

export function serverOptions(inherited: ServerOptions, words: string[]): ServerOptions {
  const options = { ...inherited };
  words.forEach((word, index) => {
    Object.assign(options, SERVER_FLAGS.get(word));
    if (word === 'port') options.checkPort = Number(words[index + 1]);
    if (word === 'weight') options.isDrained = Number(words[index + 1]) === 0;
    if (word === 'verify') options.verify = words[index + 1];
    if (/^(ssl|send-proxy(-v2(-ssl(-cn)?)?)?)$/.test(word)) options.wrapper = word;
    if (word === `no-${options.wrapper}`) options.wrapper = undefined;
  });
  return options;
}

/** Drops whatever may be a token: the query, the headers, the body, and any long path segment that is not a plain word. */
export function healthCheckWords(words: string[]): string[] {
  const isValue = (index: number): boolean =>
    words[index - 2] === 'hdr' || /^body(-lf)?$/.test(words[index - 1] ?? '');
  const maskToken = (part: string): string =>
    part.length >= TOKEN_LENGTH && /[\dA-Z]/.test(part) ? MASK : part;
  // Older files put the headers after the HTTP version, behind a \r\n.
  const headersAt = words.findIndex((word) => /[\r\n]/.test(word));
  const hasHost = words.some((word) => /\nhost:/i.test(word));
  return words
    .slice(0, headersAt < 0 ? undefined : headersAt + 1)
    .filter((_, index) => !isValue(index))
    .map((word) => shownUrl(word.replace(/[\s;].*/s, '')).replace(/[^/]+/g, maskToken))
    .concat(hasHost ? ['hdr', 'Host'] : []);
}

const BEFORE_SECRET = ['password', 'insecure-password'];
const CREDENTIAL_HEADER = /authorization|cookie|token|api-?key|secret/i;

/** The passwords and keys on a line of any section. */
export function secretsInLine(words: string[]): string[] {
  const [first = '', second = '', third = ''] = words;
  const found: string[] = [];
  if (first === 'stats' && second === 'auth') found.push(third, third.slice(third.indexOf(':') + 1));
  if (first === 'dynamic-cookie-key' || first === 'cluster-secret') found.push(second);
  if (/^(pre)?setenv$/.test(first) && /pass|secret|token|key/i.test(second)) found.push(third);
  words.forEach((word, index) => {
    const before = words[index - 1] ?? '';
    const isHeaderValue =
      CREDENTIAL_HEADER.test(before) && /^(hdr|set-header|add-header)$/.test(words[index - 2] ?? '');
    if (isHeaderValue || (first === 'user' && BEFORE_SECRET.includes(before))) found.push(word);
    found.push(/\b(?:Basic|Bearer) +([\w+/=.~-]{8,})/.exec(word)?.[1] ?? '');
  });
  return found.filter((secret) => secret !== '');
}
