// node.network, node.clock and the pings between masters, against the real ip and ping on nodes with a real sshd.
import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { agent } from '../support/sites.js';
import { replaceProgram, startLiveLab, withLiveLab, withLiveNodes } from './support/live-nodes.js';
import { assertFindings } from './support/scenario.js';
import { DOMAIN, upi } from './support/sites.js';

const LABEL = `master1.${DOMAIN}`;
const WRONG_MAC = '00:00:5e:00:53:77';

async function assertOne(lab, finding, says, ...args) {
  const outcome = await lab.check('--on-nodes', ...args);
  assertFindings(outcome, [finding]);
  assert.match(outcome.problems.find(({ status }) => status !== 'blocked').message, says);
}

/** Makes it an agent install, whose hosts call their NIC eno1. Gives the hosts. */
function writeAgentConfig(lab, change = () => {}) {
  const config = agent().files['agent-config.yaml'];
  for (const [index, host] of config.hosts.entries()) {
    host.interfaces[0].macAddress = lab.description.settings.nodes[index].mac;
    delete host.networkConfig.interfaces[0]['mac-address'];
  }
  change(config.hosts);
  lab.host.write('agent-config.yaml', stringify(config));
}

describe("the nodes' own network and clock", () => {
  let lab, node, undo;
  before(async () => {
    lab = await startLiveLab(withLiveNodes(upi(), 0));
    node = lab.nodes.master1;
  });
  afterEach(() => {
    undo?.();
    undo = undefined;
    node.shell('nft flush ruleset');
    lab.host.shell('rm -f agent-config.yaml');
  });
  after(() => lab.stop());

  it('passes a healthy site', async () => {
    const outcome = await lab.check('--on-nodes', '--require', 'node.network,node.clock,net');
    assertFindings(outcome, []);
    assert.ok(outcome.report.results.some(({ target, status }) => target === 'latency' && status === 'pass'));
  });

  it('finds a wrong MAC in the settings', async () => {
    const [, entry] = lab.description.settings.nodes;
    const { mac } = entry;
    undo = () => (entry.mac = mac);
    entry.mac = WRONG_MAC;
    await assertOne(
      lab,
      `inconclusive node.network ${LABEL} mac wrong-mac`,
      new RegExp(`It has eth0 \\(${mac}\\)\\.`),
    );
  });

  it('passes agent hosts, and finds a wrong MAC there', async () => {
    writeAgentConfig(lab);
    assertFindings(await lab.check('--on-nodes'), []);
    writeAgentConfig(lab, (hosts) => (hosts[1].interfaces[0].macAddress = WRONG_MAC));
    await assertOne(lab, `fail node.network ${LABEL} mac wrong-mac`, /agent-config.yaml gives master1/);
  });

  it('tells a NIC without a link from a bridge and a macvlan', async () => {
    undo = () => node.shell('ip link del eth1; ip link del br0');
    node.shell(`
      ip link add name eth1 address ${WRONG_MAC} type veth peer name far; ip link add name br0 type bridge
      ip link add link eth1 name mv0 type macvlan; ip link set far master br0; ip link set eth1 up; ip link set br0 up`);
    writeAgentConfig(lab, (hosts) => (hosts[1].interfaces[0].macAddress = WRONG_MAC));
    const says = /uses eth1, which has no link\. It has (?!.*br0).*eth1 \(\S+:77, no link\)/;
    await assertOne(lab, `fail node.network ${LABEL} nic eno1 no-link`, says, '--only', 'node.network');
  });

  it('finds a node with no default route', async () => {
    undo = () => node.shell('ip route add default via 192.0.2.1');
    node.shell('ip route del default');
    await assertOne(
      lab,
      `fail node.network ${LABEL} route no-default-route`,
      /^master1\S+ has no default route/,
    );
  });

  for (const [offset, side] of [
    ['+1', 'ahead of'],
    ['-1', 'behind'],
  ])
    it(`finds a clock that is an hour ${side} this host's`, async () => {
      undo = () => node.shell('rm /usr/local/bin/date');
      replaceProgram(node, 'date', `exec /bin/date -d '${offset} hour' "$@"`);
      await assertOne(lab, `fail node.clock ${LABEL} clock-differs`, new RegExp(`60 minutes ${side}`));
    });

  it('finds loss, and does not take filtered ICMP for it', async () => {
    writeAgentConfig(lab);
    lab.filter(['icmp type echo-request ip length 84 numgen inc mod 3 == 0 drop'], node);
    await assertOne(lab, 'fail net.peers loss packet-loss', /master1/, '--only', 'net.peers');
    node.shell('nft flush ruleset');
    lab.filter(['icmp type echo-request drop'], node);
    const outcome = await lab.check('--on-nodes', '--only', 'net.peers');
    assertFindings(outcome, []);
    assert.ok(
      outcome.report.unverified.some(({ check, target }) => check === 'net.peers' && target === 'ping'),
    );
  });
});

describe('a master that is far from the others', () => {
  it('warns on UPI', () =>
    withLiveLab(withLiveNodes(upi(), 0), { master1: { system: { link: { delayMs: 60 } } } }, (lab) =>
      assertOne(lab, 'warn net.peers latency high-latency', /up to 1\d\d ms between master1\S+ and each of/),
    ));
});
