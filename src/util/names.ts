import { canonicalAddress } from './addresses.js';

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = new RegExp(`^${LABEL}(\\.${LABEL})*$`);

/** Kubernetes' rule, which the installer applies to every name. */
export function isSubdomain(name: string): boolean {
  return name.length <= 253 && SUBDOMAIN.test(name);
}

/** One of the names that a machine has until it is given one. */
export function isLocalhost(name: string): boolean {
  return /^localhost([46]?)(\.localdomain\1)?$/.test(name);
}

/** In lower case and without a final dot. Undefined for text that is not a DNS name. */
export function dnsName(text: string): string | undefined {
  return /^([\w-]+(\.[\w-]+)*)\.?$/.exec(text)?.[1]?.toLowerCase();
}

/** An address or a DNS name, in canonical form. */
export function hostName(text = ''): string | undefined {
  return canonicalAddress(text) ?? dnsName(text);
}

const PATH_PART = '[a-z0-9]+((\\.|__?|-+)[a-z0-9]+)*';
const REGISTRY = new RegExp(`^${LABEL}(\\.${LABEL})*(:\\d+)?$`, 'i');
const PATH = new RegExp(`^${PATH_PART}(/${PATH_PART})*$`);

/** What the installer accepts as a mirror or its source: a registry, or a repository that begins with one. */
export function isRepository(name: string): boolean {
  const [registry = '', ...path] = name.split('/');
  if (path.length === 0) return REGISTRY.test(name) && name === name.toLowerCase();
  // Anything else is short for a repository on docker.io.
  const namesRegistry = /[.:]|^localhost$/.test(registry);
  return namesRegistry && (REGISTRY.test(registry) || PATH.test(registry)) && PATH.test(path.join('/'));
}
