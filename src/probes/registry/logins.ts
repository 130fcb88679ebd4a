import type { RejectedLogins } from '../host.js';
import type { Http } from '../http/client.js';
import { parseJson, pickText } from '../../parsers/json.js';
import { memoize } from '../memo.js';
import type { Credential } from '../../parsers/pull-secret.js';
import { get, RegistryError, unexpected, type Answered } from './requests.js';

const MAX_TOKEN_BYTES = 256 * 1024;

export interface Login {
  state: 'open' | 'logged-in' | 'anonymous';
  /** The headers with which to pull from a repository's path. */
  headersFor(path: string): Promise<Record<string, string>>;
}

export function originOf(host: string): string {
  return `https://${host === 'docker.io' ? 'registry-1.docker.io' : host}`;
}

function isRefusal({ response }: Answered): boolean {
  return response.status === 401 || response.status === 403;
}

/** One exchange for each registry and credential. Later requests wait for its outcome. */
export function createLogins(
  http: Http,
  rejected: RejectedLogins,
): (host: string, auth?: Credential['auth']) => Promise<Login> {
  return memoize(async (host: string, auth?: string): Promise<Login> => {
    const ping = await get(http, `${originOf(host)}/v2/`);
    if (ping.response.status === 200) return { state: 'open', headersFor: () => Promise.resolve({}) };
    if (ping.response.status !== 401) throw unexpected(ping);

    const key = JSON.stringify([host, auth]);
    const refuse = (seen: Answered): RegistryError => {
      if (!auth) return new RegistryError('login-required', `${host} needs a login`, seen);
      rejected.set(key, `${host} rejects the pull secret`);
      return new RegistryError('login-rejected', `${host} rejects the pull secret`, seen);
    };
    if (rejected.has(key)) throw refuse(ping);
    const basic: Record<string, string> = auth ? { authorization: `Basic ${auth}` } : {};
    const challenge = ping.response.headers['www-authenticate'] ?? '';
    if (/^basic\b/i.test(challenge)) {
      const reply = auth ? await get(http, ping.url, { headers: basic }) : ping;
      if (isRefusal(reply)) throw refuse(reply);
      if (reply.response.status !== 200) throw unexpected(reply);
      return { state: 'logged-in', headersFor: () => Promise.resolve(basic) };
    }

    const parameter = (name: string): string | undefined =>
      new RegExp(`\\b${name}="?([^",]*)`, 'i').exec(challenge)?.[1];
    const realm = URL.parse(parameter('realm') ?? '');
    if (!/^bearer\b/i.test(challenge) || realm?.protocol !== 'https:') {
      throw new RegistryError(
        'malformed',
        `${host} asks for a login, but names neither Basic nor an https token service`,
        ping,
      );
    }
    const askToken = async (path?: string): Promise<Answered> => {
      const url = new URL(realm);
      const query = { service: parameter('service'), scope: path && `repository:${path}:pull` };
      for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
      return get(http, url.href, { headers: basic, maxBytes: MAX_TOKEN_BYTES });
    };
    const bearer = (reply: Answered): Record<string, string> => {
      if (reply.response.status !== 200) throw unexpected(reply);
      const body = parseJson(reply.response.body);
      const token = pickText(body, 'token') || pickText(body, 'access_token');
      if (/^[\x21-\x7e]+$/.test(token)) return { authorization: `Bearer ${token}` };
      throw new RegistryError('malformed', `the token service of ${host} sent no token`, reply);
    };
    if (auth) {
      const reply = await askToken();
      if (isRefusal(reply)) throw refuse(reply);
      bearer(reply);
    }
    return {
      state: auth ? 'logged-in' : 'anonymous',
      async headersFor(path) {
        const reply = await askToken(path);
        if (!isRefusal(reply)) return bearer(reply);
        throw auth
          ? new RegistryError('denied', `${host} gives this login no access to ${path}`, reply)
          : refuse(reply);
      },
    };
  });
}
