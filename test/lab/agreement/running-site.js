// Starts a site's machines and daemons from its files. A daemon that refuses its file stays down.
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startDhcpd, startDnsmasq } from '../daemons/dhcp.js';
import { blobHost, startRegistry, tokenRegistry } from '../daemons/registry.js';
import { startTftpd } from '../daemons/tftp.js';
import { startFileServer, startWeb } from '../daemons/web.js';
import { bundleOf } from '../support/certificates.js';
import { Machine } from '../support/machine.js';
import { PUBLIC_HOSTS, REGISTRY_AUTH, REGISTRY_LOGIN } from '../support/sites.js';
import { BASTION, GATEWAY, HELPER, INTERNET, MIRROR, PROXY } from './sites/plan.js';
import { DHCPD, DNSMASQ, HAPROXY, SQUID } from './sites/sites.js';

const SQUID_SETUP = `include ${SQUID}
cache_log /dev/null
access_log none
pid_filename none
pinger_enable off
max_filedescriptors 1024
visible_hostname proxy.example.com
`;

export class RunningSite {
  machines = [];
  /** Why each daemon that is down would not start. */
  refusals = [];

  constructor(site) {
    this.site = site;
    this.directory = mkdtempSync(join(process.env.LAB_DIRECTORY, 'site-'));
    chmodSync(this.directory, 0o755);
  }

