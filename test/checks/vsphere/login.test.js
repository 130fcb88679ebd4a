import assert from 'node:assert/strict';
import { testCases, VCENTER_READS_BLOCKED } from '../../support/cases.js';
import { behindProxy, userManagedIpi, VCENTER } from '../../support/sites.js';

/** vCenter and the config agree on it. */
function validLogin(fields) {
  return ({ config, vcenter }) => {
    Object.assign(vcenter, fields);
    Object.assign(config.platform.vsphere.vcenters[0], fields);
  };
}

function sessionCalls({ log }) {
  return log.vcenter.filter((method) => method === 'Login' || method === 'Logout');
}

describe('vsphere.login', () => {
  testCases(userManagedIpi, [
    {
      when: 'logs in once, and out at the end',
      finds: [],
      also(outcome) {
        assert.deepEqual(sessionCalls(outcome), ['Login', 'Logout']);
        assert.equal(outcome.log.vcenter.at(-1), 'Logout');
      },
    },
    {
      when: 'fails on a rejected login, which it tries once',
      change: ({ vcenter }) => (vcenter.password = 'another'),
      finds: [`fail vsphere.login ${VCENTER} rejected`, ...VCENTER_READS_BLOCKED],
      also: (outcome) => assert.deepEqual(sessionCalls(outcome), ['Login']),
    },
    { when: 'escapes a password for XML', change: validLogin({ password: "C0rrect<&>'horse" }), finds: [] },
    {
      when: 'sends no login to an ESXi host that is named as vCenter',
      change: ({ vcenter }) => (vcenter.about = { apiType: 'HostAgent', fullName: 'VMware ESXi 8.0.3' }),
      finds: [`fail vsphere.login ${VCENTER} not-vcenter`, ...VCENTER_READS_BLOCKED],
      says: /VMware ESXi/,
      also: (outcome) => assert.deepEqual(sessionCalls(outcome), []),
    },
    {
      when: 'sends no login when the check is skipped',
      change: ({ args }) => args.push('--skip', 'vsphere.login'),
      finds: [],
      also: (outcome) => assert.deepEqual(sessionCalls(outcome), []),
    },
    {
      when: 'sends no login for the proxy checks either when it is skipped',
      on: () => behindProxy(userManagedIpi()),
      change: ({ args }) => args.push('--skip', 'vsphere.login'),
      finds: [],
      also: (outcome) => assert.deepEqual(sessionCalls(outcome), []),
    },
    ...['installer', 'EXAMPLE\\installer'].map((user) => ({
      when: `warns that the user name ${user} may break the CSI driver`,
      change: validLogin({ user }),
      finds: [`warn vsphere.login ${VCENTER} csi-user-name`],
    })),
    ...['"', '\\', '#'].map((character) => ({
      when: `warns that ${character} in the password may break it`,
      change: validLogin({ password: `C0rrect${character}horse` }),
      finds: [`warn vsphere.login ${VCENTER} csi-password`],
    })),
  ]);
});
