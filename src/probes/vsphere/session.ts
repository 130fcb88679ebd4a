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
/** What all calls together get beyond that. It ends before the engine would take a check for hung. */
const ALLOWANCE_MS = 40_000;
/** As many as one server gets. The greeting opens one, and the login another. */
export const LINKS = 6;
export const SERVICE_INSTANCE: ManagedObjectReference = { type: 'ServiceInstance', id: 'ServiceInstance' };

export class VCenterError extends Error {
  constructor(readonly problem: VCenterProblem) {
    super(problem.kind);
  }
}

/** Cutting a long text could leave half of an echoed password, which redaction would not know. */
function ifShort(said: string): string {
  return said.length <= 200 ? said : '';
}

/** SOAP calls to one vCenter, with the cookie of its login. */
export class Session {
  /** vCenter may have seen the login, whatever came of it. */
  hasSentLogin = false;
  #cookie?: string;
  #content?: Xml;
  #patienceEnds?: number;

  constructor(
    private readonly origin: string,
    private readonly http: Http,
    private readonly timeoutMs: number,
  ) {}

  /** Connecting has the usual timeout. A vCenter that is alive then gets far longer to reply. */
  patiently(url: string, options: RequestOptions = {}): Promise<HttpExchange> {
    const perCall = TIMEOUTS_PER_CALL * this.timeoutMs;
    this.#patienceEnds ??= performance.now() + perCall + ALLOWANCE_MS;
    const left = Math.max(this.timeoutMs, this.#patienceEnds - performance.now());
    return this.http(url, { ...options, patienceMs: Math.min(left, perCall) });
  }

  /** Opens connections while the login is under way, so that the calls after it need not wait for them. */
  openLinks(): void {
    const options = { needsNewConnection: true, maxBytes: MAX_REPLY_BYTES };
    for (let open = 2; open < LINKS; open++)
      this.patiently(`${this.origin}/sdk/vimServiceVersions.xml`, options).catch(() => {});
  }

  async request(name: string, path: string, options: RequestOptions): Promise<HttpResponse> {
    const { response, failure, wasSent } = await this.patiently(this.origin + path, options);
    if (options.triesLogin) this.hasSentLogin = Boolean(response ?? wasSent);
    if (response) return response;
    if (failure.kind === 'timeout' || (failure.kind === 'untried' && this.#content))
      throw new VCenterError({ kind: 'slow', detail: `${name} got no answer: ${failure.detail}` });
    throw new VCenterError({ kind: 'http', failure });
  }

  /** The `returnval` elements. */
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
    if (fault !== undefined) {
      const details = childElement(fault, 'detail');
      const name =
        (typeof details === 'object' && ifShort(Object.keys(details)[0] ?? '').replace(/Fault$/, '')) ||
        'a fault';
      const said = ifShort(text(fault, 'faultstring'));
      const detail = `${method} got ${name}${said && `: ${said}`}`;
      const rejected = triesLogin && ['InvalidLogin', 'NoPermission'].includes(name);
      throw new VCenterError({ kind: rejected ? 'rejected' : 'fault', detail });
    }
    const reply = childElement(body, `${method}Response`);
    if (reply !== undefined) return children(reply, 'returnval');
    throw new VCenterError({
      kind: 'fault',
      detail: `${method} got HTTP ${response.status} and no SOAP reply`,
    });
  }

  /** One of the managers that the service content names, such as `viewManager`. */
  manager(name: string): ManagedObjectReference {
    return referenceIn(childElement(this.#content, name));
  }

  about(name: string): string {
    return text(this.#content, 'about', name);
  }

  /** Comes before the login, so that no credential is sent to a server that is not a vCenter. */
  async identify(): Promise<void> {
    [this.#content] = await this.call('RetrieveServiceContent', SERVICE_INSTANCE);
    if (this.about('apiType') !== 'VirtualCenter') {
      throw new VCenterError({
        kind: 'not-vcenter',
        detail: `it calls itself "${ifShort(this.about('fullName'))}"`,
      });
    }
  }

  /** Returns the login's own record. */
  async logIn(user: string, password: string): Promise<Xml | undefined> {
    const credentials = element('userName', user) + element('password', password);
    return (await this.call('Login', this.manager('sessionManager'), credentials, true))[0];
  }
}
