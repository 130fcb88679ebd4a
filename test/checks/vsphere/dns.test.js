import { NEED_VCENTER } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import {
  addSecondNameserver,
  ADDRESS,
  behindProxy,
  ESXI,
  userManagedIpi,
  VCENTER,
  vsphereUpi,
} from '../../support/sites.js';

const BLOCKED = [
  `blocked vsphere.connect ${VCENTER}:443`,
  `blocked vsphere.login ${VCENTER}`,
  `blocked vsphere.esxi ${VCENTER}`,
];

function moveToHostsFile({ records, workstation }, names) {
  for (const name of names) {
    workstation.hostsFile[name] = records[name];
    delete records[name];
  }
}

describe('vsphere.dns', () => {
  testCases(userManagedIpi, [
    {
      when: 'names vCenter and each ESXi host when only /etc/hosts knows them',
      change: (scenario) => moveToHostsFile(scenario, [VCENTER, ...ESXI]),
      finds: [
        `fail vsphere.dns ${VCENTER} hosts-file-only`,
        ...ESXI.map((name) => `fail vsphere.esxi ${name} hosts-file-only`),
      ],
      says: [
        /vcenter\.example\.com is only in this host's \/etc\/hosts/,
        /vcenter\.example\.com\. IN A 198\.51\.100\.20/,
      ],
    },
    {
      when: 'passes once DNS has them as well',
      wholeSite: true,
      change(scenario) {
        moveToHostsFile(scenario, [VCENTER, ...ESXI]);
        Object.assign(scenario.records, scenario.workstation.hostsFile);
      },
      finds: [],
    },
    {
      when: 'fails for UPI too',
      wholeSite: true,
      on: vsphereUpi,
      change: (scenario) => moveToHostsFile(scenario, [VCENTER]),
      finds: [`fail vsphere.dns ${VCENTER} hosts-file-only`],
    },
    {
      when: 'fails once when nobody can resolve it',
      change: ({ records }) => delete records[VCENTER],
      finds: [`fail vsphere.dns ${VCENTER} nxdomain`, ...BLOCKED],
      blocks: NEED_VCENTER,
    },
    {
      when: "fails when one of the nodes' DNS servers cannot",
      change: (scenario) => (addSecondNameserver(scenario).records[VCENTER] = 'SERVFAIL'),
      finds: [`fail vsphere.dns ${VCENTER} servfail`],
      says: /192\.0\.2\.54/,
    },
    {
      when: 'fails when this host cannot',
      change(scenario) {
        addSecondNameserver(scenario);
        scenario.workstation.nameservers = [ADDRESS.nameserver];
        scenario.settings.nameservers = [ADDRESS.secondNameserver];
        delete scenario.records[VCENTER];
      },
      finds: [`fail vsphere.dns ${VCENTER} installer-cannot-resolve`, ...BLOCKED],
      blocks: NEED_VCENTER,
    },
    {
      when: 'does not need the nodes to resolve a name that their proxy resolves',
      on: () => behindProxy(userManagedIpi()),
      change(scenario) {
        scenario.config.proxy.noProxy = ['.ocp.example.com', ...ESXI].join(',');
        moveToHostsFile(scenario, [VCENTER]);
      },
      finds: [`warn proxy.no-proxy ${VCENTER}:443 proxied`],
    },
  ]);
});
