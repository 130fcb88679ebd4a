import { testCases } from '../../support/cases.js';
import { offlineMetalIpi, setsMetal } from '../../support/configs.js';

const SUM = 'a'.repeat(64);
const MAC = '52:54:00:00:53:0a';
const STATIC = { bootstrapExternalStaticIP: '192.0.2.50', bootstrapExternalStaticGateway: '192.0.2.1' };
const DNS = { bootstrapExternalStaticDNS: '192.0.2.53' };
const AGENT = { method: 'agent' };

// A title, fields of platform.baremetal, the finding as `status field code`, and settings.
// prettier-ignore
const ROWS = [
  ['the defaults', {}],
  ['a mode in lower case', { provisioningNetwork: 'disabled', clusterProvisioningIP: '192.0.2.9' }, 'fail provisioningNetwork provisioning-network'],
  ['host bits', { provisioningNetworkCIDR: '172.22.0.1/24' }, 'fail provisioningNetworkCIDR provisioning-network'],
  ['a managed /48', { provisioningNetworkCIDR: 'fd00:1::/48' }, 'fail provisioningNetworkCIDR provisioning-network'],
  ['an unmanaged /48', { provisioningNetworkCIDR: 'fd00:1::/48', provisioningNetwork: 'Unmanaged' }],
  ['no room for the default range', { provisioningNetworkCIDR: '172.22.0.0/29' }, 'fail provisioningNetworkCIDR provisioning-network'],
  ['an overlap, for agent hosts with BMCs', { provisioningNetworkCIDR: '192.0.2.0/24' }, 'fail provisioningNetworkCIDR provisioning-network', AGENT],
  ['an overlap, for agent hosts without', { provisioningNetworkCIDR: '192.0.2.0/24', hosts: [] }, undefined, AGENT],
  ['a network left in, though disabled', { disabled: true, provisioningNetworkCIDR: '192.0.2.1/24', provisioningDHCPRange: 'x' }],
  ['an address with a prefix', { bootstrapProvisioningIP: '172.22.0.2/24' }, 'fail bootstrapProvisioningIP provisioning-address'],
  ['an address outside', { clusterProvisioningIP: '172.23.0.3' }, 'fail clusterProvisioningIP provisioning-address'],
  ['a bootstrap address that the agent method ignores', { bootstrapProvisioningIP: '172.23.0.2' }, undefined, AGENT],
  ['an address in the default range', { clusterProvisioningIP: '172.22.0.10' }, 'fail clusterProvisioningIP provisioning-address'],
  ['an address just below it', { clusterProvisioningIP: '172.22.0.9' }],
  ['that address when unmanaged', { clusterProvisioningIP: '172.22.0.10', provisioningNetwork: 'Unmanaged' }],
  ['disabled, an address outside the machine network', { disabled: true, bootstrapProvisioningIP: '172.22.0.2' }, 'fail bootstrapProvisioningIP provisioning-address'],
  ['disabled, an address inside it', { disabled: true, bootstrapProvisioningIP: '192.0.2.9' }],
  ['a range with a space', { provisioningDHCPRange: '172.22.0.10, 172.22.0.99' }, 'fail provisioningDHCPRange dhcp-range'],
  ['a range outside', { provisioningDHCPRange: '172.22.0.10,172.22.1.99' }, 'fail provisioningDHCPRange dhcp-range'],
  ['a range over a default address', { provisioningDHCPRange: '172.22.0.3,172.22.0.99' }, 'fail provisioningDHCPRange dhcp-range'],
  ['a range just above it', { provisioningDHCPRange: '172.22.0.4,172.22.0.99', clusterProvisioningIP: '172.22.0.100' }],
  ['a reversed range', { provisioningDHCPRange: '172.22.0.99,172.22.0.10' }, 'warn provisioningDHCPRange dhcp-range'],
  ['a short bridge MAC', { externalMACAddress: '52:54:00:00:53' }, 'fail externalMACAddress bad-mac'],
  ['one MAC for both bridges', { externalMACAddress: MAC, provisioningMACAddress: MAC.toUpperCase() }, 'fail provisioningMACAddress bad-mac'],
  ['libvirtURI without a scheme', { libvirtURI: 'root@host.example.com/system' }, 'fail libvirtURI bad-url'],
  ['a remote libvirtURI', { libvirtURI: 'qemu+ssh://root@host.example.com/system' }],
  ['an image without its checksum', { bootstrapOSImage: 'http://192.0.2.9/a.gz' }, 'fail bootstrapOSImage bad-url'],
  ['an image that is a file', { clusterOSImage: `file:///a.gz?sha256=${SUM}` }, 'fail clusterOSImage bad-url'],
  ['an image with its checksum', { bootstrapOSImage: `http://192.0.2.9/a.gz?sha256=${SUM}` }],
  ['a whole static bootstrap', { ...STATIC, ...DNS }],
  ['one without a DNS server', STATIC, 'fail bootstrapExternalStaticDNS static-bootstrap'],
  ['the same on 4.13', STATIC, undefined, { openshiftVersion: '4.13' }],
  ['one without a gateway', { ...STATIC, ...DNS, bootstrapExternalStaticGateway: '' }, 'fail bootstrapExternalStaticGateway static-bootstrap'],
  ['a gateway alone', { bootstrapExternalStaticGateway: '192.0.2.1' }, 'fail bootstrapExternalStaticIP static-bootstrap'],
  ['one with a prefix', { ...STATIC, ...DNS, bootstrapExternalStaticIP: '192.0.2.50/24' }, 'inconclusive bootstrapExternalStaticIP static-bootstrap'],
  ['two NTP servers in one entry', { additionalNTPServers: ['a.example.com,b.example.com'] }, 'fail additionalNTPServers[0] bad-ntp-server'],
  ['the same when disabled', { disabled: true, additionalNTPServers: ['a.example.com,b.example.com'] }, 'warn additionalNTPServers[0] bad-ntp-server'],
];

describe('config.platform on bare metal', () => {
  testCases(
    offlineMetalIpi,
    ROWS.map(([when, fields, finding, settings]) => ({
      when,
      change: setsMetal(fields, settings),
      finds: finding ? [finding.replace(' ', ' config.platform platform.baremetal.')] : [],
    })),
  );
});
