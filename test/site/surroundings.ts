import type { IncomingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { Dialer } from '../../src/probes/host.js';

export type TcpServer = (socket: Socket) => void;
/** Gives the reply to a packet, or nothing. */
export type UdpServer = (packet: Buffer) => Buffer | undefined;

export const NO_SERVER = ['refused', 'silent', 'unreachable'] as const;
export type NoServer = (typeof NO_SERVER)[number];

/** What reached the site. `strays` are dials to places that it does not have. */
export interface Log {
  dials: string[];
  strays: string[];
  /** The addresses that were looked for on the segment. */
  neighbours: string[];
  dhcp: { type?: number; mac: string; as: string }[];
  dns: { nameserver: string; protocol: string; name: string; type: string; recurse: boolean }[];
  web: { method?: string; path?: string; headers: IncomingHttpHeaders }[];
  proxy: { method?: string; target?: string; login?: string }[];
  vcenter: string[];
}

/** What each server is given. `signal` aborts when the site closes. */
export interface Surroundings {
  dialer: Required<Omit<Dialer, 'relay' | 'dhcp'>>;
  log: Log;
  signal: AbortSignal;
}
