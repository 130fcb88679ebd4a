import { parseJson, pick, pickText } from '../json.js';

export interface Credential {
  key: string;
  /** Base64 of `user:password`. */
  auth: string;
}

function hostOfKey(key: string): string {
  const host = /^https?:\/\//.test(key) ? (key.split('/')[2] ?? '') : key;
  return ['index.docker.io', 'registry-1.docker.io'].includes(host) ? 'docker.io' : host;
}

/** Matches as containers/image does: the longest path first, and old URL-style keys last. */
export function credentialFinder(pullSecret = ''): (repository: string) => Credential | undefined {
  const auths = pick(parseJson(pullSecret), 'auths');
  const keys = auths instanceof Object ? Object.keys(auths) : [];
  return (repository) => {
    const parts = repository.split('/');
    const prefixes = parts.map((_, index) => parts.slice(0, parts.length - index).join('/'));
    const key =
      prefixes.find((prefix) => keys.includes(prefix)) ?? keys.find((each) => hostOfKey(each) === parts[0]);
    const login = Buffer.from(pickText(auths, key ?? '', 'auth'), 'base64');
    return key !== undefined && login.includes(':') ? { key, auth: login.toString('base64') } : undefined;
  };
}
