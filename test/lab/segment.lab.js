import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { addHelper } from './daemons/sshd.js';
import { COMMAND, withLab } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import { ipv6Only, mirrored, upi } from './support/sites.js';

const HOLDER_MAC = '00:00:5e:00:53:77';
const HELD_VIP = 'fail vip.free platform.baremetal.apiVIPs[0] in-use';
/** The gateway, and the load balancer's two addresses. */
const blackHoles = (net) => [1, 10, 11].map((last) => `inconclusive net.mtu ${net}${last} black-hole`);
const taken = (address) => `inconclusive net.addresses ${address} address-taken`;
const VIA = ['--via', 'root@helper'];
const V4 = { name: 'IPv4', base: upi, net: '192.0.2.', ip: 'ipv4', prefix: 24, anywhere: '0.0.0.0/0' };
const V6 = { name: 'IPv6', base: ipv6Only, net: '2001:db8::', ip: 'ipv6', prefix: 64, anywhere: '::/0' };

/** An agent install with VIPs, and a static host behind each of these gateways. */
function staticSite({ base, net, ip, prefix, anywhere }, gateways = [1, 1, 1]) {
  const site = base();
  const hosts = gateways.map((gateway, index) => ({
    hostname: `master${index}`,
    interfaces: [{ name: 'eno1', macAddress: `00:00:5e:00:53:a${index}` }],
    networkConfig: {
      interfaces: [
        {
          name: 'eno1',
          type: 'ethernet',
          [ip]: { enabled: true, address: [{ ip: `${net}${101 + index}`, 'prefix-length': prefix }] },
        },
      ],
      routes: {
        config: [{ destination: anywhere, 'next-hop-address': net + gateway, 'next-hop-interface': 'eno1' }],
      },
    },
  }));
  site.config.platform = { baremetal: { apiVIPs: [`${net}10`], ingressVIPs: [`${net}11`] } };
  site.files['agent-config.yaml'] = stringify({ apiVersion: 'v1beta1', rendezvousIP: `${net}101`, hosts });
  site.args.push('--only', 'vip,net.addresses,dns.servers');
  delete site.balancer;
  return Object.assign(site, { web: [] });
}

async function addHolder(lab, ...addresses) {
  const holder = await lab.addMachine('holder', { addresses, nameservers: [] });
  holder.shell(`ip link set eth0 address ${HOLDER_MAC}`);
  return holder;
}

async function addSilentHolder(lab, ...addresses) {
  const holder = await addHolder(lab, ...addresses);
  lab.filter(['icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept', 'drop'], holder);
}

function said({ report }, id, status) {
  const results = report.results.filter((each) => each.check === id && each.status === status);
  return results.map(({ message }) => message).join('\n');
}

function inLab(title, site, use) {
  it(title, () => withLab(site(), use));
}

