import type { Dialer } from '../../src/probes/host.js';
import type { Network } from './network.js';
import type { Log, UdpServer } from './surroundings.js';

export const WORKSTATION_MAC = '00:00:5e:00:53:05';

export interface DhcpServerDescription {
  /** Addresses, by MAC. */
  reservations?: Record<string, string>;
  /** What any other MAC is offered. '0.0.0.0' makes it a proxy, which answers only PXE clients. */
  dynamic?: string;
  routers?: string[];
  nameservers?: string[];
  domain?: string;
  nextServer?: string;
  /** By who asks: bios, uefi or ipxe. */
  bootFiles?: Record<string, string>;
  /** It answers no booted system. */
  bootsOnly?: boolean;
  /** How many packets are lost before one gets through. */
  loses?: number;
}

/** The servers on the workstation's segment by address, or the error that opening the client's port gives. */
export type DhcpDescription = Record<string, DhcpServerDescription> | 'EACCES' | 'EADDRINUSE';

function bytesOf(...addresses: string[]): number[] {
  return addresses.flatMap((address) => address.split('.').map(Number));
}

function read(packet: Buffer): Log['dhcp'][number] {
  const options = new Map<number, Buffer>();
  for (let at = 240; packet[at] !== 255; at += 2 + packet.readUInt8(at + 1)) {
    options.set(packet.readUInt8(at), packet.subarray(at + 2, at + 2 + packet.readUInt8(at + 1)));
  }
  const firmware = options.get(93)?.[1] === 7 ? 'uefi' : 'bios';
  return {
    type: options.get(53)?.[0],
    mac: packet.toString('hex', 28, 34).replace(/..(?!$)/g, '$&:'),
    as: options.has(77) ? 'ipxe' : options.has(60) ? firmware : 'system',
  };
}

export function createDhcpServer(description: DhcpServerDescription, address: string): UdpServer {
  const {
    reservations = {},
    dynamic,
    routers = [],
    nameservers = [],
    domain = '',
    nextServer = address,
  } = description;
  let loses = description.loses ?? 0;
  return (packet) => {
    const { mac, as } = read(packet);
    const offered = reservations[mac] ?? dynamic;
    const isProxy = offered === '0.0.0.0';
    if (loses-- > 0 || !offered || ((isProxy || description.bootsOnly) && as === 'system')) return undefined;
    const head = Buffer.from(packet.subarray(0, 240));
    head[0] = 2;
    head.set(bytesOf(offered, nextServer), 16);
    head.write(description.bootFiles?.[as] ?? '', 108);
    const options: [number, number[]][] = [
      [53, [2]],
      [54, bytesOf(address)],
      [1, bytesOf('255.255.255.0')],
      [3, bytesOf(...routers)],
      [6, bytesOf(...nameservers)],
      [15, [...Buffer.from(domain)]],
      [60, [...Buffer.from(isProxy ? 'PXEClient' : '')]],
    ];
    const tail = options.flatMap(([code, bytes]) => (bytes.length > 0 ? [code, bytes.length, ...bytes] : []));
    return Buffer.concat([head, Buffer.from([...tail, 255])]);
  };
}

/** A broadcast is a packet to each server's socket on loopback. With no description, opening the port is a stray. */
export async function startDhcp(
  network: Network,
  servers: DhcpDescription | undefined,
): Promise<Dialer['dhcp']> {
  const described = typeof servers === 'object' ? Object.entries(servers) : [];
  for (const [address, each] of described)
    await network.addUdp({ address, port: 67 }, createDhcpServer(each, address));
  return async () => {
    if (!servers) network.log.strays.push('udp 255.255.255.255:67');
    if (typeof servers === 'string') throw Object.assign(new Error(`bind ${servers}`), { code: servers });
    const sockets = await Promise.all(
      described.map(([address]) => network.dialer.udp({ address, port: 67 })),
    );
    return {
      mac: WORKSTATION_MAC,
      send(packet) {
        network.log.dhcp.push(read(packet));
        sockets.forEach((socket) => socket.send(packet));
        return Promise.resolve();
      },
      onMessage: (receive) =>
        sockets.forEach((socket) => socket.on('message', (packet) => receive(packet, '0.0.0.0'))),
      close: () => sockets.forEach((socket) => socket.close()),
    };
  };
}
