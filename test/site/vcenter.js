import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { faultEnvelope, parseCall, replyEnvelope, SoapFault } from './soap.js';
import { answerTagging } from './vcenter-account.js';
import { managedObjects } from './vcenter-inventory.js';
import { METHODS, METHODS_WITHOUT_LOGIN } from './vcenter-methods.js';
import { createWebHost } from './web.js';

const XML = { 'content-type': 'text/xml; charset=utf-8' };
const SERVICE_VERSIONS =
  '<namespaces version="1.0"><namespace><name>urn:vim25</name><version>8.0.3.0</version></namespace></namespaces>';

/**
 * Takes `certificate`, `user`, `password` and `inventory`, and optionally `pageSize`, fields of `about`,
 * a method that it `stalls` on, and `methods` that add to or replace the built-in ones.
 */
export function createVCenter(description, surroundings) {
  const vcenter = { ...description, objects: managedObjects(description.inventory) };
  const methods = { ...METHODS, ...description.methods };
  const sessions = new Map();

  function sessionOf(request, response) {
    const [, known] = /vmware_soap_session="([^"]+)"/.exec(request.headers.cookie ?? '') ?? [];
    if (sessions.has(known)) return sessions.get(known);
    const cookie = randomUUID();
    sessions.set(cookie, { key: randomUUID(), isLoggedIn: false, views: new Map(), pages: new Map() });
    response.setHeader('set-cookie', `vmware_soap_session="${cookie}"; Path=/; HttpOnly; Secure;`);
    return sessions.get(cookie);
  }

  function call({ method, args }, session) {
    surroundings.log.vcenter.push(method);
    if (!methods[method]) throw new SoapFault('MethodNotFound', '');
    if (!session.isLoggedIn && !METHODS_WITHOUT_LOGIN.includes(method)) {
      throw new SoapFault('NotAuthenticated', 'The session is not authenticated.');
    }
    return replyEnvelope(method, methods[method](args, { vcenter, session }));
  }

  async function handler(request, response) {
    if (request.url === '/sdk/vimServiceVersions.xml')
      return response.writeHead(200, XML).end(SERVICE_VERSIONS);
    if (request.url.startsWith('/rest/'))
      return response.end(JSON.stringify({ value: await answerTagging(request, vcenter) }));
    if (request.url !== '/sdk' || request.method !== 'POST') return response.writeHead(404).end();
    const body = await text(request).catch(() => '');
    if (body === '') return response.writeHead(400).end();
    try {
      const parsed = parseCall(body);
      if (parsed.method === vcenter.stalls) return;
      const reply = call(parsed, sessionOf(request, response));
      response.writeHead(200, XML).end(reply);
    } catch (error) {
      if (!(error instanceof SoapFault)) throw error;
      response.writeHead(500, XML).end(faultEnvelope(error));
    }
  }

  return createWebHost({ certificate: description.certificate, handler }, surroundings);
}
