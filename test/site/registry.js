import { createWebHost } from './web.js';

const TOKEN = 'invented-token';

/**
 * A registry's request handler.
 * - `scheme`: 'basic', 'bearer' or 'open';
 * - `logins`: each 'user:password' that it accepts. Without the list it accepts any;
 * - `isPublic`: a token for nobody may pull;
 * - `repositories`: by path, a map from digest or tag to bytes;
 * - `blobHost`: it redirects downloads there;
 * - `intercept(request, response)`: returns true when it has answered in the registry's place.
 */
export function registryHandler({
  scheme = 'bearer',
  logins,
  isPublic,
  repositories = {},
  blobHost,
  intercept,
}) {
  return (request, response) => {
    if (intercept?.(request, response)) return;
    const { authorization = '', host } = request.headers;
    const offered = authorization.startsWith('Basic ') && atob(authorization.slice(6));
    const isKnown = offered && (logins?.includes(offered) ?? true);
    const challenge =
      scheme === 'basic'
        ? 'Basic realm="registry"'
        : `Bearer realm="https://${host}/v2/auth",service="${host}"`;
    const refuse = () => response.writeHead(401, { 'www-authenticate': challenge }).end();
    if (!request.url.startsWith('/v2/')) return response.end();
    if (request.url.startsWith('/v2/auth')) {
      return offered && !isKnown
        ? refuse()
        : response.end(JSON.stringify({ token: isKnown || isPublic ? TOKEN : 'nobody' }));
    }
    if (!{ open: true, basic: isKnown, bearer: authorization === `Bearer ${TOKEN}` }[scheme]) return refuse();
    if (request.url === '/v2/') return response.end('{}');
    const [, path, kind, reference] = /^\/v2\/(.+)\/(manifests|blobs)\/(.+)$/.exec(request.url) ?? [];
    const bytes = repositories[path]?.[reference];
    if (!bytes) return response.writeHead(404).end();
    if (kind === 'blobs' && blobHost)
      return response.writeHead(302, { location: `https://${blobHost}/blob?signature=invented` }).end();
    response.writeHead(200, { 'content-length': bytes.length }).end(bytes);
  };
}

export function createRegistry(description, surroundings) {
  return createWebHost(
    { certificate: description.certificate, handler: registryHandler(description) },
    surroundings,
  );
}
