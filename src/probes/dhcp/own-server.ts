import { withoutPrefix } from '../../util/addresses.js';
import type { Host } from '../host.js';

type ThisHost = Pick<Host, 'addresses' | 'systemFile'>;

export function runsDhcpServer(host: ThisHost): boolean {
  return /^\s*\d+: \w+:0043 /m.test(host.systemFile('/proc/net/udp') ?? '');
}

/** This host's, if it runs the server of that file. One outside /etc may be a copy from another host. */
export function addressesOfServer(host: ThisHost, path: string): string[] {
  return path.startsWith('/etc/') && runsDhcpServer(host) ? host.addresses.map(withoutPrefix) : [];
}
