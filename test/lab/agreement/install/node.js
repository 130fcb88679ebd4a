// One node's steps, each with the real client, from the node's own namespace.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPONENT_REPOSITORY } from '../../../support/release.js';
import { RELEASE, SAMPLE } from '../../daemons/registry.js';
import { registriesConf } from '../../support/registries-conf.js';
import { Stop } from './stop.js';

const IGNITION = '/usr/lib/dracut/modules.d/30ignition/ignition';
/** As NetworkManager does, it takes a router that is off the subnet to be on the link. */
const ON_LEASE = `#!/bin/sh
[ "$1" = bound ] || exit 0
ip address add $ip/$mask dev eth0
[ -z "$mtu" ] || ip link set eth0 mtu $mtu
for each in $router; do ip route add $each dev eth0; ip route add default via $each; done
{ echo "search \${search:-$domain}"; for each in $dns; do echo "nameserver $each"; done; } >/etc/resolv.conf
echo "$ip $hostname"
`;

/** Runs a client, again if it fails, as a node does. */
export async function retried(machine, command, { env, tries = 4 } = {}) {
  const ran = await machine.run(command, { env });
  return ran.exitCode === 0 || tries === 1 ? ran : retried(machine, command, { env, tries: tries - 1 });
}

export const CURL = ['curl', '--silent', '--show-error', '--fail', '--location', '--max-time', '6'];

export class Node {
  constructor(described, machine, config) {
    Object.assign(this, described, { machine, config });
  }

  async #run(step, command, options) {
    const { exitCode, stdout, stderr } = await retried(this.machine, command, options);
    if (exitCode !== 0) throw this.stop(step, stderr || stdout);
    return stdout;
  }

  stop(step, why, seenOnlyByNode) {
    return new Stop(`${this.host}'s ${step}`, why, {
      seenOnlyByNode,
      firmware: this.hasBootedVm && this.firmware,
    });
  }

  async takeLease() {
    const script = this.machine.write('on-lease', ON_LEASE, { mode: 0o755 });
    const udhcpc = 'busybox udhcpc -fqnC -T 2 -t 3 -O search -O mtu -i eth0 -s'.split(' ');
    const lease = await this.#run('lease', [...udhcpc, script], { tries: 1 });
    [this.address, this.hostName] = lease.trim().split(' ');
  }

  /** The lease's name, or else the address's PTR record. */
  async findName() {
    this.hostName ??= (await this.machine.run(['getent', 'hosts', this.address])).stdout.split(/\s+/)[1];
    if (!this.hostName) throw this.stop('kubelet', 'the node is named localhost');
    const { stdout } = await this.machine.run(['ip', 'route', 'show', 'default']);
    if (!stdout) throw this.stop('OVN', 'the node has no default route');
  }

  async download(step, url) {
    if (!url) throw this.stop(step, 'no kernel argument names it');
    if (!/^(https?|tftp):\/\//.test(url)) throw this.stop(step, `${url} is not a URL that it takes`);
    await this.#run(step, [...CURL, '--output', step, url], { tries: 2 });
    return readFileSync(join(this.machine.directory, step));
  }

  /** Gives the whole config, with all that it merges. */
  async ignite(url) {
    await this.download('config.ign', url);
    const fetch = '-platform file -stage fetch -log-to-stdout -fetch-timeout 12s -root /run'.split(' ');
    const command = ['timeout', '12', IGNITION, ...fetch, '-config-cache', 'whole.ign'];
    await this.#run('Ignition', command, { env: { IGNITION_CONFIG_FILE: 'config.ign' }, tries: 1 });
    return JSON.parse(readFileSync(join(this.machine.directory, 'whole.ign'), 'utf8'));
  }

  async pullRelease() {
    const { env, trust, mirrors, pullSecret } = this.config;
    const { machine } = this;
    const trusted = { SSL_CERT_FILE: machine.write('trust/bundle.pem', trust), SSL_CERT_DIR: 'trust' };
    const copy = [
      ...['skopeo', '--command-timeout', '8s', '--override-arch', 'amd64', '--insecure-policy'],
      ...['--registries-conf', machine.write('registries.conf', registriesConf(mirrors))],
      ...['copy', '--authfile', machine.write('pull-secret.json', pullSecret)],
    ];
    for (const image of [RELEASE, `${COMPONENT_REPOSITORY}@${SAMPLE.manifest.digest}`])
      await this.#run('pull', [...copy, `docker://${image}`, 'dir:image'], {
        env: { ...env, ...trusted },
        tries: 2,
      });
  }
}
