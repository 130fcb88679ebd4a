import { parseChallenge, type Challenge } from '../../parsers/challenge.js';
import type { Credential } from '../../parsers/pull-secret.js';
import type { RejectedLogins } from '../host.js';
import type { Http } from '../http/client.js';
import { memoize } from '../memo.js';
import { TIMEOUTS_PER_LOGIN } from '../scope.js';
import { get, RegistryError, unexpected, type Answered } from './requests.js';
import { askToken, bearerFrom } from './tokens.js';

const UNANSWERED = 'got no answer';

export interface Login {
  state: 'open' | 'logged-in' | 'anonymous';
  /** The registry asks for a login that nodes cannot give. They try without one, and this is why that may fail. */
  lack?: RegistryError;
  /** The headers with which to pull from a repository's path. */
  headersFor(path: string): Promise<Record<string, string>>;
}

interface Registry {
  http: Http;
  rejected: RejectedLogins;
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

/** A login counts as used from before it is sent, until it is known not to have been turned down. */
async function tryOnce(
  { rejected, host, ping }: Registry,
  { auth, identityToken }: Credential,
  send: () => Promise<Answered>,
  isOAuth = false,
): Promise<Answered> {
  const key = JSON.stringify([host, auth, identityToken]);
  const rejection = `${host} rejects the pull secret`;
  const unanswered = new RegistryError(
    'status',
    `${host} answers, but a login there ${UNANSWERED}. Try a longer --timeout`,
    ping,
    'unanswered',
  );
  if (rejected.get(key) === UNANSWERED) throw unanswered;
  if (rejected.has(key)) throw new RegistryError('login-rejected', rejection, ping);

  rejected.set(key, UNANSWERED);
  const reply = await send().catch((error: unknown) => {
    const failure = error instanceof RegistryError ? error.problem.request.failure : undefined;
    if (failure?.at === 'server' && ['timeout', 'closed'].includes(failure.kind)) throw unanswered;
    rejected.delete(key);
    throw error;
  });
  // OAuth turns a refresh token down with 400.
  if (isRefusal(reply) || (reply.response.status === 400 && isOAuth)) {
    rejected.set(key, rejection);
    throw new RegistryError('login-rejected', rejection, reply);
  }
  // A gateway that gave up waiting had passed the login on.
  if (reply.response.status === 504) throw unanswered;
  rejected.delete(key);
  return reply;
}

async function withBasic(registry: Registry, credential: Credential): Promise<Login> {
  const headers = { authorization: `Basic ${credential.auth}` };
  const reply = await tryOnce(registry, credential, () => get(registry.http, registry.ping.url, { headers }));
  if (reply.response.status !== 200) throw unexpected(reply);
  return { state: 'logged-in', headersFor: () => Promise.resolve(headers) };
}

async function withTokens(
  registry: Registry,
  { parameters }: Challenge,
  entry: Credential | undefined,
  firstPath: string,
): Promise<Login> {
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
      tryOnce(registry, credential, () => askToken(http, service, path), isOAuth);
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
  rejected: RejectedLogins,
  timeoutMs: number,
): (repository: string, credential?: Credential) => Promise<Login> {
  const patient: Http = (url, options) =>
    http(url, { ...options, patienceMs: TIMEOUTS_PER_LOGIN * timeoutMs });
  const logIn = async (host: string, path: string, credential?: Credential): Promise<Login> => {
    const ping = await get(http, `${originOf(host)}/v2/`);
    const { status, challenges = [] } = ping.response;
    if (status !== 200 && status !== 401) throw unexpected(ping);
    const registry = { http: patient, rejected, host, ping };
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

  const logins = new Map<string, Promise<Login>>();
  return (repository, credential) => {
    const [host = '', ...path] = repository.split('/');
    const key = JSON.stringify([host, credential?.auth, credential?.identityToken]);
    const login = logins.get(key) ?? logIn(host, path.join('/'), credential);
    logins.set(key, login);
    return login;
  };
}
