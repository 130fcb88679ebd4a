import { itemsAt } from '../config/paths.js';
import type { Method } from '../config/settings.js';
import { hostName } from '../util/names.js';
import type { Balancer, Cluster, MirrorRule, Platform, PrismEndpoint } from './cluster.js';
import { mayBalanceOneMaster } from './flows/pools.js';
import { buildNetworks, buildProvisioning, buildVips, vipSection } from './networks.js';
import { buildBmcs, buildNodes } from './nodes/build.js';
import { buildProxy } from './proxy/build.js';
import type { Sources } from './sources.js';
import { buildVSphere } from './vsphere.js';

const CLOUDS = ['aws', 'azure', 'gcp', 'ibmcloud', 'powervs'] as const;

type Traits = Pick<Cluster, 'platform' | 'isCloud' | 'replicas' | 'bmcs'> & { hasVips: boolean };

function inferMethod(
  { agent }: Sources,
  { platform, isCloud, replicas, bmcs, hasVips }: Traits,
): [Method, reason: string] {
  if (agent) return ['agent', 'there is an agent-config.yaml'];
  if (isCloud) {
    // Taking a compact IPI cluster for UPI costs warnings; the reverse would raise false failures.
    return replicas.workers === 0 && replicas.controlPlane > 1
      ? ['upi', 'the config asks for no workers']
      : ['ipi', 'the platform is a cloud'];
  }
  if (platform === 'baremetal')
    return bmcs.some(({ location }) => location.path.startsWith('platform.'))
      ? ['ipi', 'the hosts have BMCs']
      : ['agent', 'no host has a BMC'];
  if (platform === 'vsphere' || platform === 'nutanix')
    return hasVips ? ['ipi', 'the config has VIPs'] : ['upi', 'the config has no VIPs'];
  return [platform === 'openstack' || platform === 'powervc' ? 'ipi' : 'upi', `the platform is ${platform}`];
}

function balancerOf(
  sources: Sources,
  { platform, isCloud, replicas, hasVips }: Traits,
  method: Method,
): Balancer {
  if (isCloud) return method === 'ipi' ? 'cloud' : 'user';
  if (replicas.controlPlane === 1 && !(method === 'ipi' && hasVips)) return 'none';
  if (vipSection(sources, platform)?.loadBalancer?.type === 'UserManaged') return 'user';
  return hasVips || platform === 'baremetal' ? 'cluster' : 'user';
}

const BALANCER_SENTENCES: Record<Balancer, string> = {
  user: 'You run the load balancer.',
  cluster: 'The cluster runs its own VIPs.',
  cloud: 'The installer creates the balancers.',
  none: 'It is a single node, with no balancer.',
};

const ONE_MASTER =
  'Without bootstrapInPlace, one master has a bootstrap machine and a balancer, which is checked if the inputs name either.';

function buildMirrors({ install: { value, locate } }: Sources): MirrorRule[] {
  return (['imageDigestSources', 'imageContentSources'] as const)
    .flatMap((field) => itemsAt(value[field], field))
    .map(([{ source = '', mirrors }, path]) => ({
      source,
      mirrors: itemsAt(mirrors, `${path}.mirrors`)
        .filter(([repository]) => /^[\w.-]+(:\d+)?(\/[\w.-]+)*$/.test(repository))
        .map(([repository, at]) => ({ repository, location: locate(at) })),
    }));
}

function buildPrism({ install: { value, locate } }: Sources): PrismEndpoint[] {
  const { prismCentral = {}, prismElements } = value.platform?.nutanix ?? {};
  const all = [
    [prismCentral, 'platform.nutanix.prismCentral'] as const,
    ...itemsAt(prismElements, 'platform.nutanix.prismElements'),
  ];
  return all.flatMap(([{ endpoint }, path], index): PrismEndpoint[] => {
    const [host, port = 9440] = [hostName(endpoint?.address), endpoint?.port];
    if (host === undefined || port < 1 || port > 65535) return [];
    return [
      { role: index === 0 ? 'central' : 'element', host, port, location: locate(`${path}.endpoint.address`) },
    ];
  });
}

/** False for a pull secret that is empty, unreadable or yet to be filled in. */
function holdsLogin(pullSecret: string): boolean {
  // No real one comes near, and JSON can take twenty times its size.
  if (pullSecret.length > 2 ** 20) return false;
  try {
    const { auths } = JSON.parse(pullSecret) as { auths: Record<string, { auth?: string }> };
    return Object.entries(auths).some(
      ([registry, { auth = '' }]) => /^[\w.:/-]+$/.test(registry) && /^[a-z\d+/]+=*$/i.test(auth),
    );
  } catch {
    return false;
  }
}

