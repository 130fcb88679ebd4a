import assert from 'node:assert/strict';
import { ROUTER_MAC } from '../../site/segment.ts';
import { resultsOf, testCases } from '../../support/cases.js';
import { live, withFile } from '../../support/dhcp-sites.js';
import { bootedLive } from '../../support/node-network.js';
import { agent, behindProxy, outside, PROXY, upi } from '../../support/sites.js';

const [GATEWAY, NODE, OTHER_NODE] = ['192.0.2.1', '192.0.2.101', '192.0.2.102'];
const [NODE_MAC, UNKNOWN_MAC] = ['00:00:5e:00:53:a0', '00:00:5e:00:53:77'];
const taken = (address) => `inconclusive net.addresses ${address} address-taken`;

const table =
  (neighbours, more) =>
  ({ site, servers }) => {
    site.segment = { neighbours, ...more };
    for (const address of [NODE, OTHER_NODE]) servers[address] = { 6443: 'refused' };
  };

const leavesUnverified =
  (pattern) =>
  ({ report }) => {
    const reasons = report.results.filter(
      ({ check, status }) => check === 'net.addresses' && status === 'skip',
    );
    assert.match(reasons.map(({ message }) => message).join('\n'), pattern);
  };

const passes = (outcome) =>
  assert.deepEqual(resultsOf(outcome, 'net.addresses').sort(), [`pass ${GATEWAY}`, 'pass nodes']);

describe('net.addresses', () => {
  describe("on the leases' router", () => {
    const dead = table({ [GATEWAY]: {}, [NODE]: { mac: NODE_MAC } });
    testCases(withFile, [
      { when: 'passes one that answers', finds: [], also: passes },
      ...[withFile, live].map((on) => ({
        when: `fails one that nobody holds, ${on.name}`,
        on,
        change: dead,
        finds: [`fail net.addresses ${GATEWAY} dead-gateway`],
      })),
      {
        when: 'only warns of it where the way out is a proxy on the subnet',
        on: () => withFile(behindProxy(upi())),
        change(scenario) {
          dead(scenario);
          scenario.records[PROXY] = '192.0.2.31';
          scenario.servers['192.0.2.31'] = { 3128: scenario.proxy };
        },
        finds: [`warn net.addresses ${GATEWAY} dead-gateway`],
      },
    ]);
  });

  describe('with --on-nodes', () => {
    testCases(bootedLive(upi, 'net.addresses'), [
      {
        when: "knows a node's MAC, though the inputs give none",
        change: table({ [NODE]: { mac: NODE_MAC } }),
        finds: [],
        also: (outcome) => assert.deepEqual(resultsOf(outcome, 'net.addresses'), ['pass nodes']),
      },
      {
        when: 'finds another machine that answers for its address too',
        change: table({ [NODE]: { mac: UNKNOWN_MAC } }),
        finds: [taken(NODE)],
        says: /has 00:00:5e:00:53:a0/,
      },
    ]);
  });

  testCases(agent, [
    {
      when: 'passes, and asks only for what the inputs name',
      wholeSite: true,
      finds: [],
      also(outcome) {
        passes(outcome);
        assert.deepEqual(outcome.log.neighbours.toSorted(), [GATEWAY, NODE, OTHER_NODE, '192.0.2.103']);
      },
    },
    {
      when: 'fails once for the gateway of three hosts',
      wholeSite: true,
      change: table({ [GATEWAY]: {}, [NODE]: { mac: NODE_MAC } }),
      finds: [`fail net.addresses ${GATEWAY} dead-gateway`],
      says: /ip neigh show 192\.0\.2\.1$/m,
    },
    {
      when: 'has no verdict on an interface on which nothing at all answers',
      change: table({ [GATEWAY]: {} }),
      finds: [`inconclusive net.addresses ${GATEWAY} dead-gateway`],
      says: /Nothing at all answers/,
    },
    {
      when: 'settles an old entry for the gateway with a ping',
      change: table({ [GATEWAY]: { mac: ROUTER_MAC, state: 'stale' } }),
      finds: [],
      also: passes,
    },
    {
      when: 'takes an old entry for the gateway as no answer',
      change: table({ [GATEWAY]: { mac: ROUTER_MAC, state: 'stale' } }, { paths: { [GATEWAY]: { mtu: 0 } } }),
      finds: [],
      also: leavesUnverified(/only an old entry/),
    },
    {
      when: "names each node's address that another machine holds",
      change: table({ [NODE]: { mac: UNKNOWN_MAC }, [OTHER_NODE]: { mac: '00:00:5e:00:53:78' } }),
      finds: [taken(NODE), taken(OTHER_NODE)],
      says: [/53:77 answers for 192\.0\.2\.101 \(master0\S* has 00:00:5e:00:53:a0\)/, /53:78 answers/],
    },
    {
      when: 'passes a node that holds its own address',
      change: table({ [NODE]: { mac: NODE_MAC } }),
      finds: [],
      also: passes,
    },
    {
      when: "passes when this host holds a node's address",
      change: ({ workstation }) => workstation.addresses.push(`${NODE}/24`),
      finds: [],
      also: passes,
    },
    {
      when: 'accuses no holder of a node whose MAC is not known',
      on: upi,
      change: table({ [NODE]: { mac: UNKNOWN_MAC } }),
      finds: [],
      also: leavesUnverified(/nodes\[\]\.mac/),
    },
    {
      when: 'goes by the MAC in the settings',
      on: upi,
      change(scenario) {
        table({ [NODE]: { mac: UNKNOWN_MAC } })(scenario);
        scenario.settings.nodes[0].mac = NODE_MAC;
      },
      finds: [taken(NODE)],
    },
    {
      when: "never accuses on an old entry for a node's address",
      change: table({ [NODE]: { mac: UNKNOWN_MAC, state: 'stale' } }),
      finds: [],
      also: leavesUnverified(/only an old entry/),
    },
    {
      when: 'knows proxy ARP',
      change: table({}, { proxy: ROUTER_MAC }),
      finds: [],
      also: leavesUnverified(/proxy ARP/),
    },
    {
      when: 'asks nothing off the segment',
      wholeSite: true,
      on: () => outside(agent()),
      finds: [],
      also(outcome) {
        leavesUnverified(/only on its own segment/)(outcome);
        assert.deepEqual(outcome.log.neighbours, []);
      },
    },
    {
      when: 'is unverified without ip',
      change: table({}, { lacksPrograms: true }),
      finds: [],
      also: leavesUnverified(/with iproute/),
    },
    {
      when: "leaves room in the kernel's table",
      on: upi,
      change({ config, settings, workstation, args }) {
        config.networking.machineNetwork = [{ cidr: '2001:db8::/64' }];
        workstation.addresses.push('2001:db8::5/64');
        settings.nodes = Array.from({ length: 700 }, (_, index) => ({ address: `2001:db8::1:${index}` }));
        args.push('--only', 'net.addresses');
      },
      finds: [],
      also(outcome) {
        leavesUnverified(/has no room for/)(outcome);
        assert.equal(outcome.log.neighbours.length, 639);
      },
    },
  ]);
});
