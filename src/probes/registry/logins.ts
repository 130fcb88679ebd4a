// Logs in to a registry as the nodes do: with Basic authentication or through a token service.
import type { Credential } from '../../formats/pull-secret.js';
import type { Http } from '../http/client.js';
import type { LoginGuard } from '../login-guard.js';
import { memoize } from '../memo.js';
import { TIMEOUTS_PER_LOGIN } from '../scope.js';
import { request, isRefusal, RegistryError, unexpectedStatus, type AnsweredRequest } from './requests.js';
import { askToken, bearerFrom, type TokenService } from './tokens.js';

export interface RegistryLogin {
  state: 'open' | 'logged-in' | 'anonymous';
  /** Set when the registry asks for a login that nodes cannot give. They then pull without one, which may fail. */
  missingLogin?: RegistryError;
  /** The headers with which to pull from a repository's path. */
  headersFor(path: string): Promise<Record<string, string>>;
}

interface Registry {
  http: Http;
  guard: LoginGuard<RegistryError>;
  host: string;
  /** The registry's answer at /v2/, from which nodes take the challenge. */
  ping: AnsweredRequest;
}

export function originOf(host: string): string {
  return `https://${host === 'docker.io' ? 'registry-1.docker.io' : host}`;
}

/** Sends a login through the guard, so that a rejected or unanswered login is never repeated. */
async function tryOnce(
  { guard, host, ping }: Registry,
  { auth, identityToken }: Credential,
  send: () => Promise<AnsweredRequest>,
  isOAuth = false,
): Promise<AnsweredRequest> {
  const detail = `${host} answers, but a login there got no answer. Try a longer --timeout`;
  const unanswered = new RegistryError('status', detail, ping, 'unanswered');
  const result = await guard.send<AnsweredRequest>({ id: [host, auth, identityToken] }, async () => {
    try {
      const reply = await send();
      // OAuth rejects a refresh token with 400.
      if (isRefusal(reply) || (reply.response.status === 400 && isOAuth))
        return ['used', new RegistryError('login-rejected', `${host} rejects the pull secret`, reply)];
      // A gateway that timed out had already passed the login on.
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

async function logInWithBasic(registry: Registry, credential: Credential): Promise<RegistryLogin> {
  const headers = { authorization: `Basic ${credential.auth}` };
  const options = { headers, triesLogin: true };
  const reply = await tryOnce(registry, credential, () => request(registry.http, registry.ping.url, options));
  if (reply.response.status !== 200) throw unexpectedStatus(reply);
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

/** Throws unless the challenge names a token service that has TLS. */
function realmOf({ host, ping }: Registry, { parameters }: Challenge): URL {
  const realm = URL.parse(parameters.realm ?? '');
  if (realm?.protocol === 'https:') return realm;
  if (realm?.protocol !== 'http:')
    throw new RegistryError('malformed', `${host} asks for a token, but names no token service`, ping);
  const detail = `${host} names a token service without TLS, ${realm.origin}, so nothing was sent to it`;
  throw new RegistryError('status', detail, ping, 'no-tls');
}

function canAskForToken({ identityToken, user, hasPassword }: Credential): boolean {
  return Boolean(identityToken) || (user !== '' && hasPassword);
}

/** Throws unless the token service accepts the credential. */
async function testTokenLogin(
  registry: Registry,
  service: TokenService,
  credential: Credential,
  repositoryPath: string,
): Promise<void> {
  const isOAuth = Boolean(credential.identityToken);
  const logIn = (path?: string): Promise<AnsweredRequest> =>
    tryOnce(registry, credential, () => askToken(registry.http, service, path, true), isOAuth);
  let reply = await logIn(isOAuth ? repositoryPath : undefined);
  // Nodes always name a repository, and some services insist on one.
  if (reply.response.status === 400 && repositoryPath) reply = await logIn(repositoryPath);
  bearerFrom(reply, registry.host);
}

async function logInWithTokens(
  registry: Registry,
  challenge: Challenge,
  entry: Credential | undefined,
  repositoryPath: string,
): Promise<RegistryLogin> {
  const { http, host } = registry;
  const credential = entry && canAskForToken(entry) ? entry : undefined;
  const service = { realm: realmOf(registry, challenge), service: challenge.parameters.service, credential };
  if (credential) await testTokenLogin(registry, service, credential, repositoryPath);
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

/** Logs in once for each registry and credential. Later requests wait for the outcome. */
export function createLogins(
  http: Http,
  guard: LoginGuard<RegistryError>,
  timeoutMs: number,
): (repository: string, credential?: Credential) => Promise<RegistryLogin> {
  const patientHttp: Http = (url, options) =>
    http(url, { ...options, patienceMs: TIMEOUTS_PER_LOGIN * timeoutMs });
  const logIn = async (host: string, path: string, credential?: Credential): Promise<RegistryLogin> => {
    const ping = await request(http, `${originOf(host)}/v2/`);
    const { status, challenges = [] } = ping.response;
    if (status !== 200 && status !== 401) throw unexpectedStatus(ping);
    const registry = { http: patientHttp, guard, host, ping };
    const challenge = challenges
      .map(parseChallenge)
      .find(({ scheme }) => ['basic', 'bearer'].includes(scheme));
    if (challenge?.scheme === 'bearer') return logInWithTokens(registry, challenge, credential, path);
    if (challenge && credential) return logInWithBasic(registry, credential);
    const headersFor = (): Promise<Record<string, string>> => Promise.resolve({});
    if (status === 200) return { state: 'open', headersFor };
    const unusable = `${host} asks for a login, but no WWW-Authenticate line starts with Basic or Bearer`;
    const missingLogin = challenge
      ? new RegistryError('login-required', `${host} needs a login`, ping)
      : new RegistryError('malformed', unusable, ping);
    return { state: 'anonymous', missingLogin, headersFor };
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
