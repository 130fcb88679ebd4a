// dnsmasq's tags, with a third state (null) for a tag that only the running daemon knows.
import { groupBy } from '../../../util/lists.js';
import type { Unresolved } from '../../site-files.js';
import type { Request } from '../server-files.js';
import type { DnsmasqConfig, Tagged, Tags } from './types.js';

const MAX_INTERFACE_NAME = 15;

export function matchesMac(pattern: string, mac: string): boolean {
  const octets = pattern.split(':');
  return (
    octets.length === 6 && mac.split(':').every((octet, index) => [octet, '*'].includes(octets[index] ?? ''))
  );
}

/** Whether a client with these tags has what the entry needs. Null when that cannot be known. */
export function tagsMatch({ needs }: Pick<Tagged, 'needs'>, tags: Tags): boolean | null {
  const answers = needs.map((need) => {
    const state = need.endsWith('*') ? null : tags.get(need.replace(/^!/, ''));
    if (state === null) return null;
    return need.startsWith('!') ? !state : state === true;
  });
  if (answers.includes(false)) return false;
  return answers.includes(null) ? null : true;
}

export function withTags(tags: Tags, added: string[], state: boolean | null = true): Tags {
  if (state === false) return tags;
  const all = new Map(tags);
  for (const tag of added) if (all.get(tag) !== true) all.set(tag, state);
  return all;
}

export function applyTagRules({ tagRules }: DnsmasqConfig, tags: Tags): Tags {
  return tagRules.reduce((all, rule) => withTags(all, rule.sets, tagsMatch(rule, all)), tags);
}

export const unknownTag = ({ location }: Tagged): Unresolved => ({
  what: 'a tag that only dnsmasq knows',
  location,
});

/** The first entry whose tags match, or else the first entry without tags. */
export function chooseByTags<T extends Tagged>(entries: T[], tags: Tags): T | Unresolved | undefined {
  const entry =
    entries.find((each) => each.needs.length > 0 && tagsMatch(each, tags) !== false) ??
    entries.find(({ needs }) => needs.length === 0);
  return entry && tagsMatch(entry, tags) === null ? unknownTag(entry) : entry;
}

/** Finds the entries that could match a client's tags, the latest first, without scanning those of other hosts. */
export function indexByTag<T extends Tagged>(entries: T[]): (tags: Tags) => T[] {
  const groups = groupBy(
    [...entries.entries()],
    ([, { needs }]) => needs.find((need) => need[0] !== '!') ?? '',
  );
  return (tags) =>
    ['', ...tags.keys()]
      .flatMap((tag) => groups.get(tag) ?? [])
      .sort(([one], [other]) => other - one)
      .map(([, entry]) => entry);
}

/** dnsmasq also sets a tag named after the interface, so a tag that no directive sets may be an interface's name. */
function interfaceTags(config: DnsmasqConfig): Tags {
  const { hosts, ranges, tagRules, matchers, macTags, options, boots, services, ignores, otherDirectives } =
    config;
  const names = (otherDirectives.get('interface') ?? [])
    .flatMap(({ fields }) => fields)
    .filter((name) => name !== 'lo');
  if (names.length > 0 && !otherDirectives.has('listen-address') && !names.join().includes('*')) {
    return withTags(new Map(), names, names.length === 1 ? true : null);
  }
  const set = new Set([
    'known',
    'known-othernet',
    'bootp',
    ...[...hosts, ...ranges, ...tagRules].flatMap(({ sets }) => sets),
    ...[...matchers, ...macTags].map(({ tag }) => tag),
  ]);
  const needed = [...hosts, ...ranges, ...tagRules, ...options, ...boots, ...services, ...ignores]
    .flatMap(({ needs }) => needs)
    .map((need) => need.replace(/^!/, ''));
  const unset = needed.filter((tag) => !set.has(tag) && tag.length <= MAX_INTERFACE_NAME);
  return withTags(new Map(), unset, null);
}

/** Gives the tags that a request has by itself, before its host and range are known. */
export function taggerOf(config: DnsmasqConfig): (request: Request) => Tags {
  const base = interfaceTags(config);
  const byMac = groupBy(config.macTags, ({ mac }) => (mac.includes('*') ? '*' : mac));
  return (request) => {
    const own = [request.mac, '*']
      .flatMap((key) => byMac.get(key) ?? [])
      .filter(({ mac }) => matchesMac(mac, request.mac))
      .map(({ tag }) => tag);
    return config.matchers.reduce(
      (tags, { tag, holds }) => withTags(tags, [tag], holds(request)),
      withTags(base, own),
    );
  };
}
