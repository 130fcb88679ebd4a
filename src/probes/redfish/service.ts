// Sends GET requests to one BMC. It never asks another origin, so no link or redirect can leak the login.
import { parseJson, pick, pickList, pickText } from '../../util/json.js';
import type { HttpExchange } from '../http/client.js';
import type { HttpResponse } from '../observations.js';
import type { RedfishCollection, RedfishProblem } from './observations.js';

const MAX_REDIRECTS = 3;
const MAX_PAGES = 50;

type RedfishReply = { json: unknown; problem?: undefined } | { json?: undefined; problem: RedfishProblem };

/** Undefined when there is no time left for another request. */
type SendRequest = (url: string) => Promise<HttpExchange> | undefined;

export function textAt(json: unknown, ...keys: string[]): string | undefined {
  return pickText(json, ...keys).trim() || undefined;
}

export function linkAt(json: unknown, ...keys: string[]): string | undefined {
  return textAt(json, ...keys, '@odata.id');
}

export function linksAt(json: unknown, ...keys: string[]): string[] {
  return pickList(json, ...keys).flatMap((each) => linkAt(each) ?? []);
}

function rejection(path: string, { status, headers, body }: HttpResponse): RedfishProblem {
  const [info] = pickList(parseJson(body), 'error', '@Message.ExtendedInfo');
  const takesBasic = /\bbasic\b/i.test(headers['www-authenticate'] ?? 'basic');
  return { kind: 'rejected', path, status, messageId: textAt(info, 'MessageId'), takesBasic };
}

export class RedfishService {
  /** Once set, no more requests are sent: the login was rejected, or the BMC has stopped answering. */
  stoppedBy?: RedfishProblem;

  constructor(
    private readonly origin: string,
    private readonly send: SendRequest,
  ) {}

  /** `refusals` are the statuses that reject the login. Once the login is accepted, a 403 is about one resource only. */
  async get(path: string, refusals = [401]): Promise<RedfishReply> {
    const unreadable = (detail: string, more = {}): RedfishReply => ({
      problem: { kind: 'unreadable', path, detail, ...more },
    });
    let url = URL.parse(path, this.origin);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (this.stoppedBy) return { problem: this.stoppedBy };
      if (url?.origin !== this.origin)
        return unreadable('it leads away from the BMC, and the login is never sent elsewhere');
      const exchange = await this.send(url.href);
      if (!exchange) return { problem: { kind: 'out-of-time' } };
      const { response, failure } = exchange;
      const neverSent = redirects === 0 && !exchange.wasSent;
      if (failure?.kind === 'timeout')
        return this.#stop({ kind: 'unanswered', path, detail: failure.detail, neverSent });
      if (failure) return unreadable(failure.detail, { failure, neverSent });
      const { status, headers, body } = response;
      if (status === 200) return { json: parseJson(body) };
      if (refusals.includes(status)) return this.#stop(rejection(path, response));
      if (status >= 400 || !headers.location) return unreadable(`it answered ${status}`, { status });
      url = URL.parse(headers.location, url.href);
    }
    return unreadable('its redirects do not end');
  }

  /** The paths of a collection's members, from all its pages. */
  async members(path: string): Promise<RedfishCollection<string>> {
    const items = new Set<string>();
    let next: string | undefined = path;
    for (let page = 0; next && page < MAX_PAGES; page++) {
      const { json }: RedfishReply = await this.get(next);
      if (!Array.isArray(pick(json, 'Members'))) break;
      for (const link of linksAt(json, 'Members')) items.add(link);
      next = textAt(json, 'Members@odata.nextLink');
    }
    return { items: [...items], isComplete: !next };
  }

  /** What `valuesOf` finds in each member of a collection. It stops after a member that has one of `stopAt`. */
  async gather(
    path: string,
    valuesOf: (member: unknown) => string[],
    stopAt: string[] = [],
  ): Promise<RedfishCollection<string>> {
    const members = await this.members(path);
    const found: RedfishCollection<string> = { items: [], isComplete: members.isComplete };
    for (const link of members.items) {
      const { json } = await this.get(link);
      if (!json) found.isComplete = false;
      found.items = found.items.concat(valuesOf(json));
      if (found.items.some((item) => stopAt.includes(item))) break;
    }
    return found;
  }

  #stop(problem: RedfishProblem): RedfishReply {
    this.stoppedBy = problem;
    return { problem };
  }
}
