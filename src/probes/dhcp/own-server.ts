// Tells whether this host is itself a DHCP server.
import { parseRange, withoutPrefix } from '../../util/addresses.js';
import type { Host } from '../host.js';

type ThisHost = Pick<Host, 'addresses' | 'systemFile'>;

/** Looks for a socket on UDP port 67, which is 0043 in hex. Undefined where the sockets cannot be listed. */
export function runsDhcpServer(host: ThisHost): boolean | undefined {
  const sockets = host.systemFile('/proc/net/udp');
  return sockets ? /^\s*\d+: \w+:0043 /m.test(sockets) : undefined;
}

/** This host's addresses, if it runs the server that reads `path`. A file outside /etc may be a copy from another host. */
export function addressesOfServer(host: ThisHost, path: string): string[] {
  return path.startsWith('/etc/') && runsDhcpServer(host) ? host.addresses.map(withoutPrefix) : [];
}

/** The interface that is on this IPv4 address's segment. The routing table has its numbers in hex, last octet first. */
export function interfaceOn(host: ThisHost, address: string): string | undefined {
  const octetsOf = (hex = ''): number[] => [...Buffer.from(hex, 'hex').reverse()];
  const rows = (host.systemFile('/proc/net/route') ?? '').split('\n').map((line) => line.split('\t'));
  const names = rows.flatMap(([name = '', network, gateway, , , , , mask]) => {
    const prefix = octetsOf(mask).reduce((bits, octet) => bits + Math.clz32(~(octet << 24)), 0);
    const isDirect = gateway === '00000000' && prefix > 0;
    return isDirect && parseRange(`${octetsOf(network).join('.')}/${prefix}`)?.contains(address) ? name : [];
  });
  return new Set(names).size === 1 ? names[0] : undefined;
}
