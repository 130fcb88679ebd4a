import { testCases } from '../../support/cases.js';
import { ADDRESS, outside, prismFields, userManagedIpi } from '../../support/sites.js';

const PRISM = 'prism.example.com';
const BOOT_IMAGES = 'rhcos.mirror.openshift.com';
const fails = (code) => `fail nutanix.prism ${PRISM}:9440 ${code}`;

function nutanix(element = PRISM) {
  const scenario = userManagedIpi();
  const { apiVIPs, ingressVIPs, loadBalancer } = scenario.config.platform.vsphere;
  scenario.config.platform = {
    nutanix: { apiVIPs, ingressVIPs, loadBalancer, ...prismFields(PRISM, element) },
  };
  scenario.records[PRISM] = ADDRESS.spare;
  scenario.ports = scenario.servers[ADDRESS.spare] = {
    9440: { type: 'web', status: 401, certificate: { names: [PRISM] } },
  };
  return scenario;
}

describe('nutanix.prism', () => {
  testCases(nutanix, [
    { when: 'passes when it answers', wholeSite: true, finds: [] },
    {
      when: 'fails once when it does not resolve',
      wholeSite: true,
      change: ({ records }) => delete records[PRISM],
      finds: [fails('nxdomain')],
    },
    {
      when: 'fails once when it refuses',
      change: ({ ports }) => (ports[9440] = 'refused'),
      finds: [fails('refused')],
    },
    {
      when: 'fails that from outside too, since the installer needs Prism Central',
      change: (scenario) => (outside(scenario).ports[9440] = 'refused'),
      finds: [fails('refused')],
      says: /This host must reach/,
    },
    {
      when: 'is inconclusive from outside on a Prism Element that refuses',
      on: () => outside(nutanix(ADDRESS.esxi[0])),
      change: ({ servers }) => (servers[ADDRESS.esxi[0]] = { 9440: 'refused' }),
      finds: [`inconclusive nutanix.prism ${ADDRESS.esxi[0]}:9440 refused`],
    },
    {
      when: 'is inconclusive when it takes the connection and never answers',
      change: ({ ports }) => (ports[9440].handler = () => {}),
      waits: true,
      finds: [`inconclusive nutanix.prism ${PRISM}:9440 timeout`],
    },
    {
      when: 'fails a CA that this host trusts and the nodes do not',
      change({ ports, workstation }) {
        ports[9440].certificate.issuer = 'Example Prism CA';
        workstation.trusts.push('Example Prism CA');
      },
      finds: [fails('unknown-issuer')],
      says: /additionalTrustBundle/,
    },
    {
      when: 'only warns when this host cannot reach the boot image, which Prism downloads',
      change: ({ records }) => delete records[BOOT_IMAGES],
      finds: [`warn egress.hosts ${BOOT_IMAGES}:443 unresolved`],
    },
    {
      when: 'needs no boot image when one is preloaded',
      change({ records, config }) {
        delete records[BOOT_IMAGES];
        config.platform.nutanix.preloadedOSImageName = 'rhcos';
      },
      finds: [],
    },
  ]);
});
