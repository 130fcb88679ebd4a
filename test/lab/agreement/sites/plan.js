// The names and addresses that the four sites share.
export const DOMAIN = 'ocp.example.com';
export const GATEWAY = '192.0.2.1';
export const HELPER = '192.0.2.77';
export const BASTION = '192.0.2.12';
export const PROXY = '192.0.2.18';
export const MIRROR = '192.0.2.40';
/** Beyond the gateway: a recursive DNS server, and every public host. */
export const INTERNET = '203.0.113.10';
export const DISK = '/dev/vda';

/** `firmware` is that of each node in turn. A compact cluster lists four. */
export function nodesWith(...firmware) {
  const hosts = ['bootstrap', 'master0', 'master1', 'master2', 'worker0', 'worker1'];
  return firmware.map((each, index) => ({
    host: hosts[index],
    name: `${hosts[index]}.${DOMAIN}`,
    role: hosts[index].replace(/\d/, ''),
    address: `192.0.2.${[96, 97, 98, 102, 103, 104][index]}`,
    mac: `52:54:00:6b:1c:${[20, 31, 42, 53, 64, 75][index]}`,
    firmware: each,
  }));
}

export const lines = (items, line) => items.map(line).join('\n');
