import type { PreflightOptions } from './engine/options.js';
import { runPreflight } from './engine/preflight.js';
import { readLimited } from './input/files.js';
import { createSystemHost } from './probes/system/host.js';
import type { Report } from './results/report.js';

export { defineCheck } from './api.js';
export type {
  Balancer,
  Bmc,
  Cause,
  Certificate,
  CertificateProblem,
  Check,
  CheckContext,
  ClockObservation,
  Cluster,
  ClusterNode,
  ClusterProxy,
  Component,
  ComputeCluster,
  ConfigProblem,
  Connection,
  DatagramOutcome,
  DnsAnswer,
  DnsOutcome,
  DnsProbes,
  EsxiHost,
  FailureDomain,
  Family,
  Finding,
  Flows,
  HttpFailure,
  HttpObservation,
  HttpOptions,
  HttpResponse,
  ImageManifest,
  InstallConfig,
  InstallFile,
  InventoryName,
  InventoryObject,
  LocatedAddress,
  Location,
  Method,
  MirrorRule,
  NameRecord,
  Nameserver,
  NameserverHealth,
  Need,
  Network,
  Platform,
  Pool,
  PrismEndpoint,
  Probes,
  ProxyServer,
  Range,
  RegistryProbes,
  RegistryProblem,
  RegistryResult,
  Resolution,
  Route,
  Settings,
  Site,
  Symptom,
  Tag,
  TcpOutcome,
  TlsObservation,
  VCenter,
  VCenterProbes,
  VCenterProblem,
  VCenterResult,
  Vantage,
  VantageProbes,
} from './api.js';
export type { PreflightOptions } from './engine/options.js';
export type { Report, Result, Status, Unverified } from './results/report.js';

/** Runs the checks and returns the report. It prints nothing, and rejects when the input cannot be read. */
export async function preflight(options: PreflightOptions = {}): Promise<Report> {
  const host = createSystemHost(process.env);
  try {
    return await runPreflight(options, {
      host,
      cwd: process.cwd(),
      readStdin: () => readLimited(process.stdin, 'standard input'),
    });
  } finally {
    host.close();
  }
}
