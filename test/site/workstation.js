import { authorityPem, PUBLIC_CA } from './certificates.js';
import { lookUpInDns } from './stub-resolver.js';

/**
 * The `Host` that the command runs on. `hostsFile` maps names to addresses, `files` holds more system
 * files by path, and `trusts` names the CAs that were added to the system store.
 */
export function createWorkstation(description, dialer) {
  const { addresses, nameservers, searchDomains = [], hostsFile = {}, trusts = [], env = {} } = description;
  const hosts = new Map(Object.entries({ localhost: '127.0.0.1', ...hostsFile }));
  const files = {
    '/etc/hosts': [...hosts].map(([name, address]) => `${address} ${name}\n`).join(''),
    '/etc/resolv.conf': [
      ...nameservers.map((address) => `nameserver ${address}\n`),
      ...(searchDomains.length > 0 ? [`search ${searchDomains.join(' ')}\n`] : []),
    ].join(''),
    ...description.files,
  };
  const publicRoots = [authorityPem(PUBLIC_CA)];
  const systemRoots = [...publicRoots, ...trusts.map(authorityPem)];

  async function lookup(name, signal) {
    if (hosts.has(name)) return [hosts.get(name)];
    for (const domain of name.includes('.') ? [] : searchDomains) {
      const found = await lookUpInDns(dialer, nameservers, `${name}.${domain}`, signal);
      if (found?.length > 0) return found;
    }
    return lookUpInDns(dialer, nameservers, name, signal);
  }

  return {
    dialer,
    addresses,
    env,
    lookup,
    systemFile: (path) => files[path],
    now: () => Date.now(),
    publicRoots: () => publicRoots,
    systemRoots: () => systemRoots,
    // Lookups end with their signal, and sockets with the site.
    close() {},
  };
}
