import assert from 'node:assert/strict';
import { authorityPem } from '../../site/certificates.ts';
import { testCases } from '../../support/cases.js';
import { ADDRESS, agentWithVips, outside } from '../../support/sites.js';

const BMC = 'bmc.example.com';

function bareMetal() {
  const scenario = agentWithVips();
  const { config, records, servers, site } = scenario;
  const addresses = [
    `redfish-virtualmedia://${BMC}/redfish/v1/Systems/1`,
    `redfish+http://${BMC}:8000/redfish/v1/Systems/2`,
    `ipmi://${BMC}`,
  ];
  config.platform.baremetal.hosts = addresses.map((address, index) => ({
    name: `master${index}`,
    bootMACAddress: `00:00:5e:00:53:a${index}`,
    bmc: { address, username: 'root', password: 'invented-bmc-password' },
  }));
  records[BMC] = ADDRESS.spare;
  scenario.ports = servers[ADDRESS.spare] = {
    443: { type: 'web', certificate: { names: [BMC] } },
    8000: { type: 'web' },
  };
  site.datagrams = { [ADDRESS.spare]: { 623: (request) => request } };
  return Object.assign(scenario, { files: {}, args: ['--skip', 'vip'] });
}

const selfSigned = (then) => (scenario) => {
  scenario.ports[443].certificate.issuer = 'Example BMC';
  then?.(scenario.config.platform.baremetal);
};

describe('bmc.reach', () => {
  testCases(bareMetal, [
    {
      when: 'passes Redfish and IPMI, with no login',
      finds: [],
      also: ({ log }) =>
        assert.ok(!log.web.some(({ path, headers }) => path.includes('redfish') && headers.authorization)),
    },
    {
      when: 'fails a name that does not resolve',
      change: ({ records }) => delete records[BMC],
      finds: [443, 8000, 623].map((port) => `fail bmc.reach ${BMC}:${port} nxdomain`),
    },
    {
      when: 'fails a closed port',
      change: ({ ports }) => (ports[8000] = 'refused'),
      finds: [`fail bmc.reach ${BMC}:8000 refused`],
    },
    {
      when: 'only warns of it from outside',
      change: (scenario) => (outside(scenario).ports[8000] = 'refused'),
      finds: [`warn bmc.reach ${BMC}:8000 refused`],
    },
    {
      when: 'fails silent IPMI',
      change: ({ site }) => (site.datagrams[ADDRESS.spare][623] = 'silent'),
      waits: true,
      finds: [`fail bmc.reach ${BMC}:623 silent`],
    },
    {
      when: 'fails a certificate that would be refused',
      change: selfSigned(),
      finds: [`fail bmc.reach ${BMC}:443 unknown-issuer`],
    },
    {
      when: 'passes it with verification off',
      change: selfSigned(({ hosts }) => (hosts[0].bmc.disableCertificateVerification = true)),
      finds: [],
    },
    {
      when: 'passes it with bmcVerifyCA',
      change: selfSigned((platform) => (platform.bmcVerifyCA = authorityPem('Example BMC'))),
      finds: [],
    },
  ]);
});
