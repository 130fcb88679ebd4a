import type { Http, RequestOptions } from '../http/client.js';
import type { Head, HttpReply } from '../http/send.js';
import type { HttpObservation } from '../observations.js';
import type { RegistryProblem } from './observations.js';

const MAX_REDIRECTS = 5;

export class RegistryError extends Error {
  readonly problem: RegistryProblem;

  constructor(
    kind: RegistryProblem['kind'],
    detail: string,
    request: HttpObservation,
    untested?: RegistryProblem['untested'],
  ) {
    super(detail);
    this.problem = { kind, detail, untested, request: { ...request, url: request.url.replace(/\?.*/s, '') } };
  }
}

export type Answered = HttpObservation & { response: HttpReply };

export function isWebPage({ headers }: Head): boolean {
  return headers['content-type']?.startsWith('text/html') ?? false;
}

/** Follows redirects. The credential stays with the origin that it was meant for. */
export async function get(http: Http, start: string, options: RequestOptions = {}): Promise<Answered> {
  const headers = { ...options.headers };
  delete headers.authorization;
  let url = new URL(start);
  for (let redirects = 0; ; redirects++) {
    const isOwn = url.origin === new URL(start).origin;
    const asked = redirects === 0 ? options : { ...options, thenHead: undefined };
    const seen = await http(url.href, isOwn ? asked : { ...asked, headers, body: undefined });
    if (seen.failure) throw new RegistryError('http', seen.failure.detail, seen);
    const { status, headers: reply } = seen.response;
    if (status === 429)
      throw new RegistryError('rate-limited', `${url.host} limits the rate of requests (429)`, seen);
    if (status === 200 && isWebPage(seen.response)) {
      throw new RegistryError(
        'status',
        `${url.host} answered with a web page, as a firewall's block page is`,
        seen,
      );
    }
    if (status < 300 || status >= 400) return seen;
    const next = URL.parse(reply.location ?? 'nowhere:', url.href);
    if (!next?.protocol.startsWith('http'))
      throw new RegistryError('malformed', `${url.host} redirects to no valid address`, seen);
    if (redirects === MAX_REDIRECTS)
      throw new RegistryError('redirect-loop', `${url.host} redirects in a loop`, seen);
    url = next;
  }
}

export function unexpected(seen: Answered): RegistryError {
  return new RegistryError('status', `${new URL(seen.url).host} answered ${seen.response.status}`, seen);
}
