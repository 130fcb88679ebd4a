import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CertificateDescription } from './certificates.js';
import { faultEnvelope, parseCall, replyEnvelope, SoapFault, type Call } from './soap.js';
import type { Surroundings, TcpServer } from './surroundings.js';
import { answerTagging } from './vcenter-account.js';
import { managedObjects, type Inventory } from './vcenter-inventory.js';
import {
  METHODS,
  METHODS_WITHOUT_LOGIN,
  type Method,
  type Session,
  type VCenter,
} from './vcenter-methods.js';
import { createWebHost } from './web.js';

const XML = { 'content-type': 'text/xml; charset=utf-8' };
const SERVICE_VERSIONS =
  '<namespaces version="1.0"><namespace><name>urn:vim25</name><version>8.0.3.0</version></namespace></namespaces>';

export interface VCenterDescription extends Omit<VCenter, 'objects'> {
  certificate: CertificateDescription;
  inventory: Inventory;
  /** A method that it never answers. */
  stalls?: string;
  /** How long a method takes. */
  delaysMs?: Record<string, number>;
  /** What the REST API answers, when that is not 200. */
  restStatus?: number;
  /** They add to or replace the built-in ones. */
  methods?: Record<string, Method>;
}

export function createVCenter(description: VCenterDescription, surroundings: Surroundings): TcpServer {
  const vcenter = { ...description, objects: managedObjects(description.inventory) };
  const methods = { ...METHODS, ...description.methods };
  const sessions = new Map<string, Session>();

  function sessionOf(request: IncomingMessage, response: ServerResponse): Session {
    const [, offered = ''] = /vmware_soap_session="([^"]+)"/.exec(request.headers.cookie ?? '') ?? [];
    const known = sessions.get(offered);
    if (known) return known;
    const cookie = randomUUID();
    const session: Session = { key: randomUUID(), isLoggedIn: false, views: new Map(), pages: new Map() };
    sessions.set(cookie, session);
    response.setHeader('set-cookie', `vmware_soap_session="${cookie}"; Path=/; HttpOnly; Secure;`);
    return session;
  }

  function call({ method, args }: Call, session: Session): string {
    if (!methods[method]) throw new SoapFault('MethodNotFound', '');
    if (!session.isLoggedIn && !METHODS_WITHOUT_LOGIN.includes(method)) {
      throw new SoapFault('NotAuthenticated', 'The session is not authenticated.');
    }
    return replyEnvelope(method, methods[method](args as never, { vcenter, session }) ?? '');
  }

  async function handler(request: IncomingMessage, response: ServerResponse): Promise<ServerResponse> {
    if (request.url === '/sdk/vimServiceVersions.xml')
      return response.writeHead(200, XML).end(SERVICE_VERSIONS);
    if (request.url?.startsWith('/rest/'))
      return response
        .writeHead(vcenter.restStatus ?? 200)
        .end(JSON.stringify({ value: await answerTagging(request, vcenter.objects) }));
    if (request.url !== '/sdk' || request.method !== 'POST') return response.writeHead(404).end();
    const body = await text(request).catch(() => '');
    if (body === '') return response.writeHead(400).end();
    try {
      const parsed = parseCall(body);
      surroundings.log.vcenter.push(parsed.method);
      if (parsed.method === vcenter.stalls) return response;
      if (vcenter.delaysMs?.[parsed.method]) await sleep(vcenter.delaysMs[parsed.method]);
      const reply = call(parsed, sessionOf(request, response));
      return response.writeHead(200, XML).end(reply);
    } catch (error) {
      if (!(error instanceof SoapFault)) throw error;
      return response.writeHead(500, XML).end(faultEnvelope(error));
    }
  }

  return createWebHost({ certificate: description.certificate, handler }, surroundings);
}
