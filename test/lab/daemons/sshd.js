import { readFileSync } from 'node:fs';

/** A node-side host with a real sshd, which the installer host knows as `helper`. */
export async function addHelper(lab, { name = 'helper', options = [], knownKey = true, ...system } = {}) {
  const helper = await lab.addMachine(name, {
    addresses: ['192.0.2.99'],
    nameservers: ['192.0.2.53'],
    ...system,
  });
  helper.shell(
    'mkdir /run/sshd; for key in host user other; do ssh-keygen -q -t ed25519 -N "" -f $key; done',
  );
  const file = (name) => `${helper.directory}/${name}`;
  const config = [
    `HostKey ${file('host')}`,
    `AuthorizedKeysFile ${file('user.pub')}`,
    'StrictModes no',
    'PidFile none',
    'LogLevel VERBOSE',
    'SetEnv HOME=/run',
    ...options,
  ];
  const sshd = await helper.daemon(
    ['/usr/sbin/sshd', '-D', '-e', '-f', helper.write('sshd_config', `${config.join('\n')}\n`)],
    /listening on/,
  );
  const knownHosts = lab.host.write(
    'known_hosts',
    `192.0.2.99 ${readFileSync(file(knownKey ? 'host.pub' : 'other.pub'), 'utf8')}`,
  );
  const client = `Host helper\n HostName 192.0.2.99\n IdentityFile ${file('user')}\n UserKnownHostsFile ${knownHosts}\n`;
  lab.host.shell(`mount --bind ${lab.host.write('ssh_config', client)} /etc/ssh/ssh_config`);
  return Object.assign(helper, { sshd });
}
