import { setMaxListeners } from 'node:events';
import { BALANCER_PORTS } from './balancer.js';
import { createNameserver } from './nameserver.js';
import { Network } from './network.js';
import { createProxy } from './proxy.js';
import { createRegistry } from './registry.js';
import { createVCenter } from './vcenter.js';
import { createWebHost } from './web.js';
import { createWorkstation } from './workstation.js';

const NO_SERVER = ['refused', 'silent', 'unreachable'];
const SERVER_TYPES = {
  ...BALANCER_PORTS,
  web: createWebHost,
  proxy: createProxy,
  registry: createRegistry,
  vcenter: createVCenter,
};

function serverFor(service, surroundings) {
  if (typeof service === 'function' || NO_SERVER.includes(service)) return service;
  const description = typeof service === 'string' ? { type: service } : service;
  const create = SERVER_TYPES[description.type];
  if (!create) throw new Error(`The site has no server of type "${description.type}".`);
  return create(description, surroundings);
}

/**
 * Starts a site on loopback, from a description with three parts:
 *
 *     workstation: { addresses: ['192.0.2.5/24'], nameservers: ['192.0.2.53'] },
 *     nameservers: { '192.0.2.53': { records: { 'api.ocp.example.com': '192.0.2.10' } } },
 *     servers: { '192.0.2.10': { 6443: 'closes', 443: { type: 'web' }, '*': 'refused' } },
 *
 * A port has one of NO_SERVER, one of SERVER_TYPES with or without its options, or a function that takes
 * each socket. `datagrams` is the same for UDP, where a function gives the reply to a packet.
 * A packet for any other place is never sent, and is listed in `log.strays`.
 */
export async function startSite({ workstation, nameservers = {}, servers = {}, datagrams = {} }) {
  const log = { dials: [], strays: [], dns: [], web: [], proxy: [], vcenter: [] };
  const network = new Network(log);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const surroundings = { dialer: network.dialer, log, signal: closing.signal };
  const close = () => {
    closing.abort();
    return network.close();
  };

  try {
    for (const [address, description] of Object.entries(nameservers)) {
      const endpoint = { address, port: description.port ?? 53 };
      const { udp, tcp } = createNameserver(description, address, log);
      await network.addUdp(endpoint, udp);
      await network.addTcp(endpoint, tcp);
    }
    for (const [address, ports] of Object.entries(servers)) {
      for (const [port, service] of Object.entries(ports)) {
        await network.addTcp({ address, port }, serverFor(service, surroundings));
      }
    }
    for (const [address, ports] of Object.entries(datagrams)) {
      for (const [port, answer] of Object.entries(ports)) await network.addUdp({ address, port }, answer);
    }
    return { host: createWorkstation(workstation, network.dialer), log, close };
  } catch (error) {
    await close();
    throw error;
  }
}
