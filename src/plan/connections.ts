// Connections that only the plan lists. They are not in the flows, so no check contacts their servers.
import { routeConnection, type PlannedConnection } from '../cluster/flows/build.js';
import type { Connection, Need } from '../cluster/flows/flows.js';
import {
  bootImageHosts,
  bootImageServers,
  everyCloudApi,
  optionalHosts,
  quayHosts,
  type PublicHost,
} from '../cluster/flows/public-hosts.js';
import { parseHost } from '../util/addresses.js';
import { hostName } from '../util/names.js';
import { bootLeases } from './boot.js';
import type { PlanInputs } from './rules.js';

type Server = Pick<PlannedConnection, 'host' | 'port' | 'protocol'>;

const SCHEMES: Record<string, [Server['protocol'], port: number]> = {
  https: ['https', 443],
  http: ['http', 80],
  tftp: ['udp', 69],
  'qemu+ssh': ['tcp', 22],
};

/** Empty if the text is not a URL with a known scheme. */
function serverOf(url = ''): Server[] {
  const [, scheme = '', authority = ''] = /^([\w+]+):\/\/(?:[^/]*@)?([^/?#]*)/.exec(url) ?? [];
  const [protocol, port = 0] = SCHEMES[scheme.toLowerCase()] ?? [];
  const server = parseHost(authority, port);
  return protocol && server ? [{ ...server, protocol }] : [];
}

function toUrl(
  url: string | undefined,
  why: string,
  more: Partial<PlannedConnection> = {},
): PlannedConnection[] {
  return serverOf(url).map((server) => ({ ...server, kind: 'endpoint', from: 'node', why, ...more }));
}

function overHttps(hosts: PublicHost[], more: Partial<PlannedConnection> = {}): PlannedConnection[] {
  return hosts.map((host) => ({ ...host, protocol: 'https', ...more }));
}

/** The nodes' connections to the registries that serve the release. */
function toRelease({ flows }: PlanInputs): PlannedConnection[] {
  const repository = flows.release?.repository ?? 'quay.io/';
  const isElsewhere = !repository.startsWith('quay.io/') && flows.mirrorsOf(repository).length === 0;
  return [
    ...(isElsewhere ? toUrl(`https://${repository}`, 'the release image', { kind: 'egress' }) : []),
    ...(flows.releaseIsMirrored
      ? flows.connections.filter(({ kind }) => kind === 'mirror')
      : overHttps(quayHosts())),
  ];
}

function fromInstaller(inputs: PlanInputs): PlannedConnection[] {
  const { cluster, install } = inputs;
  const { method, platform, domain } = cluster;
  const { baremetal, vsphere, openstack } = install.value.platform ?? {};
  const from = 'installer';
  const need: Need =
    method === 'agent' || (method === 'ipi' && platform === 'baremetal') ? 'required' : 'advised';
  const why = need === 'required' ? 'the installer extracts files from the release' : 'oc reads the release';
  const images = [
    baremetal?.bootstrapOSImage,
    ...[baremetal, vsphere, openstack].map((each) => each?.clusterOSImage),
  ];
  return [
    ...toRelease(inputs).map((each): PlannedConnection => ({ ...each, from, need, why })),
    // On Nutanix, Prism downloads the boot image. Elsewhere the rule is required, even if the release is unknown.
    ...(platform === 'nutanix' ? [] : overHttps(bootImageHosts(cluster), { need: 'required' })),
    ...overHttps(everyCloudApi(cluster), { from }),
    ...(method === 'ipi' ? images.flatMap((url) => toUrl(url, 'the boot image', { from })) : []),
    ...(method === 'ipi' ? toUrl(baremetal?.libvirtURI, 'libvirt runs the bootstrap machine', { from }) : []),
    ...(method === 'agent' && !inputs.flows.releaseIsMirrored ? bootImageServers(cluster) : []).flatMap(
      (host) =>
        toUrl(`https://${host}`, 'the base ISO, if oc cannot extract it', {
          kind: 'egress',
          from,
          need: 'advised',
        }),
    ),
    {
      kind: 'ingress',
      from,
      protocol: 'https',
      host: `*.apps.${domain}`,
      port: 443,
      need: 'advised',
      why: 'the console, and oc login',
    },
  ];
}

function fromNodes(inputs: PlanInputs): PlannedConnection[] {
  const { cluster, flows, install } = inputs;
  const { baremetal, nutanix } = install.value.platform ?? {};
  const elements = (nutanix?.failureDomains ?? []).flatMap(({ prismElement }): PlannedConnection[] => {
    const [host, port = 9440] = [hostName(prismElement?.endpoint?.address), prismElement?.endpoint?.port];
    const why = 'the cluster manages its machines and volumes';
    const isListed = cluster.prism.some((each) => each.host === host && each.port === port);
    return host && !isListed ? [{ kind: 'prism', from: 'node', protocol: 'https', host, port, why }] : [];
  });
  return [
    ...toRelease(inputs).filter(({ kind }) => kind !== 'mirror'),
    // A mirror does not replace the cloud's APIs.
    ...overHttps(everyCloudApi(cluster)),
    ...(flows.releaseIsMirrored && !cluster.proxy ? [] : overHttps(optionalHosts(cluster))),
    ...elements,
    ...(cluster.method === 'ipi' ? toUrl(baremetal?.clusterOSImage, 'the boot image') : []),
  ];
}

/** An agent host gets the cluster's proxy only from its root file system, unless a kernel argument gives it one. */
function agentRootfs({ cluster, agent }: PlanInputs): PlannedConnection[] {
  const base = agent?.value.bootArtifactsBaseURL;
  const isMinimal =
    cluster.method === 'agent' && (agent?.value.minimalISO === true || cluster.platform === 'external');
  const published = isMinimal ? bootImageServers(cluster) : [];
  const servers = base
    ? toUrl(base, "the agent's boot files")
    : published.flatMap((host) =>
        toUrl(`https://${host}`, "the minimal ISO's root file system", { kind: 'egress' }),
      );
  return servers.flatMap((each) => [
    { ...each, alwaysDirect: true },
    { ...each, need: 'advised' },
  ]);
}

/** Firmware and boot loaders know no proxy. */
function atFirstBoot(inputs: PlanInputs): PlannedConnection[] {
  const loaders = bootLeases(inputs).map(({ bootFile, nextServer }) =>
    bootFile?.value.includes('://') ? bootFile.value : nextServer && `tftp://${nextServer.value}`,
  );
  const direct = { alwaysDirect: true };
  return [
    ...loaders.flatMap((url) => toUrl(url, 'the boot loader and its menu', direct)),
    ...(inputs.settings.bootUrls ?? []).flatMap((url) => toUrl(url, 'files for the first boot', direct)),
    ...agentRootfs(inputs),
  ];
}

export function furtherConnections(inputs: PlanInputs): Connection[] {
  const { cluster, shell, pointers } = inputs;
  const ofInstaller = fromInstaller(inputs);
  // The plan is often made in another shell than the one that will install.
  const ifProxied = ofInstaller
    .filter(({ kind }) => cluster.proxy && !shell.https && (kind === 'egress' || kind === 'cdn'))
    .map((each) =>
      routeConnection(
        { ...each, need: 'advised', why: `${each.why}, if the installer host uses the proxy` },
        cluster.proxy,
      ),
    )
    .filter(({ route }) => route.via !== 'direct');
  return [
    ...[...fromNodes(inputs), ...atFirstBoot(inputs)].map((each) => routeConnection(each, cluster.proxy)),
    ...pointers.flatMap(({ url, proxy }) =>
      toUrl(url, 'an Ignition config').map((each) => routeConnection(each, proxy)),
    ),
    ...ofInstaller.map((each) => routeConnection(each, shell)),
    ...ifProxied,
  ];
}
