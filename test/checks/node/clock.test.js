import { testCases } from '../../support/cases.js';
import { setsAgent } from '../../support/configs.js';
import { bootedLive } from '../../support/node-network.js';
import { ahead as ntpAhead, ntp } from '../../support/ntp.js';
import { agent, upi } from '../../support/sites.js';

const MINUTE = 60_000;
const differs = (status, index) => `${status} node.clock master${index}.ocp.example.com clock-differs`;
const ahead =
  (...minutes) =>
  ({ nodes }) =>
    minutes.forEach((each, index) => (nodes[index].clockAheadMs = each * MINUTE));

describe('node.clock', () => {
  testCases(bootedLive(upi, 'node.clock,time'), [
    { when: 'passes a few seconds', change: ahead(0.1, -0.1), finds: [] },
    {
      when: 'fails a clock that is an hour ahead',
      change: ahead(0, 60),
      finds: [differs('fail', 1)],
      says: /The clock of master1\S+ is 60 minutes ahead of this host's\.\nGive the nodes/,
    },
    {
      when: 'fails one that is an hour behind',
      change: ahead(0, -60),
      finds: [differs('fail', 1)],
      says: /60 minutes behind/,
    },
    {
      when: 'warns of a few minutes',
      change: ahead(-2, 3.5),
      finds: [differs('warn', 0), differs('warn', 1)],
    },
    {
      when: 'fails the worse of two agent hosts that are 5 minutes apart',
      on: bootedLive(agent, 'node.clock'),
      change: ahead(-2, 3.5),
      finds: [differs('warn', 0), differs('fail', 1)],
      says: /and 6 minutes ahead of that of master0/,
    },
    {
      when: 'is inconclusive where the agent may set the clock',
      on: bootedLive(agent, 'node.clock'),
      change(scenario) {
        ahead(60)(scenario);
        setsAgent({ additionalNTPSources: ['192.0.2.123'] })(scenario);
      },
      finds: [differs('inconclusive', 0)],
    },
    {
      when: "leaves this host's wrong clock to time.clock, but not a node that is wrong too",
      change(scenario) {
        scenario.clockAheadMs = 60 * MINUTE;
        ntp(ntpAhead(0))(scenario);
        ahead(-60, -60, 30)(scenario);
      },
      finds: [
        'fail time.clock ntp.example.com:123 clock-differs',
        'blocked node.clock master0.ocp.example.com',
        'blocked node.clock master1.ocp.example.com',
        differs('fail', 2),
      ],
    },
  ]);
});
