import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

const FAILURES = ['NXDOMAIN', 'SERVFAIL', 'REFUSED', 'silent'];
const LONGEST_CHAIN = 8;

function ownerOf(key) {
  if (!isIP(key)) return key.toLowerCase();
  const bytes = ipaddr.parse(key).toByteArray();
  if (isIP(key) === 4) return `${bytes.reverse().join('.')}.in-addr.arpa`;
  return `${[...Buffer.from(bytes).toString('hex')].reverse().join('.')}.ip6.arpa`;
}

function recordOf(name, value) {
  if (typeof value === 'string') return { name, type: isIP(value) === 6 ? 'AAAA' : 'A', value };
  const [[type, target]] = Object.entries(value);
  return { name, type, value: target };
}

/**
 * `records` maps a name, a wildcard or (for PTR) an address to a value or a list of them. A value is an
 * address, or one of `{ CNAME }`, `{ PTR }`, `{ NS }` and `{ SOA }` with a name. In place of its values a
 * name may have 'SERVFAIL', 'REFUSED' or 'silent', and `otherwise` is what all other names get.
 */
export function createZone({ records = {}, otherwise = 'NXDOMAIN' }) {
  const byOwner = new Map(Object.entries(records).map(([key, values]) => [ownerOf(key), values]));
  const exists = (name) => [...byOwner.keys()].some((owner) => `.${owner}`.endsWith(`.${name}`));

  // As RFC 4592 has it, only the wildcard directly under the nearest existing ancestor applies.
  function valuesAt(name) {
    if (exists(name)) return byOwner.get(name) ?? [];
    const labels = name.split('.');
    const ancestor = labels.map((_, index) => labels.slice(index).join('.')).find(exists);
    return byOwner.get(`*.${ancestor}`) ?? otherwise;
  }

  /** The outcome, 'NOERROR' or a failure, and the answers with any CNAME chain. */
  return function query(name, type, chain = []) {
    const values = valuesAt(name.toLowerCase());
    if (FAILURES.includes(values)) return { outcome: values, answers: chain };
    if (chain.length > LONGEST_CHAIN) return { outcome: 'SERVFAIL', answers: [] };
    const found = [values].flat().map((value) => recordOf(name, value));
    const alias = found.find((record) => record.type === 'CNAME');
    if (alias) return query(alias.value, type, [...chain, alias]);
    return { outcome: 'NOERROR', answers: [...chain, ...found.filter((record) => record.type === type)] };
  };
}
