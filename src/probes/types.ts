// The probes that every check gets, a plugin's included. create-probes.ts adds those for built-in checks.
import type { Vantage } from '../cluster/flows/flows.js';
import type { Route } from '../cluster/proxy/rules.js';
import type { Family } from '../util/addresses.js';
import type {
  ClockObservation,
  DatagramOutcome,
  DnsAnswer,
  HttpObservation,
  HttpOptions,
  InstallFile,
  Nameserver,
  NameserverHealth,
  Resolution,
  TcpOutcome,
  TlsObservation,
} from './observations.js';
import type { RegistryProbes } from './registry/observations.js';
import type { VCenterProbes } from './vsphere/observations.js';

/** Probes never reject because of what the network did, and each is made once per run. */
export interface VantageProbes {
  /** An address resolves to itself. Nodes ask only for the cluster's address families, unless told otherwise. */
  resolve(this: void, name: string, options?: { bothFamilies?: boolean }): Promise<Resolution>;
  tcp(address: string, port: number): Promise<TcpOutcome>;
  /** Connects, offers TLS and waits about a second. `brief` shortens the wait for the connection too. */
  tls(
    address: string,
    port: number,
    options?: { serverName?: string; brief?: boolean },
  ): Promise<TlsObservation>;
  /** Uses this vantage's DNS, proxy and trusted CAs. Redirects are not followed. */
  http(url: string, options?: HttpOptions): Promise<HttpObservation>;
  /** Needs no network. */
  route(this: void, url: string): Route;
}

/** The nodes' DNS servers. */
export interface DnsProbes {
  health(): Promise<NameserverHealth[]>;
  answersOverTcp(nameserver: Nameserver): Promise<boolean>;
  /** Asks for the PTR record. The names are in `answers`. */
  reverse(address: string): Promise<Resolution>;
  /** Asks each working DNS server, or the servers at the addresses given. */
  query(
    name: string,
    type: 'A' | 'AAAA' | 'NS' | 'SOA',
    options?: { recurse?: boolean; servers?: string[] },
  ): Promise<DnsAnswer[]>;
}

export interface Probes extends Record<Vantage, VantageProbes> {
  dns: DnsProbes;
  /** One of the config's vCenters, from the installer's vantage. */
  vcenter(server: string): VCenterProbes;
  registry: RegistryProbes;
  ntp(address: string): Promise<ClockObservation>;
  /** Asks whether a BMC speaks IPMI, with no login. */
  ipmi(address: string, port: number): Promise<DatagramOutcome>;
  /** A file in the install directory. Needs no network. */
  file(name: string): Promise<InstallFile | undefined>;
}

/** What is known of the place that the probes leave from. */
export interface Site {
  nameservers: Nameserver[];
  /** True when the DNS servers come from a resolv.conf, and not from the user. */
  nameserversAreAssumed: boolean;
  searchDomains: string[];
  searchDomainsAreAssumed: boolean;
  /** Where the node vantage's probes leave from, with `--via`. */
  via?: { name: string; clockAheadMs: number };
  /** The address families that the node vantage's machine has. */
  families: Family[];
  /** False where the system's trust store cannot be read. */
  systemTrustIsKnown: boolean;
  /** A DNS label that no site has a record for. It is the same throughout a run. */
  randomLabel: string;
  /** Whether the node vantage's probes leave from outside the machine network. */
  isOutside(): Promise<boolean>;
  /** Whether the node vantage's probes leave from the machine that has this address. */
  isOwnAddress(this: void, address: string): boolean;
  /** False when the host that `--via` names lacks the programs that send a DNS query over UDP. */
  canAskOverUdp: boolean;
}
