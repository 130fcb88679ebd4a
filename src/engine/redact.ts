// The second line of defence: messages are built without secrets, but servers and plugins may echo one.
import { proxyUrlSecrets, type Environment } from '../model/proxy-rules.js';

const MASK = '[redacted]';
/** From this length a secret is masked wherever it stands. */
const DISTINCTIVE_LENGTH = 10;
const URL_LOGIN = /\b([a-z][a-z0-9+.-]{0,20}:\/\/)(?!<user>:<password>@)[^\s/@:]{0,256}:[^\s/]{1,512}@/gi;
// Terminal escapes, characters that XML cannot hold, and marks that reorder text.
const CONTROL = /[^\P{Cc}\n]|[\p{Cs}\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu;
const MULTI_LINE_FIELDS = ['fix'];

export type Redact = (text: string) => string;

/** The passwords in the proxy variables, whether or not their URLs are well formed. */
export function environmentSecrets(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, url = '']) =>
    /^(https?|all)_proxy$/i.test(name) ? proxyUrlSecrets(url) : [],
  );
}

function spellings(secret: string): string[] {
  const base64 = Buffer.from(secret).toString('base64');
  const percent = encodeURIComponent(Buffer.from(secret).toString());
  const entities: Record<string, string> = {
    '<': '&lt;',
    '>': '&gt;',
    '&': '&amp;',
    '"': '&quot;',
    "'": '&apos;',
  };
  return [
    secret,
    percent,
    percent.replace(/%../g, (escape) => escape.toLowerCase()),
    base64,
    base64.replace(/=+$/, ''),
    JSON.stringify(secret).slice(1, -1),
    secret.replace(/[<>&"']/g, (character) => entities[character] ?? character),
  ];
}

/** Masking every "redhat" or "password" would wreck the report, and give the password away by the gaps. */
function patternFor(secret: string): string {
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  if (/^[a-z]{1,9}$/i.test(secret) || secret.length < 4) return `(?<=[a-z"][:=]"?)${literal}(?![\\w./-])`;
  return secret.length >= DISTINCTIVE_LENGTH
    ? literal
    : `(?<![a-zA-Z0-9]|\\w[.-])${literal}(?![a-zA-Z0-9]|[.-]\\w)`;
}

export function createRedactor(secrets: string[]): Redact {
  const all = [...new Set(secrets.flatMap(spellings))].filter((secret) => secret.trim() !== '');
  const pattern = new RegExp(
    all
      .sort((a, b) => b.length - a.length)
      .map(patternFor)
      .join('|') || '(?!)',
    'g',
  );
  return (text) => text.replace(pattern, MASK).replace(URL_LOGIN, `$1${MASK}@`);
}

/** Text that is safe to print: control characters are spelled out. */
export function printable(text: string): string {
  return text.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A copy of plain data with each string redacted and printable, and without undefined fields. */
export function cleanDeep<T>(data: T, redact: Redact): T {
  const clean = (key: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    const text = printable(redact(value));
    return MULTI_LINE_FIELDS.includes(key) ? text : text.replaceAll('\n', ' ');
  };
  return JSON.parse(JSON.stringify(data, clean)) as T;
}
