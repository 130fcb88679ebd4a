// Nodes as namespaces on a bridge, each with its own `listen`.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';
import { COMMAND, Lab, withLab } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import { DOMAIN, ipv6Only, upi } from './support/sites.js';

const FIRST_RELEASE = 'c1c7f4a';
const NAMES = ['master0', 'master1', 'master2', 'worker0'];

function withMesh(site, prefix) {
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

const listenOn = (machine, command = COMMAND) => machine.daemon([...command, 'listen'], /Run ocp-preflight/);
const checkMesh = (lab) => lab.check('--only', 'net.peers,net.mtu');

function resultsBetweenNodes({ report }) {
  return report.results
    .filter(({ check, target }) => check === 'net.peers' || target === 'nodes')
    .map(({ status, check, target }) => `${status} ${check} ${target}`)
    .sort();
}

function runningMesh(site) {
  const mesh = { lab: new Lab(site), nodes: [] };
  before(async () => {
    await mesh.lab.start();
    for (const index of NAMES.keys()) mesh.nodes.push(await addNode(mesh.lab, index));
    await Promise.all(mesh.nodes.map((machine) => listenOn(machine)));
    mesh.startedAt = Date.now();
  });
  afterEach(() => {
    for (const machine of mesh.nodes) machine.shell('nft flush ruleset');
    mesh.lab.site.shell('ip link set master2 mtu 1500');
  });
  after(() => mesh.lab.stop());
  return mesh;
}

async function assertOne(lab, finding, says) {
  const outcome = await checkMesh(lab);
  assertFindings(outcome, [finding]);
  assert.match(outcome.problems[0].message, says);
  return outcome.problems[0];
}

function testFaults({ lab, nodes }) {
  it('passes a healthy mesh', async () => {
    const outcome = await checkMesh(lab);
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

describe('stand-ins on a bridge', () => {
  const mesh = runningMesh(withMesh(upi(), '192.0.2.'));

  describe('over IPv4', () => {
    testFaults(mesh);

    it('has no verdict when every node drops all TCP', async () => {
      for (const machine of mesh.nodes) mesh.lab.filter(['meta l4proto tcp drop'], machine);
      assertFindings(
        await checkMesh(mesh.lab),
        NAMES.map((_, index) => `inconclusive net.peers 192.0.2.${101 + index} no-tcp`),
      );
    });

    it('passes a filter that drops only the receipts', async () => {
      mesh.lab.filter(['udp sport 6081 drop'], mesh.nodes[1]);
      assertFindings(await checkMesh(mesh.lab), []);
    });
  });

  describe('over IPv6', () => testFaults(runningMesh(withMesh(ipv6Only(), '2001:db8::'))));

  describe('on some nodes alone', () => {
    it('blames neither a taken port nor an absent node on the network', () =>
      withLab(withMesh(upi(), '192.0.2.'), async (lab) => {
        const nodes = [await addNode(lab, 0), await addNode(lab, 1)];
        const holdPort = "require('dgram').createSocket('udp4').bind(6081, () => console.log('bound'))";
        await nodes[1].daemon([process.execPath, '-e', holdPort], /bound/);
        const [, crowded] = await Promise.all(nodes.map((machine) => listenOn(machine)));
        assert.match(crowded.log, /^Skipping 6081\/udp, which another program has\.$/m);
        assert.deepEqual(resultsBetweenNodes(await checkMesh(lab)), [
          'pass net.mtu nodes',
          'pass net.peers nodes',
          'skip net.peers no-stand-in',
          'skip net.peers port-taken',
        ]);
        const onHelper = await lab.site.run([...COMMAND, 'listen', lab.host.directory]);
        assert.equal(onHelper.exitCode, 2);
        assert.match(onHelper.stderr, /port 6443: .* helper node.* run listen on another host/);
      }));

    it('works with the listen of the first release', function () {
      // A shallow clone lacks it.
      if (spawnSync('git', ['cat-file', '-e', FIRST_RELEASE]).status !== 0) this.skip();
      const cwd = mkdtempSync(join(process.env.LAB_DIRECTORY, 'release-'));
      execFileSync('sh', ['-c', `git archive ${FIRST_RELEASE} | tar -x -C "$0"`, cwd]);
      symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
      execFileSync('npm', ['run', '--silent', 'build'], { cwd });
      const site = withMesh(upi(), '192.0.2.');
      site.settings.nodes.pop();
      Object.assign(site.balancer, {
        members: site.settings.nodes.map(({ address }) => address),
        healthChecks: false,
      });
      return withLab(site, async (lab) => {
        const nodes = [await addNode(lab, 0), await addNode(lab, 1), await addNode(lab, 2)];
        const released = [process.execPath, join(cwd, 'dist/cli.cjs')];
        await Promise.all([listenOn(nodes[0], released), listenOn(nodes[1]), listenOn(nodes[2])]);
        const outcome = await lab.check('--only', 'lb.backends,net.peers');
        assertFindings(outcome, ['warn lb.backends listen stand-in-running']);
        assert.deepEqual(resultsBetweenNodes(outcome), ['pass net.peers nodes', 'skip net.peers no-inputs']);
        const pools = outcome.report.results.filter(
          ({ check, status }) => check === 'lb.backends' && status === 'pass',
        );
        assert.equal(pools.filter(({ message }) => message.includes('192.0.2.101')).length, 4);
      });
    });
  });

  describe('behind a balancer whose pools hold other addresses', () => {
    it('fails once health checks have had their time', async () => {
      await setTimeout(Math.max(0, mesh.startedAt + 35_000 - Date.now()));
      assertFindings(await mesh.lab.check('--only', 'lb'), ['fail lb.backends cluster none-reached']);
    });
  });
});
