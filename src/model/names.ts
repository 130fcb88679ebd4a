import { canonicalAddress } from './addresses.js';

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = new RegExp(`^${LABEL}(\\.${LABEL})*$`);

/** Kubernetes' rule, which the installer applies to every name. */
export function isSubdomain(name: string): boolean {
  return name.length <= 253 && SUBDOMAIN.test(name);
}

/** In lower case and without a final dot. Undefined for text that is no name. */
export function dnsName(text: string): string | undefined {
  return /^([\w-]+(\.[\w-]+)*)\.?$/.exec(text)?.[1]?.toLowerCase();
}

export function hostName(text = ''): string | undefined {
  return canonicalAddress(text) ?? dnsName(text);
}
