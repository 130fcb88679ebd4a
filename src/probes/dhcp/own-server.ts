// Tells whether this host is itself a DHCP server.
import { withoutPrefix } from '../../util/addresses.js';
import type { Host } from '../host.js';

type ThisHost = Pick<Host, 'addresses' | 'systemFile'>;

/** Looks for a socket on UDP port 67, which is 0043 in hex. */
export function runsDhcpServer(host: ThisHost): boolean {
  return /^\s*\d+: \w+:0043 /m.test(host.systemFile('/proc/net/udp') ?? '');
}

/** This host's addresses, if it runs the server that reads `path`. A file outside /etc may be a copy from another host. */
export function addressesOfServer(host: ThisHost, path: string): string[] {
  return path.startsWith('/etc/') && runsDhcpServer(host) ? host.addresses.map(withoutPrefix) : [];
}
