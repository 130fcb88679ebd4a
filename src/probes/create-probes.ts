import type { Cluster } from '../cluster/cluster.js';
import { clusterFamilies } from '../cluster/families.js';
import { QUAY_CDN } from '../cluster/flows/public-hosts.js';
import { imageArchitecture, isReleaseMirrored } from '../cluster/images.js';
import { shellProxyRules } from '../cluster/proxy/rules.js';
import { findPointers } from './boot/pointer-files.js';
import type { BuiltInProbes } from './built-in-probes.js';
import { DnsClient } from './dns/client.js';
import { createResolver } from './dns/resolver.js';
import { createSystemResolver } from './dns/system-resolver.js';
import { findInstallerIn, INSTALLER_NAMES, listInstallFolder, readInstallFile } from './files.js';
import type { Dialer, Host, LocalHost } from './host.js';
import type { Http } from './http/client.js';
import { download } from './http/download.js';
import { Peer } from './http/peer.js';
import { createProxyLogins } from './http/proxy-logins.js';
import { createListenProbes } from './listen/probes.js';
import { LoginGuard } from './login-guard.js';
import { memoize } from './memo.js';
import { Datagrams } from './net/datagram.js';
import { createDial } from './net/tcp.js';
import { createTrust } from './net/tls.js';
import type { Nameserver } from './observations.js';
import type { RedfishSetup } from './redfish/client.js';
import { createRegistryProbes } from './registry/client.js';
import type { RejectedLogins } from './rejected-logins.js';
import { Scope } from './scope.js';
import type { DnsSetup } from './site.js';
import { askPinnedKernel, INSTALLER_TIMEOUT_MS, installerCommand } from './system/installer.js';
import { createPortProbes, createVantage, type VantageSetup } from './vantage.js';
import type { VCenterClient } from './vsphere/client.js';

export interface ProbeSetup {
  cluster: Cluster;
  host: LocalHost;
  via?: Host;
  dns: DnsSetup;
  timeoutMs: number;
  rejectedLogins: RejectedLogins;
  mayLogInToVCenter: boolean;
  /** The hosts whose BMCs may be logged in to, and who is told when one is. */
  bmcLogins?: Pick<RedfishSetup, 'hosts' | 'onLogin'>;
  /** What `--installer` names. */
  installer?: string;
  directory?: string;
  cwd: string;
}

export interface OpenProbes {
  probes: BuiltInProbes;
  /** Logs out and ends every connection. */
  close(): Promise<void>;
}

