import type { VantageProbes } from '../types.js';
import type { VCenterProblem } from './observations.js';
import { child, children, element, envelope, parseBody, referenceIn, text } from './soap.js';
import type { Reference, Xml } from './soap.js';

const MAX_REPLY_BYTES = 8 * 1024 * 1024;
export const SERVICE_INSTANCE: Reference = { type: 'ServiceInstance', id: 'ServiceInstance' };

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
  #cookie?: string;
  #content?: Xml;

  constructor(
    readonly origin: string,
    readonly network: VantageProbes,
  ) {}

  /** The `returnval` elements. */
  async call(method: string, target: Reference, args = ''): Promise<Xml[]> {
    const { response, failure } = await this.network.http(`${this.origin}/sdk`, {
      method: 'POST',
      headers: {
        'content-type': 'text/xml; charset="utf-8"',
        soapaction: 'urn:vim25/6.5',
        ...(this.#cookie && { cookie: this.#cookie }),
      },
      body: envelope(method, target, args),
      maxBytes: MAX_REPLY_BYTES,
    });
    if (failure?.kind === 'timeout' && this.#content)
      throw new VCenterError({ kind: 'slow', detail: failure.detail });
    if (failure) throw new VCenterError({ kind: 'http', failure });
    this.#cookie =
      /vmware_soap_session=[^;,]+/.exec(response.headers['set-cookie'] ?? '')?.[0] ?? this.#cookie;
    const body = parseBody(response.body);
    const fault = child(body, 'Fault');
    if (fault !== undefined) {
      const details = child(fault, 'detail');
      const name =
        (typeof details === 'object' && ifShort(Object.keys(details)[0] ?? '').replace(/Fault$/, '')) ||
        'a fault';
      const said = ifShort(text(fault, 'faultstring'));
      const detail = `${method} got ${name}${said && `: ${said}`}`;
      const rejected = method === 'Login' && ['InvalidLogin', 'NoPermission'].includes(name);
      throw new VCenterError({ kind: rejected ? 'rejected' : 'fault', detail });
    }
    const reply = child(body, `${method}Response`);
    if (reply !== undefined) return children(reply, 'returnval');
    throw new VCenterError({
      kind: 'fault',
      detail: `${method} got HTTP ${response.status} and no SOAP reply`,
    });
  }

  /** One of the managers that the service content names, such as `viewManager`. */
  manager(name: string): Reference {
    return referenceIn(child(this.#content, name));
  }

  about(name: string): string {
    return text(this.#content, 'about', name);
  }

  /** Returns the login's own record. No credential is sent to a server that is not a vCenter. */
  async logIn(user: string, password: string): Promise<Xml | undefined> {
    [this.#content] = await this.call('RetrieveServiceContent', SERVICE_INSTANCE);
    if (this.about('apiType') !== 'VirtualCenter') {
      throw new VCenterError({
        kind: 'not-vcenter',
        detail: `it calls itself "${ifShort(this.about('fullName'))}"`,
      });
    }
    const credentials = element('userName', user) + element('password', password);
    return (await this.call('Login', this.manager('sessionManager'), credentials))[0];
  }
}
