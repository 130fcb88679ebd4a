// A UPI site that boots by PXELINUX, GRUB or iPXE, and changes to its files.
import assert from 'node:assert/strict';
import { resultsOf } from './cases.js';
import { ADDRESS, upi } from './sites.js';

export const SERVER = '192.0.2.77';
export const TFTP = `tftp://${SERVER}`;
export const WEB = `http://${SERVER}:8080`;
export const HOSTS = [0, 1, 2].map((index) => `master${index}.ocp.example.com`);
export const [FIRST, SECOND, THIRD] = HOSTS;
export const mac = (index, separator = '-') => `00-00-5e-00-53-a${index}`.replaceAll('-', separator);
export const OWN_MENU = `pxelinux.cfg/01-${mac(1)}`;
export const OWN_GRUB_MENU = `grub2/grub.cfg-01-${mac(1)}`;
export const DENIED = { error: [0, 'Permission denied'] };

export const argsFor = (role) =>
  `ip=dhcp coreos.inst.install_dev=vda coreos.live.rootfs_url=${WEB}/rootfs.img coreos.inst.ignition_url=${WEB}/${role}.ign`;
export const label = (role, kernel = 'rhcos/kernel') =>
  `label ${role}\nkernel ${kernel}\nappend initrd=rhcos/initramfs.img ${argsFor(role)}\n`;
export const grubMenu = (role) =>
  `menuentry 'Install' {\nlinuxefi rhcos/kernel ${argsFor(role)}\ninitrdefi rhcos/initramfs.img\n}\n`;

function dhcpd(boot) {
  const hosts = HOSTS.map(
    (name, index) =>
      `host ${name} { hardware ethernet ${mac(index, ':')}; fixed-address 192.0.2.${101 + index}; }`,
  );
  return `option architecture-type code 93 = unsigned integer 16;
option routers 192.0.2.1; option domain-name-servers ${ADDRESS.nameserver};
subnet 192.0.2.0 netmask 255.255.255.0 { ${boot} }
${hosts.join('\n')}\n`;
}

/** One set of files, `served`, is on both TFTP and HTTP. The other boot checks have tests of their own. */
export function siteWith(boot) {
  const scenario = upi();
  const served = {
    'pxelinux.0': `${'\0'.repeat(5000)}PXELINUX 6.04`,
    'ldlinux.c32': '\x7fELF',
    'menu.c32': '\x7fELF',
    'libutil.c32': '\x7fELF',
    'grub2/shimx64.efi': 'MZ',
    'grub2/grubx64.efi': 'MZ',
    'undionly.kpxe': 'x',
    'boot.ipxe': '#!ipxe\nchain ipxe/${mac:hexhyp}\n',
    'rhcos/kernel': Buffer.alloc(50_000),
    'rhcos/initramfs.img': Buffer.alloc(50_000),
  };
  HOSTS.forEach((_, index) => {
    served[`pxelinux.cfg/01-${mac(index)}`] = `default master\n${label('master')}`;
    served[`grub2/grub.cfg-01-${mac(index)}`] = grubMenu('master');
    served[`ipxe/${mac(index)}`] =
      `#!ipxe\nkernel /rhcos/kernel ${argsFor('master')}\ninitrd ../rhcos/initramfs.img\nboot\n`;
  });
  const handler = ({ url }, response) =>
    response.writeHead(served[url.slice(1)] ? 200 : 404).end(served[url.slice(1)]);
  scenario.servers[SERVER] = { 8080: { type: 'web', handler } };
  scenario.site.tftp = { [SERVER]: { files: served } };
  scenario.files['dhcpd.conf'] = dhcpd(boot);
  scenario.settings.siteFiles = { dhcpd: 'dhcpd.conf' };
  scenario.args.push('--only', 'boot.pxe,config.fields');
  return Object.assign(scenario, { served });
}

export const NEXT = `next-server ${SERVER};`;
export const bios = () => siteWith(`${NEXT} filename "pxelinux.0";`);
export const uefi = () => siteWith(`${NEXT} filename "grub2/shimx64.efi";`);
export const both = () =>
  siteWith(
    `${NEXT} if option architecture-type = 00:07 { filename "grub2/shimx64.efi"; } else { filename "pxelinux.0"; }`,
  );
export const ipxe = () =>
  siteWith(
    `${NEXT} if option user-class = "iPXE" { filename "${WEB}/boot.ipxe"; } else { filename "undionly.kpxe"; }`,
  );

export const removes =
  (pattern) =>
  ({ served }) =>
    Object.keys(served)
      .filter((path) => path.match(pattern))
      .forEach((path) => delete served[path]);
export const serves =
  (files) =>
  ({ served }) =>
    Object.assign(served, files);
export const edits =
  (path, from, to) =>
  ({ served }) =>
    (served[path] = served[path].replace(from, to));
export const all =
  (...changes) =>
  (scenario) =>
    changes.forEach((change) => change(scenario));
export const staticIp = (address, nameserver = ADDRESS.nameserver, name = 'master1') =>
  edits(OWN_MENU, 'ip=dhcp', `ip=${address}::192.0.2.1:24:${name}:eno1:none nameserver=${nameserver}`);
export const PASSES = HOSTS.map((name) => `pass ${name}`);
export const shows = (...results) => ({
  finds: [],
  also: (outcome) => assert.deepEqual(resultsOf(outcome, 'boot.pxe').sort(), results.sort()),
});
