// Writes a noProxy line that the installer accepts.
import { domainToASCII } from 'node:url';
import { canonicalAddress, parseRange } from '../../util/addresses.js';
import { distinct } from '../../util/lists.js';
import { isSubdomain } from '../../util/names.js';

export function isAcceptedEntry(entry: string): boolean {
  if (canonicalAddress(entry) !== undefined || parseRange(entry)) return true;
  return isSubdomain(entry.replace(/^\.|\.$/g, ''));
}

/** `10.1.*` and `10.1.*.*` become `10.1.0.0/16`. */
function wildcardAsCidr(entry: string): string | undefined {
  const octets = /^((?:\d{1,3}\.){1,3})\*(\.\*)*$/.exec(entry)?.[1]?.split('.').slice(0, -1);
  return octets && `${[...octets, 0, 0, 0].slice(0, 4).join('.')}/${octets.length * 8}`;
}

function hostOf(entry: string): string {
  return (
    entry
      .toLowerCase()
      // The host and port of a URL.
      .replace(/^\w+:\/\/([^/]*@)?([^/]*).*/, '$2')
      // Without brackets or a port.
      .replace(/^\[(.*)\](:\d*)?$|^([^:]*):\d*$/, '$1$3')
      .replace(/^\*\.?/, '.')
      // The installer rejects a label with an underscore, so its parent domain covers it.
      .replace(/^.*_[^.]*(?=\..+\.)/, '')
  );
}

/** The accepted entry that does what a rejected entry meant, if there is one. */
function repair(entry: string): string | undefined {
  if (isAcceptedEntry(entry)) return entry;
  const host = wildcardAsCidr(entry) ?? hostOf(entry);
  const candidates = /^\p{ASCII}*$/u.test(host) ? [host] : [host, domainToASCII(host)];
  return candidates.find(isAcceptedEntry);
}

/** The line for install-config.yaml, with the current entries repaired and some added. */
export function correctedNoProxyLine(current = '', additions: string[] = []): string {
  const entries = [...current.split(/[,;\s]+/), ...additions];
  if (entries.includes('*')) return 'noProxy: "*"';
  return `noProxy: "${distinct(entries.flatMap((entry) => repair(entry) ?? [])).join(',')}"`;
}
