import assert from 'node:assert/strict';
import { PUBLIC_ADDRESS } from '../../site/public-hosts.ts';
import { testCases } from '../../support/cases.js';
import { ahead, ntp } from '../../support/ntp.js';
import { agentWithVips, upi, userManagedIpi, VCENTER } from '../../support/sites.js';

const NTP = 'ntp.example.com:123';

function onBareMetal() {
  const scenario = agentWithVips();
  scenario.args.push('--method', 'ipi', '--only', 'config.names,time');
  return scenario;
}

describe('time.clock', () => {
  testCases(upi, [
    { when: 'passes a clock in step', wholeSite: true, change: ntp(ahead(0)), finds: [] },
    {
      when: 'warns of half a minute',
      change: ntp(ahead(-30)),
      finds: [`warn time.clock ${NTP} clock-differs`],
      says: /s ahead of/,
    },
    {
      when: 'fails five minutes',
      wholeSite: true,
      change: ntp(ahead(300)),
      finds: [`fail time.clock ${NTP} clock-differs`],
      says: /5 minutes behind/,
    },
    {
      when: 'passes a root distance under 3 s',
      change: ntp(ahead(0, { delay: 3, dispersion: 1 })),
      finds: [],
    },
    ...[{ dispersion: 10 }, { delay: 5, dispersion: 1 }].map((claims) => ({
      when: `warns of a root distance that chronyd refuses: ${JSON.stringify(claims)}`,
      change: ntp(ahead(0, claims)),
      finds: [`warn time.clock ${NTP} ntp-too-distant`],
      says: /maxdistance/,
    })),
    {
      when: "still fails against such a server's clock",
      change: ntp(ahead(300, { dispersion: 10 })),
      finds: [`fail time.clock ${NTP} clock-differs`, `warn time.clock ${NTP} ntp-too-distant`],
    },
    {
      when: 'says how to fix a server that is not synchronised',
      change: ntp(ahead(0, { leap: 3, stratum: 0 })),
      finds: [`warn time.clock ${NTP} ntp-unsynchronised`],
      says: /local stratum 10/,
    },
    {
      when: 'names a server that denies this host',
      change: ntp(ahead(0, { leap: 3, stratum: 0, kiss: 'DENY' })),
      finds: [`warn time.clock ${NTP} ntp-denied`],
    },
    {
      when: 'leaves a server that limits its rate unverified',
      change: ntp(ahead(0, { leap: 3, stratum: 0, kiss: 'RATE' })),
      finds: [],
      also: ({ report }) =>
        assert.match(report.unverified.find(({ target }) => target === NTP).reason, /again/),
    },
    {
      when: 'warns of a silent server',
      change: ntp('silent'),
      waits: true,
      finds: [`warn time.clock ${NTP} ntp-silent`],
    },
    {
      when: 'is inconclusive on bare-metal IPI, for a server whose name does not resolve',
      on: onBareMetal,
      change: ({ settings }) => (settings.ntpServers = ['ntp.example.com']),
      finds: [`inconclusive time.clock ${NTP} nxdomain`],
    },
    {
      when: 'only warns of that beside a server that gives the time',
      on: onBareMetal,
      change(scenario) {
        ntp(ahead(0))(scenario);
        scenario.settings.ntpServers.push('ntp2.example.com');
      },
      finds: ['warn time.clock ntp2.example.com:123 nxdomain'],
    },
    {
      when: 'takes no time from a reply to another request',
      change: ntp(() => ahead(900)(Buffer.alloc(48))),
      waits: true,
      finds: [`warn time.clock ${NTP} ntp-malformed`],
    },
    {
      when: 'is inconclusive on a Date header that is an hour off',
      change({ servers }) {
        servers[PUBLIC_ADDRESS.registries][443].intercept = (_, response) =>
          void response.setHeader('date', new Date(Date.now() + 3_600_000).toUTCString());
      },
      finds: ['inconclusive time.clock quay.io:443 date-header-differs'],
    },
  ]);

  testCases(userManagedIpi, [
    {
      when: "fails against vCenter's clock",
      change: ({ vcenter }) => (vcenter.aheadSeconds = -7200),
      finds: [`fail time.clock ${VCENTER} clock-differs`],
    },
    {
      when: 'fails once when two clocks agree against this host',
      change(scenario) {
        scenario.vcenter.aheadSeconds = 600;
        ntp(ahead(600))(scenario);
      },
      finds: [`fail time.clock ${NTP} clock-differs`, `blocked time.clock ${VCENTER}`],
    },
  ]);
});
