// The fields that plugins are promised in `cluster.config`. This list is frozen; keys/ has every field.
import type { Location } from '../util/location.js';
import type { Shaped } from './shape.js';

const strings = ['string'] as const;

const vips = {
  apiVIP: 'string',
  ingressVIP: 'string',
  apiVIPs: strings,
  ingressVIPs: strings,
  loadBalancer: { type: 'string' },
  dnsRecordsType: 'string',
  clusterOSImage: 'string',
} as const;

const staticAddresses = { address: [{ ip: 'string' }] } as const;
/** The part of NMState that the model reads. */
export const networkConfig = {
  interfaces: [{ ipv4: staticAddresses, ipv6: staticAddresses, name: 'string' }],
  'dns-resolver': { config: { server: strings, search: strings } },
  routes: { config: [{ destination: 'string', 'next-hop-interface': 'string' }] },
} as const;

const size = { cpus: 'int', coresPerSocket: 'int', memoryMB: 'int', osDisk: { diskSizeGB: 'int' } } as const;
const pool = {
  name: 'string',
  replicas: 'int',
  architecture: 'string',
  hyperthreading: 'string',
  platform: { vsphere: size, nutanix: { cpus: 'int', coresPerSocket: 'int', memoryMiB: 'int' } },
  fencing: {
    credentials: [
      { address: 'string', username: 'string', password: 'secret', certificateVerification: 'string' },
    ],
  },
} as const;

const podRanges = [{ cidr: 'string', hostPrefix: 'int', hostSubnetLength: 'int' }] as const;
const mirrorRules = [{ source: 'string', mirrors: strings, sourcePolicy: 'string' }] as const;
const endpoint = { address: 'string', port: 'int' } as const;
const cloud = { region: 'string', userProvisionedDNS: 'string' } as const;
const openstack = {
  ...vips,
  apiFloatingIP: 'string',
  ingressFloatingIP: 'string',
  lbFloatingIP: 'string',
  externalDNS: strings,
} as const;

const vsphere = {
  ...vips,
  vcenters: [{ server: 'string', port: 'int', user: 'string', password: 'secret', datacenters: strings }],
  failureDomains: [
    {
      name: 'string',
      region: 'string',
      zone: 'string',
      server: 'string',
      topology: {
        datacenter: 'string',
        computeCluster: 'string',
        datastore: 'string',
        networks: strings,
        folder: 'string',
        resourcePool: 'string',
        template: 'string',
        hostGroup: 'string',
      },
    },
  ],
  hosts: [{ role: 'string', networkDevice: { ipAddrs: strings, gateway: 'string', nameservers: strings } }],
  defaultMachinePlatform: size,
  vCenter: 'string',
  username: 'string',
  password: 'secret',
  datacenter: 'string',
  cluster: 'string',
  defaultDatastore: 'string',
  network: 'string',
  folder: 'string',
  resourcePool: 'string',
} as const;

const baremetal = {
  ...vips,
  hosts: [
    {
      name: 'string',
      role: 'string',
      bootMACAddress: 'string',
      bmc: {
        address: 'string',
        username: 'string',
        password: 'secret',
        disableCertificateVerification: 'bool',
      },
      networkConfig,
    },
  ],
  bmcVerifyCA: 'string',
  bootstrapOSImage: 'string',
  bootstrapExternalStaticIP: 'string',
  bootstrapExternalStaticDNS: 'string',
  additionalNTPServers: strings,
  provisioningNetwork: 'string',
  provisioningNetworkCIDR: 'string',
  provisioningHostIP: 'string',
  provisioningDHCPExternal: 'bool',
} as const;

export const INSTALL_CONFIG = {
  apiVersion: 'string',
  kind: 'string',
  metadata: { name: 'string', namespace: 'string' },
  baseDomain: 'string',
  networking: {
    networkType: 'string',
    machineNetwork: [{ cidr: 'string' }],
    clusterNetwork: podRanges,
    serviceNetwork: strings,
    clusterNetworkMTU: 'int',
    ovnKubernetesConfig: { ipv4: { internalJoinSubnet: 'string' } },
    type: 'string',
    machineCIDR: 'string',
    serviceCIDR: 'string',
    clusterNetworks: podRanges,
  },
  controlPlane: pool,
  arbiter: pool,
  compute: [pool],
  platform: {
    aws: {
      ...cloud,
      hostedZone: 'string',
      ipFamily: 'string',
      subnets: 'any',
      serviceEndpoints: [{ name: 'string', url: 'string' }],
    },
    azure: { ...cloud, cloudName: 'string', armEndpoint: 'string' },
    baremetal,
    external: { platformName: 'string' },
    gcp: cloud,
    ibmcloud: cloud,
    none: {},
    nutanix: {
      ...vips,
      prismCentral: { endpoint, username: 'string', password: 'secret' },
      prismElements: [{ endpoint }],
      preloadedOSImageName: 'string',
    },
    openstack,
    powervc: openstack,
    powervs: cloud,
    vsphere,
  },
  pullSecret: 'string',
  sshKey: 'string',
  proxy: { httpProxy: 'string', httpsProxy: 'string', noProxy: 'string' },
  additionalTrustBundle: 'string',
  additionalTrustBundlePolicy: 'string',
  imageContentSources: mirrorRules,
  imageDigestSources: mirrorRules,
  publish: 'string',
  operatorPublishingStrategy: 'any',
  fips: 'bool',
  cpuPartitioningMode: 'string',
  credentialsMode: 'string',
  bootstrapInPlace: { installationDisk: 'string' },
  capabilities: 'any',
  featureSet: 'string',
  featureGates: 'any',
  osImageStream: 'string',
} as const;

export type InstallConfig = Shaped<typeof INSTALL_CONFIG>;
export type NetworkConfig = Shaped<typeof networkConfig>;

/** Something wrong with one field. The value of a mistyped field or a placeholder is left out of the config. */
export interface ConfigProblem {
  kind:
    | 'mistyped'
    | 'placeholder'
    | 'respelled'
    | 'cut-short'
    | 'near-miss'
    | 'misplaced'
    | 'unknown-key'
    | 'bad-value'
    | 'file-name';
  location: Location;
  /** It holds no secret. */
  message: string;
  fix: string;
  /** For a near miss or a misplaced key, the path that it stands for. */
  meant?: string;
}
