import assert from 'node:assert/strict';
import { SoapFault } from '../../site/soap.ts';
import { NEED_INVENTORY } from '../../support/blocked.js';
import { resultsOf, testCases } from '../../support/cases.js';
import {
  addSecondNameserver,
  ADDRESS,
  ESXI,
  outside,
  userManagedIpi,
  VCENTER,
  vsphereUpi,
} from '../../support/sites.js';

const [HOST] = ESXI;
const CLUSTER = '/dc1/host/cluster1';

const closePort = ({ servers }) => (servers[ADDRESS.esxi[0]][443] = 'refused');
const topologyOf = ({ config }) => config.platform.vsphere.failureDomains[0].topology;

function moveToHostsFile({ records, workstation }) {
  workstation.hostsFile[HOST] = records[HOST];
  delete records[HOST];
}

describe('vsphere.esxi', () => {
  testCases(userManagedIpi, [
    {
      when: 'reads every page of the inventory, under one login',
      wholeSite: true,
      change: ({ vcenter }) => (vcenter.pageSize = 2),
      finds: [],
      also(outcome) {
        const count = (method) => outcome.log.vcenter.filter((each) => each === method).length;
        assert.deepEqual(
          resultsOf(outcome, 'vsphere.esxi'),
          ESXI.map((name) => `pass ${name}`),
        );
        assert.deepEqual(['Login', 'ContinueRetrievePropertiesEx', 'Logout'].map(count), [1, 5, 1]);
      },
    },
    {
      when: 'fails when a host does not resolve',
      wholeSite: true,
      change: ({ records }) => delete records[HOST],
      finds: [`fail vsphere.esxi ${HOST} nxdomain`],
    },
    {
      when: 'fails when only /etc/hosts knows it',
      change: moveToHostsFile,
      finds: [`fail vsphere.esxi ${HOST} hosts-file-only`],
      says: /esxi1\.example\.com\. IN A 198\.51\.100\.21/,
    },
    {
      when: 'only warns of that for UPI',
      on: vsphereUpi,
      change: moveToHostsFile,
      finds: [`warn vsphere.esxi ${HOST} hosts-file-only`],
    },
    {
      when: 'fails when port 443 is closed',
      change: closePort,
      finds: [`fail vsphere.esxi ${HOST} refused`],
    },
    {
      when: 'is inconclusive on that when a template spares the upload',
      change(scenario) {
        closePort(scenario);
        topologyOf(scenario).template = '/dc1/vm/rhcos';
        scenario.vcenter.inventory['/dc1/vm/rhcos'] = { type: 'VirtualMachine' };
      },
      finds: [`inconclusive vsphere.esxi ${HOST} refused`],
    },
    {
      when: 'fails it from outside too, since this host makes the upload',
      change: (scenario) => closePort(outside(scenario)),
      finds: [`fail vsphere.esxi ${HOST} refused`],
    },
    {
      when: 'only warns of it for UPI',
      on: vsphereUpi,
      change: closePort,
      finds: [`warn vsphere.esxi ${HOST} refused`],
    },
    {
      when: "is inconclusive when just one of the nodes' DNS servers lacks it",
      change: (scenario) => delete addSecondNameserver(scenario).records[HOST],
      finds: [`inconclusive vsphere.esxi ${HOST} nxdomain`],
    },
    {
      when: 'takes a host that vCenter lists by address',
      change({ vcenter: { inventory } }) {
        inventory[`${CLUSTER}/${ADDRESS.esxi[0]}`] = inventory[`${CLUSTER}/${HOST}`];
        delete inventory[`${CLUSTER}/${HOST}`];
      },
      finds: [],
    },
    ...Object.entries({
      'in maintenance': { inMaintenanceMode: true },
      disconnected: { connectionState: 'disconnected' },
      'in standby': { powerState: 'standBy' },
      'without the datastore': { datastores: [] },
    }).map(([state, properties]) => ({
      when: `leaves out a host that is ${state}`,
      change({ vcenter, records }) {
        Object.assign(vcenter.inventory[`${CLUSTER}/${HOST}`], properties);
        delete records[HOST];
      },
      finds: [],
    })),
    {
      when: 'leaves out a host that lacks the standard port group',
      change({ vcenter, records }) {
        vcenter.inventory['/dc1/network/VM Network'].hosts = [ESXI[1]];
        delete records[HOST];
      },
      finds: [],
    },
    {
      when: 'leaves out a cluster of the same name in another datacenter',
      change: ({ vcenter }) =>
        Object.assign(vcenter.inventory, {
          '/dc0': { type: 'Datacenter' },
          '/dc0/host/cluster1': { type: 'ClusterComputeResource' },
          '/dc0/host/cluster1/unknown.example.com': { type: 'HostSystem', datastores: ['datastore1'] },
        }),
      finds: [],
    },
    {
      when: 'fails when no host is usable',
      change({ vcenter }) {
        for (const name of ESXI) vcenter.inventory[`${CLUSTER}/${name}`].inMaintenanceMode = true;
      },
      finds: [`fail vsphere.esxi ${CLUSTER} no-usable-host`],
    },
    {
      when: 'is inconclusive when vCenter has no such cluster, and no other check says so',
      change(scenario) {
        topologyOf(scenario).computeCluster = '/dc1/host/cluster2';
        scenario.args.push('--skip', 'vsphere.inventory');
      },
      finds: ['inconclusive vsphere.esxi /dc1/host/cluster2 no-cluster'],
    },
    {
      when: 'reports a fault from vCenter, and still logs out',
      change({ vcenter }) {
        vcenter.methods = {
          RetrievePropertiesEx() {
            throw new SoapFault('NoPermission', 'Permission to perform this operation was denied.');
          },
        };
      },
      finds: [`inconclusive vsphere.inventory ${VCENTER} vcenter-unreadable`],
      blocks: NEED_INVENTORY,
      says: /NoPermission/,
      also: ({ log }) => assert.equal(log.vcenter.at(-1), 'Logout'),
    },
  ]);
});
