import assert from 'node:assert/strict';
import { authorityPem } from '../../site/certificates.ts';
import { testCases } from '../../support/cases.js';
import { SHORT_TIMEOUT } from '../../support/scenario.js';
import { ADDRESS, agentWithVips, outside } from '../../support/sites.js';
import { assertOpensWithPrintedWaivers } from '../../support/waiving.js';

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

function silentFromOutside(scenario) {
  outside(scenario).ports[443] = 'silent';
  scenario.site.datagrams[ADDRESS.spare][623] = 'silent';
  return scenario;
}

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
      when: 'is inconclusive on it from outside',
      change: (scenario) => (outside(scenario).ports[8000] = 'refused'),
      finds: [`inconclusive bmc.reach ${BMC}:8000 refused`],
    },
    {
      when: 'only warns of it for an agent install',
      change({ ports, args }) {
        ports[8000] = 'refused';
        args.push('--method', 'agent', '--only', 'bmc');
      },
      finds: [`warn bmc.reach ${BMC}:8000 refused`],
    },
    {
      when: 'is inconclusive on silent Redfish and IPMI from outside',
      change: silentFromOutside,
      waits: true,
      finds: [443, 623].map((port) => `inconclusive bmc.reach ${BMC}:${port} silent`),
    },
    {
      when: 'is inconclusive on a BMC that takes the connection and never answers',
      change: ({ ports }) => (ports[8000].handler = () => {}),
      waits: true,
      finds: [`inconclusive bmc.reach ${BMC}:8000 timeout`],
    },
    {
      when: 'is inconclusive on a certificate with only a Common Name',
      change: ({ ports }) => (ports[443].certificate.noSan = true),
      finds: [`inconclusive bmc.reach ${BMC}:443 no-san`],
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

  it('passes from outside with the printed waivers, also where logins are allowed', () =>
    assertOpensWithPrintedWaivers({
      ...silentFromOutside(bareMetal()),
      args: ['--only', 'bmc', '--allow', 'bmc-login', ...SHORT_TIMEOUT],
    }));
});
