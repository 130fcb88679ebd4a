// An HAProxy configuration, with its defaults applied.
import type { Location } from '../../util/location.js';
import type { SiteFileReading, Stated, Unresolved } from '../site-files.js';

export interface Bind {
  /** Absent for a wildcard. */
  address?: string;
  firstPort: number;
  lastPort: number;
  endsTls: boolean;
  /** `accept-proxy`: a client must start with the PROXY protocol. */
  expectsProxy: boolean;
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
  /** `weight 0`: the server gets no new connections. */
  isDrained?: boolean;
  hasId?: boolean;
  verify?: string;
  hasCaFile?: boolean;
  /** With `init-addr`, HAProxy may start although the host does not resolve. */
  mayStayUnresolved?: boolean;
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
  /** The client's own address, if it is known. */
  source?: string;
}

/** A rule that accepts or rejects a connection. In each stage, the first rule that applies decides. */
export interface AccessRule extends Pick<BackendRule, 'applies' | 'location'> {
  stage: string;
  rejects: boolean;
}

/** A reason why HAProxy would not start. */
export interface Refusal {
  cause: string;
  location: Location;
  uncertainty?: string;
  /** The first version of HAProxy that refuses it, where older ones are still in use. */
  since?: string;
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
  accessRules: AccessRule[];
  balance?: string;
  /** `maxconn`, and each timeout in milliseconds, by its keywords. */
  limits: Record<string, Stated<number> | undefined>;
  defaultBackend?: Stated<string>;
  /** The section answers some HTTP requests itself, as with a redirect. */
  answersItself: boolean;
  /** The section has `tcp-request inspect-delay`. Without that, its rules run before the SNI has arrived. */
  waitsForHello: boolean;
  servers: BackendServer[];
  /** The words of `option httpchk` and of each `http-check` line, without their secrets. */
  httpCheck?: Stated<string[]>;
  httpCheckRules: string[];
  /** The option that chooses another kind of health check, such as `ssl-hello-chk`. */
  otherCheck?: Stated<string>;
  /** Lines that we do not understand. The rest of the section is judged as if they were not there. */
  unknownLines: Location[];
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
  refusals: Refusal[];
  /** These three are from `global`. */
  unknownLines: Location[];
  maxconn?: Stated<number>;
  skipsVerify?: boolean;
  /** The last line, if no line feed ends it. */
  unendedLine?: Location;
}

export function serverPort({ port, portOffset }: BackendServer, listenerPort: number): number {
  return port ?? listenerPort + portOffset;
}
