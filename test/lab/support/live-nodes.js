// Nodes that have booted live: namespaces with a real sshd, their own host name, and a /tmp of their own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { soundServer } from '../../support/hardware.js';
import { render } from '../../../src/report/render.ts';
import { Lab } from './lab.js';
import { assertFindings } from './scenario.js';
import { DOMAIN } from './sites.js';

const CORE_ID = 1999;

/** Three masters and the given number of workers, in the settings, in DNS and behind HAProxy. */
export function withLiveNodes(site, workers = 1) {
  site.config.compute[0].replicas = workers;
  site.settings.nodes = Array.from({ length: 3 + workers }, (_, index) => {
    const role = index < 3 ? 'master' : 'worker';
    const [name, address] = [`${role}${index < 3 ? index : index - 3}.${DOMAIN}`, `192.0.2.${101 + index}`];
    site.records[name] = address;
    site.pointers[address] = name;
    return { name, address, role, mac: `00:00:5e:00:53:${(0x41 + index).toString(16)}` };
  });
  const pool = (role) =>
    site.settings.nodes.filter((node) => node.role === role).map(({ address }) => address);
  const routers = pool(workers > 0 ? 'worker' : 'master');
  return withPools(site, { 6443: pool('master'), 22623: pool('master'), 443: routers, 80: routers });
}

/** `pools` has the members of each port. `lines` go into every listener. */
export function withPools(site, pools, ...lines) {
  const listeners = Object.entries(pools).map(([port, members]) =>
    [
      `listen port-${port}`,
      ...site.balancer.addresses.map((address) => `bind ${address}:${port}`),
      ...lines,
      ...members.map((member, index) => `server node${index} ${member}:${port} check inter 500ms`),
    ].join('\n  '),
  );
  const defaults = 'defaults\n  mode tcp\n  timeout connect 3s\n  timeout client 1m\n  timeout server 1m';
  site.balancer = { ...site.balancer, pools, config: [defaults, ...listeners, ''].join('\n') };
  return site;
}

/** Makes the keys, and gives the installer host an ssh_config that uses them. */
function giveKeys(lab) {
  const file = (name) => join(lab.directory, name);
  for (const name of ['host-key', 'user-key'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(name)]);
  writeFileSync(file('known_hosts'), '');
  const client = `IdentityFile ${file('user-key')}\nUserKnownHostsFile ${file('known_hosts')}\nForwardAgent yes\n`;
  lab.host.shell(`mount --bind ${lab.host.write('ssh_config', client)} /etc/ssh/ssh_config`);
  return { hostKey: readFileSync(file('host-key')), userKey: readFileSync(file('user-key.pub')) };
}

/** Puts a script in a program's place, on that node alone. */
export function replaceProgram(machine, name, script) {
  machine.shell(`cat >/usr/local/bin/${name}; chmod 755 /usr/local/bin/${name}`, `#!/bin/sh\n${script}\n`);
}

async function bootNode(lab, { name, address, mac }, keys, { system, sshdOptions = [] } = {}) {
  const machine = await lab.addMachine(name.split('.')[0], {
    addresses: [address],
    nameservers: ['192.0.2.53'],
    hosts: { [name]: address },
    ...system,
  });
  const sshdConfig = [
    'HostKey /run/host-key',
    'AuthorizedKeysFile /run/user-key.pub',
    'StrictModes no',
    'PidFile none',
  ];
  const files = {
    'host-key': keys.hostKey,
    'user-key.pub': keys.userKey,
    sshd_config: [...sshdOptions, ...sshdConfig, ''].join('\n'),
    passwd: `${readFileSync('/etc/passwd', 'utf8')}core:*:${CORE_ID}:${CORE_ID}::/run:/bin/bash\n`,
  };
  for (const [file, content] of Object.entries(files)) machine.write(file, content);
  machine.shell(`
    ip link set eth0 address ${mac}; mount -t sysfs none /sys
    mkdir /run/sshd; cp ${Object.keys(files).join(' ')} /run; chmod 600 /run/host-key
    mount --bind /run/passwd /etc/passwd
    mount -t tmpfs -o mode=755 none /usr/local/bin; mount -t tmpfs -o mode=755 none /etc/sudoers.d
    echo 'core ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/core`);
  // A health check may have taught the site the MAC that the node had at first.
  lab.site.shell(`ip neigh flush to ${address}`);
  for (const program of ['lscpu', 'lsblk', 'lsmem'])
    replaceProgram(machine, program, `cat <<'EOF'\n${soundServer()[program]}\nEOF`);
  const start = `hostname ${name}; mount -t tmpfs none /tmp; exec /usr/sbin/sshd -D -e -f /run/sshd_config`;
  const sshd = await machine.daemon(['unshare', '-um', 'sh', '-ec', start], /listening on/);
  return Object.assign(machine, { sshd });
}

/**
 * Starts the site and boots the nodes in its settings, as `lab.nodes.master0` and so on. `changes` has, by that name,
 * `{ system, sshdOptions }` for a node, or `'off'`.
 */
export async function startLiveLab(site, changes = {}) {
  const lab = new Lab(site);
  try {
    await lab.start();
    const keys = giveKeys(lab);
    lab.nodes = {};
    for (const node of site.settings.nodes) {
      const [name] = node.name.split('.');
      if (changes[name] !== 'off') lab.nodes[name] = await bootNode(lab, node, keys, changes[name]);
    }
    return lab;
  } catch (error) {
    await lab.stop();
    throw error;
  }
}

export async function withLiveLab(site, changes, use) {
  const lab = await startLiveLab(site, changes);
  try {
    return await use(lab);
  } finally {
    await lab.stop();
  }
}

/** One finding: a result for each of these nodes that saw it, which the text shows once, with their names. */
export function assertSeenFrom(outcome, finding, nodes) {
  const names = nodes.map((name) => `${name}.${DOMAIN}`);
  assertFindings(
    outcome,
    names.map(() => finding),
  );
  const seen = outcome.problems.filter(({ status }) => status !== 'blocked');
  assert.deepEqual(
    seen.map(({ node }) => node),
    names,
  );
  const text = render(outcome.report, 'text', { colour: false, verbose: false });
  const [, shown, ...others] = text.split(/^(?:FAIL|WARN|INCONCLUSIVE) \w+\.\S+ .*\n/m);
  assert.deepEqual(others, []);
  for (const name of names) assert.ok(shown.split('\n')[0].includes(name), text);
}
