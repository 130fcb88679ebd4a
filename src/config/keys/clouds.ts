// The keys of the clouds. Those typed `any` belong to older releases.
import { freeMap, strings, texts, vipLists, vips } from './parts.js';

const machine = { type: 'string', zones: strings } as const;
const serviceEndpoints = [texts('name', 'url')] as const;

export const awsPool = {
  ...machine,
  ...texts('amiID', 'iamRole', 'iamProfile'),
  rootVolume: { iops: 'int', throughput: 'int', size: 'int', type: 'string', kmsKeyARN: 'string' },
  metadataService: texts('authentication'),
  additionalSecurityGroupIDs: strings,
  cpuOptions: texts('confidentialCompute'),
  hostPlacement: { affinity: 'string', dedicatedHost: [texts('id')] },
} as const;

export const aws = {
  ...texts('region', 'amiID', 'hostedZone', 'hostedZoneRole', 'lbType', 'publicIpv4Pool'),
  ...texts('userProvisionedDNS', 'ipFamily'),
  subnets: strings,
  vpc: { subnets: [{ id: 'string', roles: [texts('type')] }] },
  userTags: freeMap,
  serviceEndpoints,
  propagateUserTags: 'bool',
  preserveBootstrapIgnition: 'bool',
  bestEffortDeleteIgnition: 'bool',
  defaultMachinePlatform: awsPool,
  experimentalPropagateUserTags: 'any',
} as const;

const diskEncryptionSet = texts('subscriptionId', 'resourceGroup', 'name');
const uefi = { uefiSettings: texts('secureBoot', 'virtualizedTrustedPlatformModule') };

export const azurePool = {
  ...machine,
  ...texts('ultraSSDCapability', 'vmNetworkingType'),
  encryptionAtHost: 'bool',
  osDisk: {
    diskSizeGB: 'int',
    diskType: 'string',
    diskEncryptionSet,
    securityProfile: { diskEncryptionSet, securityEncryptionType: 'string' },
  },
  bootDiagnostics: texts('type', 'resourceGroup', 'storageAccountName'),
  osImage: texts('plan', 'publisher', 'offer', 'sku', 'version'),
  settings: { securityType: 'string', confidentialVM: uefi, trustedLaunch: uefi },
  identity: { type: 'string', userAssignedIdentities: [texts('name', 'subscription', 'resourceGroup')] },
  dataDisks: [
    {
      ...texts('nameSuffix', 'cachingType'),
      diskSizeGB: 'int',
      lun: 'int',
      managedDisk: {
        storageAccountType: 'string',
        diskEncryptionSet: texts('id'),
        securityProfile: { diskEncryptionSet: texts('id'), securityEncryptionType: 'string' },
      },
    },
  ],
} as const;

export const azure = {
  ...texts('region', 'cloudName', 'armEndpoint', 'clusterOSImage', 'userProvisionedDNS', 'ipFamily'),
  ...texts('resourceGroupName', 'baseDomainResourceGroupName', 'networkResourceGroupName'),
  ...texts('virtualNetwork', 'controlPlaneSubnet', 'computeSubnet', 'outboundType'),
  subnets: [texts('name', 'role')],
  allowSharedKeyAccess: 'bool',
  userTags: freeMap,
  customerManagedKey: {
    keyVault: texts('resourceGroup', 'name', 'keyName'),
    userAssignedIdentityKey: 'string',
  },
  defaultMachinePlatform: azurePool,
} as const;

export const gcpPool = {
  ...machine,
  ...texts('secureBoot', 'onHostMaintenance', 'confidentialCompute', 'serviceAccount'),
  osDisk: {
    diskType: 'string',
    diskSizeGB: 'int',
    encryptionKey: {
      kmsKey: texts('name', 'keyRing', 'projectID', 'location'),
      kmsKeyServiceAccount: 'string',
    },
  },
  osImage: texts('name', 'project'),
  tags: strings,
} as const;

export const gcp = {
  ...texts('projectID', 'region', 'network', 'networkProjectID', 'controlPlaneSubnet', 'computeSubnet'),
  ...texts('userProvisionedDNS', 'firewallRulesManagement'),
  userLabels: [texts('key', 'value')],
  userTags: [texts('parentID', 'key', 'value')],
  endpoint: { name: 'string', clusterUseOnly: 'bool' },
  dns: { privateZone: texts('projectID', 'name') },
  defaultMachinePlatform: gcpPool,
  createFirewallRules: 'any',
  privateDNSZone: 'any',
  publicDNSZone: 'any',
  licenses: 'any',
  serviceEndpoints: 'any',
} as const;

export const ibmcloudPool = {
  ...machine,
  bootVolume: texts('encryptionKey'),
  dedicatedHosts: [texts('name', 'profile')],
} as const;

export const ibmcloud = {
  ...texts('region', 'resourceGroupName', 'networkResourceGroupName', 'vpcName'),
  controlPlaneSubnets: strings,
  computeSubnets: strings,
  serviceEndpoints,
  defaultMachinePlatform: ibmcloudPool,
} as const;

export const powervsPool = {
  ...texts('procType', 'smtLevel', 'sysType'),
  volumeIDs: strings,
  memoryGiB: 'int',
  processors: 'any',
} as const;

export const powervs = {
  ...texts('powervsResourceGroup', 'region', 'zone', 'userID', 'clusterOSImage', 'serviceInstanceGUID'),
  ...texts('vpcRegion', 'vpcName', 'tgName'),
  vpcSubnets: strings,
  serviceEndpoints,
  defaultMachinePlatform: powervsPool,
  serviceInstanceID: 'any',
  pvsNetworkName: 'any',
  cloudConnectionName: 'any',
} as const;

export const powervcPool = {
  ...machine,
  rootVolume: { ...machine, size: 'int', types: strings },
  additionalNetworkIDs: strings,
  additionalSecurityGroupIDs: strings,
  serverGroupPolicy: 'string',
} as const;

export const openstackPool = { ...powervcPool, failureDomains: 'any' } as const;

const stack = {
  ...texts('cloud', 'externalNetwork', 'apiFloatingIP', 'ingressFloatingIP'),
  externalDNS: strings,
  clusterOSImageProperties: freeMap,
  controlPlanePort: { network: texts('name', 'id'), fixedIPs: [{ subnet: texts('name', 'id') }] },
} as const;

export const openstack = {
  ...stack,
  ...vips,
  ...texts('region', 'computeFlavor', 'lbFloatingIP', 'trunkSupport', 'octaviaSupport', 'machinesSubnet'),
  defaultMachinePlatform: openstackPool,
} as const;

export const powervc = {
  ...stack,
  ...vipLists,
  imageName: 'string',
  defaultMachinePlatform: powervcPool,
} as const;
