// The parts that an install may or may not have, such as a proxy. A cause is shown only if its part may be there.
import type { Cluster, Context } from '../../built-in.js';
import { whyNoDhcp } from '../../cluster/nodes/dhcp.js';
import { configuredHosts } from '../../cluster/nodes/host-networks.js';

export type InstallFiles = Pick<Context, 'cluster' | 'install' | 'agent' | 'settings'>;

export interface InstallPart {
  isIn(this: void, cluster: Cluster, files: InstallFiles): boolean;
  /** Without a config, the part is probably absent unless the log has these words. */
  shownBy?: RegExp;
  /** Without a config, the part is probably absent if the log has these words. */
  contradictedBy?: RegExp;
}

const IPI = /Creating infrastructure resources|Destroying the bootstrap resources|failed to create cluster/;
const VSPHERE = /vsphere|vcenter|vmware|ServerFaultCode|\/sdk\b|\/nfc\//i;
const METAL = /redfish|ipmi|bmc|ironic|baremetal|inspect|power state/i;
const AGENT = /Rendezvous|Agent Rest API|agent-config|assisted|Host \S+ validation|nmstate/i;

const hasSizes = ({ method, platform }: Cluster): boolean =>
  method === 'ipi' && (platform === 'vsphere' || platform === 'nutanix');

export const PARTS = {
  proxy: {
    isIn: ({ proxy }) => proxy !== undefined,
    shownBy: /(?<![\w-])(?:https?_?|no_?)?proxy|squid|TCP_TUNNEL/i,
  },
  proxyBlock: { isIn: ({ config }) => config.proxy !== undefined },
  trustBundle: { isIn: ({ config }) => config.additionalTrustBundle !== undefined },
  hostNeeds: {
    isIn: ({ method, platform }, { install }) =>
      method === 'agent' || platform === 'baremetal' || install.value.fips === true,
  },
  mirror: {
    isIn: ({ mirrors }) => mirrors.length > 0,
    shownBy: /mirror(?!\.openshift| pod)|:(?:5000|8443)\/|x509|registry (?!quay)/i,
  },
  internet: { isIn: ({ mirrors, proxy }) => mirrors.length === 0 || proxy !== undefined },
  balancer: { isIn: ({ balancer }) => balancer === 'user', contradictedBy: IPI },
  haproxy: { isIn: ({ balancer, isCloud }) => balancer === 'user' && !isCloud, contradictedBy: IPI },
  vips: { isIn: ({ balancer }) => balancer === 'cluster', shownBy: /vips?\b|keepalived|baremetal/i },
  nodeRecords: {
    isIn: ({ balancer, isCloud, vips }) => balancer === 'user' && !isCloud && vips.api.length === 0,
    contradictedBy: IPI,
  },
  apiIntRecord: {
    isIn: ({ balancer, vips }) => balancer !== 'cloud' && vips.api.length === 0,
    contradictedBy: IPI,
  },
  ownDns: { isIn: ({ balancer, userProvidesDns }) => balancer !== 'cloud' || userProvidesDns },
  cloudZone: {
    isIn: ({ balancer, publish, userProvidesDns }) =>
      balancer === 'cloud' && publish !== 'Internal' && !userProvidesDns,
    shownBy: /\b(?:aws|azure|gcp|route ?53)/i,
  },
  onPremises: { isIn: ({ isCloud }) => !isCloud },
  peers: { isIn: ({ singleNode, isCloud }) => !singleNode && !isCloud },
  upi: { isIn: ({ method }) => method === 'upi', contradictedBy: IPI },
  dhcp: { isIn: (_, files) => !whyNoDhcp(files) },
  netboot: { isIn: ({ method }, files) => method !== 'ipi' && !whyNoDhcp(files), contradictedBy: IPI },
  agent: { isIn: ({ method }) => method === 'agent', shownBy: AGENT },
  hostList: { isIn: ({ method, platform }) => method === 'agent' || platform === 'baremetal' },
  staticHosts: { isIn: (_, files) => configuredHosts(files).some(({ yaml }) => yaml.tree), shownBy: AGENT },
  sizes: { isIn: hasSizes, shownBy: VSPHERE },
  noSizes: { isIn: (cluster) => !hasSizes(cluster) },
  vsphere: { isIn: ({ platform }) => platform === 'vsphere', shownBy: VSPHERE },
  vsphereIpi: {
    isIn: ({ platform, method }) => platform === 'vsphere' && method === 'ipi',
    shownBy: VSPHERE,
  },
  bmc: {
    isIn: ({ bmcs }) => bmcs.length > 0,
    shownBy: METAL,
  },
  redfish: { isIn: ({ bmcs }) => bmcs.some(({ protocol }) => protocol !== 'ipmi'), shownBy: METAL },
  nutanix: { isIn: ({ platform }) => platform === 'nutanix' },
} satisfies Record<string, InstallPart>;

export type PartName = keyof typeof PARTS;
