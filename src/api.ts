// All that a plugin may import. Each name is a promise: see test/package/public-api.js.
import type { Cluster } from './cluster/cluster.js';
import type { Flows, Vantage } from './cluster/flows/flows.js';
import type { Settings } from './config/settings.js';
import type { Probes, Site } from './probes/types.js';
import type { Location } from './util/location.js';

export type { Family, Range } from './util/addresses.js';
export type {
  Balancer,
  Bmc,
  Cluster,
  ClusterNode,
  ClusterProxy,
  FailureDomain,
  InventoryName,
  LocatedAddress,
  MirrorRule,
  Network,
  Platform,
  PrismEndpoint,
  VCenter,
} from './cluster/cluster.js';
export type { Method } from './config/settings.js';
export type { Connection, Flows, NameRecord, Need, Pool, Vantage } from './cluster/flows/flows.js';
export type { ConfigProblem, InstallConfig } from './config/install-config.js';
export type { Location } from './util/location.js';
export type { ProxyServer, Route } from './cluster/proxy/rules.js';
export type { Settings } from './config/settings.js';
export type {
  Certificate,
  CertificateProblem,
  ClockObservation,
  DatagramOutcome,
  DnsAnswer,
  DnsOutcome,
  HttpFailure,
  HttpObservation,
  HttpOptions,
  HttpResponse,
  InstallFile,
  Nameserver,
  NameserverHealth,
  Resolution,
  TcpOutcome,
  TlsObservation,
} from './probes/observations.js';
export type {
  Component,
  ImageManifest,
  RegistryProbes,
  RegistryProblem,
  RegistryResult,
} from './probes/registry/observations.js';
export type { DnsProbes, Probes, Site, VantageProbes } from './probes/types.js';
export type {
  ComputeCluster,
  EsxiHost,
  InventoryObject,
  Tag,
  VCenterProbes,
  VCenterProblem,
  VCenterResult,
} from './probes/vsphere/observations.js';

export interface CheckContext {
  cluster: Cluster;
  flows: Flows;
  settings: Settings;
  site: Site;
  probes: Probes;
  /** With `--offline`, only checks that declare `offline` run, and they must not probe. */
  offline: boolean;
  now(this: void): Date;
}

/** Another check's result. Without a target, any of that check's. */
export interface Cause {
  check: string;
  target?: string;
}

export interface Finding {
  status: 'pass' | 'fail' | 'warn' | 'skip';
  /** The same in every run: a name, `name:port`, an inventory path or a config path. */
  target: string;
  /** What was expected, what was seen, and by whom. */
  message: string;
  /** A stable kebab-case name for this kind of finding. */
  code?: string;
  vantage?: Vantage;
  evidence?: string[];
  /** What would break later, where the check's own `consequence` does not fit. */
  consequence?: string;
  /** Sentences, each followed by any lines to paste, which are indented by two spaces. */
  fix?: string;
  /** A shell command that shows the same thing. */
  reproduce?: string;
  location?: Location;
  /** This applies, but could not be fully established. Ignored on a failure. */
  unverified?: boolean;
  /** Reported as `blocked` instead if one of these failed, or warned as unverified. */
  dependsOn?: Cause[];
}

/** Something that a failed install logs when this check would have failed. */
export interface Symptom {
  pattern: RegExp;
  cause: string;
  /** `likely` when the line points here, `possible` when it has other causes too. */
  likelihood: 'likely' | 'possible';
}

export interface Check {
  /** `group.name`, in lower case with hyphens. */
  id: string;
  /** What holds when it passes, in a few words. */
  title: string;
  /** What would break later. Shown with each failure and warning. */
  consequence?: string;
  explain?: {
    /** What it does, and when it fails or warns. */
    does: string;
    fix: string;
    /** When waiving it is reasonable. */
    waive: string;
  };
  symptoms?: Symptom[];
  /** It has something to say without a network. */
  offline?: boolean;
  /** Why there is nothing to check on this cluster, if so. Asked first, also when offline. */
  skip?(context: Pick<CheckContext, 'cluster' | 'flows' | 'settings'>): string | undefined;
  /** At least one finding. */
  run(context: CheckContext): Finding[] | Promise<Finding[]>;
}

/** Adds types to a check, and nothing else. */
export function defineCheck(check: Check): Check {
  return check;
}
