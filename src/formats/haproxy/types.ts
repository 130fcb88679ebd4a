// An HAProxy configuration, with its defaults applied.
import type { Location } from '../../util/location.js';
import type { SiteFileReading, Stated, Unresolved } from '../site-files.js';

export interface Bind {
  /** Absent for a wildcard. */
  address?: string;
  firstPort: number;
  lastPort: number;
  endsTls: boolean;
  location: Location;
}

/** One `server` line. */
export interface BackendServer {
  /** The server's name in the file, which need not be a host name. */
  label: string;
  /** An address or a host name. */
  host: string;
  /** Absent when the server takes the port that the client connected to, plus `portOffset`. */
  port?: number;
  portOffset: number;
  isBackup: boolean;
  isDisabled: boolean;
  isChecked: boolean;
  /** The server follows another server's health check, and has none of its own. */
  isTracking?: boolean;
  checksOverTls: boolean;
  checkPort?: number;
  /** The keyword that makes HAProxy wrap the client's bytes: `ssl`, or a form of `send-proxy`. */
  wrapper?: string;
  location: Location;
}

/** A client's connection, as far as rules can see it. */
export interface ClientConnection {
  /** The name in SNI, or in the Host header. */
  name: string;
  port: number;
  /** What the listener does with TLS, which decides where a rule can find the name. */
  tls: 'passed' | 'ended' | 'none';
  /** The load balancer's address, if it is known. */
  address?: string;
}

/** A `use_backend` line. */
export interface BackendRule {
  backend: string;
  /** Undefined when only the running daemon could tell. */
  applies(client: ClientConnection): boolean | undefined;
  location: Location;
}

/** A `frontend`, a `backend`, or a `listen`, which is both. */
export interface HaproxySection {
  kind: 'frontend' | 'backend' | 'listen';
  name: string;
  isDisabled: boolean;
  mode?: Stated<string>;
  binds: Bind[];
  backendRules: BackendRule[];
  defaultBackend?: Stated<string>;
  /** The section answers some HTTP requests itself, as with a redirect. */
  answersItself: boolean;
  /** The section has `tcp-request inspect-delay`. Without that, its rules run before the SNI has arrived. */
  waitsForHello: boolean;
  servers: BackendServer[];
  /** The words of `option httpchk` and of each `http-check` line, without their secrets. */
  httpCheck?: Stated<string[]>;
  httpCheckRules: string[];
  /** Lines that only HAProxy can evaluate, and that may add servers. */
  unresolvedServers: Unresolved[];
  /** Lines that only HAProxy can evaluate, and that may change anything else. */
  unresolved: Unresolved[];
  location: Location;
}

export interface HaproxyFile extends SiteFileReading {
  sections: HaproxySection[];
  /** Lines that only HAProxy can evaluate, and that may add listeners. */
  unresolvedBinds: Unresolved[];
  /** The last line, if no line feed ends it. */
  unendedLine?: Location;
}

export function serverPort({ port, portOffset }: BackendServer, listenerPort: number): number {
  return port ?? listenerPort + portOffset;
}
