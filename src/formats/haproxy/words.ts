// The words of an HAProxy line, and the addresses, options and secrets in them.
import { unbracket } from '../../util/addresses.js';
import { hostName } from '../../util/names.js';
import { MASK, shownUrl, TOKEN_LENGTH } from '../../util/urls.js';
import type { BackendServer } from './types.js';

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Undefined when a quote is never closed. Environment variables stay as they are written. */
export function splitHaproxyLine(line: string): string[] | undefined {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let at = 0; at < line.length; at++) {
    const character = line.charAt(at);
    const escape =
      character === '\\' &&
      quote !== "'" &&
      /^([ #\\'"$nrt]|x[\da-fA-F]{2})/.exec(line.slice(at + 1, at + 4));
    if (escape) {
      const [text] = escape;
      word =
        (word ?? '') +
        (text.length > 1 ? String.fromCharCode(parseInt(text.slice(1), 16)) : (ESCAPES[text] ?? text));
      at += text.length;
    } else if (quote ? character === quote : character === '"' || character === "'") {
      quote = quote ? undefined : character;
      word ??= '';
    } else if (!quote && character === '#') {
      break;
    } else if (!quote && ' \t\r\v\f'.includes(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word = (word ?? '') + character;
    }
  }
  if (quote) return undefined;
  return word === undefined ? words : [...words, word];
}

export function hasVariable(word: string): boolean {
  return /\$[\w{]/.test(word);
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
  const host = written === '' || written === '*' ? '' : hostName(written);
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
]);

export function serverOptions(inherited: ServerOptions, words: string[]): ServerOptions {
  const options = { ...inherited };
  words.forEach((word, index) => {
    Object.assign(options, SERVER_FLAGS.get(word));
    if (word === 'port') options.checkPort = Number(words[index + 1]);
    if (/^(ssl|send-proxy(-v2(-ssl(-cn)?)?)?)$/.test(word)) options.wrapper = word;
    if (word === `no-${options.wrapper}`) options.wrapper = undefined;
  });
  return options;
}

/** Without what may be a token: the query, the headers, the body, and a long part of the path that is no plain word. */
export function healthCheckWords(words: string[]): string[] {
  const isValue = (index: number): boolean =>
    words[index - 2] === 'hdr' || /^body(-lf)?$/.test(words[index - 1] ?? '');
  const maskToken = (part: string): string =>
    part.length >= TOKEN_LENGTH && /[\dA-Z]/.test(part) ? MASK : part;
  // Headers were once written after the version, behind a \r\n.
  const headersAt = words.findIndex((word) => /[\r\n]/.test(word));
  return words
    .slice(0, headersAt < 0 ? undefined : headersAt + 1)
    .filter((_, index) => !isValue(index))
    .map((word) => shownUrl(word.replace(/[\s;].*/s, '')).replace(/[^/]+/g, maskToken));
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
