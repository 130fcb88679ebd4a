import { testCases } from '../../support/cases.js';
import { offlineVSphere } from '../../support/configs.js';

const ROOT = 'platform.vsphere';
const DOMAIN = `${ROOT}.failureDomains[0]`;
const TOPOLOGY = `${DOMAIN}.topology`;
const POOL = 'compute[0].platform.vsphere';
const DEVICE = `${ROOT}.hosts[0].networkDevice`;
const TAG = 'urn:vmomi:InventoryServiceTag:5736bf56-49f5-4667-b38c-b97e09dc9578:GLOBAL';
const NO_VIPS = { apiVIPs: undefined, ingressVIPs: undefined };
const NO_LISTS = { vcenters: undefined, failureDomains: undefined };
const FLAT_LOGIN = { vCenter: 'vcenter.example.com', username: 'installer', password: 'invented-password' };
const FLAT = { ...NO_LISTS, ...FLAT_LOGIN, datacenter: 'dc1', defaultDatastore: 'datastore1' };
const PLACED = { ...FLAT, cluster: 'cluster1', network: 'VM Network' };

const fails = (target, code) => `fail config.platform ${target} ${code}`;
const lacks = (field) => `fail config.fields ${ROOT}.${field} missing`;
const many = (length, make) => Array.from({ length }, (_, index) => make(index));

const sectionOf = ({ config }) => config.platform.vsphere;
const section = (fields) => (site) => Object.assign(sectionOf(site), fields);
const vcenter = (fields) => (site) => Object.assign(sectionOf(site).vcenters[0], fields);
const domain = (fields) => (site) => Object.assign(sectionOf(site).failureDomains[0], fields);
const topology = (fields) => (site) => Object.assign(sectionOf(site).failureDomains[0].topology, fields);
const pool = (vsphere) => (site) => (site.config.compute[0].platform = { vsphere });
const disk = (fields) => pool({ dataDisks: [{ name: 'data_1', sizeGiB: 100, ...fields }] });
const release = (version) => (site) => (site.settings.openshiftVersion = version);
const byAgent = (site) => (site.settings.method = 'agent');
const second = (list, fields) => (site) =>
  sectionOf(site)[list].push({ ...structuredClone(sectionOf(site)[list][0]), ...fields });
const host = (fields, device) => (site) => {
  const roles = ['bootstrap', ...many(3, () => 'control-plane'), ...many(3, () => 'compute')];
  const hosts = roles.map((role, index) => ({
    role,
    networkDevice: { ipAddrs: [`192.0.2.10${index}/24`], gateway: '192.0.2.1', nameservers: ['192.0.2.53'] },
  }));
  Object.assign(hosts[0].networkDevice, device);
  Object.assign(hosts[0], fields);
  sectionOf(site).hosts = hosts;
};

/** Each row: a title, the changes to a 4.22 config, and the findings. */
function testRows(rows) {
  testCases(
    offlineVSphere,
    rows.map(([when, changes, ...finds]) => ({
      when,
      change(site) {
        site.args.push('--skip', 'config.machines');
        for (const change of [release('4.22'), changes].flat()) change(site);
      },
      finds,
    })),
  );
}

