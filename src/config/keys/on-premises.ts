// The keys of vSphere, bare metal and Nutanix.
import { bmc, login, networkConfig, rootDeviceHints, strings, texts, vips } from './parts.js';

export const vspherePool = {
  cpus: 'int',
  coresPerSocket: 'int',
  memoryMB: 'int',
  osDisk: { diskSizeGB: 'int' },
  dataDisks: [{ name: 'string', sizeGiB: 'int', provisioningMode: 'string' }],
  zones: strings,
} as const;

const nodeNetwork = {
  network: 'string',
  networkSubnetCidr: strings,
  excludeNetworkSubnetCidr: strings,
} as const;

export const vsphere = {
  ...vips,
  vcenters: [{ server: 'string', port: 'int', user: 'string', password: 'secret', datacenters: strings }],
  failureDomains: [
    {
      ...texts('name', 'region', 'zone', 'server', 'regionType', 'zoneType'),
      topology: {
        ...texts('datacenter', 'computeCluster', 'datastore', 'folder', 'resourcePool', 'template'),
        networks: strings,
        tagIDs: strings,
        hostGroup: 'string',
      },
    },
  ],
  hosts: [
    {
      ...texts('role', 'failureDomain'),
      networkDevice: { ipAddrs: strings, gateway: 'string', nameservers: strings },
    },
  ],
  nodeNetworking: { external: nodeNetwork, internal: nodeNetwork },
  defaultMachinePlatform: vspherePool,
  diskType: 'string',
  ...login,
  ...texts('vCenter', 'datacenter', 'cluster', 'defaultDatastore', 'network', 'folder', 'resourcePool'),
} as const;

export const baremetal = {
  ...vips,
  hosts: [
    {
      ...texts('name', 'role', 'bootMACAddress', 'bootMode', 'hardwareProfile'),
      bmc,
      rootDeviceHints,
      networkConfig,
    },
  ],
  ...texts('libvirtURI', 'externalBridge', 'externalMACAddress', 'bmcVerifyCA', 'bootstrapOSImage'),
  ...texts('bootstrapExternalStaticIP', 'bootstrapExternalStaticGateway', 'bootstrapExternalStaticDNS'),
  ...texts('provisioningNetwork', 'provisioningNetworkCIDR', 'provisioningNetworkInterface'),
  ...texts('provisioningNetworkGateway', 'provisioningBridge', 'provisioningMACAddress'),
  ...texts('provisioningDHCPRange', 'provisioningHostIP', 'clusterProvisioningIP', 'bootstrapProvisioningIP'),
  provisioningDHCPExternal: 'bool',
  additionalNTPServers: strings,
  defaultMachinePlatform: {},
} as const;

const reference = texts('referenceName', 'uuid', 'name');

export const nutanixPool = {
  cpus: 'int',
  coresPerSocket: 'int',
  memoryMiB: 'int',
  osDisk: { diskSizeGiB: 'int' },
  bootType: 'string',
  project: texts('type', 'uuid', 'name'),
  categories: [texts('key', 'value')],
  gpus: [{ type: 'string', deviceID: 'int', name: 'string' }],
  dataDisks: [
    {
      diskSize: 'any',
      deviceProperties: { deviceType: 'string', adapterType: 'string', deviceIndex: 'int' },
      storageConfig: { diskMode: 'string', storageContainer: reference },
      dataSourceImage: reference,
    },
  ],
  failureDomains: strings,
} as const;

const endpoint = { address: 'string', port: 'int' } as const;
const prismElement = { uuid: 'string', name: 'string', endpoint } as const;

export const nutanix = {
  ...vips,
  prismCentral: { endpoint, ...login },
  prismElements: [prismElement],
  subnetUUIDs: strings,
  failureDomains: [
    {
      name: 'string',
      prismElement,
      subnetUUIDs: strings,
      storageContainers: [reference],
      dataSourceImages: [reference],
    },
  ],
  preloadedOSImageName: 'string',
  prismAPICallTimeout: 'int',
  defaultMachinePlatform: nutanixPool,
} as const;
