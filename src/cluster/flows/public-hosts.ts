// The public hosts that an install contacts, after the firewall page of the OpenShift documentation.
import { holdsFor, type Releases } from '../../config/releases.js';
import type { Cluster } from '../cluster.js';
import type { Need, Vantage } from './flows.js';

export interface PublicHost {
  kind: 'egress' | 'cdn';
  from: Vantage;
  host: string;
  port: number;
  /** `/v2/` for a registry, whose answer there is known. */
  path: string;
  need: Need;
  why: string;
}

type Row = [host: string, why: string, path?: string];

/** Later releases of OKD boot from the same host as OpenShift. */
const OKD_ON_FEDORA: Releases = { upTo: '4.18' };
/** Later releases take the bootstrap machine's image from the release, as they do the nodes'. */
const BARE_METAL_DOWNLOADS: Releases = { upTo: '4.21' };

export const QUAY_CDN = ['cdn', 'cdn01', 'cdn02', 'cdn03', 'cdn04', 'cdn05', 'cdn06'].map(
  (label) => `${label}.quay.io`,
);

const ADVISED: Record<Cluster['distribution'], Row[]> = {
  ocp: [
    ['quayio-production-s3.s3.amazonaws.com', 'image content that Quay keeps in AWS'],
    ['registry.redhat.io', 'operator and catalog images', '/v2/'],
    ['registry.access.redhat.com', 'base images', '/v2/'],
    ['access.redhat.com', 'image signatures'],
    ['api.openshift.com', 'update checks'],
    ['console.redhat.com', 'Insights'],
    ['sso.redhat.com', 'the login for Insights'],
    ['mirror.openshift.com', 'release signatures'],
    ['infogw.api.openshift.com', 'telemetry'],
  ],
  okd: [
    ['quayio-production-s3.s3.amazonaws.com', 'image content that Quay keeps in AWS'],
    ['amd64.origin.releases.ci.openshift.org', 'update checks'],
  ],
};

/** Documented too, but never contacted by the checks, since healthy sites keep them shut. */
const OPTIONAL: Record<Cluster['distribution'], Row[]> = {
  ocp: [
    ['storage.googleapis.com', 'release signatures'],
    ['cert-api.access.redhat.com', 'telemetry'],
    ['api.access.redhat.com', 'telemetry'],
    ['registry.connect.redhat.com', 'certified operators'],
  ],
  okd: [['registry.ci.openshift.org', 'the images of some updates']],
};

/** The sovereign clouds' hosts are those of the Azure SDK, from which the installer takes them. */
const AZURE_CLOUDS: Record<string, string[]> = {
  AzurePublicCloud: ['*.blob.core.windows.net'],
  AzureUSGovernmentCloud: [
    'management.usgovcloudapi.net',
    'login.microsoftonline.us',
    '*.blob.core.usgovcloudapi.net',
  ],
  AzureChinaCloud: ['management.chinacloudapi.cn', 'login.chinacloudapi.cn', '*.blob.core.chinacloudapi.cn'],
};

function awsApis({ region, config }: Cluster): string[] {
  if (!region || region.includes('-iso')) return [];
  const suffix = region.startsWith('cn-') ? 'amazonaws.com.cn' : 'amazonaws.com';
  const regional = ['ec2', 'elasticloadbalancing', 's3', 'sts'].map((name) => [
    name,
    `${name}.${region}.${suffix}`,
  ]);
  // The other partitions name their global services differently.
  const global = /^(cn|us-gov|eusc)-/.test(region)
    ? []
    : ['iam', 'route53'].map((name) => [name, `${name}.${suffix}`]);
  const own = config.platform?.aws?.serviceEndpoints ?? [];
  return [...regional, ...global].map(
    ([name, host = '']) => own.find((each) => each.name === name)?.url ?? host,
  );
}

function azureApis({ config }: Cluster): string[] {
  const { cloudName = 'AzurePublicCloud', armEndpoint } = config.platform?.azure ?? {};
  if (armEndpoint) return [armEndpoint];
  return cloudName === 'AzurePublicCloud' ? ['management.azure.com', 'login.microsoftonline.com'] : [];
}

/** Host names or URLs. */
function platformApis(cluster: Cluster): string[] {
  if (cluster.platform === 'aws') return awsApis(cluster);
  if (cluster.platform === 'azure') return azureApis(cluster);
  return cluster.platform === 'gcp'
    ? ['compute', 'dns', 'oauth2', 'storage'].map((name) => `${name}.googleapis.com`)
    : [];
}

