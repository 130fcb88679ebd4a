import { testCases } from '../../support/cases.js';
import { userManagedIpi, VCENTER, vsphereUpi } from '../../support/sites.js';

const withholds =
  (privileges) =>
  ({ vcenter }) =>
    (vcenter.withholds = privileges);
const lacks = (status, target) => `${status} vsphere.privileges ${target} missing-privileges`;

describe('vsphere.privileges', () => {
  testCases(userManagedIpi, [
    {
      when: 'lists every gap at once, per object',
      change: withholds({
        '/': ['Cns.Searchable'],
        '/dc1': ['Folder.Create', 'VApp.Import'],
        '/dc1/network/VM Network': ['Network.Assign'],
      }),
      finds: [`${VCENTER}/`, '/dc1', '/dc1/network/VM Network'].map((target) => lacks('fail', target)),
      says: /On \/dc1, the account lacks VApp.Import, Folder.Create\./,
    },
    {
      when: 'only warns under UPI',
      on: vsphereUpi,
      change: withholds({ '/dc1': ['Folder.Create'] }),
      finds: [lacks('warn', '/dc1')],
    },
    {
      when: 'asks nothing of the datacenter when a folder is given',
      change(scenario) {
        scenario.config.platform.vsphere.failureDomains[0].topology.folder = '/dc1/vm';
        withholds({ '/dc1': ['Folder.Create', 'VApp.Import'], '/dc1/vm': ['VApp.Import'] })(scenario);
      },
      finds: [lacks('fail', '/dc1/vm')],
    },
  ]);
});
