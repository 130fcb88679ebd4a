// The main fields of install-config.yaml: those that decide which cluster is built.
// If one of them is written in the wrong place, the installer builds another cluster than the user meant.

/** Every field of these sections is a main one. '' is the top level. */
const MAIN_SECTIONS = [
  '',
  'platform',
  'networking',
  'networking.ovnKubernetesConfig',
  'proxy',
  'bootstrapInPlace',
];

const POOL = 'name replicas architecture hyperthreading platform fencing';
const VIPS = 'apiVIP ingressVIP apiVIPs ingressVIPs loadBalancer dnsRecordsType clusterOSImage';
const CLOUD = 'region userProvisionedDNS';
const OPENSTACK = `${VIPS} apiFloatingIP ingressFloatingIP lbFloatingIP externalDNS`;

const MAIN_FIELDS: Record<string, string> = {
  metadata: 'name namespace',
  controlPlane: POOL,
  'controlPlane.platform': 'vsphere nutanix',
  'controlPlane.fencing': 'credentials',
  arbiter: POOL,
  'arbiter.platform': 'vsphere nutanix',
  'arbiter.fencing': 'credentials',
  'platform.aws': `${CLOUD} hostedZone ipFamily subnets serviceEndpoints`,
  'platform.azure': `${CLOUD} cloudName armEndpoint`,
  'platform.baremetal': `${VIPS} hosts bmcVerifyCA additionalNTPServers
    bootstrapOSImage bootstrapExternalStaticIP bootstrapExternalStaticDNS
    provisioningNetwork provisioningNetworkCIDR provisioningHostIP provisioningDHCPExternal`,
  'platform.external': 'platformName',
  'platform.gcp': CLOUD,
  'platform.ibmcloud': CLOUD,
  'platform.nutanix': `${VIPS} prismCentral prismElements preloadedOSImageName`,
  'platform.openstack': OPENSTACK,
  'platform.powervc': OPENSTACK,
  'platform.powervs': CLOUD,
  'platform.vsphere': `${VIPS} vcenters failureDomains hosts defaultMachinePlatform
    vCenter username password datacenter cluster defaultDatastore network folder resourcePool`,
};

/** `path` is that of a known field. */
export function isMainField(path: string): boolean {
  const sections = path.split('.');
  const field = sections.pop() ?? '';
  const section = sections.join('.');
  if (MAIN_SECTIONS.includes(section)) return field !== 'pki';
  return MAIN_FIELDS[section]?.split(/\s+/).includes(field) ?? false;
}
