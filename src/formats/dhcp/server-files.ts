// What the parsers of dhcpd's and dnsmasq's files share.
import { closest, distance } from 'fastest-levenshtein';
import { parseRange, toNumber, type Range } from '../../util/addresses.js';
import type { Location } from '../../util/location.js';
import { UserError } from '../../util/user-error.js';
import type { Unresolved } from '../site-files.js';
import type { DhcpClient, Lease, LeaseUncertainty, LeaseField } from './lease.js';
import { OPTION, UEFI_HTTP } from './options.js';

export const MAX_DEPTH = 32;
export const MAX_FILES = 2000;

/** A client's DISCOVER. An option's bytes are held as a string, one character each. */
export interface Request {
  mac: string;
  /** Null for an option that the client sends with a value that cannot be known. */
  options: Map<number, string | null>;
}

function firmwareOptions(architecture: number, undi: string): [number, string | null][] {
  const client = architecture === UEFI_HTTP ? 'HTTPClient' : 'PXEClient';
  return [
    [OPTION.vendorClass, `${client}:Arch:${String(architecture).padStart(5, '0')}:UNDI:${undi}`],
    [OPTION.architecture, String.fromCharCode(0, architecture)],
  ];
}

const BIOS = firmwareOptions(0, '002001');
const UEFI = firmwareOptions(7, '003016');
const IPXE: typeof BIOS = [
  [OPTION.userClass, 'iPXE'],
  [OPTION.ipxe, null],
];
const OPTIONS_SENT = {
  bios: [BIOS],
  uefi: [UEFI],
  ipxe: [BIOS.concat(IPXE), UEFI.concat(IPXE)],
  system: [[]],
};

/** iPXE repeats the architecture of the firmware that loaded it, so it has a request for each. */
function requestsOf({ mac, as, architecture }: DhcpClient): Request[] {
  if (architecture === undefined)
    return OPTIONS_SENT[as].map((options) => ({ mac, options: new Map(options) }));
  const own = architecture === 0 ? BIOS : firmwareOptions(architecture, '003016');
  return [{ mac, options: new Map(as === 'ipxe' ? own.concat(IPXE) : own) }];
}

/** These codes hold settings that a server gives, and no client sends. */
const isServersOption = (code: number): boolean => code > OPTION.domain && code < OPTION.vendorOptions;

/** Undefined when the client does not send the option, and null when we cannot know whether or what it sends. */
export function optionIn({ options }: Request, code: number): string | null | undefined {
  const known = [OPTION.vendorClass, OPTION.userClass, OPTION.architecture, OPTION.ipxe];
  return known.includes(code) || isServersOption(code) ? options.get(code) : null;
}

const FIELDS: LeaseField[] = [
  'address',
  'prefix',
  'hostName',
  'routers',
  'nameservers',
  'searchDomains',
  'ntpServers',
  'mtu',
  'nextServer',
  'bootFile',
  'menuFile',
  'pathPrefix',
];

/** What these possible leases have in common. A field in which they differ becomes unresolved, for the reason `what`. */
export function commonLease(
  leases: (Lease | undefined)[],
  what: string,
  location: Location,
): Lease | undefined {
  const offers = leases.filter((lease) => lease !== undefined);
  const [first] = offers;
  if (!first) return undefined;
  const uncertainties = offers.flatMap(({ unresolved }) => unresolved);
  const unresolved = [
    ...new Map(uncertainties.map((uncertainty) => [JSON.stringify(uncertainty), uncertainty])).values(),
  ];
  if (offers.length < leases.length) unresolved.push({ what, location });
  const lease = { ...first, unresolved };
  for (const field of FIELDS) {
    if (new Set(offers.map((offer) => String(offer[field]?.value))).size === 1) continue;
    const stated = offers.find((offer) => offer[field])?.[field];
    unresolved.push({ field, what, location: stated?.location ?? location });
    delete lease[field];
  }
  return lease;
}

/** The lease that holds for every request that the client may send, with the whole file's uncertainties. */
export function leaseForClient(
  client: DhcpClient,
  answer: (request: Request) => Lease | undefined,
  { file, unresolved }: { file: string; unresolved: Unresolved[] },
): Lease | undefined {
  const lease = commonLease(requestsOf(client).map(answer), 'whether BIOS or UEFI loaded iPXE', {
    file,
    path: '',
  });
  return withUncertainties(lease, unresolved);
}

