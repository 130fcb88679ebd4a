import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import {
  addSecondNameserver,
  ADDRESS,
  API_INT,
  singleNode,
  upi,
  userManagedIpi,
} from '../../support/sites.js';

const BLOCKED_PORTS = [`blocked lb.api ${API_INT}:6443`, `blocked lb.machine-config ${API_INT}:22623`];

function splitDns(scenario) {
  addSecondNameserver(scenario);
  scenario.workstation.nameservers = [ADDRESS.nameserver];
  delete scenario.records[API_INT];
}

describe('dns.api-int', () => {
  testCases(upi, [
    {
      when: "fails when it is missing, and offers the API's address",
      wholeSite: true,
      change: ({ records }) => delete records[API_INT],
      finds: [`fail dns.api-int ${API_INT} nxdomain`, ...BLOCKED_PORTS],
      says: /api-int\.ocp\.example\.com\. IN A 192\.0\.2\.10/,
    },
    {
      when: 'names the flag that corrects a failure under split DNS',
      change: splitDns,
      finds: [`fail dns.api-int ${API_INT} nxdomain`, ...BLOCKED_PORTS],
      says: /--nameserver/,
    },
    {
      when: 'passes under split DNS once that flag is given',
      wholeSite: true,
      change(scenario) {
        splitDns(scenario);
        scenario.args.push('--nameserver', ADDRESS.secondNameserver);
      },
      finds: [],
    },
    {
      when: 'fails when only /etc/hosts has it',
      change({ records, workstation }) {
        delete records[API_INT];
        workstation.hostsFile[API_INT] = ADDRESS.api;
      },
      finds: [`fail dns.api-int ${API_INT} hosts-file-only`, ...BLOCKED_PORTS],
    },
    {
      when: 'fails when it is not the load balancer that the settings name',
      change({ records, servers, settings }) {
        settings.loadBalancer = { api: [ADDRESS.api] };
        records[API_INT] = ADDRESS.spare;
        servers[ADDRESS.spare] = { '*': 'refused' };
      },
      finds: [`fail dns.api-int ${API_INT} wrong-address`, ...BLOCKED_PORTS],
    },
    {
      when: 'warns when an internal load balancer has no PTR record',
      change({ records, servers }) {
        records[API_INT] = ADDRESS.spare;
        servers[ADDRESS.spare] = { 6443: 'closes', 22623: 'closes' };
      },
      finds: [`warn dns.api-int ${API_INT} no-ptr`],
    },
    {
      when: 'is needed by a single node',
      on: singleNode,
      change: ({ records }) => delete records[API_INT],
      finds: [`fail dns.api-int ${API_INT} nxdomain`],
    },
    {
      when: 'is skipped where the nodes serve it themselves',
      on: userManagedIpi,
      finds: [],
      also: (outcome) => assert.match(resultsOf(outcome, 'dns.api-int').join(), /^skip [^,]+$/),
    },
    {
      when: 'is needed with dnsRecordsType: External',
      on: userManagedIpi,
      change: ({ config }) => {
        config.featureSet = 'TechPreviewNoUpgrade';
        config.platform.vsphere.dnsRecordsType = 'External';
      },
      finds: [`fail dns.api-int ${API_INT} nxdomain`],
    },
  ]);
});
