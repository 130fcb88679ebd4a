import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { Loopback } from './loopback.js';

function systemError(code, place) {
  return Object.assign(new Error(`connect ${code} ${place}`), { code });
}

function placeOf(protocol, { address, port }) {
  return `${protocol} ${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

/**
 * The site's addresses and ports, each mapped to a port on loopback, and the dialer that reaches them.
 * In place of a server, a port may be 'refused', 'silent' or 'unreachable'. Port '*' is all the others.
 */
export class Network {
  #loopback = new Loopback();
  #routes = new Map();

  constructor(log) {
    this.log = log;
  }

  async addTcp(endpoint, server) {
    let route = server;
    if (server === 'refused') route = await this.#loopback.closedTcpPort();
    if (typeof server === 'function') route = await this.#loopback.listenTcp(server);
    this.#routes.set(placeOf('tcp', endpoint), route);
  }

  async addUdp(endpoint, server) {
    let route = server;
    if (server === 'refused') route = await this.#loopback.closedUdpPort();
    if (server === 'silent') route = await this.#loopback.listenUdp(() => {});
    if (typeof server === 'function') route = await this.#loopback.listenUdp(server);
    this.#routes.set(placeOf('udp', endpoint), route);
  }

  #routeTo(protocol, endpoint) {
    const place = placeOf(protocol, endpoint);
    const route = this.#routes.get(place) ?? this.#routes.get(placeOf(protocol, { ...endpoint, port: '*' }));
    this.log.dials.push(place);
    if (route === undefined) this.log.strays.push(place);
    if (route === undefined || route === 'unreachable') throw systemError('EHOSTUNREACH', place);
    return route;
  }

  dialer = {
    tcp: async (endpoint, signal) => {
      const route = this.#routeTo('tcp', endpoint);
      if (route !== 'silent') return this.#loopback.connectTcp(route, signal);
      if (!signal.aborted) await once(signal, 'abort');
      throw systemError('ETIMEDOUT', placeOf('tcp', endpoint));
    },
    udp: async (endpoint) => this.#loopback.connectUdp(this.#routeTo('udp', endpoint)),
  };

  close() {
    return this.#loopback.close();
  }
}
