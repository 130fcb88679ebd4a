// --on-nodes, against a real sshd in each node's namespace: the paths that only the nodes can test.
import assert from 'node:assert/strict';
import { assertSeenFrom, startLiveLab, withLiveLab, withLiveNodes, withPools } from './support/live-nodes.js';
import { assertFindings } from './support/scenario.js';
import { API, API_INT, DOMAIN, MIRROR, mirrored, outside, proxied, upi } from './support/sites.js';

const ALL = ['master0', 'master1', 'master2', 'worker0', 'worker1'];
const NTP = '192.0.2.123';
const WORKER = '192.0.2.104';
const onNodes = (lab, ...args) => lab.check('--on-nodes', ...args);

function siteOf(base) {
  const site = withLiveNodes(base, 2);
  site.settings.ntpServers = [NTP];
  return Object.assign(site, { ntp: { address: NTP } });
}

function filterOutput(machine, rule) {
  machine.shell(
    'nft -f -',
    `table inet lab { chain output { type filter hook output priority 0;\n${rule}\n}\n}`,
  );
}

function runningLab(site) {
  const running = {};
  before(async () => (running.lab = await startLiveLab(site)));
  afterEach(() => running.lab.machines.forEach((machine) => machine.shell('nft flush ruleset')));
  after(() => running.lab.stop());
  return running;
}

describe('--on-nodes, behind a proxy', () => {
  const running = runningLab(siteOf(proxied()));

  it('passes a healthy site, and establishes what only the nodes can', async () => {
    const required = 'node,net,dns,proxy,time,lb.api,lb.machine-config,lb.ingress';
    const outcome = await onNodes(running.lab, '--require', required);
    assertFindings(outcome, []);
    const backends = outcome.report.results.filter(({ check }) => check === 'lb.backends');
    assert.deepEqual(
      backends.map(({ status }) => status),
      ['pass', 'pass', 'pass', 'pass'],
    );
  });

  it('finds a proxy that admits this host alone', async () => {
    running.lab.filter(['ip saddr != 192.0.2.2 tcp dport 3128 drop']);
    assertFindings(await running.lab.check('--only', 'proxy'), []);
    assertSeenFrom(await onNodes(running.lab), 'fail proxy.connect proxy.example.com:3128 silent', ALL);
  });

  for (const [name, address] of [
    ['master0', '192.0.2.101'],
    ['worker0', WORKER],
  ])
    it(`finds ${name} cut off from DNS, and still tests the public hosts`, async () => {
      running.lab.filter([`ip saddr ${address} th dport 53 drop`]);
      const outcome = await onNodes(running.lab);
      assertSeenFrom(outcome, 'fail dns.servers nameservers no-answer', [name]);
      assert.equal(outcome.report.results.find(({ check }) => check === 'egress.hosts').status, 'pass');
    });

  it('finds one node cut off from NTP', async () => {
    running.lab.filter([`ip saddr ${WORKER} udp dport 123 drop`]);
    assertSeenFrom(await onNodes(running.lab), `warn time.clock ${NTP}:123 ntp-silent`, ['worker0']);
  });

  it('finds one node cut off from 22623, at the load balancer or everywhere', async () => {
    const finding = `fail lb.machine-config ${API_INT}:22623 silent`;
    running.lab.filter([`ip saddr ${WORKER} tcp dport 22623 drop`]);
    assertSeenFrom(await onNodes(running.lab), finding, ['worker0']);
    filterOutput(running.lab.nodes.worker0, 'tcp dport 22623 drop');
    assertSeenFrom(await onNodes(running.lab), finding, ['worker0']);
  });

  it('finds a blocked etcd port', async () => {
    running.lab.filter(['tcp dport 2380 drop'], running.lab.nodes.master1);
    const outcome = await onNodes(running.lab);
    assertFindings(outcome, ['fail net.peers 2380/tcp port-shut']);
    assert.match(outcome.problems[0].message, /from other nodes to master1\./);
  });

  it('needs nothing but SSH from this host to the nodes', async () => {
    for (const machine of Object.values(running.lab.nodes))
      running.lab.filter(
        ['ip saddr 192.0.2.2 tcp dport != 22 drop', 'ip saddr 192.0.2.2 ip protocol udp drop'],
        machine,
      );
    running.lab.filter([
      'ip saddr 192.0.2.2 tcp dport { 22623, 3128 } drop',
      'ip saddr 192.0.2.2 udp dport 123 drop',
    ]);
    assertFindings(await onNodes(running.lab, '--require', 'net.peers,lb.machine-config,time'), []);
  });
});

