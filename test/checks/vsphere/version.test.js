import { testCases } from '../../support/cases.js';
import { ESXI, userManagedIpi, VCENTER, vsphereIpi } from '../../support/sites.js';

const runs =
  (version, openshiftVersion) =>
  ({ vcenter, settings }) => {
    vcenter.about = { version };
    settings.openshiftVersion = openshiftVersion;
  };
const tooOld = (status, target = VCENTER) => [`${status} vsphere.version ${target} too-old`];

describe('vsphere.version', () => {
  testCases(userManagedIpi, [
    { when: 'passes 7.0.2 for 4.18', wholeSite: true, change: runs('7.0.2', '4.18'), finds: [] },
    { when: 'passes 6.7 for 4.9', on: vsphereIpi, change: runs('6.7.0', '4.9'), finds: [] },
    { when: 'fails 7.0.1 for 4.18', wholeSite: true, change: runs('7.0.1', '4.18'), finds: tooOld('fail') },
    { when: 'only warns of 7.0.3 for 4.22', change: runs('7.0.3', '4.22'), finds: tooOld('warn') },
    {
      when: 'fails 7.0.1 for 4.22',
      change: runs('7.0.1', '4.22'),
      finds: tooOld('fail'),
      says: /needs 7\.0\.2/,
    },
    { when: 'fails 7.0.1 for IPI of 4.13', change: runs('7.0.1', '4.13'), finds: tooOld('fail') },
    {
      when: 'warns where the minimum is only presumed',
      on: vsphereIpi,
      change: runs('7.0.1', '4.12'),
      finds: tooOld('warn'),
    },
    { when: 'warns of 7.0.3 when the release is unknown', change: runs('7.0.3'), finds: tooOld('warn') },
    {
      when: 'is inconclusive on what every supported release refuses',
      change: runs('7.0.1'),
      finds: tooOld('inconclusive'),
    },
    {
      when: 'fails an old ESXi host',
      change(scenario) {
        runs('8.0.3', '4.18')(scenario);
        scenario.vcenter.inventory[`/dc1/host/cluster1/${ESXI[1]}`].version = '6.7.0';
      },
      finds: tooOld('fail', ESXI[1]),
    },
  ]);
});
