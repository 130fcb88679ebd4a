// The flows of an install: the names that must resolve, the connections that it makes, and the load balancer's backends.
import type { Location } from '../../util/location.js';
import type { ClusterNode } from '../cluster.js';
import type { Route } from '../proxy/rules.js';

/** Who asks: the host that runs openshift-install, or the cluster's machines. */
export type Vantage = 'installer' | 'node';

/** `advised`: the install can do without it, or it is created later. */
export type Need = 'required' | 'advised';

/** A DNS record that the site must publish. */
export interface NameRecord {
  kind: 'api' | 'api-int' | 'apps' | 'node';
  /** `*.apps.<cluster domain>` for the wildcard. Absent for a node known only by its address. */
  name?: string;
  /** Where it must point. Empty when the inputs do not say. */
  addresses: string[];
  /** Who must be able to resolve it. */
  need: Partial<Record<Vantage, Need>>;
  /** Its addresses should have PTR records. */
  reverse: boolean;
  location: Location;
}

/** A connection that the install will make. */
export interface Connection {
  kind:
    | 'api'
    | 'api-int'
    | 'machine-config'
    | 'ingress'
    | 'proxy'
    | 'vcenter'
    | 'prism'
    | 'bmc'
    | 'mirror'
    | 'egress'
    | 'cdn'
    | 'endpoint'
    | 'ntp';
  from: Vantage;
  host: string;
  port: number;
  protocol: 'https' | 'http' | 'tcp' | 'udp';
  /** `host:port`, as results name it. */
  target: string;
  /** What a probe asks for. For `*.apps` it names the OAuth route. */
  url: string;
  route: Route;
  need: Need;
  why: string;
  location?: Location;
}

/** What one port of the user's load balancer must lead to. */
export interface Pool {
  host: string;
  port: number;
  members: ClusterNode[];
  /** The roles that belong in this backend, but for which the inputs name too few nodes. */
  unknownRoles: string[];
  healthCheck: { port: number; path: string; tls: boolean };
}

export interface Flows {
  pools: Pool[];
  names: NameRecord[];
  connections: Connection[];
  /** The release image, if it is known. `version` is its digest or its tag. */
  release?: { repository: string; version: string };
  releaseIsMirrored: boolean;
  /** Where the installer will download the boot image from, if it must. */
  bootImageHost?: string;
  /** Where nodes look for a repository's images, in order. Empty when no mirror covers it. */
  mirrorsOf(this: void, repository: string): string[];
}
