import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

const FAILURES = ['NXDOMAIN', 'SERVFAIL', 'REFUSED', 'silent'] as const;
const LONGEST_CHAIN = 8;

type Failure = (typeof FAILURES)[number];
/** An address, or a record that holds a name. */
type Value = string | Partial<Record<'CNAME' | 'PTR' | 'NS' | 'SOA', string>>;

export interface ZoneDescription {
  /** By name, wildcard or (for PTR) address. In place of its values a name may have a failure. */
  records?: Record<string, Value | Value[]>;
  /** What all other names get. */
  otherwise?: Value | Value[];
}

export interface ZoneRecord {
  name: string;
  type: 'A' | 'AAAA' | 'CNAME' | 'PTR' | 'NS' | 'SOA';
  value: string;
}

/** The answers come with any CNAME chain. */
type Query = (
  name: string,
  type: string,
  chain?: ZoneRecord[],
) => { outcome: 'NOERROR' | Failure; answers: ZoneRecord[] };

function ownerOf(key: string): string {
  if (!isIP(key)) return key.toLowerCase();
  const bytes = ipaddr.parse(key).toByteArray();
  if (isIP(key) === 4) return `${bytes.reverse().join('.')}.in-addr.arpa`;
  return `${[...Buffer.from(bytes).toString('hex')].reverse().join('.')}.ip6.arpa`;
}

function recordOf(name: string, value: Value): ZoneRecord {
  if (typeof value === 'string') return { name, type: isIP(value) === 6 ? 'AAAA' : 'A', value };
  const [[type, target]] = Object.entries(value) as [[ZoneRecord['type'], string]];
  return { name, type, value: target };
}

export function createZone({ records = {}, otherwise = 'NXDOMAIN' }: ZoneDescription): Query {
  const byOwner = new Map(Object.entries(records).map(([key, values]) => [ownerOf(key), values]));
  const exists = (name: string): boolean =>
    [...byOwner.keys()].some((owner) => `.${owner}`.endsWith(`.${name}`));

  // As RFC 4592 has it, only the wildcard directly under the nearest existing ancestor applies.
  function valuesAt(name: string): Value | Value[] {
    if (exists(name)) return byOwner.get(name) ?? [];
    const labels = name.split('.');
    const ancestor = labels.map((_, index) => labels.slice(index).join('.')).find(exists);
    return byOwner.get(`*.${ancestor}`) ?? otherwise;
  }

  return function query(name, type, chain = []) {
    const values = valuesAt(name.toLowerCase());
    const failure = FAILURES.find((each) => each === values);
    if (failure) return { outcome: failure, answers: chain };
    if (chain.length > LONGEST_CHAIN) return { outcome: 'SERVFAIL', answers: [] };
    const found = [values].flat().map((value) => recordOf(name, value));
    const alias = found.find((record) => record.type === 'CNAME');
    if (alias) return query(alias.value, type, [...chain, alias]);
    return { outcome: 'NOERROR', answers: [...chain, ...found.filter((record) => record.type === type)] };
  };
}
