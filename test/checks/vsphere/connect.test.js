import assert from 'node:assert/strict';
import { authorityPem } from '../../site/certificates.ts';
import { NEED_VCENTER } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import { ADDRESS, userManagedIpi, VCENTER, VCENTER_CA, vsphereUpi } from '../../support/sites.js';

function stoppedBy(status, code) {
  return [
    `${status} vsphere.connect ${VCENTER}:443 ${code}`,
    `blocked vsphere.login ${VCENTER}`,
    `blocked vsphere.esxi ${VCENTER}`,
  ];
}

function sendsNothing({ log }) {
  assert.deepEqual(log.vcenter, []);
}

describe('vsphere.connect', () => {
  testCases(userManagedIpi, [
    ...['refused', 'silent'].map((state) => ({
      when: `fails when port 443 is ${state}`,
      change: ({ servers }) => (servers[ADDRESS.vcenter][443] = state),
      waits: state === 'silent',
      finds: stoppedBy('fail', state),
      blocks: NEED_VCENTER,
    })),
    {
      when: 'fails on a closed port for UPI too',
      on: vsphereUpi,
      change: ({ servers }) => (servers[ADDRESS.vcenter][443] = 'refused'),
      finds: stoppedBy('fail', 'refused'),
      blocks: NEED_VCENTER,
    },
    {
      when: 'fails when this host does not trust the CA, and sends no login',
      change: ({ workstation }) => (workstation.trusts = []),
      finds: stoppedBy('fail', 'unknown-issuer'),
      blocks: NEED_VCENTER,
      says: [/Example vCenter CA/, /certs\/download\.zip/],
      also: sendsNothing,
    },
    {
      when: 'only warns of that for UPI, and still sends no login',
      on: vsphereUpi,
      change: ({ workstation }) => (workstation.trusts = []),
      finds: stoppedBy('warn', 'unknown-issuer'),
      blocks: NEED_VCENTER,
      also: sendsNothing,
    },
    {
      when: 'says that additionalTrustBundle does not help the installer',
      change({ workstation, config }) {
        workstation.trusts = [];
        config.additionalTrustBundle = authorityPem(VCENTER_CA);
      },
      finds: stoppedBy('fail', 'unknown-issuer'),
      blocks: NEED_VCENTER,
      says: /in additionalTrustBundle, which the installer itself does not use/,
    },
    ...Object.entries({
      expired: { expired: true },
      'no-san': { noSan: true },
      'wrong-name': { names: ['other.example.com'] },
    }).map(([code, flaw]) => ({
      when: `fails on a certificate that Go rejects: ${code}`,
      change: ({ vcenter }) => Object.assign(vcenter.certificate, flaw),
      finds: stoppedBy('fail', code),
      blocks: NEED_VCENTER,
      also: sendsNothing,
    })),
  ]);
});
