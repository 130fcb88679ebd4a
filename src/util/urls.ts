// Keeps the logins and tokens in URLs out of the reports.
import { unescape } from 'node:querystring';
import { loginLength, loginLengthInLine } from './login-length.js';

export const MASK = '[redacted]';
/** A shorter value in a query is more likely a file's name or a role, which the report needs. */
export const TOKEN_LENGTH = 16;

/** GRUB writes `(http,SERVER)/PATH`. */
const SCHEME = /(\b[a-z][a-z\d+.-]{0,20}:\/\/|\((?:https?|tftp),)/i;

/** `replace` gets the login of each URL in a text, with its `@`. */
export function replaceLogins(text: string, replace: (login: string) => string): string {
  const replaceAfterScheme = (rest: string): string => {
    const length = loginLengthInLine(rest);
    return length === 0 ? rest : replace(rest.slice(0, length)) + rest.slice(length);
  };
  // The split gives the text before the first URL, and then each scheme and the text after it in turn.
  return text.replace(/^.*@.*$/gm, (line) =>
    line
      .split(SCHEME)
      .map((part, index) => (index > 0 && index % 2 === 0 ? replaceAfterScheme(part) : part))
      .join(''),
  );
}

function splitLogin(url: string): { scheme: string; login: string; rest: string } {
  const found = SCHEME.exec(url);
  const start = found ? found.index + found[0].length : 0;
  const end = found ? start + loginLength(url.slice(start)) : 0;
  return { scheme: url.slice(0, start), login: url.slice(start, end), rest: url.slice(end) };
}

/** True if a URL parser would take a piece of the password for the server or the path. */
export function hasBrokenLogin(url: string): boolean {
  return /[/?#\\]/.test(splitLogin(url).login);
}

/** Replaces a broken login. No parser accepts it, so the URL stays broken, and no piece of the password is looked up or shown. */
export const BROKEN_LOGIN = `${MASK}:/@`;

export function withBrokenLoginMasked(url: string): string {
  const { scheme, rest } = splitLogin(url);
  return hasBrokenLogin(url) ? scheme + BROKEN_LOGIN + rest : url;
}

export function withoutLogin(url: string): string {
  const { scheme, rest } = splitLogin(url);
  // A file's own syntax may have ended the URL inside its password. That leaves `user:text`, with no `@` and no port.
  const isCutShort = scheme && /^[\w-]+(\.[\w-]+)?:(?!(\d*|\$\{\w+\})([/?#)]|$))/.test(rest);
  return scheme + (isCutShort ? MASK : rest);
}

/** Without its login and its query, either of which may be a secret. */
export function shownUrl(url: string): string {
  return withoutLogin(url).replace(/[?#].*/s, '');
}

/** The URL's login, and the tokens in its query. */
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
