// With --on-nodes, each probe leaves from a place that can tell, and each finding says truly where it was seen.
import assert from 'node:assert/strict';
import { STEPS } from '../../src/results/steps.ts';
import { toShownReport } from '../../src/report/shown.ts';
import { testCases, unverifiedBy } from '../support/cases.js';
import { bootedLive, macOf } from '../support/node-network.js';
import { bios } from '../support/pxe-sites.js';
import { alsoConnected, disconnected, MIRROR, MIRROR_ADDRESS } from '../support/registries.js';
import { check } from '../support/scenario.js';
import * as sites from '../support/sites.js';

const { ADDRESS, API, APPS, addSecondNameserver, agent, agentWithVips, outside, upi } = sites;
const LAST = 'master2.ocp.example.com';
const HOLDER = { mac: '00:00:5e:00:53:77' };

function resolvesBy(node, address, ...lines) {
  node.resolver = [`nameserver ${address}`, ...lines].join('\n');
  node.files = { '/etc/resolv.conf': node.resolver };
}

/** Refuses that node's connections and datagrams to the address. */
function cutOff(node, address) {
  const refuse = () => Promise.reject(Object.assign(new Error('refused'), { code: 'ECONNREFUSED' }));
  const wrap =
    (dial) =>
    (endpoint, ...rest) =>
      endpoint.address === address ? refuse() : dial(endpoint, ...rest);
  node.dialer = (dialer) => ({ ...dialer, tcp: wrap(dialer.tcp), udp: wrap(dialer.udp), relay() {} });
}

/** The last host has a DNS server of its own, which the other hosts cannot reach. */
function withOwnNameserver(scenario) {
  addSecondNameserver(scenario);
  const { networkConfig } = scenario.files['agent-config.yaml'].hosts[2];
  networkConfig['dns-resolver'].config.server = [ADDRESS.secondNameserver];
  const [first, second, last] = scenario.nodes;
  for (const node of [first, second]) {
    resolvesBy(node, ADDRESS.nameserver);
    cutOff(node, ADDRESS.secondNameserver);
  }
  resolvesBy(last, ADDRESS.secondNameserver);
}

/** This host is in the machine network, but on another of its segments than the nodes. */
function onAnotherSegment(scenario, segment = {}) {
  scenario.workstation.addresses = ['192.0.2.200/25'];
  for (const node of scenario.nodes) node.segment = segment;
}

describe('--on-nodes, with DNS settings that differ from node to node', () => {
  testCases(bootedLive(agent, 'dns.servers'), [
    {
      when: "does not ask a node for another node's DNS server",
      change: withOwnNameserver,
      finds: [],
      also: unverifiedBy('dns.servers')(),
    },
    {
      when: 'still asks the DNS server of a node that is off',
      change(scenario) {
        withOwnNameserver(scenario);
        delete scenario.liveNodes['192.0.2.103'];
      },
      finds: Array(2).fill('fail dns.servers nameservers some-no-answer'),
    },
    {
      when: 'finds a wildcard in the search list of one node',
      on: bootedLive(upi, 'dns.wildcard'),
      change: ({ nodes }) => resolvesBy(nodes[2], ADDRESS.nameserver, 'search apps.ocp.example.com'),
      finds: [`fail dns.wildcard ${APPS} search-wildcard`],
      says: /# on master2/,
    },
    {
      when: 'finds a public name that the DNS server of one node lacks',
      on: bootedLive(upi, 'egress.hosts'),
      change(scenario) {
        delete addSecondNameserver(scenario).records['quay.io'];
        resolvesBy(scenario.nodes[2], ADDRESS.secondNameserver);
        for (const node of scenario.nodes.slice(0, 2)) resolvesBy(node, ADDRESS.nameserver);
      },
      finds: ['fail egress.hosts quay.io:443 unresolved'],
      says: /It works from master0/,
    },
  ]);
});

