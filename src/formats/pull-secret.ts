// Reads a pull secret: the JSON auth file of podman and CRI-O.
import { parseJson, pick, pickText } from '../util/json.js';

export interface Credential {
  /** The entry's key under `auths`. */
  key: string;
  /** Base64 of `user:password`. */
  auth: string;
  user: string;
  hasPassword: boolean;
  /** An OAuth refresh token, which a token service gets in place of the login. */
  identityToken?: string;
}

function authsOf(pullSecret: unknown): object {
  const auths = pick(pullSecret, 'auths');
  return auths instanceof Object && !Array.isArray(auths) ? auths : {};
}

/** Why the secret is unusable, as words that follow "The pull secret". They never quote the secret. */
export function whyMalformed(text: string): string | undefined {
  // The installer does not decode `auth`, but the nodes must.
  if (/"auth": ?"[^" ]+ /.test(text))
    return 'has a space inside an "auth" value, which happens when the value is wrapped over two lines';
  const parsed = parseJson(text);
  if (parsed === undefined) return 'is not valid JSON';
  const entries: unknown[] = Object.values(authsOf(parsed));
  if (entries.length === 0) return 'has no registry under "auths"';
  const index = entries.findIndex(
    (entry) => !(entry instanceof Object && ('auth' in entry || 'credsStore' in entry)),
  );
  return index < 0 ? undefined : `lacks "auth" in entry ${index + 1} under "auths"`;
}

/** What a template leaves where the password goes. */
const PLACEHOLDER = /^(<[\w -]+>|\{\{.*\}\}|\$\{\w+\}|(CHANGE|REPLACE)_?ME)$/i;

/** The numbers, from 1, of the entries whose `auth` is not base64 of `user:password`. OKD's dummy is named `fake`. */
export function entriesWithoutLogin(text: string): number[] {
  const auths = authsOf(parseJson(text));
  return Object.keys(auths).flatMap((key, index) => {
    const auth = pickText(auths, key, 'auth').replace(/[\r\n]/g, '');
    // A word such as YOURTOKEN decodes too, and may hold a colon by chance, but not after a readable name.
    const [, password] = /^[^:\p{Cc}\uFFFD]*:(.*)$/su.exec(Buffer.from(auth, 'base64').toString()) ?? [];
    const isBase64 = /^[A-Za-z0-9+/]+={0,2}$/.test(auth) && auth.length % 4 === 0;
    const isLogin = isBase64 && password !== undefined && !PLACEHOLDER.test(password.trim());
    return isLogin || auth === '' || key === 'fake' ? [] : index + 1;
  });
}

/** The texts to redact. They are found by pattern, since a pull secret that is not valid JSON is still secret. */
export function secretsInPullSecret(text = ''): string[] {
  return [...text.matchAll(/"(?:auth|password|identitytoken)"\s*:\s*"([^"]+)"/gi)].flatMap(
    ([, value = '']) => {
      const login = Buffer.from(value, 'base64').toString();
      return login.includes(':') ? [value, login, login.slice(login.indexOf(':') + 1)] : [value];
    },
  );
}

function hostOfKey(key: string): string {
  const host = /^https?:\/\//.test(key) ? (key.split('/')[2] ?? '') : key;
  return ['index.docker.io', 'registry-1.docker.io'].includes(host) ? 'docker.io' : host;
}

/** Finds a repository's entry as containers/image does: the longest path first, and old URL-style keys last. */
export function credentialFinder(pullSecret = ''): (repository: string) => Credential | undefined {
  const auths = authsOf(parseJson(pullSecret));
  const keys = Object.keys(auths);
  return (repository) => {
    const parts = repository.split('/');
    const prefixes = parts.map((_, index) => parts.slice(0, parts.length - index).join('/'));
    const key =
      prefixes.find((prefix) => keys.includes(prefix)) ?? keys.find((each) => hostOfKey(each) === parts[0]);
    const login = Buffer.from(pickText(auths, key ?? '', 'auth'), 'base64');
    if (key === undefined || !login.includes(':')) return undefined;
    const [user = '', ...password] = login.toString().split(':');
    const identityToken = pickText(auths, key, 'identitytoken') || undefined;
    return {
      key,
      auth: login.toString('base64'),
      user,
      hasPassword: password.join(':') !== '',
      identityToken,
    };
  };
}
