// The site that install-config.yaml, beside this file, is written for.
import { PUBLIC_ADDRESS, publicRecords, publicServers } from '../../test/site/public-hosts.ts';
import { smallInventory } from '../../test/site/vcenter-inventory.ts';

const VCENTER_CA = 'Example vCenter CA';
const NAMESERVER = '192.0.2.53';
const API_ADDRESS = '192.0.2.10';
const VSPHERE_ADDRESSES = {
  'vcenter.example.com': '198.51.100.20',
  'esxi1.example.com': '198.51.100.21',
  'esxi2.example.com': '198.51.100.22',
};

export function healthySite() {
  const certificateFor = (name) => ({ names: [name], issuer: VCENTER_CA });
  const vcenter = {
    type: 'vcenter',
    certificate: certificateFor('vcenter.example.com'),
    user: 'installer@vsphere.local',
    password: 'demo-vcenter-password',
    inventory: smallInventory(['esxi1.example.com', 'esxi2.example.com']),
  };
  const records = {
    'api.ocp.example.com': API_ADDRESS,
    '*.apps.ocp.example.com': '192.0.2.11',
    'proxy.example.com': '198.51.100.30',
    'rhcos.mirror.openshift.com': PUBLIC_ADDRESS.others,
    ...VSPHERE_ADDRESSES,
  };
  const proxy = { type: 'proxy', login: 'installer:demo-proxy-password', records: publicRecords() };
  return {
    workstation: { addresses: ['192.0.2.5/24'], nameservers: [NAMESERVER], trusts: [VCENTER_CA] },
    nameservers: { [NAMESERVER]: { records } },
    servers: {
      [API_ADDRESS]: { 6443: 'closes', 22623: 'closes' },
      '192.0.2.11': { 80: 'closes', 443: 'closes' },
      '198.51.100.20': { 443: vcenter },
      '198.51.100.21': { 443: { type: 'web', certificate: certificateFor('esxi1.example.com') } },
      '198.51.100.22': { 443: { type: 'web', certificate: certificateFor('esxi2.example.com') } },
      '198.51.100.30': { 3128: proxy },
      ...publicServers(),
    },
  };
}

/** vCenter and ESXi are only in the hosts file, and the balancer lacks the machine config port. */
export function faultySite() {
  const site = healthySite();
  site.workstation.hostsFile = VSPHERE_ADDRESSES;
  for (const name of Object.keys(VSPHERE_ADDRESSES)) delete site.nameservers[NAMESERVER].records[name];
  site.servers[API_ADDRESS][22623] = 'refused';
  return site;
}
