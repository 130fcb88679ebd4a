// GETs at one BMC. Nothing is ever asked of another origin, so no link or redirect can carry the login away.
import { parseJson, pick, pickList, pickText } from '../../util/json.js';
import type { HttpExchange } from '../http/client.js';
import type { HttpResponse } from '../observations.js';
import type { RedfishCollection, RedfishProblem } from './observations.js';

const MOST_REDIRECTS = 3;
const MOST_PAGES = 50;

export type RedfishReply =
  { json: unknown; problem?: undefined } | { json?: undefined; problem: RedfishProblem };

/** Undefined when there is no time left for another request. */
export type Ask = (url: string) => Promise<HttpExchange> | undefined;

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
  /** Why nothing more is asked: the login was turned down, or the BMC has stopped answering. */
  ended?: RedfishProblem;

  constructor(
    private readonly origin: string,
    private readonly ask: Ask,
  ) {}

  /** `refusals` are the statuses that turn the login down. Once it is taken, a 403 is about one resource. */
  async get(path: string, refusals = [401]): Promise<RedfishReply> {
    const unreadable = (detail: string, more = {}): RedfishReply => ({
      problem: { kind: 'unreadable', path, detail, ...more },
    });
    let url = URL.parse(path, this.origin);
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      if (this.ended) return { problem: this.ended };
      if (url?.origin !== this.origin)
        return unreadable('it leads away from the BMC, where the login may not go');
      const seen = await this.ask(url.href);
      if (!seen) return { problem: { kind: 'out-of-time' } };
      const { response, failure } = seen;
      const neverSent = redirects === 0 && !seen.wasSent;
      if (failure?.kind === 'timeout')
        return { problem: (this.ended = { kind: 'unanswered', path, detail: failure.detail, neverSent }) };
      if (failure) return unreadable(failure.detail, { failure, neverSent });
      const { status, headers, body } = response;
      if (status === 200) return { json: parseJson(body) };
      if (refusals.includes(status)) return { problem: (this.ended = rejection(path, response)) };
      if (status >= 400 || !headers.location) return unreadable(`it answered ${status}`, { status });
      url = URL.parse(headers.location, url.href);
    }
    return unreadable('its redirects do not end');
  }

  /** The paths of a collection's members, from all its pages. */
  async members(path: string): Promise<RedfishCollection<string>> {
    const items = new Set<string>();
    let next: string | undefined = path;
    for (let page = 0; next && page < MOST_PAGES; page++) {
      const { json }: RedfishReply = await this.get(next);
      if (!Array.isArray(pick(json, 'Members'))) break;
      for (const link of linksAt(json, 'Members')) items.add(link);
      next = textAt(json, 'Members@odata.nextLink');
    }
    return { items: [...items], isWhole: !next };
  }

  /** What `take` finds in each member of a collection, until it has found one of `enough`. */
  async gather(
    path: string,
    take: (member: unknown) => string[],
    enough: string[] = [],
  ): Promise<RedfishCollection<string>> {
    const members = await this.members(path);
    const found: RedfishCollection<string> = { items: [], isWhole: members.isWhole };
    for (const link of members.items) {
      const { json } = await this.get(link);
      if (!json) found.isWhole = false;
      found.items = found.items.concat(take(json));
      if (found.items.some((item) => enough.includes(item))) break;
    }
    return found;
  }
}
