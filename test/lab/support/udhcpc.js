// A DHCP server and a machine on one wire, where busybox udhcpc asks as each kind of client.
import { mkdtempSync, chmodSync } from 'node:fs';
import { join } from 'node:path';
import { startDhcpd, startDnsmasq } from '../daemons/dhcp.js';
import { Machine } from './machine.js';

const BIOS = ['-V', 'PXEClient:Arch:00000:UNDI:002001', '-x', '93:0000'];
const UEFI = ['-V', 'PXEClient:Arch:00007:UNDI:003016', '-x', '93:0007'];
const IPXE = ['-x', '77:69505845', '-x', '175:130101'];
export const ASKERS = [
  ['bios', BIOS],
  ['uefi', UEFI],
  ['ipxe', [...BIOS, ...IPXE]],
  ['ipxe', [...UEFI, ...IPXE]],
  ['system', ['-V', '']],
];

function leaseIn(output) {
  const got = Object.fromEntries(output.split('\n').map((line) => line.split(/=(.*)/)));
  return {
    address: got.ip,
    prefix: Number(got.mask),
    hostName: got.hostname,
    routers: got.router?.split(' '),
    nameservers: got.dns?.split(' '),
    searchDomains: (got.search ?? got.domain)?.split(' '),
    ntpServers: got.ntpsrv?.split(' '),
    nextServer: got.siaddr,
    bootFile: got.bootfile ?? got.boot_file,
    menuFile: got.pxeconffile,
    pathPrefix: got.pxepathprefix,
  };
}

/** `use` gets `ask(mac, flags, tries)`, which gives the lease, or undefined after that many seconds of silence. */
export async function withDhcpServer({ kind, text, files = {}, address = '192.0.2.2/24' }, macs, use) {
  const directory = mkdtempSync(join(process.env.LAB_DIRECTORY, 'leases-'));
  chmodSync(directory, 0o755);
  const [server, client] = await Promise.all(
    ['server', 'client'].map((name) => Machine.start(join(directory, name))),
  );
  try {
    for (const [path, content] of Object.entries({ '/etc/hosts': '', ...files })) server.write(path, content);
    server.shell(`
      ln -s $PWD/run/site /run/site; mount --bind etc/hosts /etc/hosts; mount --bind /dev/null /etc/resolv.conf
      ip link add eth0 type veth peer name eth0 netns ${client.pid}
      ip address add ${address} dev eth0; ip link set eth0 up`);
    const links = macs.map(
      (mac, index) => `link add node${index} link eth0 address ${mac} up type macvlan\n`,
    );
    client.shell('ip -batch -', `link set eth0 up\n${links.join('')}`);
    const script = client.write('print', '#!/bin/sh\n[ "$1" != bound ] || env\n', { mode: 0o755 });
    await { dhcpd: startDhcpd, dnsmasq: startDnsmasq }[kind](server, server.write('main.conf', text));
    return await use(async (mac, flags, tries) => {
      const common = `busybox udhcpc -fqnBC -T 1 -t ${tries} -O search -O bootfile -i node${macs.indexOf(mac)}`;
      const { exitCode, stdout, stderr } = await client.run([...common.split(' '), '-s', script, ...flags]);
      if (exitCode !== 0 && !stderr.includes('no lease')) throw new Error(stderr);
      return exitCode === 0 ? leaseIn(stdout) : undefined;
    });
  } finally {
    await Promise.all([server.stop(), client.stop()]);
  }
}
