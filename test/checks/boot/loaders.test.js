import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import {
  all,
  bios,
  edits,
  HOSTS,
  ipxe,
  label,
  mac,
  NEXT,
  OWN_GRUB_MENU,
  OWN_MENU,
  PASSES,
  removes,
  SECOND,
  SERVER,
  serves,
  shows,
  siteWith,
  TFTP,
  uefi,
  WEB,
} from '../../support/pxe-sites.js';
import { ADDRESS } from '../../support/sites.js';

const OWN_SCRIPT = `ipxe/${mac(1)}`;
const SITES = {
  PXELINUX: [bios, OWN_MENU, TFTP],
  GRUB: [uefi, OWN_GRUB_MENU, TFTP],
  iPXE: [ipxe, OWN_SCRIPT, WEB],
};
const BOOTS = shows(...PASSES);
const UNVERIFIED = shows(PASSES[0], PASSES[2], 'skip pxe');
const LEFT_OUT = { finds: [`inconclusive boot.pxe ${SECOND} no-menu`] };
const finds = (finding, says) => ({ finds: [finding.replace(' ', ' boot.pxe ')], says });
const lacks = (name, status = 'fail') => finds(`${status} ${name} bad-arguments`);
const LIVE = 'ignition.firstboot ignition.platform.id=metal';
const INSTALL = /coreos.inst.install_dev=vda (\S+) coreos.inst.ignition_url/;
const OTHER_SYSTEM = `menuentry Debian {\nlinux ${WEB}/linux\ninitrd ${WEB}/initrd.gz\n}\n`;
const ip = (fields) => `ip=${fields} nameserver=${ADDRESS.nameserver}`;

