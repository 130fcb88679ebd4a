// Asks a registry's token service for a token, as containers/image does.
import type { Credential } from '../../formats/pull-secret.js';
import { parseJson, pickText } from '../../util/json.js';
import type { Http } from '../http/client.js';
import { request, RegistryError, unexpectedStatus, type AnsweredRequest } from './requests.js';

const MAX_TOKEN_BYTES = 256 * 1024;

export interface TokenService {
  realm: URL;
  service?: string;
  credential?: Credential;
}

/** Without a path, the token gives access to no repository, as with `podman login`. */
export function askToken(
  http: Http,
  { realm, service, credential }: TokenService,
  path?: string,
  triesLogin = false,
): Promise<AnsweredRequest> {
  const url = new URL(realm);
  const parameters = new URLSearchParams(url.search);
  if (service) parameters.append('service', service);
  if (path) parameters.append('scope', `repository:${path}:pull`);
  if (credential?.identityToken) {
    parameters.append('grant_type', 'refresh_token');
    parameters.append('refresh_token', credential.identityToken);
    parameters.append('client_id', 'containers/image');
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    return request(http, url.href, {
      method: 'POST',
      asksForToken: true,
      headers,
      body: String(parameters),
      maxBytes: MAX_TOKEN_BYTES,
    });
  }
  if (credential?.user) parameters.append('account', credential.user);
  url.search = String(parameters);
  const headers = credential && { authorization: `Basic ${credential.auth}` };
  return request(http, url.href, { headers, triesLogin, maxBytes: MAX_TOKEN_BYTES });
}

export function bearerFrom(reply: AnsweredRequest, host: string): Record<string, string> {
  if (reply.response.status !== 200) throw unexpectedStatus(reply);
  const body = parseJson(reply.response.body);
  const token = pickText(body, 'token') || pickText(body, 'access_token');
  if (/^[\x21-\x7e]+$/.test(token)) return { authorization: `Bearer ${token}` };
  throw new RegistryError('malformed', `the token service of ${host} sent no token`, reply);
}
