// Nodes as namespaces on a bridge, each with its own `listen`.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';
import { COMMAND, Lab, withLab } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import { DOMAIN, ipv6Only, upi } from './support/sites.js';

const NAMES = ['master0', 'master1', 'master2', 'worker0'];

function withNodes(site, prefix) {
  site.settings.nodes = NAMES.map((name, index) => ({
    name: `${name}.${DOMAIN}`,
    address: `${prefix}${101 + index}`,
    role: name.slice(0, -1),
  }));
  return Object.assign(site, { web: [] });
}

async function addNode(lab, index) {
  const { config, settings } = lab.description;
  const addresses = [settings.nodes[index].address];
  const machine = await lab.addMachine(NAMES[index], { addresses, nameservers: [] });
  // A namespace sees its own interfaces only in a sysfs of its own.
  machine.shell('mount -t sysfs none /sys');
  machine.write('install-config.yaml', stringify({ ...config, pullSecret: undefined }));
  machine.write('ocp-preflight.config.yaml', stringify(settings));
  return machine;
}

const listenOn = (machine) => machine.daemon([...COMMAND, 'listen'], /Run ocp-preflight/);
const checkPeers = (lab) => lab.check('--only', 'net.peers,net.mtu');

function resultsBetweenNodes({ report }) {
  return report.results
    .filter(({ check, target }) => check === 'net.peers' || target === 'nodes')
    .map(({ status, check, target }) => `${status} ${check} ${target}`)
    .sort();
}

function runningNodes(site) {
  const running = { lab: new Lab(site), nodes: [] };
  before(async () => {
    await running.lab.start();
    for (const index of NAMES.keys()) running.nodes.push(await addNode(running.lab, index));
    await Promise.all(running.nodes.map((machine) => listenOn(machine)));
    running.startedAt = Date.now();
  });
  afterEach(() => {
    for (const machine of running.nodes) machine.shell('nft flush ruleset');
    running.lab.site.shell('ip link set master2 mtu 1500');
  });
  after(() => running.lab.stop());
  return running;
}

async function assertOne(lab, finding, says) {
  const outcome = await checkPeers(lab);
  assertFindings(outcome, [finding]);
  assert.match(outcome.problems[0].message, says);
  return outcome.problems[0];
}

function testFaults({ lab, nodes }) {
  it('passes a healthy network', async () => {
    const outcome = await checkPeers(lab);
    assertFindings(outcome, []);
    assert.deepEqual(resultsBetweenNodes(outcome), ['pass net.mtu nodes', 'pass net.peers nodes']);
  });

  it('names the node that drops TCP 2380', async () => {
    lab.filter(['tcp dport 2380 drop'], nodes[1]);
    const says = /^TCP 2380 \(etcd\) does not get through from other nodes to master1\S+ \(\S+102\)\.$/;
    await assertOne(lab, 'fail net.peers 2380/tcp port-shut', says);
  });

  it('names the node that drops all TCP, which its peers still reach over UDP', async () => {
    lab.filter(['meta l4proto tcp drop'], nodes[1]);
    await assertOne(
      lab,
      'fail net.peers many-ports port-shut',
      /from other nodes to master1\S+ \(\S+102\)\.$/,
    );
  });

  it('gives one finding for UDP 6081 dropped everywhere, with a command that shows it', async () => {
    for (const machine of nodes) lab.filter(['udp dport 6081 drop'], machine);
    const says = /^UDP 6081 .* between any two nodes/;
    const { reproduce } = await assertOne(lab, 'fail net.peers 6081/udp port-shut', says);
    nodes[1].shell('nft flush ruleset');
    assert.equal((await nodes[0].run(['bash', '-c', reproduce])).stdout, '1\n');
  });

  it('names the largest packet behind a bridge port with MTU 1400', async () => {
    lab.site.shell('ip link set master2 mtu 1400');
    // Over IPv6 the loss may show in one direction alone.
    // Linux leaves four more bytes for a VLAN tag.
    const says =
      /^Packets of 1500 bytes.* from master2\S+ \(\S+103\)\. The largest that arrives has 140[04] /;
    await assertOne(lab, 'fail net.mtu nodes lost-between-nodes', says);
  });
}

describe('listen servers on a bridge', () => {
  const running = runningNodes(withNodes(upi(), '192.0.2.'));

  describe('over IPv4', () => {
    testFaults(running);

    it('has no verdict when every node drops all TCP', async () => {
      for (const machine of running.nodes) running.lab.filter(['meta l4proto tcp drop'], machine);
      assertFindings(
        await checkPeers(running.lab),
        NAMES.map((_, index) => `inconclusive net.peers 192.0.2.${101 + index} no-tcp`),
      );
    });

    it('passes a filter that drops only the receipts', async () => {
      running.lab.filter(['udp sport 6081 drop'], running.nodes[1]);
      assertFindings(await checkPeers(running.lab), []);
    });
  });

  describe('over IPv6', () => testFaults(runningNodes(withNodes(ipv6Only(), '2001:db8::'))));

  describe('on some nodes alone', () => {
    it('blames neither a taken port nor an absent node on the network', () =>
      withLab(withNodes(upi(), '192.0.2.'), async (lab) => {
        const nodes = [await addNode(lab, 0), await addNode(lab, 1)];
        const holdPort = "require('dgram').createSocket('udp4').bind(6081, () => console.log('bound'))";
        await nodes[1].daemon([process.execPath, '-e', holdPort], /bound/);
        const [, crowded] = await Promise.all(nodes.map((machine) => listenOn(machine)));
        assert.match(crowded.log, /^Skipping 6081\/udp, which another program is using\.$/m);
        assert.deepEqual(resultsBetweenNodes(await checkPeers(lab)), [
          'pass net.mtu nodes',
          'pass net.peers nodes',
          'skip net.peers no-stand-in',
          'skip net.peers port-taken',
        ]);
        const onHelper = await lab.site.run([...COMMAND, 'listen', lab.host.directory]);
        assert.equal(onHelper.exitCode, 2);
        assert.match(onHelper.stderr, /port 6443: .* helper node.* run listen on another host/);
      }));
  });

  describe('behind a load balancer whose backends hold other addresses', () => {
    it('fails once health checks have had their time', async () => {
      await setTimeout(Math.max(0, running.startedAt + 35_000 - Date.now()));
      assertFindings(await running.lab.check('--only', 'lb'), ['fail lb.backends cluster none-reached']);
    });
  });
});
