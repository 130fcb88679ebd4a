import { unescape } from 'node:querystring';
import { proxyUrlSecrets } from './proxy-rules.js';

/** A shorter value in a query is more likely a file's name or a role, which the report needs. */
const TOKEN_LENGTH = 16;

/** Without its login and its query, either of which may be a secret. */
export function shownUrl(url: string): string {
  return url.replace(/^([a-z]+:\/\/)[^/]*@/i, '$1').replace(/[?#].*/s, '');
}

/** Its login, and the tokens in its query. */
export function urlSecrets(url: string): string[] {
  const [, login = '', query = ''] = /^\w+:\/\/(?:([^/]*)@)?[^?]*\??(.*)/s.exec(url) ?? [];
  const values = query.split('&').map((pair) => pair.slice(pair.indexOf('=') + 1));
  const tokens = [login, ...values].filter(({ length }) => length >= TOKEN_LENGTH);
  return [...proxyUrlSecrets(`${login}@`), ...tokens, ...tokens.map((token) => unescape(token))];
}

export function fileNameOf(url: string): string {
  return unescape(shownUrl(url).replace(/.*\//s, ''));
}
