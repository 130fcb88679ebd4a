/** It looks names up in /etc/hosts, and takes only letters and digits in a password. */
export async function startTinyproxy(machine, { address, port, login, knows }) {
  const hosts = Object.entries(knows).map(([name, known]) => `${known} ${name}\n`);
  machine.shell(`mount --bind ${machine.write('tinyproxy.hosts', hosts.join(''))} /etc/hosts`);
  const config = `Listen ${address}\nPort ${port}\nLogLevel Info\nBasicAuth ${login.user} ${login.password}\n`;
  return machine.daemon(
    ['tinyproxy', '-d', '-c', machine.write('tinyproxy.conf', config)],
    /Accepting connections/,
  );
}
