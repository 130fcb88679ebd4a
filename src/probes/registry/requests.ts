// One request to a registry or its token service, and the errors that it can end in.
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

/** A request that got a response. */
export type AnsweredRequest = HttpObservation & { response: HttpReply };

export function isWebPage({ headers }: Head): boolean {
  return headers['content-type']?.startsWith('text/html') ?? false;
}

/** Follows redirects. The login and the body are sent only to the first origin. */
export async function request(
  http: Http,
  start: string,
  options: RequestOptions = {},
): Promise<AnsweredRequest> {
  const publicHeaders = { ...options.headers };
  delete publicHeaders.authorization;
  let url = new URL(start);
  for (let redirects = 0; ; redirects++) {
    const isSameOrigin = url.origin === new URL(start).origin;
    const hopOptions = redirects === 0 ? options : { ...options, thenHead: undefined };
    const exchange = await http(
      url.href,
      isSameOrigin ? hopOptions : { ...hopOptions, headers: publicHeaders, body: undefined },
    );
    if (exchange.failure) throw new RegistryError('http', exchange.failure.detail, exchange);
    const { status, headers } = exchange.response;
    if (status === 429)
      throw new RegistryError('rate-limited', `${url.host} limits the rate of requests (429)`, exchange);
    if (status === 200 && isWebPage(exchange.response)) {
      throw new RegistryError(
        'status',
        `${url.host} answered with a web page, which may be a firewall's block page`,
        exchange,
      );
    }
    if (status < 300 || status >= 400) return exchange;
    const next = URL.parse(headers.location ?? 'nowhere:', url.href);
    if (!next?.protocol.startsWith('http'))
      throw new RegistryError('malformed', `${url.host} redirects to an invalid address`, exchange);
    if (redirects === MAX_REDIRECTS)
      throw new RegistryError('redirect-loop', `${url.host} redirects in a loop`, exchange);
    url = next;
  }
}

export function unexpectedStatus(exchange: AnsweredRequest): RegistryError {
  return new RegistryError(
    'status',
    `${new URL(exchange.url).host} answered ${exchange.response.status}`,
    exchange,
  );
}

export function isRefusal({ response }: AnsweredRequest): boolean {
  return response.status === 401 || response.status === 403;
}
