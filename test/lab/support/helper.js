// Runs the helper node of helper-site.js. The daemons and --site-file are given the very same files.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runHaproxy } from '../daemons/balancer.js';
import { LEASES, startDhcpd, startDnsmasq } from '../daemons/dhcp.js';
import { startNameserver } from '../daemons/dns.js';
import { startTftpd } from '../daemons/tftp.js';
import { startFileServer } from '../daemons/web.js';
import { DHCP_FILES, HAPROXY_CFG, HELPER, helperSite } from './helper-site.js';
import { Lab } from './lab.js';

const SITE_FILES = { haproxy: HAPROXY_CFG, ...DHCP_FILES };
const MOUNTED = ['/etc/haproxy', '/etc/dhcp', '/srv'];

/** Each runs while its file exists. dnsmasq has a TFTP server of its own. */
const DAEMONS = {
  haproxy: { file: HAPROXY_CFG, start: runHaproxy },
  dhcpd: { file: DHCP_FILES.dhcpd, start: startDhcpd },
  tftpd: { file: DHCP_FILES.dhcpd, start: (machine) => startTftpd(machine, '/srv/tftp') },
  dnsmasq: { file: DHCP_FILES.dnsmasq, start: startDnsmasq },
};

/** A file that only root can read, as `cp` leaves the installer's. */
export const forRootOnly = (content) => ({ content, mode: 0o600 });

/** Commands run on the helper, or after `runOn('neighbour')` on another host of its segment. */
export class HelperLab extends Lab {
  daemons = {};
  #files = {};

  constructor(site = helperSite()) {
    super(site);
  }

  async start() {
    await super.start();
    this.neighbour = this.host;
    this.helper = await this.addMachine('helper', { ...this.description.host, addresses: [HELPER] });
    const root = join(this.helper.directory, 'root');
    for (const machine of [this.helper, this.neighbour])
      machine.shell(
        MOUNTED.map((path) => `mkdir -p ${root}${path}; mount --bind ${root}${path} ${path}`).join('\n'),
      );
    this.runOn('helper');
    await Promise.all([
      startNameserver(this.helper, { address: HELPER }, this.description),
      startFileServer(this.helper, '/srv/www', 8080),
    ]);
  }

  runOn(machine) {
    this.host = this[machine];
  }

  /** Makes these the helper's only files, and restarts each daemon whose own has changed. */
  async serve(files) {
    const before = this.#files;
    this.#files = { ...files };
    for (const path of Object.keys(before))
      if (files[path] !== before[path]) rmSync(join(this.helper.directory, 'root', path));
    for (const [path, file] of Object.entries(files))
      if (file !== before[path]) this.helper.write(`root${path}`, file.content ?? file, { mode: file.mode });

    const changed = Object.entries(DAEMONS).filter(([, { file }]) => files[file] !== before[file]);
    for (const [name] of changed) {
      await this.daemons[name]?.stop();
      delete this.daemons[name];
    }
    for (const [name, { file, start }] of changed)
      if (files[file]) this.daemons[name] = await start(this.helper, file);

    this.description.args = Object.entries(SITE_FILES).flatMap(([kind, path]) =>
      files[path] ? ['--site-file', `${kind}=${path}`] : [],
    );
  }

  get dhcpLog() {
    return (this.daemons.dhcpd ?? this.daemons.dnsmasq).log;
  }

  get leases() {
    return this.helper.shell(`cat ${LEASES}`);
  }
}