export async function openProbes(setup: ProbeSetup): Promise<OpenProbes> {
  const { cluster, host, dns, timeoutMs, rejectedLogins } = setup;
  const scope = new Scope(timeoutMs);
  const logins = createProxyLogins(rejectedLogins.proxy);
  const downloadLogins = new LoginGuard(rejectedLogins.download);
  const networkOf = ({
    dialer,
  }: Host): Pick<VantageSetup, 'scope' | 'dial' | 'ports' | 'logins' | 'peerAt'> & { dialer: Dialer } => {
    const dial = createDial(dialer, scope);
    return {
      scope,
      dialer,
      dial,
      ports: createPortProbes(dial, scope),
      logins,
      peerAt: memoize<[origin: string], Peer>(() => new Peer()),
    };
  };
  const here = networkOf(host);
  const there = setup.via ? networkOf(setup.via) : here;

  const clientHere = memoize((nameserver: Nameserver) => new DnsClient(nameserver, here));
  // Asking for the API name of a cloud cluster that is yet to be made would cache its absence.
  const knownName =
    cluster.domain === '' || cluster.balancer === 'cloud' ? 'localhost' : `api.${cluster.domain}`;

  const shell = shellProxyRules(host.env);
  const installer = createVantage({
    ...here,
    vantage: 'installer',
    resolve: createSystemResolver(host, scope, { clientFor: clientHere, knownName }),
    route: (url) => shell.route(url),
    trust: createTrust(() => host.systemRoots() ?? host.publicRoots()),
  });

  const { resolve, ...nodeDns } = createResolver({
    nameservers: dns.nameservers,
    clientFor: setup.via ? memoize((nameserver: Nameserver) => new DnsClient(nameserver, there)) : clientHere,
    families: clusterFamilies(cluster),
    searchDomains: dns.searchDomains,
    knownName,
    scope,
  });
  const nodeSetup: VantageSetup = {
    ...there,
    vantage: 'node',
    resolve,
    route: (url) => cluster.proxy?.route(url) ?? { via: 'direct', reason: 'no-proxy-set' },
    trust: createTrust(() => host.publicRoots(), cluster.config.additionalTrustBundle),
    downloadHosts: cluster.releaseImage && !isReleaseMirrored(cluster) ? QUAY_CDN : [],
  };
  const node = createVantage(nodeSetup);

  // The cluster's proxy and trust bundle reach a node only inside its Ignition file.
  const firstBoot = createVantage({
    ...there,
    vantage: 'first-boot',
    resolve,
    route: () => ({ via: 'direct', reason: 'no-proxy-set' }),
    trust: createTrust(() => host.publicRoots()),
  });

  const vcenters = new Map<string, VCenterClient>();
  for (const vcenter of cluster.vcenters) {
    const { createVCenterClient } = await import('./vsphere/client.js');
    vcenters.set(
      vcenter.server,
      createVCenterClient(setup.mayLogInToVCenter ? vcenter : { server: vcenter.server }, {
        domains: cluster.failureDomains.filter(({ server }) => server === vcenter.server),
        http: (url, options) => installer.http(url, options),
        timeoutMs,
        guard: new LoginGuard(rejectedLogins.vcenter),
        now: () => host.now(),
      }),
    );
  }
  // TFTP answers from another port, which the relay of --via cannot hear.
  const tftpAt = memoize(
    async (address: string) => new (await import('./boot/tftp.js')).TftpClient(address, here.dialer, scope),
  );
  const datagrams = new Datagrams(setup.via ?? host, scope);
  return {
    probes: {
      installer,
      node,
      dns: nodeDns,
      registry: createRegistryProbes({
        http: (url, options) => node.http(url, options),
        pullSecret: cluster.config.pullSecret,
        architecture: cluster.config.controlPlane?.architecture ?? 'amd64',
        env: host.env,
        timeoutMs,
        guard: new LoginGuard(rejectedLogins.registry),
      }),
      redfish: memoize(async () => {
        if (!setup.bmcLogins) return undefined;
        const { readBmcs } = await import('./redfish/client.js');
        const toBmcs = createVantage({ ...nodeSetup, isForBmcLogins: true });
        return readBmcs({
          ...setup.bmcLogins,
          cluster,
          greet: (url, options) => node.http(url, options),
          http: (url, options) => toBmcs.http(url, options),
          timeoutMs,
          guard: new LoginGuard(rejectedLogins.bmc),
          now: () => host.now(),
        });
      }),
      download(url, options) {
        const vantage = options.from === 'installer' ? installer : firstBoot;
        const http: Http = (hop, hopOptions) => vantage.http(hop, hopOptions);
        return download({ http, guard: downloadLogins, timeoutMs }, url, options);
      },
      tftp: memoize(async (address: string, path: string, maxBytes: number) =>
        (await tftpAt(address)).read(path, maxBytes),
      ),
      segment: memoize(async () =>
        (await import('./net/segment.js')).createSegmentProbes(setup.via ?? host, scope),
      ),
      ...createListenProbes(there),
      ntp: memoize((address: string) => datagrams.ntp(address)),
      ipmi: memoize((address: string, port: number) => datagrams.ipmi({ address, port })),
      file: memoize((name: string) => readInstallFile(setup.directory, setup.cwd, name)),
      folder: (path) => listInstallFolder(setup.directory, path),
      pointers: memoize(async () =>
        cluster.method === 'upi' ? findPointers(setup.directory, setup.cwd) : [],
      ),
      thisHost: {
        addresses: host.addresses,
        env: host.env,
        hasProgram: (name) => host.hasProgram(name),
        hasPath: (path) => host.hasPath(path),
        systemFile: (path) => host.systemFile(path),
        hasInstaller: async () =>
          Boolean(setup.installer) ||
          INSTALLER_NAMES.some((name) => host.hasProgram(name)) ||
          (await findInstallerIn(setup.directory)) !== undefined,
        pinnedKernel: memoize(() => {
          const command = installerCommand(setup.installer, host.env, setup.cwd);
          const architecture = imageArchitecture(cluster.config.controlPlane?.architecture);
          return scope.within(
            INSTALLER_TIMEOUT_MS,
            (signal) => askPinnedKernel(...command, architecture, signal),
            () => undefined,
          );
        }),
      },
      vcenter(server) {
        const client = vcenters.get(server);
        if (!client) throw new Error(`${server} is not one of the config's vCenters.`);
        return client;
      },
    },
    async close() {
      await scope.within(
        scope.briefMs,
        () => Promise.allSettled([...vcenters.values()].map((client) => client.logOut())),
        () => [],
      );
      scope.end();
    },
  };
}