describe('the neighbour table', () => {
  for (const family of [V4, V6]) {
    const { name, net } = family;
    inLab(
      `${name}: passes a healthy segment, then shows a VIP and a node's address held in silence`,
      () => staticSite(family),
      async (lab) => {
        const healthy = await lab.check();
        assertFindings(healthy, []);
        assert.equal(said(healthy, 'net.addresses', 'skip'), '');
        await addSilentHolder(lab, `${net}10`, `${net}102`);
        // The kernel is still asking for the first run, and only once a second.
        lab.host.shell('ip neigh flush dev eth0');
        const held = await lab.check();
        assertFindings(held, [HELD_VIP, taken(`${net}102`)]);
        for (const { message } of held.problems) assert.match(message, new RegExp(HOLDER_MAC));
      },
    );
    inLab(
      `${name}: fails a dead gateway once`,
      () => staticSite(family, [254, 254, 1]),
      async (lab) => {
        lab.host.shell(`echo 300 >/proc/sys/net/${family.ip}/neigh/eth0/retrans_time_ms`);
        assertFindings(await lab.check(), [`fail net.addresses ${net}254 dead-gateway`]);
      },
    );
  }

  inLab(
    'takes proxy ARP for no fault',
    () => staticSite(V4),
    async (lab) => {
      lab.site.shell(`
        ip link add far type veth peer name farther; ip link set far up; ip link set farther up
        ip route add 192.0.2.8/29 dev far; ip route add 192.0.2.96/28 dev far
        echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/ipv4/conf/lan/proxy_arp`);
      const outcome = await lab.check('--timeout', '10s');
      assertFindings(outcome, []);
      assert.match(said(outcome, 'vip.free', 'skip'), /proxy ARP/);
    },
  );

  inLab(
    'accuses on a stale entry only once the holder has answered again',
    () => staticSite(V4),
    async (lab) => {
      await addSilentHolder(lab, '192.0.2.10');
      lab.host.shell(`
        for last in 10 11 101; do ip neigh add 192.0.2.$last lladdr ${HOLDER_MAC} dev eth0 nud stale; done
        echo 2 >/proc/sys/net/ipv4/neigh/eth0/delay_first_probe_time`);
      const outcome = await lab.check();
      assertFindings(outcome, [HELD_VIP]);
      assert.match(said(outcome, 'net.addresses', 'skip'), /only an old entry/);
    },
  );

  inLab(
    "takes listen on a node's address for no fault",
    () => staticSite(V4),
    async (lab) => {
      const holder = await addHolder(lab, '192.0.2.101');
      await holder.daemon([...COMMAND, 'listen'], /6443/);
      const outcome = await lab.check('--timeout', '10s');
      assertFindings(outcome, []);
      assert.match(said(outcome, 'net.addresses', 'pass'), /answers for 192\.0\.2\.101/);
    },
  );

  inLab(
    'asks for 500 nodes with few open files',
    () => Object.assign(ipv6Only(), { balancer: undefined, web: [] }),
    async (lab) => {
      lab.description.settings.nodes = Array.from({ length: 500 }, (_, index) => ({
        address: `2001:db8::1:${index}`,
        mac: `02:00:00:00:0${Math.floor(index / 100)}:${String(index % 100).padStart(2, '0')}`,
      }));
      await addSilentHolder(lab, '2001:db8::1:499');
      const limited = ['sh', '-c', 'ulimit -n 64; exec "$@"', 'sh', ...COMMAND];
      const { stdout } = await lab.run([...limited, '--only', 'net.addresses', '--format', 'json']);
      const outcome = { report: JSON.parse(stdout) };
      assert.match(said(outcome, 'net.addresses', 'warn'), /answers for 2001:db8::1:499/);
      assert.match(said(outcome, 'net.addresses', 'pass'), /494 more/);
    },
  );

  inLab(
    "is the --via host's, and so is the ping",
    () => staticSite(V4),
    async (lab) => {
      await addHelper(lab);
      await addSilentHolder(lab, '192.0.2.10');
      lab.filter(['ip saddr 192.0.2.99 meta length > 1400 icmp type echo-request drop']);
      lab.description.args = ['--only', 'vip,net.addresses,net.mtu', '--timeout', '5s'];
      assertFindings(await lab.check(...VIA), [HELD_VIP, 'inconclusive net.mtu 192.0.2.1 black-hole']);
      assert.doesNotMatch(lab.host.shell('ip neigh'), /^192\.0\.2\.10\d? /m);
    },
  );
});

describe('net.mtu, by ping', () => {
  const pinged = (base) => () =>
    Object.assign(base(), { args: ['--only', 'net.mtu,config.names', '--timeout', '5s'] });
  const useBusyBox = (lab) => lab.host.shell('mount --bind "$(which busybox)" "$(which ping)"');

  for (const [{ name, base, net }, prepare] of [[V6], [{ ...V4, name: 'BusyBox' }, useBusyBox]]) {
    inLab(`${name}: finds a bridge port with MTU 1400`, pinged(base), async (lab) => {
      prepare?.(lab);
      lab.site.shell('ip link set lan mtu 1500; ip link set host mtu 1400');
      const outcome = await lab.check();
      assertFindings(outcome, blackHoles(net));
      // A veth lets four bytes more through, for a VLAN tag.
      assert.match(outcome.problems[0].message, /1500 bytes .* the gateway .* has 1404\./);
    });
  }

  inLab(
    'passes a healthy site, and leaves one that filters ICMP unverified',
    pinged(mirrored),
    async (lab) => {
      assert.match(said(await lab.check(), 'net.mtu', 'pass'), /the mirror 192\.0\.2\.40/);
      lab.filter(['icmp type echo-request drop']);
      const outcome = await lab.check();
      assertFindings(outcome, []);
      assert.match(said(outcome, 'net.mtu', 'skip'), /Pings do not come back/);
    },
  );

  inLab('passes a router that reports a smaller MTU', pinged(upi), async (lab) => {
    await lab.addMachine('far', { addresses: ['198.51.100.9'], nameservers: [] });
    lab.site.shell('echo 1 >/proc/sys/net/ipv4/ip_forward; ip route add 198.51.100.9 dev lan mtu lock 1400');
    for (const name of Object.keys(lab.description.records)) lab.description.records[name] = '198.51.100.9';
    await lab.restartNameservers();
    const outcome = await lab.check();
    assertFindings(outcome, []);
    assert.match(said(outcome, 'net.mtu', 'pass'), /198\.51\.100\.9/);
  });
});
