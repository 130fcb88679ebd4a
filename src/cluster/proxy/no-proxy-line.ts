import { domainToASCII } from 'node:url';
import { canonicalAddress, parseRange } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import { isSubdomain } from '../../util/names.js';

export function isAcceptedEntry(entry: string): boolean {
  if (canonicalAddress(entry) !== undefined || parseRange(entry)) return true;
  return isSubdomain(entry.replace(/^\.|\.$/g, ''));
}

/** The accepted entry that does what a rejected one meant, if there is one. */
function repair(entry: string): string | undefined {
  if (isAcceptedEntry(entry)) return entry;
  const wildOctets = /^((?:\d{1,3}\.){1,3})\*(\.\*)*$/.exec(entry)?.[1]?.split('.').slice(0, -1);
  const host = entry
    .toLowerCase()
    .replace(/^\w+:\/\/([^/]*@)?([^/]*).*/, '$2')
    .replace(/^\[(.*)\](:\d*)?$|^([^:]*):\d*$/, '$1$3')
    .replace(/^\*\.?/, '.')
    // A label with an underscore cannot be written, so its parent domain covers it.
    .replace(/^.*_[^.]*(?=\..+\.)/, '');
  const candidates = wildOctets
    ? [`${[...wildOctets, 0, 0, 0].slice(0, 4).join('.')}/${wildOctets.length * 8}`]
    : [host, /^\p{ASCII}*$/u.test(host) ? '' : domainToASCII(host)];
  return candidates.find(isAcceptedEntry);
}

/** The line for install-config.yaml, with the current entries repaired and some added. */
export function correctedNoProxyLine(current = '', additions: string[] = []): string {
  const entries = [...current.split(/[,;\s]+/), ...additions];
  return `noProxy: "${entries.includes('*') ? '*' : distinct(entries.flatMap((entry) => repair(entry) ?? [])).join(',')}"`;
}
