// Turns a description (see sites.js) into an installer host and a site, joined by a veth pair.
import { mkdtempSync, chmodSync } from 'node:fs';
import { isIP } from 'node:net';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { findingsIn, problemsIn } from '../../support/findings.js';
import { startBalancer } from '../daemons/balancer.js';
import { startNameserver, startStub } from '../daemons/dns.js';
import { startChrony } from '../daemons/chrony.js';
import { startRegistry } from '../daemons/registry.js';
import { startSquid } from '../daemons/squid.js';
import { startTinyproxy } from '../daemons/tinyproxy.js';
import { startVCenter } from '../daemons/vcenter.js';
import { startWeb } from '../daemons/web.js';
import { bundleOf } from './certificates.js';
import { Machine } from './machine.js';

export const COMMAND = [process.execPath, resolve('dist/cli.cjs')];
const GATEWAYS = ['192.0.2.1', '198.51.100.1', '2001:db8::1'];

function addAddresses(machine, device, addresses, more = []) {
  const lines = [...new Set(addresses)].map((address) =>
    isIP(address) === 6
      ? `address add ${address}/64 dev ${device} nodad`
      : `address add ${address}/24 dev ${device}`,
  );
  machine.shell('ip -batch -', [...lines, ...more, ''].join('\n'));
}

/** A description's `link: { delayMs, loss }` gives the host that delay and that share of loss, each way. */
async function layWire(machine, name, site, link) {
  if (!link) return site.shell(`ip link add ${name} type veth peer name eth0 netns ${machine.pid}`);
  const { delayMs = 0, loss = 0 } = link;
  await site.daemon([resolve('build/lab/link'), name, 'eth0', `${delayMs}ms`, String(loss)], /ready\n/);
  site.shell(`ip link set eth0 netns ${machine.pid}`);
}

/** The site does not forward, so what it has no address for is dropped, and nothing leaves. */
async function connect(machine, name, site, { addresses, link }) {
  await layWire(machine, name, site, link);
  site.shell(`ip link set ${name} master lan up`);
  const gateways = GATEWAYS.filter((gateway) =>
    addresses.some((address) => address.startsWith(gateway.slice(0, -1))),
  );
  machine.shell('echo 0 >/proc/sys/net/ipv6/conf/eth0/accept_dad; ip link set eth0 up');
  addAddresses(
    machine,
    'eth0',
    addresses,
    gateways.map((gateway) => `route add default via ${gateway}`),
  );
}

function resolverFile(nameservers, search = []) {
  return [
    ...nameservers.map((address) => `nameserver ${address}`),
    `search ${search.join(' ') || '.'}`,
    '',
  ].join('\n');
}

function giveSystemFiles(machine, { nameservers, search, hosts = {}, trusts = [], resolvedUpstream }) {
  const lines = Object.entries({ localhost: '127.0.0.1', ...hosts }).map(
    ([name, address]) => `${address} ${name}\n`,
  );
  machine.write('certs/ca-certificates.crt', bundleOf(...trusts));
  machine.shell(`
    mount --bind ${machine.write('hosts', lines.join(''))} /etc/hosts
    mount --bind ${machine.write('resolv.conf', resolverFile(nameservers, search))} /etc/resolv.conf
    mount --bind certs /etc/ssl/certs`);
  if (resolvedUpstream) {
    machine.shell(
      'mkdir -p /run/systemd/resolve; cat >/run/systemd/resolve/resolv.conf',
      resolverFile([resolvedUpstream]),
    );
  }
}

function siteAddresses({ nameservers, balancer, proxy, vcenter, registry, ntp, web, addresses }) {
  const servers = [...nameservers, proxy, vcenter, registry, ntp, ...web]
    .filter(Boolean)
    .map(({ address }) => address);
  return [...GATEWAYS, ...servers, ...(balancer?.addresses ?? []), ...addresses];
}

export class Lab {
  machines = [];

  constructor(description) {
    this.description = description;
    this.directory = mkdtempSync(join(process.env.LAB_DIRECTORY, 'site-'));
    chmodSync(this.directory, 0o755);
  }

  /** Another machine on the site's network. */
  async addMachine(name, system) {
    const machine = await Machine.start(join(this.directory, name));
    this.machines.push(machine);
    await connect(machine, name, this.site, system);
    giveSystemFiles(machine, system);
    return machine;
  }

  async start() {
    const { description } = this;
    const { host, balancer, proxy, vcenter, registry, ntp, web, firewall } = description;
    this.site = await Machine.start(join(this.directory, 'site'));
    this.machines.push(this.site);
    // A bridge without a MAC of its own changes it when a machine is added.
    this.site.shell(`
      echo 0 >/proc/sys/net/ipv4/ip_forward; echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
      ip link add lan address 02:00:5e:00:53:01 type bridge mcast_snooping 0; ip link set lan up`);
    addAddresses(this.site, 'lan', siteAddresses(description));
    this.host = await this.addMachine('host', { ...host, link: description.link });
    if (firewall.length > 0) this.filter(firewall);
    [this.nameservers, this.balancer, this.proxy, this.vcenter] = await Promise.all([
      this.#startNameservers(),
      balancer && startBalancer(this.site, balancer),
      proxy && (proxy.daemon === 'tinyproxy' ? startTinyproxy : startSquid)(this.site, proxy, description),
      vcenter && startVCenter(this.site, vcenter),
      registry && startRegistry(this.site, registry),
      ntp && startChrony(this.site, ntp),
      web.length > 0 && startWeb(this.site, web),
      host.stub && startStub(this.host, host.nameservers[0], host.stub),
    ]);
  }

  /** Adds nftables rules for what arrives at the site, or at another machine. */
  filter(rules, machine = this.site) {
    machine.shell(
      'nft -f -',
      `table inet lab { chain input { type filter hook input priority 0;\n${rules.join('\n')}\n}\n}`,
    );
  }

  #startNameservers() {
    const running = this.description.nameservers.filter(({ stopped }) => !stopped);
    return Promise.all(running.map((nameserver) => startNameserver(this.site, nameserver, this.description)));
  }

  async restartNameservers() {
    await Promise.all(this.nameservers.map((daemon) => daemon.stop()));
    this.nameservers = await this.#startNameservers();
  }

  /** Writes the install directory, which is where commands on the host run. */
  writeInputs() {
    const { config, settings, files } = this.description;
    this.host.write(
      'install-config.yaml',
      typeof config === 'string' ? config : stringify(config, { lineWidth: 0 }),
    );
    if (Object.keys(settings).length > 0) this.host.write('ocp-preflight.config.yaml', stringify(settings));
    for (const [name, content] of Object.entries(files)) this.host.write(name, content);
  }

  run(command, env) {
    this.writeInputs();
    return this.host.run(command, { env: { ...this.description.env, ...env } });
  }

  /** Runs the built command. `findings` has every result that is neither a pass nor a skip. */
  async check(...args) {
    const ran = await this.run([
      ...COMMAND,
      '--format',
      'json',
      '--timeout',
      '3s',
      ...this.description.args,
      ...args,
    ]);
    if (ran.stdout === '') return { ...ran, findings: [ran.stderr] };
    const report = JSON.parse(ran.stdout);
    return { ...ran, report, problems: problemsIn(report), findings: findingsIn(report) };
  }

  stop() {
    return Promise.all(this.machines.map((machine) => machine.stop()));
  }
}

export async function withLab(description, use) {
  const lab = new Lab(description);
  try {
    await lab.start();
    return await use(lab);
  } finally {
    await lab.stop();
  }
}
