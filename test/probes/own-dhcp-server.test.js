import assert from 'node:assert/strict';
import { parseDnsmasq } from '../../src/formats/dhcp/dnsmasq/parse.ts';
import { addressesOfServer } from '../../src/probes/dhcp/own-server.ts';

const FILE = 'dhcp-range=192.0.2.100,192.0.2.150,255.255.255.0\ndhcp-boot=pxelinux.0\n';

function offered({ path = '/etc/dnsmasq.conf', port = '0043', more = [], text = FILE }) {
  const host = {
    addresses: ['198.51.100.5/24', '192.0.2.5/24', ...more],
    systemFile: () => `  sl  local_address rem_address\n  12: 00000000:${port} 00000000:0000 07\n`,
  };
  const file = parseDnsmasq(text, path, () => undefined, addressesOfServer(host, path));
  const { nextServer, nameservers } = file.leaseFor({ mac: '00:00:5e:00:53:01', as: 'bios' }, '192.0.2.101');
  return [nextServer?.value, nameservers?.value[0]];
}

describe("dnsmasq's own address", () => {
  const cases = [
    ["is this host's, where it runs that file", {}, '192.0.2.5'],
    ['is listen-address first', { text: `${FILE}listen-address=192.0.2.9\n` }, '192.0.2.9'],
    ['is unknown for a copy of the file', { path: '/home/admin/dnsmasq.conf' }],
    ['is unknown where this host serves no DHCP', { port: '0044' }],
    ['is unknown with two addresses in the subnet', { more: ['192.0.2.6/24'] }],
  ];
  for (const [title, setup, address] of cases)
    it(title, () => assert.deepEqual(offered(setup), [address, address]));
});
