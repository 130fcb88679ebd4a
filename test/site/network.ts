import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { ASKING_PORTS, ECHO_PORT } from '../../src/cluster/flows/between-nodes.js';
import type { Dialer } from '../../src/probes/host.js';
import { channelTo } from '../../src/probes/net/udp-channel.js';
import { Loopback, LOOPBACK } from './loopback.js';
import type { Log, NoServer, TcpServer, UdpServer } from './surroundings.js';
import { listenTftp, type TftpDescription } from './tftp.js';

interface Place {
  address: string;
  port: number | string;
}

function systemError(code: string, place: string): Error {
  return Object.assign(new Error(`connect ${code} ${place}`), { code });
}

function placeOf(protocol: 'tcp' | 'udp', { address, port }: Place): string {
  return `${protocol} ${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

/**
 * The site's addresses and ports, each mapped to a port on loopback, and the dialer that reaches them.
 * In place of a server, a port may be 'refused', 'silent' or 'unreachable'. Port '*' is all the others.
 */
export class Network {
  #loopback = new Loopback();
  #routes = new Map<string, number | NoServer>();

  constructor(readonly log: Log) {}

  async addTcp(endpoint: Place, server: NoServer | TcpServer): Promise<void> {
    let route = typeof server === 'function' ? await this.#loopback.listenTcp(server) : server;
    if (server === 'refused') route = await this.#loopback.closedTcpPort();
    this.#routes.set(placeOf('tcp', endpoint), route);
  }

  async addUdp(endpoint: Place, server: NoServer | UdpServer): Promise<void> {
    let route = typeof server === 'function' ? await this.#loopback.listenUdp(server) : server;
    if (server === 'refused') route = await this.#loopback.closedUdpPort();
    if (server === 'silent') route = await this.#loopback.listenUdp(() => undefined);
    this.#routes.set(placeOf('udp', endpoint), route);
  }

  async addTftp(address: string, server: TftpDescription): Promise<void> {
    this.#routes.set(placeOf('udp', { address, port: 69 }), await listenTftp(server, this.#loopback));
  }

  #routeTo(protocol: 'tcp' | 'udp', endpoint: Place): number | NoServer {
    const place = placeOf(protocol, endpoint);
    const route = this.#routes.get(place) ?? this.#routes.get(placeOf(protocol, { ...endpoint, port: '*' }));
    this.log.dials.push(place);
    // Any node may be asked for a listen server, and one that the site does not have is powered off.
    const isKnock = (protocol === 'tcp' ? ASKING_PORTS : [ECHO_PORT]).includes(Number(endpoint.port));
    if (route === undefined && !isKnock) this.log.strays.push(place);
    if (route === undefined || route === 'unreachable') throw systemError('EHOSTUNREACH', place);
    return route;
  }

  dialer: Required<Omit<Dialer, 'relay' | 'dhcp'>> = {
    tcp: async (endpoint, signal) => {
      const route = this.#routeTo('tcp', endpoint);
      if (typeof route === 'number') return this.#loopback.connectTcp(route, signal);
      if (!signal.aborted) await once(signal, 'abort');
      throw systemError('ETIMEDOUT', placeOf('tcp', endpoint));
    },
    udpAnyPort: async (endpoint) => {
      const port = this.#routeTo('udp', endpoint) as number;
      return channelTo({ address: LOOPBACK, port }, await this.#loopback.bindUdp());
    },
    udp: async (endpoint) => this.#loopback.connectUdp(this.#routeTo('udp', endpoint) as number),
  };

  close(): Promise<void> {
    return this.#loopback.close();
  }
}
