import assert from 'node:assert/strict';
import { testCases } from '../support/cases.js';
import { check } from '../support/scenario.js';
import { ADDRESS, API, API_INT, behindProxy, outside, upi } from '../support/sites.js';

const BALANCER = ['lb.api', 'lb.machine-config', 'lb.ingress'];

const doubted = ({ report }, target) =>
  report.unverified.filter((each) => each.target === target).map((each) => each.check);

function helperNode() {
  const scenario = behindProxy(upi());
  const { nameserver, api, ingress, proxy } = ADDRESS;
  scenario.workstation.addresses.push(...[nameserver, api, ingress, proxy].map((each) => `${each}/24`));
  return scenario;
}

describe('what was not seen', () => {
  testCases(upi, [
    {
      when: "is the balancer's pools, from another host in the machine network",
      finds: [],
      also(outcome) {
        assert.deepEqual([doubted(outcome, 'own-server'), doubted(outcome, 'node-path')], [[], []]);
        assert.match(
          outcome.report.unverified.find((each) => each.check === 'lb.backends').step,
          /--on-nodes/,
        );
      },
    },
    {
      when: 'is the firewall of each server that is this host, even under --strict',
      on: helperNode,
      change: ({ args }) => args.push('--strict'),
      finds: [],
      also: (outcome) =>
        assert.deepEqual(doubted(outcome, 'own-server'), ['dns.servers', ...BALANCER, 'proxy.connect']),
    },
    {
      when: 'is each path that passed from outside',
      change: outside,
      finds: [],
      also: (outcome) =>
        assert.deepEqual(doubted(outcome, 'node-path'), ['dns.servers', ...BALANCER, 'egress.hosts']),
    },
    {
      when: 'is not a path that failed, whose fix names --via',
      change: (scenario) => (outside(scenario).servers[ADDRESS.api][6443] = 'refused'),
      finds: [`fail lb.api ${API}:6443 refused`, `blocked lb.api ${API_INT}:6443`],
      says: /--via/,
      also: (outcome) => assert.ok(!doubted(outcome, 'node-path').includes('lb.api')),
    },
  ]);

  it('takes one entry of the text report for each reason', async () => {
    const { stdout } = await check({ ...helperNode(), format: 'text' });
    assert.equal(stdout.match(/--via|--on-nodes/g).length, 1);
    assert.match(stdout, /^ {2}- dns\.servers, lb\.api, .*proxy\.connect.*: Test from the real nodes/m);
  });
});
