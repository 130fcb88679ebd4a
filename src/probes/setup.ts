// What every probe is built from: the run's inputs, the timeout, the sockets and the vantages.
import type { Cluster } from '../cluster/cluster.js';
import { clusterFamilies } from '../cluster/families.js';
import { QUAY_CDN } from '../cluster/flows/public-hosts.js';
import { isReleaseMirrored } from '../cluster/images.js';
import { shellProxyRules, type Route } from '../cluster/proxy/rules.js';
import type { RedfishHost } from '../cluster/redfish.js';
import { createResolver } from './dns/resolver.js';
import type { DnsSetup } from './dns/setup.js';
import { createSystemResolver } from './dns/system-resolver.js';
import type { Host, LocalHost } from './host.js';
import { createProxyLogins, onceReached, type ProxyLogins } from './http/proxy-logins.js';
import { LoginGuard } from './login-guard.js';
import { createTrust, type Trust } from './net/tls.js';
import { createProbeNetwork, type ProbeNetwork } from './network.js';
import type { RegistryError } from './registry/requests.js';
import type { RejectedLogins } from './rejected-logins.js';
import { Scope } from './scope.js';
import type { DnsProbes } from './types.js';
import { createVantage, type VantageClient, type VantageSetup } from './vantage.js';

export interface ProbeOptions {
  cluster: Cluster;
  host: LocalHost;
  via?: Host;
  dns: DnsSetup;
  timeoutMs: number;
  rejectedLogins: RejectedLogins;
  mayLogInToVCenter: boolean;
  /** The hosts whose BMCs may be logged in to, and a function to call for each login that is sent. */
  bmcLogins?: { hosts: RedfishHost[]; onLogin(this: void, host: RedfishHost): void };
  /** What `--installer` names. */
  installer?: string;
  /** The install directory. */
  directory?: string;
  cwd: string;
}

export interface ProbeSetup extends ProbeOptions {
  scope: Scope;
  /** Sends from this host. */
  localNetwork: ProbeNetwork;
  /** Sends in the nodes' place: from the host that `--via` names, or else from this host. */
  nodeNetwork: ProbeNetwork;
  nodeDns: DnsProbes;
  /** All nodes share these, so that a wrong login is still sent only once. */
  proxyLogins: ProxyLogins;
  registryLogins: LoginGuard<RegistryError>;
  trust: { firstBoot: Trust; node: Trust };
  vantages: {
    installer: VantageClient;
    node: VantageClient;
    /** A node that has not read its Ignition file yet, and so knows neither the proxy nor the trust bundle. */
    firstBoot: VantageClient;
    /** As `node`, but it will send a login to a server that is not verified. Never hand it to a check. */
    bmcLogin: VantageClient;
  };
  /** A probe that opens a session adds the function that ends it. These run before the connections close. */
  logOuts: (() => Promise<void>)[];
}

function noProxy(): Route {
  return { via: 'direct', reason: 'no-proxy-set' };
}

/** The name that shows whether a DNS server answers. */
function dnsTestName({ domain, balancer }: Cluster): string {
  // A cloud cluster's API name does not exist yet, and a query would make the server cache its absence.
  return domain === '' || balancer === 'cloud' ? 'localhost' : `api.${domain}`;
}

type SharedSetup = Pick<ProbeSetup, 'cluster' | 'scope' | 'proxyLogins' | 'trust'>;

/** The vantages that a node has, on the machine that their probes leave from. */
function nodeSide(
  { cluster, scope, proxyLogins, trust }: SharedSetup,
  nodeNetwork: ProbeNetwork,
  dns: DnsSetup,
): { nodeDns: DnsProbes; vantages: Omit<ProbeSetup['vantages'], 'installer'> } {
  const { resolve, ...nodeDns } = createResolver({
    nameservers: dns.nameservers,
    clientFor: nodeNetwork.dnsClientFor,
    families: clusterFamilies(cluster),
    searchDomains: dns.searchDomains,
    knownName: dnsTestName(cluster),
    scope,
  });
  const firstBoot: VantageSetup = {
    ...nodeNetwork,
    vantage: 'first-boot',
    logins: proxyLogins,
    resolve,
    route: noProxy,
    trust: trust.firstBoot,
  };
  const node: VantageSetup = {
    ...firstBoot,
    vantage: 'node',
    route: (url) => cluster.proxy?.route(url) ?? noProxy(),
    trust: trust.node,
    downloadHosts: cluster.releaseImage && !isReleaseMirrored(cluster) ? QUAY_CDN : [],
  };
  const vantages = {
    node: createVantage(node),
    firstBoot: createVantage(firstBoot),
    bmcLogin: createVantage({ ...node, isForBmcLogins: true }),
  };
  return { nodeDns, vantages };
}

export function createProbeSetup(options: ProbeOptions): ProbeSetup {
  const { cluster, host, via, dns, rejectedLogins } = options;
  const scope = new Scope(options.timeoutMs);
  const localNetwork = createProbeNetwork(host, scope);
  const nodeNetwork = via ? createProbeNetwork(via, scope) : localNetwork;
  const shared = {
    ...options,
    scope,
    proxyLogins: createProxyLogins(rejectedLogins.proxy),
    registryLogins: new LoginGuard(rejectedLogins.registry),
    trust: {
      firstBoot: createTrust(() => host.publicRoots()),
      node: createTrust(() => host.publicRoots(), cluster.config.additionalTrustBundle),
    },
  };
  const shellProxy = shellProxyRules(host.env);
  const lookups = { clientFor: localNetwork.dnsClientFor, knownName: dnsTestName(cluster) };
  const installer = createVantage({
    ...localNetwork,
    vantage: 'installer',
    logins: shared.proxyLogins,
    resolve: createSystemResolver(host, scope, lookups),
    route: (url) => shellProxy.route(url),
    trust: createTrust(() => host.systemRoots() ?? host.publicRoots()),
  });
  const { nodeDns, vantages } = nodeSide(shared, nodeNetwork, dns);
  return { ...shared, localNetwork, nodeNetwork, nodeDns, vantages: { ...vantages, installer }, logOuts: [] };
}

/** The same setup, with the nodes' probes leaving from one real node. */
export function onNode(setup: ProbeSetup, address: string, node: Host, dns: DnsSetup): ProbeSetup {
  const nodeNetwork = createProbeNetwork(node, setup.scope);
  const proxyLogins = onceReached(setup.proxyLogins, address);
  const { nodeDns, vantages } = nodeSide({ ...setup, proxyLogins }, nodeNetwork, dns);
  return { ...setup, dns, nodeNetwork, nodeDns, vantages: { ...setup.vantages, node: vantages.node } };
}
