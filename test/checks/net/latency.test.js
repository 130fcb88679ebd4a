import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { bootedLive } from '../../support/node-network.js';
import { agent, upi } from '../../support/sites.js';

const FAR = '192.0.2.103';

function live(site) {
  return () => {
    const scenario = bootedLive(site, 'net.peers')();
    for (const address of Object.keys(scenario.liveNodes)) {
      scenario.servers[address] = { '*': 'refused' };
      scenario.site.datagrams = { ...scenario.site.datagrams, [address]: { 9000: 'refused' } };
    }
    return scenario;
  };
}

/** Each path to or from master2 gives these series in turn, and then sound ones. */
const withSeries =
  (...series) =>
  ({ nodes }) => {
    for (const [index, node] of nodes.entries()) {
      const left = {};
      node.reply = (address) => (index === 2 || address === FAR) && (left[address] ??= [...series]).shift();
    }
  };

const gives = (result) => (outcome) => assert.ok(resultsOf(outcome, 'net.peers').includes(result));

describe('net.peers, on latency and loss', () => {
  testCases(live(agent), [
    {
      when: 'passes a round trip of 100 ms',
      change: withSeries({ ms: 100 }, { ms: 100 }),
      finds: [],
      also: gives('pass latency'),
    },
    {
      when: 'fails a longer one, and names the far master',
      change: withSeries({ ms: 130 }, { ms: 120 }),
      finds: ['fail net.peers latency high-latency'],
      says: /up to 120 ms between master2\S+ and each of master0\S+ and master1/,
    },
    {
      when: 'takes the hosts of a compact cluster for masters, though they have no role',
      change(scenario) {
        for (const host of scenario.files['agent-config.yaml'].hosts) delete host.role;
        withSeries({ ms: 130 }, { ms: 120 })(scenario);
      },
      finds: ['fail net.peers latency high-latency'],
    },
    { when: 'passes one slow series', change: withSeries({ ms: 130 }), finds: [] },
    {
      when: 'passes one lost ping',
      change: withSeries({ received: 9 }),
      finds: [],
      also: gives('pass latency'),
    },
    {
      when: 'fails loss that comes again',
      change: withSeries({ received: 9 }, {}, { received: 8 }),
      finds: ['fail net.peers loss packet-loss'],
      says: /master0\S+ -> master2\S+: 9 of 10 in 0.2 ms, 10 of 10 in 0.2 ms, 8 of 10/,
    },
    {
      when: 'does not take filtered ICMP for loss',
      change: withSeries({ received: 0 }, { received: 0 }),
      finds: [],
      also: gives('skip ping'),
    },
    {
      when: 'is unverified where ping prints something else',
      change: ({ nodes }) => (nodes[0].outputs = { ping: '0 \u0000 packets transmitted' }),
      finds: [],
      also: gives('skip ping'),
    },
    {
      when: 'only warns on UPI',
      on: live(upi),
      change: withSeries({ ms: 130, received: 7 }, { ms: 130, received: 7 }),
      finds: ['warn net.peers latency high-latency', 'warn net.peers loss packet-loss'],
    },
  ]);
});
