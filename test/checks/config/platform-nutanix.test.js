import { testCases } from '../../support/cases.js';
import { offlineVSphere } from '../../support/configs.js';
import { prismFields } from '../../support/sites.js';

const ROOT = 'platform.nutanix';
const POOL = 'compute[0].platform.nutanix';
const DISK = `${POOL}.dataDisks[0]`;
const DOMAIN = `${ROOT}.failureDomains[0]`;
const endpoint = (fields) => ({ address: 'prism.example.com', port: 9440, ...fields });
const element = (fields) => ({ uuid: 'element-1', endpoint: endpoint(), ...fields });

function offlineNutanix() {
  const site = offlineVSphere();
  const { apiVIPs, ingressVIPs } = site.config.platform.vsphere;
  site.config.platform = { nutanix: { apiVIPs, ingressVIPs, ...prismFields(), subnetUUIDs: ['a'] } };
  site.settings.openshiftVersion = '4.22';
  return site;
}

const section = (fields) => (site) => Object.assign(site.config.platform.nutanix, fields);
const central = (fields) => (site) => Object.assign(site.config.platform.nutanix.prismCentral, fields);
const domain = (fields) =>
  section({ failureDomains: [{ name: 'fd1', prismElement: element(), subnetUUIDs: ['b'], ...fields }] });
const pool = (nutanix) => (site) => (site.config.compute[0].platform = { nutanix });
const disk = (fields) => pool({ dataDisks: [{ diskSize: '100Gi', ...fields }] });
const settings = (fields) => (site) => Object.assign(site.settings, fields);
const twoSubnets = section({ subnetUUIDs: ['a', 'b'] });
const byAgent = settings({ method: 'agent' });
const GPUS = [{ type: 'Name', name: 'Tesla T4' }];

// prettier-ignore
const ROWS = [
  ['a healthy config', []],
  ['no Prism Central, once', section({ prismCentral: undefined }), `${ROOT}.prismCentral missing`],
  ['none under the agent method', [byAgent, section({ prismCentral: undefined })], `${ROOT}.prismCentral missing`],
  ['no password', central({ password: '' }), `${ROOT}.prismCentral.password missing`],
  ['no port', central({ endpoint: endpoint({ port: undefined }) }), `${ROOT}.prismCentral.endpoint.port missing`],
  ['port 0', central({ endpoint: endpoint({ port: 0 }) }), `${ROOT}.prismCentral.endpoint.port bad-value`],
  ['a URL', central({ endpoint: endpoint({ address: 'https://prism.example.com' }) }), `${ROOT}.prismCentral.endpoint.address bad-value`],
  ['no element', section({ prismElements: [] }), `${ROOT}.prismElements missing`],
  ['an element with no UUID', section({ prismElements: [element({ uuid: '' })] }), `${ROOT}.prismElements[0].uuid missing`],
  ['two elements', section({ prismElements: [element(), element()] }), `${ROOT}.prismElements too-many`],
  ['no subnet', section({ subnetUUIDs: undefined }), `${ROOT}.subnetUUIDs missing`],
  ['an empty subnet', section({ subnetUUIDs: [''] }), `${ROOT}.subnetUUIDs missing`],
  ['two subnets on an unknown release', [twoSubnets, settings({ openshiftVersion: undefined })]],
  ['two subnets on 4.17', [twoSubnets, settings({ openshiftVersion: '4.17' })], `${ROOT}.subnetUUIDs too-many`],
  ['33 subnets', section({ subnetUUIDs: Array.from({ length: 33 }, (_, index) => `s${index}`) }), `${ROOT}.subnetUUIDs too-many`],
  ['a subnet twice', section({ subnetUUIDs: ['a', 'a'] }), `${ROOT}.subnetUUIDs[1] duplicate`],
  ['a timeout of 0', section({ prismAPICallTimeout: 0 }), `${ROOT}.prismAPICallTimeout bad-value`],
  ["a domain in use, on the platform's subnet", [domain({ subnetUUIDs: ['a'] }), pool({ failureDomains: ['fd1'] })]],
  ['a domain in capitals', domain({ name: 'EAST' }), `${DOMAIN}.name bad-value`],
  ['a domain with no subnet', domain({ subnetUUIDs: [] }), `${DOMAIN}.subnetUUIDs missing`],
  ['a container with no UUID', domain({ storageContainers: [{ referenceName: 'fast' }] }), `${DOMAIN}.storageContainers[0].uuid missing`],
  ['an image by its name', domain({ dataSourceImages: [{ referenceName: 'data', name: 'data' }] })],
  ['an image that names nothing', domain({ dataSourceImages: [{ referenceName: 'data' }] }), `${DOMAIN}.dataSourceImages[0] missing`],
  ['an unknown domain', [domain(), pool({ failureDomains: ['fd2'] })], `${POOL}.failureDomains[0] unknown-name`],
  ['a full pool', pool({ bootType: 'UEFI', project: { type: 'name', name: 'ocp' }, gpus: GPUS })],
  ['a boot type in lower case', pool({ bootType: 'uefi' }), `${POOL}.bootType bad-value`],
  ['the same under the agent method', [byAgent, pool({ bootType: 'uefi' })]],
  ['a project with no type', pool({ project: { name: 'ocp' } }), `${POOL}.project.type bad-value`],
  ['a project by a UUID that it lacks', pool({ project: { type: 'uuid', name: 'ocp' } }), `${POOL}.project.uuid missing`],
  ['a GPU of an unknown type', pool({ gpus: [{ type: 'name', name: 'T4' }] }), `${POOL}.gpus[0].type bad-value`],
  ['GPUs for the masters too', section({ defaultMachinePlatform: { gpus: GPUS } }), `${ROOT}.defaultMachinePlatform.gpus conflict`],
  ['a data disk', disk({ deviceProperties: { deviceType: 'Disk', adapterType: 'SCSI' }, storageConfig: { diskMode: 'Flash' } })],
  ['a disk with no size', disk({ diskSize: undefined, storageConfig: { diskMode: 'Flash' } }), `${DISK}.diskSize missing`],
  ['a size with no unit', disk({ diskSize: 100 }), `${DISK}.diskSize bad-value`],
  ['an unknown device', disk({ deviceProperties: { deviceType: 'disk', adapterType: 'SCSI' } }), `${DISK}.deviceProperties.deviceType bad-value`],
  ['an unknown adapter', disk({ deviceProperties: { deviceType: 'Disk', adapterType: 'NVMe' } }), `${DISK}.deviceProperties.adapterType bad-value`],
  ['an unknown disk mode', disk({ storageConfig: { diskMode: 'Fast' } }), `${DISK}.storageConfig.diskMode bad-value`],
];

describe('config.platform on Nutanix', () => {
  testCases(
    offlineNutanix,
    ROWS.map(([when, changes, ...failures]) => ({
      when,
      change: (site) => [changes].flat().forEach((change) => change(site)),
      finds: failures.map((failure) => `fail config.platform ${failure}`),
    })),
  );
});