describe('--on-nodes, from another segment', () => {
  testCases(bootedLive(agentWithVips, 'net.addresses,vip.free'), [
    {
      when: 'has a node ask for the gateway and the addresses',
      change: onAnotherSegment,
      finds: [],
      also: unverifiedBy('net.addresses')(),
    },
    {
      when: 'finds a dead gateway there',
      change: (scenario) =>
        onAnotherSegment(scenario, { neighbours: { '192.0.2.1': {}, '192.0.2.102': { mac: macOf(1) } } }),
      on: bootedLive(agent, 'net.addresses'),
      finds: ['fail net.addresses 192.0.2.1 dead-gateway'],
      says: /asked from master0/,
    },
    ...Object.entries({ inside: (scenario) => scenario, outside }).map(([where, move]) => ({
      when: `finds a VIP whose holder answers only ARP, from ${where} the machine network`,
      change(scenario) {
        onAnotherSegment(scenario, { neighbours: { [ADDRESS.api]: HOLDER } });
        move(scenario);
      },
      finds: ['fail vip.free platform.baremetal.apiVIPs[0] in-use'],
      also: ({ stdout }) => assert.doesNotMatch(stdout, /seen from outside/),
    })),
  ]);

  it('leaves the PXE servers unverified, since no node has tried them', async () => {
    const { report } = await check(outside(bootedLive(bios, 'boot.pxe')()));
    const entries = report.unverified.filter((entry) => entry.check === 'boot.pxe');
    assert.deepEqual(
      entries.map(({ target, step }) => [target, step]),
      [['node-path', STEPS.pxe]],
    );
  });
});

describe("--on-nodes, in a finding's words", () => {
  it('names no node for what this host saw', async () => {
    const scenario = bootedLive(upi, 'dns.api')();
    delete addSecondNameserver(scenario).records[API];
    scenario.workstation.nameservers = [ADDRESS.secondNameserver];
    scenario.nodes.forEach((node, index) =>
      resolvesBy(node, index < 2 ? ADDRESS.nameserver : ADDRESS.secondNameserver),
    );
    const { report } = await check(scenario);
    const failures = report.results.filter(({ status }) => status === 'fail');
    assert.deepEqual(
      failures.map(({ vantage, node }) => [vantage, node]),
      [
        ['installer', undefined],
        ['node', LAST],
      ],
    );
  });

  it("names the node even if a file has that node's name", () => {
    const result = { status: 'fail', vantage: 'node', node: 'bootstrap', message: 'No bootstrap.ign.' };
    const [{ message }] = toShownReport({ results: [result], unverified: [] }).results;
    assert.equal(message, 'On bootstrap: No bootstrap.ign.');
  });

  it('does not blame listen when the nodes cannot find the load balancer', async () => {
    const scenario = bootedLive(upi, 'dns.servers,lb.backends')();
    for (const node of scenario.nodes) cutOff(node, ADDRESS.nameserver);
    const { report } = await check(scenario);
    assert.equal(report.unverified.find(({ check }) => check === 'lb.backends').step, STEPS.fixFirst);
  });

  it('offers neither --via nor listen nor more nodes when every node was reached', async () => {
    const { report } = await check(bootedLive(upi, 'lb,net')());
    const steps = report.unverified.map(({ step }) => step);
    assert.ok(report.unverified.some(({ check }) => check === 'net.mtu'));
    for (const step of [STEPS.via, STEPS.listen, STEPS.moreNodes]) assert.ok(!steps.includes(step), step);
  });
});

describe('--on-nodes, with one cause that several checks see', () => {
  const statusesOf = ({ report }, id) =>
    report.results.filter(({ check }) => check === id).map(({ status }) => status);

  it("blocks every node's finding behind the cause that one node found for its subnet", async () => {
    const scenario = bootedLive(() => sites.behindProxy(alsoConnected()), 'proxy,registry.mirror')();
    scenario.config.proxy.noProxy = '.ocp.example.com';
    scenario.proxy.denies = ['mirror.example.com'];
    const outcome = await check(scenario);
    assert.ok(
      outcome.findings.includes(`warn proxy.no-proxy ${MIRROR} proxy-denied`),
      String(outcome.findings),
    );
    assert.deepEqual(statusesOf(outcome, 'registry.mirror'), ['blocked', 'blocked', 'blocked']);
  });

  it('does not accuse the site of what a live system without a gateway cannot reach', async () => {
    const scenario = bootedLive(() => disconnected(agent()), 'node.network,registry.mirror')();
    scenario.nodes[2].routes4 = [];
    cutOff(scenario.nodes[2], MIRROR_ADDRESS);
    const outcome = await check(scenario);
    assert.deepEqual([statusesOf(outcome, 'registry.mirror'), outcome.exitCode], [['blocked'], 2]);
    scenario.settings.waivers = [{ check: 'node.network', reason: 'The config has the route.' }];
    assert.equal((await check(scenario)).exitCode, 1);
  });
});
