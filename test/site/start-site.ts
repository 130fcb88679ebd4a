import { setMaxListeners } from 'node:events';
import type { LocalHost } from '../../src/probes/host.js';
import { BALANCER_PORTS } from './balancer.js';
import { startDhcp, type DhcpDescription } from './dhcp.js';
import { createNameserver, type NameserverDescription } from './nameserver.js';
import { Network } from './network.js';
import { createProxy } from './proxy.js';
import { createRegistry } from './registry.js';
import { playSegment, type SegmentDescription } from './segment.js';
import {
  NO_SERVER,
  type Log,
  type NoServer,
  type Surroundings,
  type TcpServer,
  type UdpServer,
} from './surroundings.js';
import type { TftpDescription } from './tftp.js';
import { createVCenter } from './vcenter.js';
import { createWebHost } from './web.js';
import { createWorkstation, type WorkstationDescription } from './workstation.js';

const SERVER_TYPES = {
  ...BALANCER_PORTS,
  web: createWebHost,
  proxy: createProxy,
  registry: createRegistry,
  vcenter: createVCenter,
};

type ServerType = keyof typeof SERVER_TYPES;
type Described = { [T in ServerType]: { type: T } & Parameters<(typeof SERVER_TYPES)[T]>[0] }[ServerType];
type Service = NoServer | ServerType | Described | TcpServer;

/** By address, then by port. */
export type Servers = Record<string, Record<string, Service>>;

export interface SiteDescription {
  workstation: WorkstationDescription;
  nameservers?: Record<string, NameserverDescription>;
  servers?: Servers;
  dhcp?: DhcpDescription;
  segment?: SegmentDescription;
  /** By address. */
  tftp?: Record<string, TftpDescription>;
  datagrams?: Record<string, Record<string, NoServer | UdpServer>>;
}

export interface Site {
  host: LocalHost;
  log: Log;
  close: () => Promise<void>;
}

function isNoServer(service: Service): service is NoServer {
  return NO_SERVER.some((each) => each === service);
}

function serverFor(service: Service, surroundings: Surroundings): NoServer | TcpServer {
  if (typeof service === 'function' || isNoServer(service)) return service;
  const description = typeof service === 'string' ? { type: service } : service;
  const create = SERVER_TYPES[description.type];
  if (!create) throw new Error(`The site has no server of type "${description.type}".`);
  // The compiler cannot tell that the description and its maker were picked by the same type.
  return create(description as never, surroundings);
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
export async function startSite({
  workstation,
  nameservers = {},
  servers = {},
  dhcp,
  segment = {},
  tftp = {},
  datagrams = {},
}: SiteDescription): Promise<Site> {
  const log: Log = {
    dials: [],
    strays: [],
    neighbours: [],
    dhcp: [],
    dns: [],
    web: [],
    proxy: [],
    vcenter: [],
  };
  const network = new Network(log);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const surroundings = { dialer: network.dialer, log, signal: closing.signal };
  const close = (): Promise<void> => {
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
    for (const [address, server] of Object.entries(tftp)) await network.addTftp(address, server);
    for (const [address, ports] of Object.entries(datagrams)) {
      for (const [port, answer] of Object.entries(ports)) await network.addUdp({ address, port }, answer);
    }
    const dialer = { ...network.dialer, dhcp: await startDhcp(network, dhcp) };
    const tools = playSegment(segment, workstation.addresses, log.neighbours);
    const host = { ...createWorkstation(workstation, dialer), segmentTools: () => Promise.resolve(tools) };
    return { host, log, close };
  } catch (error) {
    await close();
    throw error;
  }
}