/** The rest of the cloud's hosts, which the checks leave alone. Undefined where they are not known. */
function furtherApis({ platform, region = '', config }: Cluster): string[] | undefined {
  if (platform === 'gcp') return ['*.googleapis.com', 'accounts.google.com'];
  if (platform === 'azure') return AZURE_CLOUDS[config.platform?.azure?.cloudName ?? 'AzurePublicCloud'];
  if (platform !== 'aws' || /^$|^(cn|us-gov|eusc)-|-iso/.test(region)) return undefined;
  const regional = ['*.s3', '*.s3.dualstack', 'servicequotas', 'tagging'].map((name) => `${name}.${region}`);
  return [...regional, '*.s3', 'ec2', 'events', 'sts', 'tagging.us-east-1'].map(
    (name) => `${name}.amazonaws.com`,
  );
}

export function knowsEveryCloudApi(cluster: Cluster): boolean {
  return furtherApis(cluster) !== undefined;
}

/** On premises, the installer downloads the boot image unless the config says where else it is. */
function downloadsBootImage({
  method,
  isCloud,
  platform,
  config,
  failureDomains,
  openshiftVersion,
}: Cluster): 'yes' | 'no' | 'maybe' {
  if (method !== 'ipi' || isCloud || ['none', 'external', 'unknown'].includes(platform)) return 'no';
  const { baremetal, nutanix, openstack, vsphere } = config.platform ?? {};
  if (platform === 'baremetal')
    return baremetal?.bootstrapOSImage ? 'no' : holdsFor(BARE_METAL_DOWNLOADS, openshiftVersion);
  const ownImage = nutanix?.preloadedOSImageName ?? (nutanix ?? openstack ?? vsphere)?.clusterOSImage;
  const hasTemplates = failureDomains.length > 0 && failureDomains.every(({ template }) => template);
  return ownImage || hasTemplates ? 'no' : 'yes';
}

/** Where this distribution's boot images are published. There are two while the release is unknown. */
export function bootImageServers({ distribution, openshiftVersion }: Cluster): string[] {
  const fedora = distribution === 'okd' ? holdsFor(OKD_ON_FEDORA, openshiftVersion) : 'no';
  return [
    ...(fedora === 'yes' ? [] : ['rhcos.mirror.openshift.com']),
    ...(fedora === 'no' ? [] : ['builds.coreos.fedoraproject.org']),
  ];
}

/** A host that only some releases need is advised while the release is unknown. */
export function bootImageHosts(cluster: Cluster): PublicHost[] {
  const downloads = downloadsBootImage(cluster);
  if (downloads === 'no') return [];
  const hosts = bootImageServers(cluster);
  const uncertainty =
    (cluster.platform === 'nutanix' && ', which Prism downloads') ||
    ((downloads === 'maybe' || hosts.length > 1) && ' of some releases');
  return hosts.flatMap((host) =>
    entry([host, `the boot image${uncertainty || ''}`], uncertainty ? 'advised' : 'required', {
      from: 'installer',
    }),
  );
}

/** Empty for an endpoint of the user's that is no URL. */
function entry([where, why, path = '/']: Row, need: Need, more: Partial<PublicHost> = {}): PublicHost[] {
  const url = URL.parse(where.includes('://') ? where : `https://${where}`);
  if (!url) return [];
  const port = Number(url.port) || 443;
  return [{ kind: 'egress', from: 'node', host: url.hostname, port, path, need, why, ...more }];
}

export function quayHosts(): PublicHost[] {
  return [
    ...entry(['quay.io', 'release images', '/v2/'], 'required'),
    ...QUAY_CDN.flatMap((host) =>
      entry([host, 'image layers, which quay.io redirects to'], 'required', { kind: 'cdn' }),
    ),
  ];
}

function asApis(hosts: string[]): PublicHost[] {
  return hosts.flatMap((host) => entry([host, "the cloud's API"], 'required'));
}

export function everyCloudApi(cluster: Cluster): PublicHost[] {
  return asApis([...platformApis(cluster), ...(furtherApis(cluster) ?? [])]);
}

export function optionalHosts({ distribution }: Cluster): PublicHost[] {
  return OPTIONAL[distribution].flatMap((row) => entry(row, 'advised'));
}

/** Those that the checks contact. */
export function publicHosts(cluster: Cluster): PublicHost[] {
  return [
    ...quayHosts(),
    ...asApis(platformApis(cluster)),
    ...bootImageHosts(cluster),
    ...ADVISED[cluster.distribution].flatMap((row) => entry(row, 'advised')),
  ];
}
