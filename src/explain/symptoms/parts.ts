// The parts that an install may lack, and what each check needs before it can see a fault.
import type { Cluster, Context } from '../../built-in.js';
import { whyNoDhcp } from '../../cluster/nodes/dhcp.js';
import { configuredHosts } from '../../cluster/nodes/host-networks.js';

export type Install = Pick<Context, 'cluster' | 'install' | 'agent' | 'settings'>;

export interface Part {
  isIn(this: void, cluster: Cluster, files: Install): boolean;
  /** With no config at hand, the part is in doubt unless the log has these words. */
  shownBy?: RegExp;
  /** With no config at hand, the part is in doubt if the log has these words. */
  doubtedBy?: RegExp;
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
  balancer: { isIn: ({ balancer }) => balancer === 'user', doubtedBy: IPI },
  haproxy: { isIn: ({ balancer, isCloud }) => balancer === 'user' && !isCloud, doubtedBy: IPI },
  vips: { isIn: ({ balancer }) => balancer === 'cluster', shownBy: /vips?\b|keepalived|baremetal/i },
  nodeRecords: {
    isIn: ({ balancer, isCloud, vips }) => balancer === 'user' && !isCloud && vips.api.length === 0,
    doubtedBy: IPI,
  },
  apiIntRecord: {
    isIn: ({ balancer, vips }) => balancer !== 'cloud' && vips.api.length === 0,
    doubtedBy: IPI,
  },
  ownDns: { isIn: ({ balancer, userProvidesDns }) => balancer !== 'cloud' || userProvidesDns },
  cloudZone: {
    isIn: ({ balancer, publish, userProvidesDns }) =>
      balancer === 'cloud' && publish !== 'Internal' && !userProvidesDns,
    shownBy: /\b(?:aws|azure|gcp|route ?53)/i,
  },
  onPremises: { isIn: ({ isCloud }) => !isCloud },
  peers: { isIn: ({ singleNode, isCloud }) => !singleNode && !isCloud },
  upi: { isIn: ({ method }) => method === 'upi', doubtedBy: IPI },
  dhcp: { isIn: (_, files) => !whyNoDhcp(files) },
  netboot: { isIn: ({ method }, files) => method !== 'ipi' && !whyNoDhcp(files), doubtedBy: IPI },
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
} satisfies Record<string, Part>;

export type PartName = keyof typeof PARTS;

/** A flag without which a check sees nothing, unless the settings say the same. */
export interface Option {
  flag: string;
  /** What the user must fill in or agree to. */
  terms: string;
  isIn(this: void, settings: Context['settings']): boolean;
}

const HAPROXY: Option = {
  flag: '--site-file haproxy=PATH',
  terms: "with the balancer's haproxy.cfg as PATH",
  isIn: ({ siteFiles }) => siteFiles?.haproxy !== undefined,
};
const LEASES: Option = {
  flag: '--allow dhcp',
  terms:
    "as root on the nodes' segment, if it may broadcast to DHCP in their name (or else give --site-file dhcpd=PATH or dnsmasq=PATH)",
  isIn: ({ siteFiles, allow = [] }) => allow.includes('dhcp') || !!(siteFiles?.dhcpd ?? siteFiles?.dnsmasq),
};
const BMC_LOGIN: Option = {
  flag: '--allow bmc-login',
  terms: "if it may log in to each BMC with the config's password",
  isIn: ({ allow = [] }) => allow.includes('bmc-login'),
};

const NAMESERVER = "Give it the nodes' DNS server with --nameserver.";
const BOOT_URLS = 'It needs bootUrls in the settings, or --site-file for DHCP.';
const NODES_OFF = "Shut this install's nodes down first.";
const NODE_NETWORK = "Run it on the nodes' network, or with --via.";

interface Needs {
  part?: PartName;
  advice?: string;
  option?: Option;
}

/** By check, or else by group. */
export const NEEDS: Record<string, Needs> = {
  'config.proxy': { part: 'proxyBlock' },
  'config.trust-bundle': { part: 'trustBundle' },
  'config.hosts': { part: 'hostList' },
  'config.nmstate': { part: 'staticHosts' },
  'host.tools': { part: 'hostNeeds', advice: 'Run it on that host, with the config as you wrote it.' },
  'dns.servers': { advice: NAMESERVER },
  'dns.api': { part: 'ownDns' },
  'dns.api-int': { part: 'apiIntRecord', advice: NAMESERVER },
  'dns.apps': { part: 'ownDns', advice: NAMESERVER },
  'dns.wildcard': { part: 'ownDns', advice: NAMESERVER },
  'dns.nodes': { part: 'nodeRecords', advice: 'It needs the nodes, from the settings or --site-file.' },
  'dns.zone': { part: 'cloudZone' },
  lb: { part: 'balancer', advice: NODES_OFF },
  'lb.config': { part: 'haproxy', option: HAPROXY },
  'lb.machine-config': { part: 'balancer', advice: `${NODES_OFF} ${NODE_NETWORK}` },
  'lb.backends': { part: 'balancer', advice: 'It needs "ocp-preflight listen" on the nodes\' addresses.' },
  'boot.dhcp': { part: 'dhcp', option: LEASES },
  'boot.pxe': { part: 'netboot', option: LEASES },
  'boot.ignition': { part: 'upi', advice: BOOT_URLS },
  'boot.images': { advice: BOOT_URLS },
  'vip.free': { part: 'vips', advice: `${NODES_OFF} ${NODE_NETWORK}` },
  net: { part: 'onPremises', advice: NODE_NETWORK },
  'net.peers': {
    part: 'peers',
    advice: 'It needs the nodes in the settings, and "ocp-preflight listen" on two of them.',
  },
  proxy: { part: 'proxy' },
  'proxy.shell': { advice: "Run it in the installer's shell." },
  'egress.hosts': { part: 'internet', advice: NODE_NETWORK },
  'egress.endpoints': { advice: 'It needs that server under endpoints in the settings.' },
  'registry.mirror': { part: 'mirror' },
  'registry.oc-mirror': { advice: "It needs oc-mirror's results in the install directory." },
  'registry.release': { advice: 'It needs --release-image, or openshift-install on PATH.' },
  vsphere: { part: 'vsphere' },
  'vsphere.dns': { part: 'vsphere', advice: NAMESERVER },
  bmc: { part: 'redfish', option: BMC_LOGIN },
  'bmc.reach': { part: 'bmc' },
  nutanix: { part: 'nutanix' },
  'time.clock': { advice: "It reads this host's clock and NTP, but not a node's clock." },
};

export function needsOf(check: string): Needs {
  return NEEDS[check] ?? NEEDS[check.replace(/\..*/, '')] ?? {};
}
