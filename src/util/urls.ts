import { unescape } from 'node:querystring';

export const MASK = '[redacted]';
/** A shorter value in a query is more likely a file's name or a role, which the report needs. */
export const TOKEN_LENGTH = 16;

/** GRUB writes `(http,SERVER)/PATH`. */
const SCHEME = /(\b[a-z][a-z\d+.-]{0,20}:\/\/|\((?:https?|tftp),)/i;
const SERVER = /^(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?([/?#)\s"',;]|$)/i;
/** A user's name or a piece of a password hardly looks like this. */
const SURE_SERVER = /^(\[[\da-f:.]+\]|localhost|[\w-]+(\.[\w-]+){2,}\.?)(:\d{1,5})?([/?#)]|$)/i;
/** It outweighs an earlier name, which may be a dotted user or a piece of the password. */
const SURER_SERVER = /^[a-z][^?]*@(\[[\da-f:.]+\]|\d+(\.\d+){3}|([\w-]+\.){2,}[a-z]+)(:\d{1,5})?[/)]/i;
const LATER_SERVER = /@(\[[\da-f:.]+\]|[\w.${}-]+)(:\d+)?([/)\s"']|$)/i;
const SERVER_AND_PATH = /@(\[[\da-f:.]+\]|[\w.${}-]+)(:\d+)?[/)]/i;
const LONGEST_SERVER = 270;

function startsWith(server: RegExp, text: string, at: number): boolean {
  return server.test(text.slice(at, at + LONGEST_SERVER));
}

/**
 * The length of the login, with its `@`, in what follows a scheme. A URL parser stops at the first `/`, `?` or `#`, but
 * people write those in passwords. So it runs to a later `@`, unless what the parser found is surely the server.
 */
function loginLength(written: string): number {
  const text = written.replace(/\$\{[^${}]*\}/g, (variable) => '0'.repeat(variable.length));
  const [authority = ''] = text.split(/[/?#]/, 1);
  const parsed = authority.lastIndexOf('@') + 1;
  const isSure = startsWith(SURE_SERVER, text, parsed) && !startsWith(SURER_SERVER, text, parsed);
  if (!authority.includes(':') || isSure) return parsed;
  const isServer = /^[^:]+(:\d{1,5}|:0+)?$/.test(authority.slice(parsed));
  const [beforeQuery = ''] = isServer ? text.split(/\?[\w-]+=/, 1) : [text];
  const ends = [...beforeQuery.matchAll(/@/g)].map(({ index }) => index + 1).filter((end) => end > parsed);
  return (
    ends.find((end) => startsWith(SURE_SERVER, text, end)) ??
    ends.filter((end) => !isServer || startsWith(SERVER, text, end)).at(-1) ??
    parsed
  );
}

/** Within a line. A password may hold spaces, so a URL that is not whole at the first one runs on to `@SERVER`. */
function loginLengthInText(text: string): number {
  const [word = ''] = text.split(/\s/, 1);
  const length = loginLength(word);
  const isWhole =
    startsWith(SURE_SERVER, word, length) || /^[^:/]+(:\d+|:\$\{\w+\})?\//.test(word.slice(length));
  // After what may be a port, a mail address must not pass for the rest.
  const later = (/:\d+$/.test(word) ? SERVER_AND_PATH : LATER_SERVER).exec(text.slice(word.length));
  return isWhole || !later || !/^[^/[]*:/.test(word) ? length : word.length + later.index + 1;
}

/** `replace` gets the login of each URL in a text, with its `@`. */
export function replaceLogins(text: string, replace: (login: string) => string): string {
  const inRest = (rest: string): string => {
    const length = loginLengthInText(rest);
    return length === 0 ? rest : replace(rest.slice(0, length)) + rest.slice(length);
  };
  return text.replace(/^.*@.*$/gm, (line) =>
    line
      .split(SCHEME)
      .map((part, index) => (index > 0 && index % 2 === 0 ? inRest(part) : part))
      .join(''),
  );
}

function splitLogin(url: string): { scheme: string; login: string; rest: string } {
  const found = SCHEME.exec(url);
  const start = found ? found.index + found[0].length : 0;
  const end = found ? start + loginLength(url.slice(start)) : 0;
  return { scheme: url.slice(0, start), login: url.slice(start, end), rest: url.slice(end) };
}

/** Its reader would take a piece of the password for the server or the path. */
export function hasBrokenLogin(url: string): boolean {
  return /[/?#\\]/.test(splitLogin(url).login);
}

/** In a broken login's place. No parser accepts it, so the URL stays broken and no piece is looked up or shown. */
export const BROKEN_LOGIN = `${MASK}:/@`;

export function withBrokenLoginMasked(url: string): string {
  const { scheme, rest } = splitLogin(url);
  return hasBrokenLogin(url) ? scheme + BROKEN_LOGIN + rest : url;
}

export function withoutLogin(url: string): string {
  const { scheme, rest } = splitLogin(url);
  // Where a file's own syntax ended the URL inside its password, there is no `@` to go by.
  const isCutShort = scheme && /^[\w-]+(\.[\w-]+)?:(?!(\d*|\$\{\w+\})([/?#)]|$))/.test(rest);
  return scheme + (isCutShort ? MASK : rest);
}

/** Without its login and its query, either of which may be a secret. */
export function shownUrl(url: string): string {
  return withoutLogin(url).replace(/[?#].*/s, '');
}

/** Its login, and the tokens in its query. */
export function urlSecrets(url: string): string[] {
  const { login, rest } = splitLogin(url);
  const query = /\?(.*)/s.exec(rest)?.[1] ?? '';
  const values = query.split('&').map((pair) => pair.slice(pair.indexOf('=') + 1));
  const tokens = [login.slice(0, -1), ...values].filter(({ length }) => length >= TOKEN_LENGTH);
  return [...proxyUrlSecrets(login), ...tokens, ...tokens.map((token) => unescape(token))];
}

export function fileNameOf(url: string): string {
  return unescape(shownUrl(url).replace(/.*\//s, ''));
}

/** The login and the password in a proxy URL, as written and decoded, whether or not it is well formed. */
export function proxyUrlSecrets(url: string): string[] {
  const [, login, password] = /^(?:\w+:\/\/)?([^:]*:(.+))@/s.exec(url) ?? [];
  return login && password ? [login, password, unescape(login), unescape(password)] : [];
}