  async #newMachine(name) {
    const machine = await Machine.start(join(this.directory, name));
    this.machines.push(machine);
    return machine;
  }

  /** A machine on the wire, with no address yet. Its port on the gateway's bridge has its name. */
  async plugIn(name, mac) {
    const machine = await this.#newMachine(name);
    this.gateway.shell(`
      ip link add ${name} type veth peer name eth0 ${mac ? `address ${mac}` : ''} netns ${machine.pid}
      ip link set ${name} master lan up`);
    machine.shell(`
      echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_ra; ip link set eth0 up
      mount --bind ${machine.write('resolv.conf', '')} /etc/resolv.conf`);
    return machine;
  }

  async #addServer(name, address) {
    const machine = await this.plugIn(name);
    const root = join(this.directory, 'root');
    machine.shell(`
      ip address add ${address}/24 dev eth0; ip route add default via ${GATEWAY}
      mount -t overlay overlay -o lowerdir=${root}/etc:/etc /etc; mount --bind ${root}/srv /srv`);
    return machine;
  }

  #writeFiles() {
    const { files, unreadable } = this.site;
    const system = {
      '/etc/resolv.conf': `nameserver ${HELPER}\n`,
      '/etc/hosts': '127.0.0.1 localhost\n',
      '/etc/ssl/certs/ca-certificates.crt': bundleOf('public', 'site'),
    };
    for (const [path, content] of Object.entries({ ...system, ...files }))
      this.gateway.write(`../root${path}`, content, { mode: path === unreadable ? 0o600 : 0o644 });
  }

  /** The gateway does not forward. It plays the internet itself, for those who may go there. */
  async #startGateway() {
    const gateway = (this.gateway = await this.#newMachine('gateway'));
    gateway.shell(`
      echo 0 >/proc/sys/net/ipv4/ip_forward
      echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
      ip link add lan address 02:00:5e:00:53:01 type bridge mcast_snooping 0; ip link set lan up
      ip address add ${GATEWAY}/24 dev lan; ip address add ${INTERNET}/32 dev lo
      ip address add 2001:db8::1/64 dev lan nodad`);
    if (!this.site.isConnected) this.#filter(gateway, `ip daddr ${INTERNET} ip saddr != ${PROXY} reject`);
    const records = PUBLIC_HOSTS.map((name) => `--host-record=${name},${INTERNET}`);
    const options = ['--no-daemon', '--conf-file=/dev/null', '--no-resolv', '--no-hosts', '--local=/#/'];
    const listen = [`--listen-address=${INTERNET}`, '--bind-interfaces'];
    // iPXE waits 15 seconds for a router advertisement. The machines ignore it.
    const advertise = ['--interface=lan', '--dhcp-range=2001:db8::,ra-only', '--leasefile-ro', '--port=0'];
    const host = { address: INTERNET, certificate: { issuer: 'public' } };
    await Promise.all([
      gateway.daemon(['dnsmasq', ...options, ...listen, ...records], /cleared cache/),
      gateway.daemon(['dnsmasq', ...options, ...advertise], /router advertisement/),
      startWeb(gateway, [
        { ...host, names: PUBLIC_HOSTS.slice(2), locations: blobHost() },
        { ...host, names: PUBLIC_HOSTS.slice(0, 2), locations: tokenRegistry(REGISTRY_AUTH) },
      ]),
    ]);
  }

  /** As with firewalld, a machine's own packets always pass. */
  #filter(machine, rule) {
    const chain = `chain input { type filter hook input priority 0; iif lo accept; ${rule}; }`;
    machine.shell('nft -f -', `table inet lab { ${chain}; }`);
  }

  #mayRefuse(starting) {
    return starting.catch(({ message }) => void this.refusals.push(message));
  }

  #startHelper() {
    const { helper } = this;
    const has = (path) => path in this.site.files;
    const hasNamed = has('/etc/bind/named.conf');
    return Promise.all([
      startFileServer(helper, '/srv/www', 8080),
      hasNamed && helper.daemon(['named', '-g', '-4', '-n', '1'], /running\n/),
      has(DHCPD) && this.#mayRefuse(startDhcpd(helper, DHCPD)),
      has(DHCPD) && startTftpd(helper, '/srv/tftp'),
      has(DNSMASQ) && this.#mayRefuse(startDnsmasq(helper, DNSMASQ, /started, version[^]*\n.*\n/)),
    ]);
  }

  /** The second file changes no route: it shows the servers' states, and has them all checked at once. */
  async restartHaproxy() {
    await this.haproxy?.stop();
    this.haproxySocket = join(this.helper.directory, 'haproxy.sock');
    const watch = `global\n  stats socket ${this.haproxySocket}\n  max-spread-checks 1\n`;
    const files = ['-f', HAPROXY, '-f', this.helper.write('watch.cfg', watch)];
    const starting = this.helper.daemon(['haproxy', '-W', '-db', ...files], /Loading success/);
    this.haproxy = await this.#mayRefuse(starting);
  }

  async #startProxy() {
    const proxy = (this.proxy = await this.#addServer('proxy', PROXY));
    const command = ['squid', '-N', '-d', '1', '-f', proxy.write('squid.conf', SQUID_SETUP)];
    await this.#mayRefuse(proxy.daemon(command, /Accepting .*connections/));
  }

  async #startMirror() {
    this.mirror = await this.#addServer('mirror', MIRROR);
    const registry = { address: MIRROR, name: 'mirror.example.com', port: 5000, login: REGISTRY_LOGIN };
    await startRegistry(this.mirror, { ...registry, without: [] });
  }

  async start() {
    const { files, hasBastion, hasMirror, shutPort } = this.site;
    await this.#startGateway();
    this.#writeFiles();
    this.helper = await this.#addServer('helper', HELPER);
    /** Where the admin runs the installer, and the product. */
    this.bastion = hasBastion ? await this.#addServer('bastion', BASTION) : this.helper;
    await Promise.all([
      this.#startHelper().then(() => this.restartHaproxy()),
      SQUID in files && this.#startProxy(),
      hasMirror && this.#startMirror(),
    ]);
    if (!shutPort) return;
    const { machine, source, port, action } = shutPort;
    this.#filter(this[machine], `ip saddr ${source} meta l4proto { tcp, udp } th dport ${port} ${action}`);
  }

  async stop() {
    await Promise.all(this.machines.map((machine) => machine.stop()));
    rmSync(this.directory, { recursive: true, force: true });
  }
}
