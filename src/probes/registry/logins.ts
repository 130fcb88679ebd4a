import type { Credential } from '../../formats/pull-secret.js';
import type { Http } from '../http/client.js';
import type { LoginGuard } from '../login-guard.js';
import { memoize } from '../memo.js';
import { TIMEOUTS_PER_LOGIN } from '../scope.js';
import { get, RegistryError, unexpected, type Answered } from './requests.js';
import { askToken, bearerFrom } from './tokens.js';

export interface RegistryLogin {
  state: 'open' | 'logged-in' | 'anonymous';
  /** The registry asks for a login that nodes cannot give. They try without one, and this is why that may fail. */
  lack?: RegistryError;
  /** The headers with which to pull from a repository's path. */
  headersFor(path: string): Promise<Record<string, string>>;
}

interface Registry {
  http: Http;
  guard: LoginGuard<RegistryError>;
  host: string;
  /** Its answer at /v2/, which is where nodes take the challenge from. */
  ping: Answered;
}

export function originOf(host: string): string {
  return `https://${host === 'docker.io' ? 'registry-1.docker.io' : host}`;
}

export function isRefusal({ response }: Answered): boolean {
  return response.status === 401 || response.status === 403;
}

async function tryOnce(
  { guard, host, ping }: Registry,
  { auth, identityToken }: Credential,
  send: () => Promise<Answered>,
  isOAuth = false,
): Promise<Answered> {
  const detail = `${host} answers, but a login there got no answer. Try a longer --timeout`;
  const unanswered = new RegistryError('status', detail, ping, 'unanswered');
  const result = await guard.send<Answered>({ id: [host, auth, identityToken] }, async () => {
    try {
      const reply = await send();
      // OAuth turns a refresh token down with 400.
      if (isRefusal(reply) || (reply.response.status === 400 && isOAuth))
        return ['used', new RegistryError('login-rejected', `${host} rejects the pull secret`, reply)];
      // A gateway that gave up waiting had passed the login on.
      return reply.response.status === 504 ? ['used', unanswered] : ['undecided', reply];
    } catch (error) {
      const failure = error instanceof RegistryError ? error.problem.request.failure : undefined;
      if (failure?.at === 'server' && ['timeout', 'closed'].includes(failure.kind))
        return ['used', unanswered];
      throw error;
    }
  });
  if (result instanceof RegistryError) throw result;
  return result;
}

async function withBasic(registry: Registry, credential: Credential): Promise<RegistryLogin> {
  const headers = { authorization: `Basic ${credential.auth}` };
  const options = { headers, triesLogin: true };
  const reply = await tryOnce(registry, credential, () => get(registry.http, registry.ping.url, options));
  if (reply.response.status !== 200) throw unexpected(reply);
  return { state: 'logged-in', headersFor: () => Promise.resolve(headers) };
}

interface Challenge {
  /** In lower case, as the parameters' names are. */
  scheme: string;
  parameters: Record<string, string>;
}

const TOKEN = "[\\w!#$%&'*+.^`|~-]+";
const SCHEME = new RegExp(`^(${TOKEN})?\\s*`);
const PARAMETER = new RegExp(`(?:^|\\s*,\\s*)(${TOKEN})=(?:(${TOKEN})|"((?:[^"\\\\]|\\\\.)+)")`, 'gy');

/** One WWW-Authenticate line, as containers/image reads it: one challenge, up to the first malformed parameter. */
function parseChallenge(line: string): Challenge {
  const [start = '', scheme = ''] = SCHEME.exec(line) ?? [];
  const parameters = [...line.slice(start.length).matchAll(PARAMETER)].map(
    ([, name = '', token, quoted = '']) =>
      [name.toLowerCase(), token ?? quoted.replace(/\\(.)/g, '$1')] as const,
  );
  return { scheme: scheme.toLowerCase(), parameters: Object.fromEntries(parameters) };
}

async function withTokens(
  registry: Registry,
  { parameters }: Challenge,
  entry: Credential | undefined,
  firstPath: string,
): Promise<RegistryLogin> {
  const { http, host, ping } = registry;
  const realm = URL.parse(parameters.realm ?? '');
  if (realm?.protocol === 'http:') {
    const detail = `${host} names a token service without TLS, ${realm.origin}, so nothing was sent to it`;
    throw new RegistryError('status', detail, ping, 'no-tls');
  }
  if (realm?.protocol !== 'https:')
    throw new RegistryError('malformed', `${host} asks for a token, but names no token service`, ping);
  const credential = entry?.identityToken || (entry?.user && entry.hasPassword) ? entry : undefined;
  const service = { realm, service: parameters.service, credential };
  if (credential) {
    const isOAuth = Boolean(credential.identityToken);
    const logIn = (path?: string): Promise<Answered> =>
      tryOnce(registry, credential, () => askToken(http, service, path, true), isOAuth);
    const reply = await logIn(isOAuth ? firstPath || undefined : undefined);
    // Nodes always name a repository, and some services insist on one.
    bearerFrom(reply.response.status === 400 && firstPath ? await logIn(firstPath) : reply, host);
  }
  return {
    state: credential ? 'logged-in' : 'anonymous',
    headersFor: memoize(async (path: string) => {
      const reply = await askToken(http, service, path);
      if (!isRefusal(reply)) return bearerFrom(reply, host);
      throw credential
        ? new RegistryError('denied', `${host} gives this login no access to ${path}`, reply)
        : new RegistryError('login-required', `${host} needs a login`, reply);
    }),
  };
}

/** One exchange for each registry and credential. Later requests wait for its outcome. */
export function createLogins(
  http: Http,
  guard: LoginGuard<RegistryError>,
  timeoutMs: number,
): (repository: string, credential?: Credential) => Promise<RegistryLogin> {
  const patient: Http = (url, options) =>
    http(url, { ...options, patienceMs: TIMEOUTS_PER_LOGIN * timeoutMs });
  const logIn = async (host: string, path: string, credential?: Credential): Promise<RegistryLogin> => {
    const ping = await get(http, `${originOf(host)}/v2/`);
    const { status, challenges = [] } = ping.response;
    if (status !== 200 && status !== 401) throw unexpected(ping);
    const registry = { http: patient, guard, host, ping };
    const challenge = challenges
      .map(parseChallenge)
      .find(({ scheme }) => ['basic', 'bearer'].includes(scheme));
    if (challenge?.scheme === 'bearer') return withTokens(registry, challenge, credential, path);
    if (challenge && credential) return withBasic(registry, credential);
    const headersFor = (): Promise<Record<string, string>> => Promise.resolve({});
    if (status === 200) return { state: 'open', headersFor };
    const unusable = `${host} asks for a login, but no WWW-Authenticate line starts with Basic or Bearer`;
    const lack = challenge
      ? new RegistryError('login-required', `${host} needs a login`, ping)
      : new RegistryError('malformed', unusable, ping);
    return { state: 'anonymous', lack, headersFor };
  };

  const logins = new Map<string, Promise<RegistryLogin>>();
  return (repository, credential) => {
    const [host = '', ...path] = repository.split('/');
    const key = JSON.stringify([host, credential?.auth, credential?.identityToken]);
    const login = logins.get(key) ?? logIn(host, path.join('/'), credential);
    logins.set(key, login);
    return login;
  };
}
