import assert from 'node:assert/strict';
import { testCases } from '../../support/cases.js';
import { editsHaproxy, withHaproxy } from '../../support/haproxy.js';
import {
  all,
  bios,
  both,
  DENIED,
  edits,
  FIRST,
  grubMenu,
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
  staticIp,
  TFTP,
  THIRD,
  uefi,
  WEB,
} from '../../support/pxe-sites.js';
import { check } from '../../support/scenario.js';
import { ADDRESS, outside } from '../../support/sites.js';

const port69 =
  (state) =>
  ({ site }) =>
    (site.datagrams = { [SERVER]: { 69: state } });
const isThere = ({ site }) => (site.segment = { neighbours: { [SERVER]: { mac: '00:00:5e:00:53:77' } } });
const waives =
  (target) =>
  ({ settings }) =>
    (settings.waivers = [{ check: 'boot.pxe', target, reason: 'Known.' }]);
const withoutMacs = ({ files }) =>
  (files['dhcpd.conf'] = files['dhcpd.conf']
    .replace(/^host.*/gm, '')
    .replace(NEXT, `${NEXT} range 192.0.2.200 192.0.2.220;`));
const noMenus = (status, hosts) => hosts.map((name) => `${status} boot.pxe ${name} no-menu`);

describe('boot.pxe', () => {
  const tftpLog = [];

  it('gives no verdict when it is required, and no node is offered a boot file', async () => {
    const scenario = siteWith(NEXT);
    scenario.args.push('--require', 'boot.pxe');
    assert.equal((await check(scenario)).exitCode, 2);
  });

  testCases(bios, [
    ...Object.entries({ bios, uefi, both, ipxe }).map(([name, on]) => ({
      when: `passes a healthy site: ${name}`,
      on,
      ...shows(...PASSES),
    })),
    ...Object.entries({
      'an unknown loader': [`${WEB}/loader?key=invented-token`, /loader is not recognised as/],
      'a jump to a file that is not a script': [`${WEB}/boot.ipxe`, /a jump to http/],
    }).map(([what, [url, message]]) => ({
      when: `shows no token in the URL of ${what}`,
      on: () => siteWith(`filename "${url}";`),
      change: serves({
        'loader?key=invented-token': 'x',
        'boot.ipxe': '#!ipxe\nchain loader?key=invented-token\n',
      }),
      finds: [],
      also: ({ report }) => {
        assert.match(JSON.stringify(report), message);
        assert.doesNotMatch(JSON.stringify(report), /invented-token/);
      },
    })),
    ...Object.entries({
      "GRUB's path with an unknown variable": [
        uefi,
        OWN_GRUB_MENU,
        'configfile /$unknown/menu?key=invented-token',
      ],
      "PXELINUX's step to another menu": [
        bios,
        OWN_MENU,
        'default a\nlabel a\nconfig menu?key=invented-token',
      ],
    }).map(([what, [on, path, menu]]) => ({
      when: `shows no token in ${what}`,
      on,
      change: serves({ [path]: `${menu}\n` }),
      finds: [],
      also: ({ stdout }) => {
        assert.match(stdout, /menu, which cannot be evaluated/);
        assert.doesNotMatch(stdout, /invented-token/);
      },
    })),
    {
      when: "states the DHCP file's DNS server once among the assumptions",
      finds: [],
      also: ({ report }) =>
        assert.deepEqual(
          report.assumptions.filter((each) => each.includes(ADDRESS.nameserver)),
          [
            `Nodes use the DNS servers ${ADDRESS.nameserver}, as dhcpd.conf gives them; use --nameserver to override.`,
          ],
        ),
    },
    {
      when: 'keeps curl from taking brackets in a URL for a pattern',
      on: () => siteWith(`filename "${WEB}/menu[a].ipxe";`),
      finds: [`fail boot.pxe ${WEB}/menu[a].ipxe no-loader`],
      says: /curl .* -g 'http:\S+menu\[a\]\.ipxe'/,
    },
    {
      when: 'sends no token to a server that is not verified',
      on: () => siteWith(`filename "https://${SERVER}/boot.ipxe?key=invented-token";`),
      change: ({ servers }) => {
        const certificate = { names: ['helper.example.com'], issuer: 'Helper CA' };
        servers[SERVER][443] = { ...servers[SERVER][8080], certificate };
      },
      ...shows('skip pxe'),
    },
    { when: 'leaves nodes without a boot file alone', on: () => siteWith(''), ...shows('skip pxe') },
    {
      when: 'finds a menu by a part of the address, before the default one',
      change: all(
        removes('pxelinux.cfg'),
        serves({
          'pxelinux.cfg/C00002': `default master\n${label('master')}`,
          'pxelinux.cfg/default': `default worker\n${label('worker')}`,
        }),
      ),
      ...shows(...PASSES),
    },
    {
      when: "takes a person to choose the node's role in a shared menu",
      change: all(
        removes('pxelinux.cfg'),
        serves({ 'pxelinux.cfg/default': `default menu.c32\n${label('worker', 'lost')}${label('master')}` }),
      ),
      ...shows(...PASSES),
    },
    {
      when: 'needs no ldlinux.c32 for version 4',
      change: all(removes('ldlinux'), serves({ 'pxelinux.0': 'PXELINUX 4.05' })),
      ...shows(...PASSES),
    },
    {
      when: "only notes one firmware's broken path",
      on: both,
      change: removes('shim'),
      ...shows(...PASSES, 'skip other-path'),
    },
    {
      when: "is inconclusive when one node's own menu for one firmware is broken",
      on: both,
      change: edits(OWN_GRUB_MENU, 'rhcos/kernel', 'rhcos/kenrel'),
      finds: [`inconclusive boot.pxe ${TFTP}/rhcos/kenrel no-kernel`],
      says: /with UEFI firmware/,
    },
    {
      when: 'is inconclusive when that menu cannot be read',
      on: both,
      change: serves({ [OWN_MENU]: DENIED }),
      finds: [`inconclusive boot.pxe ${TFTP}/${OWN_MENU} no-menu`],
    },
    {
      when: 'takes a node with no menu for one firmware to start with the other',
      on: both,
      change: removes(OWN_GRUB_MENU),
      ...shows(...PASSES, 'skip other-path'),
    },
    {
      when: 'takes the role from the backends where the bootstrap machine is reserved as the worker that it will be',
      on: () => withHaproxy(bios()),
      change(scenario) {
        const { files, served, settings } = scenario;
        settings.siteFiles.dhcpd = 'dhcpd.conf';
        editsHaproxy(/server (\w+) [\d.]+/g, 'server $1 $1.ocp.example.com')(scenario);
        files['dhcpd.conf'] +=
          `\nhost worker0.ocp.example.com { hardware ethernet ${mac(9, ':')}; fixed-address 192.0.2.100; }`;
        served[`pxelinux.cfg/01-${mac(9)}`] = `default bootstrap\n${label('bootstrap')}`;
      },
      finds: [],
    },
    {
      when: 'leaves what a menu cannot tell unverified',
      on: ipxe,
      change: edits('boot.ipxe', 'mac:hexhyp', 'uuid'),
      ...shows('skip pxe'),
    },
    {
      when: 'asks this host when only option 66 names a server, and leaves its firewall unverified',
      on: () => siteWith(`filename "pxelinux.0"; option tftp-server-name "${SERVER}";`),
      change: ({ workstation }) => (workstation.addresses = [`${SERVER}/24`]),
      ...shows(...PASSES, 'skip own-server'),
    },
    {
      when: 'accuses nobody when DHCP may name another menu',
      on: () => siteWith(`${NEXT} filename "pxelinux.0"; option loader-configfile "other";`),
      change: removes('pxelinux.cfg'),
      ...shows('skip pxe'),
    },
    {
      when: 'accuses no node whose MAC is not known',
      change: withoutMacs,
      ...shows('skip pxe'),
    },
    { when: 'leaves a pass from outside unverified', change: outside, ...shows(...PASSES, 'skip node-path') },
    { when: 'accepts a static address that DNS has', change: staticIp('192.0.2.102'), ...shows(...PASSES) },
    ...[
      [bios, 'pxelinux.0'],
      [bios, 'ldlinux.c32'],
      [uefi, 'grub2/grubx64.efi'],
    ].map(([on, file]) => ({
      when: `fails once without ${file}`,
      on,
      change: removes(file),
      finds: [`fail boot.pxe ${TFTP}/${file} no-loader`],
      says: [/master0.*master1.*master2/, /File not found/],
    })),
    {
      when: 'is inconclusive when only a card with iPXE in it could boot',
      on: ipxe,
      change: removes('undionly'),
      finds: [`inconclusive boot.pxe ${TFTP}/undionly.kpxe no-loader`],
    },
    {
      when: "only warns of that for QEMU's cards",
      on: ipxe,
      change: all(removes('undionly'), ({ files, served }) => {
        files['dhcpd.conf'] = files['dhcpd.conf'].replaceAll('00:00:5e', '52:54:00');
        served['boot.ipxe'] = `#!ipxe\nchain ipxe/${mac(0)}\n`;
      }),
      finds: [`warn boot.pxe ${TFTP}/undionly.kpxe no-loader`],
    },
    ...Object.entries({ bios, uefi, both, ipxe }).map(([name, on]) => ({
      when: `fails each node that has no menu: ${name}`,
      on,
      change: removes(/a[12]$/),
      finds: noMenus('fail', [SECOND, THIRD]),
      says: [/53-a1/, /53-a2/],
    })),
    {
      when: "lets one node's waiver cover no other",
      change: all(removes(/a[01]$/), waives(FIRST)),
      finds: [...noMenus('waived', [FIRST]), ...noMenus('fail', [SECOND])],
    },
    {
      when: "lets a waiver of the loader's module hide no missing menu",
      change: all(removes(/ldlinux|a1$/), waives(`${TFTP}/ldlinux.c32`)),
      finds: [`waived boot.pxe ${TFTP}/ldlinux.c32 no-loader`, ...noMenus('fail', [SECOND])],
    },
    {
      when: 'reports each problem of an entry',
      change: all(removes('rhcos/kernel'), edits(OWN_MENU, 'master.ign', 'worker.ign')),
      finds: [`fail boot.pxe ${TFTP}/rhcos/kernel no-kernel`, `fail boot.pxe ${SECOND} wrong-role`],
    },
    {
      when: 'leaves a missing menu to the mistyped MAC that causes it',
      change({ files, settings, args }) {
        settings.nodes = settings.nodes.map((node, index) => ({
          ...node,
          mac: mac(index === 1 ? 9 : index, ':'),
        }));
        files['dhcpd.conf'] = files['dhcpd.conf'].replace(NEXT, `${NEXT} range 192.0.2.200 192.0.2.220;`);
        args.push(`${args.pop()},boot.dhcp`);
      },
      finds: [`fail boot.dhcp ${SECOND} wrong-mac`],
      blocks: ['boot.pxe'],
    },
    {
      when: 'only warns of a worker with no menu, where the config asks for none',
      change: ({ files }) =>
        (files['dhcpd.conf'] +=
          `host worker0.ocp.example.com { hardware ethernet ${mac(5, ':')}; fixed-address 192.0.2.110; }`),
      finds: noMenus('warn', ['worker0.ocp.example.com']),
    },
    {
      when: 'is inconclusive when GRUB finds no menu for any node',
      on: uefi,
      change: removes('grub.cfg'),
      finds: noMenus('inconclusive', HOSTS),
    },
    {
      when: 'is inconclusive when the path in use is broken, and the other cannot be followed',
      on: both,
      change: all(removes('rhcos/kernel'), ({ files, served }) => {
        files['dhcpd.conf'] = files['dhcpd.conf'].replace('grub2/shimx64.efi', 'own.efi');
        served['own.efi'] = 'MZ';
      }),
      finds: [`inconclusive boot.pxe ${TFTP}/rhcos/kernel no-kernel`],
    },
    {
      when: 'only notes a path that was never set up, beside one that cannot be followed',
      on: both,
      change: all(removes('pxelinux'), ({ files, served }) => {
        files['dhcpd.conf'] = files['dhcpd.conf'].replace('grub2/shimx64.efi', 'own.efi');
        served['own.efi'] = 'MZ';
      }),
      ...shows('skip pxe', 'skip other-path'),
    },
    {
      when: 'reads one block of PXELINUX when its module is there',
      change: ({ site }) => (site.tftp[SERVER].log = tftpLog),
      finds: [],
      also: () =>
        assert.deepEqual(
          tftpLog.filter((line) => /^block .*pxelinux\.0/.test(line)),
          ['block 1 pxelinux.0'],
        ),
    },
    {
      when: 'blames the unreadable kernel, and not the unused loader',
      on: both,
      change: all(removes('pxelinux.0'), serves({ 'rhcos/kernel': DENIED })),
      finds: [`fail boot.pxe ${TFTP}/rhcos/kernel no-kernel`],
      says: [/Permission denied/, /chmod a\+r/, /with BIOS firmware, the loader/],
    },
    {
      when: 'fails for a missing initramfs',
      on: ipxe,
      change: removes('initramfs'),
      finds: [`fail boot.pxe ${WEB}/rhcos/initramfs.img no-initramfs`],
    },
    {
      when: 'fails for a master that is sent to worker.ign',
      change: edits(OWN_MENU, 'master.ign', 'worker.ign?token=invented'),
      finds: [`fail boot.pxe ${SECOND} wrong-role`],
      also: ({ report }) => {
        const { file, line } = report.results.find(({ code }) => code === 'wrong-role').location;
        assert.deepEqual([file, line], [`${TFTP}/${OWN_MENU}`, 4]);
        assert.doesNotMatch(JSON.stringify(report), /token=/);
      },
    },
    {
      when: 'is inconclusive when only one firmware is sent there',
      on: both,
      change: serves({ [OWN_GRUB_MENU]: grubMenu('worker') }),
      finds: [`inconclusive boot.pxe ${SECOND} wrong-role`],
      says: /UEFI/,
    },
    {
      when: 'fails for a live kernel with no rootfs',
      change: edits(OWN_MENU, /coreos.live\S+/, ''),
      finds: ['fail boot.pxe coreos.live.rootfs_url no-rootfs'],
    },
    {
      when: "fails for another node's ip=",
      change: staticIp('192.0.2.103'),
      finds: [`fail boot.pxe ${SECOND} wrong-address`],
    },
    {
      when: 'fails for a nameserver= that lacks the cluster',
      change: all(
        staticIp('192.0.2.102', ADDRESS.secondNameserver),
        ({ site }) => (site.nameservers[ADDRESS.secondNameserver] = { records: {} }),
      ),
      finds: ['fail boot.pxe nameserver= wrong-nameserver'],
    },
    {
      when: 'fails for a static ip= with no DNS server',
      change: all(staticIp('192.0.2.102'), edits(OWN_MENU, /nameserver=\S+/, '')),
      finds: ['fail boot.pxe nameserver= wrong-nameserver'],
    },
    {
      when: "only warns of a dead nameserver= beside DHCP's",
      change: all(
        edits(OWN_MENU, 'ip=dhcp', `ip=dhcp nameserver=${ADDRESS.secondNameserver}`),
        ({ site }) => (site.nameservers[ADDRESS.secondNameserver] = { udp: 'refused', tcp: 'refused' }),
      ),
      finds: ['warn boot.pxe nameserver= wrong-nameserver'],
    },
    ...['master0', FIRST].map((name) => ({
      when: `fails for an ip= with another node's host name: ${name}`,
      change: staticIp('192.0.2.102', ADDRESS.nameserver, name),
      finds: [`fail boot.pxe ${SECOND} wrong-host-name`],
    })),
    {
      when: "fails for a worker's ip= with a master's host name",
      change({ files, served }) {
        files['dhcpd.conf'] +=
          `host worker0.ocp.example.com { hardware ethernet ${mac(5, ':')}; fixed-address 192.0.2.110; }`;
        const ip = `ip=192.0.2.110::192.0.2.1:24:master0:eno1:none nameserver=${ADDRESS.nameserver}`;
        served[`pxelinux.cfg/01-${mac(5)}`] = `default worker\n${label('worker').replace('ip=dhcp', ip)}`;
      },
      finds: ['fail boot.pxe worker0.ocp.example.com wrong-host-name'],
    },
    {
      when: 'accepts a host name that no other node has',
      change: staticIp('192.0.2.102', ADDRESS.nameserver, 'rack4-slot2'),
      ...shows(...PASSES),
    },
    {
      when: 'fails once for a closed TFTP port',
      change: port69('refused'),
      finds: [`fail boot.pxe ${TFTP} no-server`],
    },
    {
      when: 'fails for it beside a warning about a loopback resolver',
      change: all(port69('refused'), ({ site, workstation, nameserver, files, args }) => {
        args.push('--only', 'dns.servers');
        workstation.nameservers = ['127.0.0.1'];
        site.nameservers['127.0.0.1'] = { records: { ...nameserver.records } };
        files['dhcpd.conf'] = files['dhcpd.conf'].replace(
          /(?<=domain-name-servers )[\d.]+/,
          'ns.example.com',
        );
      }),
      finds: [`fail boot.pxe ${TFTP} no-server`, 'warn dns.servers nameservers loopback-resolver'],
    },
    {
      when: 'is inconclusive on it from outside',
      change: all(port69('refused'), outside),
      finds: [`inconclusive boot.pxe ${TFTP} no-server`],
    },
    {
      when: 'is inconclusive on it when no MAC is known',
      change: all(port69('refused'), withoutMacs),
      finds: [`inconclusive boot.pxe ${TFTP} no-server`],
    },
    {
      when: 'is not hidden by a dead DNS server',
      change: all(port69('refused'), ({ args, nameserver }) => {
        Object.assign(nameserver, { udp: 'refused', tcp: 'refused' });
        args.push(`${args.pop()},dns.servers`);
      }),
      finds: ['fail dns.servers nameservers no-answer', `fail boot.pxe ${TFTP} no-server`],
    },
    {
      when: 'is inconclusive, once, on a silent TFTP server',
      on: both,
      change: all(port69('silent'), isThere),
      waits: true,
      finds: [`inconclusive boot.pxe ${TFTP} tftp-silent`],
    },
    {
      when: 'is inconclusive on one that stops answering',
      change: ({ site }) => (site.tftp[SERVER].loses = (nth) => nth > 3),
      waits: true,
      finds: [`inconclusive boot.pxe ${TFTP} tftp-silent`],
      says: /longer --timeout/,
    },
    {
      when: 'fails for a next-server that nobody holds',
      change: port69('silent'),
      waits: true,
      finds: [`fail boot.pxe ${TFTP} no-server`],
      says: /no machine on this segment/,
    },
  ]);
});
