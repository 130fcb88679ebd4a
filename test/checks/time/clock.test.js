import { PUBLIC_ADDRESS } from '../../site/public-hosts.ts';
import { testCases } from '../../support/cases.js';
import { ADDRESS, upi, userManagedIpi, VCENTER } from '../../support/sites.js';

const NTP = 'ntp.example.com:123';

function ahead(seconds) {
  return (request) => {
    const reply = Buffer.alloc(48);
    reply.set([0x24, 2]);
    request.copy(reply, 24, 40);
    reply.writeUInt32BE(Math.round(Date.now() / 1000 + seconds + 2_208_988_800) % 2 ** 32, 40);
    return reply;
  };
}

const ntp =
  (answer) =>
  ({ settings, records, site }) => {
    settings.ntpServers = ['ntp.example.com'];
    records['ntp.example.com'] = ADDRESS.spare;
    site.datagrams = { [ADDRESS.spare]: { 123: answer } };
  };

describe('time.clock', () => {
  testCases(upi, [
    { when: 'passes a clock in step', change: ntp(ahead(0)), finds: [] },
    {
      when: 'warns of half a minute',
      change: ntp(ahead(-30)),
      finds: [`warn time.clock ${NTP} clock-differs`],
      says: /s ahead of/,
    },
    {
      when: 'fails five minutes',
      change: ntp(ahead(300)),
      finds: [`fail time.clock ${NTP} clock-differs`],
      says: /5 minutes behind/,
    },
    {
      when: 'warns of a silent server',
      change: ntp('silent'),
      waits: true,
      finds: [`warn time.clock ${NTP} ntp-silent`],
    },
    {
      when: 'takes no time from a reply to another request',
      change: ntp(() => ahead(900)(Buffer.alloc(48))),
      waits: true,
      finds: [`warn time.clock ${NTP} ntp-malformed`],
    },
    {
      when: 'warns of a Date header that is minutes off',
      change({ servers }) {
        servers[PUBLIC_ADDRESS.registries][443].intercept = (_, response) =>
          void response.setHeader('date', new Date(Date.now() + 3_600_000).toUTCString());
      },
      finds: ['warn time.clock quay.io:443 date-header-differs'],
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
