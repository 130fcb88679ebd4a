import type { Http, HttpExchange, RequestOptions } from '../http/client.js';
import type { HttpResponse } from '../observations.js';
import type { VCenterProblem } from './observations.js';
import {
  childElement,
  children,
  element,
  envelope,
  parseBody,
  referenceIn,
  text,
  type ManagedObjectReference,
  type Xml,
} from './soap.js';

const MAX_REPLY_BYTES = 8 * 1024 * 1024;
/** The installer gives each call a minute, which is this many default timeouts. */
const TIMEOUTS_PER_CALL = 12;
/** Extra time that all calls share. It ends before the engine's deadline for a check. */
const ALLOWANCE_MS = 40_000;
/** The most connections that the HTTP client opens to one server. */
export const MAX_CONNECTIONS = 6;
/** `greet` opens one connection, and the login another. */
const CONNECTIONS_AT_LOGIN = 2;
const MAX_QUOTED_LENGTH = 200;
export const SERVICE_INSTANCE: ManagedObjectReference = { type: 'ServiceInstance', id: 'ServiceInstance' };

export class VCenterError extends Error {
  constructor(readonly problem: VCenterProblem) {
    super(problem.kind);
  }
}

/** Long text is dropped, not cut: a cut could leave half of an echoed password, which redaction would miss. */
function ifShort(serverText: string): string {
  return serverText.length <= MAX_QUOTED_LENGTH ? serverText : '';
}

function problemOfFault(method: string, fault: Xml, isLogin: boolean): VCenterProblem {
  const details = childElement(fault, 'detail');
  const [elementName = ''] = typeof details === 'object' ? Object.keys(details) : [];
  const name = ifShort(elementName).replace(/Fault$/, '') || 'a fault';
  const reason = ifShort(text(fault, 'faultstring'));
  const isRejection = isLogin && ['InvalidLogin', 'NoPermission'].includes(name);
  return {
    kind: isRejection ? 'rejected' : 'fault',
    detail: `${method} got ${name}${reason && `: ${reason}`}`,
  };
}

/** SOAP calls to one vCenter, with the cookie of its login. */
export class Session {
  /** True once vCenter may have seen the login, whatever the outcome. */
  hasSentLogin = false;
  #cookie?: string;
  #serviceContent?: Xml;
  #deadline?: number;

  constructor(
    private readonly origin: string,
    private readonly http: Http,
    private readonly timeoutMs: number,
  ) {}

  /** Connecting has the usual timeout. A vCenter that is alive then gets far longer to reply. */
  sendPatiently(url: string, options: RequestOptions = {}): Promise<HttpExchange> {
    const perCall = TIMEOUTS_PER_CALL * this.timeoutMs;
    this.#deadline ??= performance.now() + perCall + ALLOWANCE_MS;
    const left = Math.max(this.timeoutMs, this.#deadline - performance.now());
    return this.http(url, { ...options, patienceMs: Math.min(left, perCall) });
  }

  /** Opens connections while the login is under way, so that the calls after it need not wait for them. */
  openConnections(): void {
    const options = { needsNewConnection: true, maxBytes: MAX_REPLY_BYTES };
    for (let open = CONNECTIONS_AT_LOGIN; open < MAX_CONNECTIONS; open++)
      this.sendPatiently(`${this.origin}/sdk/vimServiceVersions.xml`, options).catch(() => {});
  }

  async request(name: string, path: string, options: RequestOptions): Promise<HttpResponse> {
    const { response, failure, wasSent } = await this.sendPatiently(this.origin + path, options);
    if (options.triesLogin) this.hasSentLogin = Boolean(response ?? wasSent);
    if (response) return response;
    if (failure.kind === 'timeout' || (failure.kind === 'untried' && this.#serviceContent))
      throw new VCenterError({ kind: 'slow', detail: `${name} got no answer: ${failure.detail}` });
    throw new VCenterError({ kind: 'http', failure });
  }

  /** Calls a method, and gives the `returnval` elements of the reply. */
  async call(method: string, target: ManagedObjectReference, args = '', triesLogin = false): Promise<Xml[]> {
    const response = await this.request(method, '/sdk', {
      method: 'POST',
      triesLogin,
      headers: {
        'content-type': 'text/xml; charset="utf-8"',
        soapaction: 'urn:vim25/6.5',
        ...(this.#cookie && { cookie: this.#cookie }),
      },
      body: envelope(method, target, args),
      maxBytes: MAX_REPLY_BYTES,
    });
    this.#cookie =
      /vmware_soap_session=[^;,]+/.exec(response.headers['set-cookie'] ?? '')?.[0] ?? this.#cookie;
    const body = parseBody(response.body);
    const fault = childElement(body, 'Fault');
    if (fault !== undefined) throw new VCenterError(problemOfFault(method, fault, triesLogin));
    const reply = childElement(body, `${method}Response`);
    if (reply !== undefined) return children(reply, 'returnval');
    throw new VCenterError({
      kind: 'fault',
      detail: `${method} got HTTP ${response.status} and no SOAP reply`,
    });
  }

  /** One of the managers that the service content names, such as `viewManager`. */
  manager(name: string): ManagedObjectReference {
    return referenceIn(childElement(this.#serviceContent, name));
  }

  about(name: string): string {
    return text(this.#serviceContent, 'about', name);
  }

  /** Comes before the login, so that no credential is sent to a server that is not a vCenter. */
  async identify(): Promise<void> {
    [this.#serviceContent] = await this.call('RetrieveServiceContent', SERVICE_INSTANCE);
    if (this.about('apiType') !== 'VirtualCenter') {
      throw new VCenterError({
        kind: 'not-vcenter',
        detail: `it calls itself "${ifShort(this.about('fullName'))}"`,
      });
    }
  }

  /** Gives the account's name, as vCenter spells it. */
  async logIn(user: string, password: string): Promise<string> {
    const credentials = element('userName', user) + element('password', password);
    const [userSession] = await this.call('Login', this.manager('sessionManager'), credentials, true);
    return text(userSession, 'userName');
  }
}