describe('config.platform on vSphere', () => {
  const deprecated = `warn config.fields ${ROOT}.vCenter deprecated`;
  // prettier-ignore
  describe('the login and the flat layout', () => testRows([
    ['empty braces', section({ ...NO_LISTS, ...NO_VIPS }), lacks('vcenters')],
    ['no datacenters', vcenter({ datacenters: [] }), lacks('vcenters[0].datacenters')],
    ['a final dot', section({ ...PLACED, vCenter: 'vcenter.example.com.' }), `fail config.fields ${ROOT}.vCenter bad-value`, deprecated],
    ['UPI with no network', [section(NO_VIPS), topology({ networks: [] })], lacks('failureDomains[0].topology.networks')],
    ['a flat login beside failure domains', section({ ...FLAT_LOGIN, vcenters: undefined }), deprecated],
    ['flat UPI with no cluster or network', section({ ...FLAT, ...NO_VIPS }), deprecated],
    ['flat UPI with a network alone', section({ ...FLAT, ...NO_VIPS, network: 'VM Network' }), lacks('cluster'), deprecated],
    ['a bare pool in the flat layout', section({ ...PLACED, resourcePool: 'a/b' }), fails(`${ROOT}.resourcePool`, 'bad-path'), deprecated],
    ['two vCenters', second('vcenters', { server: 'vcenter2.example.com' })],
    ['two vCenters on an unknown release', [second('vcenters', { server: 'vcenter2.example.com' }), release(undefined)]],
    ['two vCenters on 4.16', [second('vcenters', { server: 'vcenter2.example.com' }), release('4.16')], fails(`${ROOT}.vcenters`, 'too-many')],
    ['a disk type with a capital', section({ diskType: 'Thin' }), fails(`${ROOT}.diskType`, 'bad-value')],
  ]));

  // prettier-ignore
  describe('paths', () => testRows([
    ...[
      ['computeCluster', '/dc1/cluster1'],
      ['computeCluster', '/dc2/host/cluster1'],
      ['datastore', '/dc1/datastore1'],
      ['datastore', '/dc2/datastore/datastore1'],
      ['folder', '/dc1/vm'],
      ['folder', '/dc2/vm/ocp'],
      ['resourcePool', 'ocp'],
      ['resourcePool', '/dc2/host/cluster1/Resources'],
      ['resourcePool', '/dc1/host/cluster2/Resources'],
    ].map(([field, path]) => [`${field} ${path}`, topology({ [field]: path }), fails(`${TOPOLOGY}.${field}`, 'bad-path')]),
    ['bare names', topology({ computeCluster: 'cluster1', datastore: 'datastore1', folder: 'ocp' })],
    ['a cluster in a folder', topology({ computeCluster: '/dc1/host/a/b', resourcePool: '/dc1/host/a/b//Resources' })],
    ['a misspelt datacenter, once', topology({ datacenter: 'DC1' }), fails(`${TOPOLOGY}.datacenter`, 'bad-path')],
    ['an unlisted datacenter', vcenter({ datacenters: ['dc2'] }), fails(`${TOPOLOGY}.datacenter`, 'unknown-name')],
    ['an unlisted datacenter on 4.21', [vcenter({ datacenters: ['dc2'] }), release('4.21')]],
  ]));

  const byHosts = { regionType: 'ComputeCluster', zoneType: 'HostGroup' };
  const nodeNetwork = (external) => section({ nodeNetworking: { external } });
  // prettier-ignore
  describe('failure domains', () => testRows([
    ['one name twice', second('failureDomains', { zone: 'zone2' }), fails(`${ROOT}.failureDomains[1].name`, 'duplicate')],
    ['one zone twice', second('failureDomains', { name: 'fd2' }), fails(`${ROOT}.failureDomains[1].zone`, 'duplicate')],
    ['one zone in two regions', second('failureDomains', { name: 'fd2', region: 'region2' })],
    ['host groups', [domain(byHosts), topology({ hostGroup: 'rack1' })]],
    ['no host group', domain(byHosts), fails(`${TOPOLOGY}.hostGroup`, 'conflict')],
    ['zoneType alone', domain({ zoneType: 'ComputeCluster' }), fails(`${DOMAIN}.regionType`, 'conflict')],
    ['regionType alone', domain({ regionType: 'Datacenter' }), fails(`${DOMAIN}.zoneType`, 'conflict')],
    ['a host group as the region', domain({ ...byHosts, regionType: 'HostGroup' }), fails(`${DOMAIN}.regionType`, 'conflict')],
    ['a cluster as both', domain({ ...byHosts, zoneType: 'ComputeCluster' }), fails(`${DOMAIN}.zoneType`, 'conflict')],
    ['ten networks and a tag', topology({ networks: many(10, (index) => `net${index}`), tagIDs: [TAG] })],
    ['eleven networks', topology({ networks: many(11, (index) => `net${index}`) }), fails(`${TOPOLOGY}.networks`, 'too-many')],
    ['a tag by its name', topology({ tagIDs: ['production'] }), fails(`${TOPOLOGY}.tagIDs[0]`, 'bad-value')],
    ['a template and an image', [topology({ template: '/dc1/vm/rhcos' }), section({ clusterOSImage: 'https://example.com/rhcos.ova' })], fails(`${ROOT}.clusterOSImage`, 'conflict')],
    ['a node network', nodeNetwork({ network: 'VM Network', networkSubnetCidr: ['192.0.2.0/24'] })],
    ['an unknown node network', nodeNetwork({ network: 'other' }), fails(`${ROOT}.nodeNetworking.external.network`, 'unknown-name')],
    ['a node subnet with no length', nodeNetwork({ networkSubnetCidr: ['192.0.2.0'] }), fails(`${ROOT}.nodeNetworking.external.networkSubnetCidr[0]`, 'bad-value')],
  ]));

  // prettier-ignore
  describe('pools', () => testRows([
    ['six CPUs', pool({ cpus: 6 }), fails(`${POOL}.cpus`, 'cores')],
    ['eight cores alone', pool({ coresPerSocket: 8 }), fails(`${POOL}.coresPerSocket`, 'cores')],
    ['six CPUs in pairs, in a zone', pool({ cpus: 6, coresPerSocket: 2, zones: ['fd1'] })],
    ['six CPUs and unreadable cores', pool({ cpus: 6, coresPerSocket: 'two' }), `fail config.fields ${POOL}.coresPerSocket mistyped`, `blocked config.platform ${POOL}.cpus`],
    ['sizes of zero', pool({ cpus: 0, coresPerSocket: 0 })],
    ['a zone by its tag', pool({ zones: ['zone1'] }), fails(`${POOL}.zones[0]`, 'unknown-name')],
    ['a zone whose domain lacks its name', [pool({ zones: ['fd1'] }), domain({ name: undefined })], lacks('failureDomains[0].name')],
    ['a zone twice', pool({ zones: ['fd1', 'fd1'] }), fails(`${POOL}.zones[1]`, 'duplicate')],
    ['a zone in capitals', [pool({ zones: ['FD1'] }), domain({ name: 'FD1' })], fails(`${POOL}.zones[0]`, 'bad-value')],
    ['a data disk', disk({ provisioningMode: 'Thin' })],
    ['a disk with no size', disk({ sizeGiB: undefined }), fails(`${POOL}.dataDisks[0].sizeGiB`, 'missing')],
    ...Object.entries({ name: 'my disk', sizeGiB: 16385, provisioningMode: 'thin' }).map(([field, value]) =>
      [`a disk's ${field} ${value}`, disk({ [field]: value }), fails(`${POOL}.dataDisks[0].${field}`, 'bad-value')]),
    ['thirty disks', pool({ dataDisks: many(30, (index) => ({ name: `d${index}`, sizeGiB: 1 })) }), fails(`${POOL}.dataDisks`, 'too-many')],
  ]));

  // prettier-ignore
  describe('static hosts', () => testRows([
    ['valid ones', host({ failureDomain: 'fd1' })],
    ['an empty list', section({ hosts: [] }), fails(`${ROOT}.hosts`, 'missing')],
    ['the role master', host({ role: 'master' }), fails(`${ROOT}.hosts[0].role`, 'bad-value')],
    ['no device', host({ networkDevice: undefined }), fails(DEVICE, 'missing')],
    ['a netmask', host({}, { ipAddrs: ['192.0.2.100/255.255.255.0'] }), fails(`${DEVICE}.ipAddrs[0]`, 'bad-value')],
    ['a gateway with a length', host({}, { gateway: '192.0.2.1/24' }), fails(`${DEVICE}.gateway`, 'bad-value')],
    ['a DNS server by name', host({}, { nameservers: ['ns.example.com'] }), fails(`${DEVICE}.nameservers[0]`, 'bad-value')],
    ['an unknown domain', host({ failureDomain: 'fd2' }), fails(`${ROOT}.hosts[0].failureDomain`, 'unknown-name')],
  ]));

  const withFolder = [byAgent, topology({ folder: '/dc1/vm/ocp' })];
  // prettier-ignore
  describe('the agent method', () => testRows([
    ['no login', [byAgent, section(NO_LISTS)]],
    ['a login and a folder', withFolder],
    ['no folder', byAgent, fails(`${TOPOLOGY}.folder`, 'missing')],
    ['no folder on 4.14', [byAgent, release('4.14')]],
    ['no flat folder, on an unknown release', [byAgent, section(FLAT), release(undefined)], fails(`${ROOT}.folder`, 'missing'), deprecated],
    ['a login and no place', [byAgent, section({ failureDomains: undefined })], fails(`${ROOT}.failureDomains`, 'missing')],
    ['an unreadable login', [...withFolder, section({ vcenters: 'vcenter.example.com' })], `fail config.fields ${ROOT}.vcenters mistyped`, ...['vCenter', 'username', 'password'].map((key) => `blocked config.platform ${ROOT}.${key}`)],
    ['half a login', [...withFolder, vcenter({ password: undefined })], fails(`${ROOT}.vcenters[0].password`, 'missing')],
    ['a bad path', [...withFolder, topology({ datastore: '/dc1/ds' })], fails(`${TOPOLOGY}.datastore`, 'bad-path')],
    ['a bad flat path, which is not checked', [byAgent, section({ ...FLAT, folder: '/dc1/ocp' })], deprecated],
  ]));

  testCases(offlineVSphere, [
    {
      when: 'leaves uneven cores to config.machines where that fails them',
      change: pool({ cpus: 6, coresPerSocket: 4 }),
      finds: ['fail config.machines compute[0].platform cores'],
      blocks: ['config.platform'],
    },
  ]);
});