/** The file bears no mark of it, but OKD users write a pull secret that opens nothing of Red Hat's. */
function isOkd({ install, settings }: Sources): boolean {
  const { releaseImage } = settings.value;
  const { pullSecret = '', imageDigestSources = [], imageContentSources = [] } = install.value;
  const images = [
    releaseImage ?? '',
    ...[...imageDigestSources, ...imageContentSources].map(({ source }) => source),
  ].join(' ');
  if (/\b(okd|origin)\b/.test(images)) return true;
  return images.trim() === '' && holdsLogin(pullSecret) && !/quay\.io|redhat|openshift/.test(pullSecret);
}

export function buildCluster(sources: Sources): { cluster: Cluster; assumptions: string[] } {
  const { value: config, locate } = sources.install;
  const settings = sources.settings.value;
  const [name, baseDomain] = [config.metadata?.name ?? '', hostName(config.baseDomain) ?? ''];
  const [platform = 'unknown'] = Object.keys(config.platform ?? {}) as Platform[];
  const cloud = CLOUDS.find((each) => each === platform);
  const networks = buildNetworks(sources);
  const section = vipSection(sources, platform);
  const pools = config.compute ?? [];
  const workers = pools.reduce(
    (sum, pool) => sum + (pool.replicas ?? (pool.name === 'edge' ? 0 : 3)),
    pools.some((pool) => pool.name !== 'edge') ? 0 : 3,
  );
  const addresses = buildVips(sources, platform, networks.machine);
  const traits = {
    platform,
    isCloud: cloud !== undefined,
    replicas: { controlPlane: config.controlPlane?.replicas ?? 3, workers },
    bmcs: buildBmcs(sources),
  };
  const hasVips =
    addresses.vips.api.length > 0 ||
    Boolean(section?.apiVIPs?.length ?? section?.apiVIP) ||
    sources.problems.some(({ location }) => /\.apiVIPs?\b/.test(location.path));
  const [inferred, reason] = inferMethod(sources, { ...traits, hasVips });
  const method = settings.method ?? inferred;
  const cluster: Cluster = {
    name,
    baseDomain,
    domain: (name && baseDomain && hostName(`${name}.${baseDomain}`)) || '',
    ...traits,
    method,
    distribution: isOkd(sources) ? 'okd' : 'ocp',
    openshiftVersion:
      settings.openshiftVersion ?? /:(\d+\.\d+)\.\d[^/]*$/.exec(settings.releaseImage ?? '')?.[1],
    releaseImage: settings.releaseImage,
    singleNode: traits.replicas.controlPlane === 1,
    balancer: balancerOf(sources, { ...traits, hasVips }, method),
    publish: config.publish === 'Internal' || config.publish === 'Mixed' ? config.publish : 'External',
    userProvidesDns: cloud
      ? cloud !== 'ibmcloud' &&
        cloud !== 'powervs' &&
        config.platform?.[cloud]?.userProvisionedDNS === 'Enabled'
      : section?.dnsRecordsType === 'External',
    region: cloud && config.platform?.[cloud]?.region,
    ...addresses,
    networks: { ...networks, provisioning: method === 'ipi' ? buildProvisioning(sources) : undefined },
    ...buildNodes(sources, networks.machine),
    mirrors: buildMirrors(sources),
    ...buildVSphere(sources),
    prism: buildPrism(sources),
    config,
    problems: sources.problems,
    locate,
  };
  const assumptions = [
    sources.isFromState &&
      `The installer has consumed install-config.yaml, so this is its copy in ${locate('').file}.`,
    `${settings.method ? '' : `The method is ${method}, since ${reason}; --method names another. `}${mayBalanceOneMaster(cluster) ? ONE_MASTER : BALANCER_SENTENCES[cluster.balancer]}`,
    cluster.balancer === 'cluster' &&
      !hasVips &&
      'The config names no VIPs, so the installer takes them from DNS.',
    networks.machineIsDefault && !cloud && "The machine network is the installer's default, 10.0.0.0/16.",
    cluster.distribution === 'okd' &&
      'This is OKD, to judge by the release or the pull secret; --release-image settles it.',
  ];
  return {
    cluster: { ...cluster, proxy: buildProxy(cluster) },
    assumptions: assumptions.filter((each) => each !== false),
  };
}