describe('--on-nodes', () => {
  it('finds a mirror that admits this host alone', () =>
    withLiveLab(siteOf(mirrored()), {}, async (lab) => {
      const isAboutMirror = ({ check }) => check.startsWith('registry.');
      const healthy = await onNodes(lab, '--require', 'registry.mirror,registry.auth,registry.release');
      assertFindings(healthy, []);
      assert.ok(healthy.report.results.some(isAboutMirror));
      lab.filter(['ip saddr != 192.0.2.2 tcp dport 5000 drop']);
      assertSeenFrom(await onNodes(lab), `fail registry.mirror ${MIRROR} silent`, ALL);
    }));

  it('finds a wrong pool, once the health checks have had their time', function () {
    this.timeout(120_000);
    const site = siteOf(upi());
    const { pools } = site.balancer;
    withPools(site, { ...pools, 22623: pools[443] });
    return withLiveLab(site, {}, async (lab) => {
      const outcome = await onNodes(lab);
      assertFindings(outcome, [`fail lb.backends ${API_INT}:22623 member-missing`]);
      assert.match(outcome.problems[0].message, /never leads to master0\S+ \(192.0.2.101\), master1/);
    });
  });

  it('waits for a load balancer that refuses connections while it is empty, and slowly marks servers up', () => {
    const site = siteOf(upi());
    withPools(
      site,
      site.balancer.pools,
      'default-server rise 8 fall 1',
      'tcp-request connection reject if { nbsrv() eq 0 }',
    );
    return withLiveLab(site, {}, async (lab) =>
      assertFindings(await onNodes(lab, '--require', 'lb.api'), []),
    );
  });

  it('does not accuse persistence by source', () => {
    const site = siteOf(upi());
    withPools(site, site.balancer.pools, 'balance source');
    return withLiveLab(site, {}, async (lab) => assertFindings(await onNodes(lab), []));
  });

  it('tests the nodes that are up, from outside their network, and leaves the others unverified', () =>
    withLiveLab(siteOf(outside(upi())), { worker1: 'off' }, async (lab) => {
      lab.site.shell('echo 1 >/proc/sys/net/ipv4/ip_forward');
      const outcome = await onNodes(lab);
      assertFindings(outcome, []);
      const unverified = outcome.report.unverified.map(({ check, target }) => `${check} ${target}`);
      assert.ok(unverified.includes(`node.ssh worker1.${DOMAIN}`), String(unverified));
      assert.ok(!unverified.some((each) => /node-path|net.addresses/.test(each)), String(unverified));
      assert.equal((await onNodes(lab, '--only', 'node', '--require', 'node.hardware')).exitCode, 2);
    }));

  it('is inconclusive on a node that answers ARP alone, refuses the key, or forbids forwarding', () => {
    const changes = {
      master1: { sshdOptions: ['DenyUsers core'] },
      master2: { sshdOptions: ['AllowTcpForwarding no'] },
    };
    return withLiveLab(siteOf(upi()), changes, async (lab) => {
      lab.filter(['tcp dport 22 drop'], lab.nodes.worker0);
      const outcome = await onNodes(lab, '--only', 'dns.api');
      assertFindings(outcome, [
        `inconclusive node.ssh master1.${DOMAIN} no-login`,
        `inconclusive node.ssh master2.${DOMAIN} no-login`,
        `inconclusive node.ssh worker0.${DOMAIN} no-ssh`,
      ]);
      assert.match(outcome.problems[0].message, /Permission denied/);
      assert.match(outcome.problems[1].message, /forbids TCP forwarding/);
    });
  });

  it('has no verdict when it reaches no node, and still reports what this host sees', () => {
    const site = siteOf(upi());
    return withLiveLab(site, Object.fromEntries(ALL.map((name) => [name, 'off'])), async (lab) => {
      const outcome = await onNodes(lab);
      assertFindings(outcome, ['inconclusive node.ssh nodes none-reached']);
      assert.equal(outcome.report.results.find(({ target }) => target === API).status, 'pass');
    });
  });
});
