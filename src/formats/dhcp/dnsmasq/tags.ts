// dnsmasq's tags, with a third state for those that only the running daemon knows.
import { groupBy } from '../../../util/lists.js';
import type { Unresolved } from '../../site-files.js';
import type { Request } from '../server-files.js';
import type { Config, Tagged, Tags } from './types.js';

export function matchesMac(pattern: string, mac: string): boolean {
  const octets = pattern.split(':');
  return (
    octets.length === 6 && mac.split(':').every((octet, index) => [octet, '*'].includes(octets[index] ?? ''))
  );
}

export function meets({ needs }: Pick<Tagged, 'needs'>, tags: Tags): boolean | null {
  const answers = needs.map((need) => {
    const state = need.endsWith('*') ? null : tags.get(need.replace(/^!/, ''));
    return state === null ? null : (state ?? false) !== need.startsWith('!');
  });
  return !answers.includes(false) && (answers.includes(null) ? null : true);
}

export function withTags(tags: Tags, added: string[], state: boolean | null = true): Tags {
  if (state === false) return tags;
  const all = new Map(tags);
  for (const tag of added) if (all.get(tag) !== true) all.set(tag, state);
  return all;
}

export function afterRules({ tagRules }: Config, tags: Tags): Tags {
  return tagRules.reduce((all, rule) => withTags(all, rule.sets, meets(rule, all)), tags);
}

export const tagDoubt = ({ location }: Tagged): Unresolved => ({
  what: 'a tag that only dnsmasq knows',
  location,
});

/** The first entry that the tags meet, where one with tags comes before one without. */
export function choose<T extends Tagged>(entries: T[], tags: Tags): T | Unresolved | undefined {
  const entry =
    entries.find((each) => each.needs.length > 0 && meets(each, tags) !== false) ??
    entries.find(({ needs }) => needs.length === 0);
  return entry && meets(entry, tags) === null ? tagDoubt(entry) : entry;
}

/** Finds the entries that a client's tags could meet, the latest first, without a look at those of other hosts. */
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

/** dnsmasq also sets a tag named after the interface, so a tag that no directive sets may be that. */
function interfaceTags(config: Config): Tags {
  const { hosts, ranges, tagRules, matchers, macTags, options, boots, services, ignores, plain } = config;
  const names = (plain.get('interface') ?? [])
    .flatMap(({ fields }) => fields)
    .filter((name) => name !== 'lo');
  if (names.length > 0 && !plain.has('listen-address') && !names.join().includes('*')) {
    return withTags(new Map(), names, names.length === 1 || null);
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
  const unset = needed.filter((tag) => !set.has(tag) && tag.length < 16);
  return withTags(new Map(), unset, null);
}

/** Gives the tags that a request has by itself, before its host and range are known. */
export function taggerOf(config: Config): (request: Request) => Tags {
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