/** Each row is a change to master1's menu: its name, what is replaced, by what, and the result. A pattern is what bad-menu says. */
const EDITS = {
  PXELINUX: [
    ['a misspelt DEFAULT label', 'default master', 'default mastr', /DEFAULT names mastr/],
    ['the same at a prompt', 'default master', 'prompt 1\ndefault mastr', /no such LABEL/],
    ['the same with an ONTIMEOUT', 'default master', 'default mastr\ntimeout 9\nontimeout master', BOOTS],
    ['no DEFAULT', 'default master', '', /no DEFAULT or UI/],
    ['no DEFAULT, and labels to type', 'default master', label('worker'), BOOTS],
    ['a prompt that waits for Enter', /^/, 'prompt 1\nserial 0 115200\n', BOOTS],
    ['an ONTIMEOUT that is never used', /^/, 'timeout 10\nontimeout local\n', BOOTS],
    [
      'a quick menu that times out to nothing',
      /^/,
      'ui menu.c32\ntimeout 9\nontimeout 1\n',
      /ONTIMEOUT names 1/,
    ],
    ['a repeated LABEL', 'label master', '$&\n$&', /not the one for CoreOS at line 5/],
    [
      'the local disk as the default',
      'default master',
      'default disk\nlabel disk\nlocalboot 0',
      /no time to choose/,
    ],
    ['the same in a menu', 'default master', 'ui menu.c32\ntimeout 100\nlabel disk\nlocalboot 0', BOOTS],
    ['LOCALBOOT after KERNEL', /$/, 'localboot 0\n', LEFT_OUT],
    ['LOCALBOOT before KERNEL', 'kernel', 'localboot 0\nkernel', BOOTS],
    ['a wrapped APPEND', ' coreos.live', ' \\\n coreos.live', /skips the line with coreos.live.rootfs_url=/],
    ['a misspelt APPEND', 'append', 'apend', /skips the line with initrd=/],
    ['an old APPEND in a comment', /$/, '#append initrd=old\n', BOOTS],
    ['IPAPPEND 3', /$/, 'ipappend 3\n', /no DNS server/],
    ['IPAPPEND 2', /$/, 'ipappend 2\n', BOOTS],
    ['a missing menu module', /^/, 'ui vesamenu.c32\n', finds(`fail ${TFTP}/vesamenu.c32 no-loader`)],
    [
      'the same with an ONTIMEOUT',
      /^/,
      'ui vesamenu.c32\ntimeout 9\nontimeout master\n',
      finds(`warn ${TFTP}/vesamenu.c32 no-loader`),
    ],
    ['no install_dev', 'install_dev', 'instal_dev', lacks('coreos.inst.install_dev')],
    ['no disk', '=vda', '=/dve/vda', lacks('coreos.inst.install_dev')],
    ['an unusual disk', '=vda', '=/dev/vad', lacks('coreos.inst.install_dev', 'inconclusive')],
    ['a disk by its path', '=vda', '=/dev/disk/by-path/pci-0000:01:00.0-nvme-1', BOOTS],
    ['no ignition_url', 'ignition_url', 'ignition-url', lacks('coreos.inst.ignition_url')],
    ['a live config', INSTALL, `${LIVE} $1 ignition.config.url`, BOOTS],
    ['a live config that is not read', INSTALL, '$1 ignition.config.url', lacks('ignition.firstboot')],
    [
      'a live config with no platform',
      INSTALL,
      'ignition.firstboot $1 ignition.config.url',
      lacks('ignition.platform.id'),
    ],
    ['a config in the initramfs', /coreos.inst.install_dev=vda (\S+) .*/, `${LIVE} $1`, BOOTS],
    [
      'image_url with no rootfs',
      'live.rootfs_url',
      'inst.image_url',
      finds('fail coreos.live.rootfs_url no-rootfs'),
    ],
    ['ip= with a colon too few', 'ip=dhcp', ip('192.0.2.102:192.0.2.1:24:master1:eno1:none'), lacks(SECOND)],
    [
      'ip= with a colon too many',
      'ip=dhcp',
      ip('192.0.2.102::192.0.2.1:24::master1:eno1:none'),
      lacks(SECOND),
    ],
    [
      'a gateway off the subnet',
      'ip=dhcp',
      ip('192.0.2.102::192.2.0.1:255.255.255.0:master1:eno1:none'),
      lacks(SECOND),
    ],
    [
      'a gateway beside a /32',
      'ip=dhcp',
      ip('192.0.2.102::198.51.100.1:255.255.255.255:master1:eno1:none'),
      BOOTS,
    ],
    ['a spare colon before the method', 'ip=dhcp', ip('192.0.2.102::192.0.2.1:24:master1:eno1::none'), BOOTS],
    ['ip= with a prefix', 'ip=dhcp', ip('192.0.2.102/24::192.0.2.1::master1:eno1:none'), BOOTS],
    [
      "the same with another node's address",
      'ip=dhcp',
      ip('192.0.2.103/24::192.0.2.1::master1:eno1:none'),
      finds(`fail ${SECOND} wrong-address`),
    ],
  ],
  GRUB: [
    ['no closing brace', '}', '', /a \{ that is not closed/],
    ['a second closing brace', '}', '}\n}', BOOTS],
    ['a brace on its own line', ' {', '\n{', /on a line of its own/],
    ['an open quote', "Install'", 'Install', /quote that is not closed/],
    ['an apostrophe in a comment', /^/, "set timeout=5 # don't wait\n", BOOTS],
    [
      'a variable of a submenu',
      /([^]*)rhcos(.kernel[^]*)/,
      'submenu a {\nset dir=rhcos\n$1${dir}$2}',
      UNVERIFIED,
    ],
    ['a variable of a loop', /([^]*)master([^]*)/, 'for role in master; do\n$1${role}$2done', UNVERIFIED],
    ['an unquoted &', 'master.ign', 'master.ign?a&b', /an unquoted &/],
    ['a quoted &', /\S+master.ign/, "'$&?a&b'", BOOTS],
    ['no menuentry line', /.*/, '', /in no menuentry/],
    ['a misspelt menuentry', 'menuentry', 'menuentyr', /in no menuentry/],
    ['no menu, and a boot line', /.*([^]*)\}/, '$1boot', BOOTS],
    ['a misspelt linux', 'linuxefi', 'linxuefi', /no linux line/],
    ['a misspelt initrd', 'initrdefi', 'intirdefi', finds('fail initrd no-initramfs')],
    ['initrd before linux', /(linuxefi.*)\n(.*)/, '$2\n$1', finds('fail initrd no-initramfs')],
    ['a URL as the kernel', 'rhcos/kernel', `${WEB}/$&`, /\(http,SERVER:PORT\)/],
    [
      'a variable that nothing sets',
      'rhcos/kernel',
      '$images/kernel',
      finds(`fail ${TFTP}/kernel no-kernel`),
    ],
    ['a local disk as the root', /^/, 'set root=(hd0,1)\n', /own disk/],
    [
      'a repeated linux line',
      /linuxefi.*/,
      '$&\n$&',
      finds(`inconclusive ${TFTP}/${OWN_GRUB_MENU} bad-menu`),
    ],
    ['a default past the last entry', /^/, 'set default=1\nset timeout=1\ninsmod gzio\n', BOOTS],
    ['a command that is not understood', /^/, 'exit\n', UNVERIFIED],
  ],
  iPXE: [
    ['no first line', '#!ipxe\n', '', /does not start with #!ipxe/],
    ['a byte order mark', /^/, '\uFEFF', /byte order mark/],
    ['a misspelt command', 'initrd', 'intird', /no command intird/],
    ['the same where it may fail', 'boot', 'slep 1 ||\nboot', BOOTS],
    ['no kernel line', 'kernel /', '#$&', /boot has no kernel/],
    ['no boot line', 'boot', '', /has no boot line/],
    ['imgfree before boot', 'boot', 'imgfree\nboot', /boot has no kernel/],
    ['imgfree first', 'kernel', 'imgfree\ndhcp\nsleep 1\nkernel', BOOTS],
    ['commands joined by ;', 'kernel /rhcos', 'dhcp ; set dir /rhcos\nkernel ${dir}', BOOTS],
    ['a command after a label', 'kernel', ':install kernel', BOOTS],
    ['a setting of the machine', '/rhcos/kernel', '/${hwaddr:hexhyp}/kernel', UNVERIFIED],
    ['a missing label', 'kernel', 'goto install\nkernel', /goto names a label/],
    ['an exit', 'kernel', 'exit\nkernel', /exit ends the script/],
    ['a script for the local disk', /kernel[^]*/, 'exit', LEFT_OUT],
    ['a setting that nothing sets', '/rhcos/kernel', '${base}/kernel', finds(`fail ${WEB}/kernel no-kernel`)],
    ['a misspelt type', '/rhcos/kernel', '/${mac:hexhpy}kernel', finds(`fail ${WEB}/kernel no-kernel`)],
    ['a named kernel', /kernel([^]*)boot/, 'kernel --name k$1boot k', BOOTS],
    ['a fetched kernel', /kernel (\S+)(.*)([^]*)boot/, 'imgfetch -n k $1$3imgargs k$2\nboot k', BOOTS],
    ['a command that is not understood', 'boot', 'imgtrust\nboot', UNVERIFIED],
  ],
};

const withDnsmasq =
  (...lines) =>
  () => {
    const scenario = uefi();
    scenario.settings.siteFiles = { dnsmasq: 'dnsmasq.conf' };
    scenario.files['dnsmasq.conf'] = [
      'dhcp-range=192.0.2.0,static,255.255.255.0',
      `dhcp-option=option:dns-server,${ADDRESS.nameserver}`,
      `dhcp-boot=grub2/shimx64.efi,,${SERVER}`,
      ...HOSTS.map((_, index) => `dhcp-host=${mac(index, ':')},192.0.2.${101 + index}`),
      ...lines,
    ].join('\n');
    return scenario;
  };
const byArchitecture = (number, first, second) => () =>
  siteWith(
    `${NEXT} if option architecture-type = 00:0${number} { filename "${first}"; } else { filename "${second}"; }`,
  );
const moves = (from, to) => (scenario) =>
  all(serves({ [to]: scenario.served[from] }), removes(`^${from}$`))(scenario);
const uefiIpxe = () =>
  siteWith(
    `${NEXT} if option architecture-type = 00:07 { if option user-class = "iPXE" { filename "${WEB}/boot.ipxe"; } else { filename "ipxe.efi"; } }`,
  );

describe('boot.pxe, with one change to a menu', () => {
  for (const [loader, [site, path, server]] of Object.entries(SITES))
    testCases(
      site,
      EDITS[loader].map(([what, from, to, result]) => ({
        when: `${loader}: ${what}`,
        change: edits(path, from, to),
        ...(result instanceof RegExp ? finds(`fail ${server}/${path} bad-menu`, result) : result),
      })),
    );
});

describe('boot.pxe, on the way to the menu', () => {
  testCases(bios, [
    {
      when: 'says which firmware a pass is for',
      finds: [],
      also: ({ report }) => assert.match(JSON.stringify(report), /if it starts with BIOS firmware/),
    },
    {
      when: 'fails loaders that are swapped between BIOS and UEFI',
      on: byArchitecture(7, 'pxelinux.0', 'grub2/shimx64.efi'),
      ...finds(`fail ${TFTP}/grub2/shimx64.efi wrong-firmware`, /it is for UEFI/),
    },
    {
      when: 'leaves UEFI unverified when only architecture 9 gets its loader',
      on: byArchitecture(9, 'grub2/shimx64.efi', 'pxelinux.0'),
      ...shows(...PASSES, 'skip other-path'),
    },
    ...['htp://192.0.2.77/boot.ipxe', 'http://192.0.2.77:80800/boot.ipxe'].map((url) => ({
      when: `fails the boot file ${url}`,
      on: () => siteWith(`filename "${url}";`),
      ...finds(`fail ${url} no-loader`, /no loader takes such a URL/),
    })),
    {
      when: 'leaves a boot file on NFS unverified',
      on: () => siteWith(`filename "nfs://${SERVER}/boot.ipxe";`),
      ...shows('skip pxe'),
    },
    {
      when: 'is inconclusive with no next-server',
      on: () => siteWith('filename "pxelinux.0";'),
      change: ({ workstation }) => (workstation.addresses = [`${SERVER}/24`]),
      ...finds('inconclusive next-server no-server'),
    },
    {
      when: "fails a shim that dnsmasq's option 67 sends to the root",
      on: withDnsmasq(),
      ...finds(`fail ${TFTP}/grubx64.efi no-loader`, /dhcp-no-override/),
    },
    { when: 'passes that with dhcp-no-override', on: withDnsmasq('dhcp-no-override'), ...BOOTS },
    {
      when: 'passes that with GRUB in the root',
      on: withDnsmasq(),
      change: moves('grub2/grubx64.efi', 'grubx64.efi'),
      ...BOOTS,
    },
    ...[
      ['shim', '/4', finds(`fail ${TFTP}/grub2/grubx64.efi no-loader`)],
      ['GRUB', 'mods', BOOTS],
    ].map(([what, section, result]) => ({
      when: `knows ${what} under the name BOOTX64.EFI`,
      on: () => siteWith(`${NEXT} filename "grub2/BOOTX64.EFI";`),
      change: all(removes('grubx64'), serves({ 'grub2/BOOTX64.EFI': `MZ${section.padEnd(8, '\0')}` })),
      ...result,
    })),
    {
      when: "finds the modules in one of PXELINUX's other directories, and in PATH",
      change: all(
        moves('ldlinux.c32', 'syslinux/ldlinux.c32'),
        moves('libutil.c32', 'syslinux/libutil.c32'),
        moves('menu.c32', 'bios/menu.c32'),
        edits(OWN_MENU, /^/, 'path bios\nui menu.c32\n'),
      ),
      ...BOOTS,
    },
    {
      when: "fails without the menu's library",
      change: all(removes('libutil'), edits(OWN_MENU, /^/, 'ui menu.c32\n')),
      ...finds(`fail ${TFTP}/libutil.c32 no-loader`),
    },
    {
      when: 'is inconclusive when one node falls back on a menu for the local disk',
      change: all(removes(OWN_MENU), serves({ 'pxelinux.cfg/default': 'default a\nlabel a\nlocalboot 0' })),
      ...LEFT_OUT,
    },
    {
      when: 'leaves that unverified when all nodes do',
      change: all(
        removes('pxelinux.cfg'),
        serves({ 'pxelinux.cfg/default': 'default a\nlabel a\nlocalboot 0' }),
      ),
      ...shows('skip pxe'),
    },
    {
      when: 'ignores a broken entry in a menu for other systems',
      on: uefi,
      change: all(removes('grub.cfg'), serves({ 'grub2/grub.cfg': OTHER_SYSTEM })),
      ...shows('skip pxe'),
    },
    {
      when: 'ignores one beside an entry whose config is in its initramfs',
      on: uefi,
      change: edits(
        OWN_GRUB_MENU,
        /coreos.inst.install_dev=vda (\S+) .*([^]*)/,
        `${LIVE} $1$2${OTHER_SYSTEM}`,
      ),
      ...BOOTS,
    },
    {
      when: 'fails a web page as the kernel',
      change: serves({ 'rhcos/kernel': '<!DOCTYPE html>' }),
      ...finds(`fail ${TFTP}/rhcos/kernel no-kernel`, /a web page/),
    },
    {
      when: 'fails a kernel and an initramfs that are swapped',
      change: serves({ 'rhcos/kernel': '070701', 'rhcos/initramfs.img': 'MZ' }),
      finds: [
        `fail boot.pxe ${TFTP}/rhcos/kernel no-kernel`,
        `fail boot.pxe ${TFTP}/rhcos/initramfs.img no-initramfs`,
      ],
    },
    {
      when: 'is inconclusive when iPXE is offered itself',
      on: ipxe,
      change: ({ files }) => (files['dhcpd.conf'] = files['dhcpd.conf'].replace('iPXE', 'IPXE')),
      ...finds('inconclusive undionly.kpxe no-menu'),
    },
    ...[
      ['initramfs.img', BOOTS],
      ['main', finds(`inconclusive ${WEB}/${OWN_SCRIPT} bad-menu`)],
    ].map(([name, result]) => ({
      when: `follows an iPXE that only UEFI gets, to initrd=${name}`,
      on: uefiIpxe,
      change: all(serves({ 'ipxe.efi': 'MZ' }), edits(OWN_SCRIPT, 'ip=dhcp', `initrd=${name} $&`)),
      ...result,
    })),
    ...[
      ['that knows the MAC', [0, 1, 2], BOOTS],
      ['that may go by the UUID', [0, 2], UNVERIFIED],
    ].map(([what, known, result]) => ({
      when: `asks a matchbox ${what}`,
      on: ipxe,
      change({ served }) {
        served['boot.ipxe'] = '#!ipxe\nchain ipxe?uuid=${uuid}&mac=${mac:hexhyp}&serial=${serial}\n';
        for (const index of known)
          served[`ipxe?uuid=&mac=${mac(index)}&serial=`] = served[`ipxe/${mac(index)}`];
      },
      ...result,
    })),
  ]);
});