/** With an uncertainty, "no offer" is not certain either, so the result is then a lease without fields. */
export function withUncertainties(lease: Lease | undefined, uncertainties: Unresolved[]): Lease | undefined {
  return uncertainties.length > 0
    ? { ...lease, unresolved: [...(lease?.unresolved ?? []), ...uncertainties] }
    : lease;
}

/** The values that a file gives for a field, or why they cannot be known. */
export type Setting = { words: string[]; location: Location } | Unresolved;

export const firstWord = (setting: Setting | undefined): string | undefined =>
  setting && 'words' in setting ? setting.words[0] : undefined;

export function sentOnlyIfAsked(code: number, location: Location): Unresolved {
  return { what: `whether option ${code} is sent, which firmware seldom asks for`, location };
}

export const routesMayBeDefault = (location: Location): Unresolved => ({
  what: 'whether the classless static routes hold a default route',
  location,
});

export function leaseFromSettings(
  settings: Partial<Record<LeaseField, Setting>>,
  uncertainties: LeaseUncertainty[],
): Lease {
  const lease: Lease = { unresolved: [...uncertainties] };
  for (const field of FIELDS) {
    const setting = settings[field];
    if (!setting) continue;
    if ('what' in setting) {
      lease.unresolved.push({ ...setting, field });
      continue;
    }
    const { words, location } = setting;
    const [word] = words;
    if (!word) continue;
    if (field === 'prefix') {
      const prefix = prefixOf(word);
      if (prefix === undefined) lease.unresolved.push({ field, what: 'a netmask with gaps', location });
      else lease.prefix = { value: prefix, location };
    } else if (field === 'searchDomains') {
      lease.searchDomains = { value: words.flatMap((each) => each.match(/\S+/g) ?? []), location };
    } else if (field === 'routers' || field === 'nameservers' || field === 'ntpServers') {
      lease[field] = { value: words, location };
    } else lease[field] = { value: word, location };
  }
  return lease;
}

export function prefixOf(netmask: string): number | undefined {
  const bits = toNumber(netmask).toString(2).padStart(32, '0');
  return /^1*0*$/.test(bits) ? bits.lastIndexOf('1') + 1 : undefined;
}

export function networkOf(address: string, netmask: string): Range | undefined {
  return parseRange(`${address}/${prefixOf(netmask)}`);
}

export function orderedRange(one: string, other: string): { first: string; last: string } {
  return toNumber(one) <= toNumber(other) ? { first: one, last: other } : { first: other, last: one };
}

/** The bytes of `1:a:ff`. */
export function hexBytes(text: string): string | undefined {
  const octets = text.split(':');
  if (!octets.every((octet) => /^[\da-f]{1,2}$/i.test(octet))) return undefined;
  return octets.map((octet) => String.fromCharCode(parseInt(octet, 16))).join('');
}

export function macOf(bytes: string): string | undefined {
  if (bytes.length !== 6) return undefined;
  return [...bytes].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, '0')).join(':');
}

export const wordsIn = (text: string): string[] => text.trim().split(/\s+/);

/** The keyword that is a typo away. Two letters in the wrong order count as two changes. */
export function nearestKeyword(word: string, keywords: string[]): string | undefined {
  if (word.length > 40) return undefined;
  const nearest = closest(word, keywords);
  return distance(word, nearest) <= 2 ? nearest : undefined;
}

/** For a word that is none of `keywords`. It is quoted only as a typo, since it may be a key. */
export function noSuch(kind: string, word: string, keywords: string[], prefix = ''): string {
  const meant = nearestKeyword(word, keywords);
  return meant
    ? `there is no ${kind} ${prefix}${word}; did you mean ${prefix}${meant}?`
    : `this line has an unknown ${kind}`;
}

/** `cause` must quote no value, since the line may hold a key. */
export function daemonFileError(daemon: string, { file, line }: Location, cause: string): UserError {
  return new UserError(
    `${file}:${line}: ${daemon} would refuse this file: ${cause}${cause.endsWith('?') ? '' : '.'}`,
  );
}

export function nestingError({ file, line }: Location): UserError {
  return new UserError(
    `${file}:${line}: more than ${MAX_DEPTH} levels of nesting or ${MAX_FILES} included files. Does a file include itself?`,
  );
}
