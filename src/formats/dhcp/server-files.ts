// What the readers of dhcpd's and dnsmasq's files share.
import { distance } from 'fastest-levenshtein';
import { parseRange, toNumber, type Range } from '../../util/addresses.js';
import type { Location } from '../../util/location.js';
import { UserError } from '../../util/user-error.js';
import type { Unresolved } from '../site-files.js';
import type { DhcpClient, Lease, LeaseUncertainty, LeaseField } from './lease.js';

export const MAX_DEPTH = 32;
export const MAX_FILES = 2000;

export const OPTION = {
  netmask: 1,
  routers: 3,
  nameservers: 6,
  hostName: 12,
  domain: 15,
  ntpServers: 42,
  vendorClass: 60,
  tftpServer: 66,
  bootFile: 67,
  userClass: 77,
  architecture: 93,
  search: 119,
  ipxe: 175,
  menuFile: 209,
  pathPrefix: 210,
};

export const PXELINUX_OPTIONS = [OPTION.menuFile, OPTION.pathPrefix];

/** A client's DISCOVER. Bytes are the characters of a string. */
export interface Request {
  mac: string;
  /** Null for an option that it sends, with a value that cannot be known. */
  options: Map<number, string | null>;
}

function firmware(architecture: number, undi: string): [number, string | null][] {
  return [
    [OPTION.vendorClass, `PXEClient:Arch:0000${architecture}:UNDI:${undi}`],
    [OPTION.architecture, String.fromCharCode(0, architecture)],
  ];
}

const BIOS = firmware(0, '002001');
const UEFI = firmware(7, '003016');
const IPXE: typeof BIOS = [
  [OPTION.userClass, 'iPXE'],
  [OPTION.ipxe, null],
];
const SENT = {
  bios: [BIOS],
  uefi: [UEFI],
  ipxe: [BIOS.concat(IPXE), UEFI.concat(IPXE)],
  system: [[]],
};

/** iPXE repeats the architecture of the firmware that loaded it, so it has a request for each. */
export function requestsOf({ mac, as }: DhcpClient): Request[] {
  return SENT[as].map((options) => ({ mac, options: new Map(options) }));
}

/** Undefined when the client does not send the option, and null when that or its value cannot be known. */
export function optionIn({ options }: Request, code: number): string | null | undefined {
  const known = [OPTION.vendorClass, OPTION.userClass, OPTION.architecture, OPTION.ipxe];
  return known.includes(code) ? options.get(code) : null;
}

const FIELDS: LeaseField[] = [
  'address',
  'prefix',
  'hostName',
  'routers',
  'nameservers',
  'searchDomains',
  'ntpServers',
  'nextServer',
  'bootFile',
  'menuFile',
  'pathPrefix',
];

/** What holds whichever of these leases the client gets. */
export function agreed(leases: (Lease | undefined)[], what: string, location: Location): Lease | undefined {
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

/** What holds for each request that the client may send, under the doubts on the whole file. */
export function leaseOf(
  client: DhcpClient,
  answer: (request: Request) => Lease | undefined,
  { file, unresolved }: { file: string; unresolved: Unresolved[] },
): Lease | undefined {
  const lease = agreed(requestsOf(client).map(answer), 'whether BIOS or UEFI loaded iPXE', {
    file,
    path: '',
  });
  return withDoubts(lease, unresolved);
}

/** Under a doubt, "no offer" is not certain either. */
export function withDoubts(lease: Lease | undefined, uncertainties: Unresolved[]): Lease | undefined {
  return uncertainties.length > 0
    ? { ...lease, unresolved: [...(lease?.unresolved ?? []), ...uncertainties] }
    : lease;
}

/** The words that a file gives for a field, or why they cannot be known. */
export type Setting = { words: string[]; location: Location } | Unresolved;

export const firstWord = (setting: Setting | undefined): string | undefined =>
  setting && 'words' in setting ? setting.words[0] : undefined;

export function ifAskedFor(code: number, location: Location): Unresolved {
  return { what: `whether option ${code} is sent, which firmware seldom asks for`, location };
}

export function leaseFrom(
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

export function inOrder(one: string, other: string): { first: string; last: string } {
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

/** The keyword that is one slip away. None of either daemon's own keywords lies that near to one that we read. */
export function meantKeyword(word: string, keywords: string[]): string | undefined {
  return word.length > 40 ? undefined : keywords.find((keyword) => distance(word, keyword) === 1);
}

/** A cause quotes no value, since the line may hold a key. */
export function daemonFileError(daemon: string, { file, line }: Location, cause: string): UserError {
  return new UserError(`${file}:${line}: ${daemon} would refuse this file: ${cause}.`);
}

export function tooDeep({ file, line }: Location): UserError {
  return new UserError(
    `${file}:${line}: more than ${MAX_DEPTH} levels of nesting or ${MAX_FILES} included files. Does a file include itself?`,
  );
}
