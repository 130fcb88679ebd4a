import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  BUILD,
  cpioOf,
  INITRAMFS,
  initramfsOf,
  KERNEL,
  ROOTFS,
  rootfsOf,
  streamJsonOf,
} from '../../lab/support/boot-files.js';
import { startSite } from '../../site/start-site.ts';
import { gives, ignitionOf, WEB, withWebServer } from '../../support/boot-files.js';
import { testCases } from '../../support/cases.js';
import { check } from '../../support/scenario.js';
import { ADDRESS, upi } from '../../support/sites.js';
import { startSsh } from '../../support/ssh.js';

const BY_ADDRESS = `http://${ADDRESS.spare}:8080`;
const MENU = 'pxelinux.cfg/default';
const entry = (name, ignition) => `label ${name}
kernel kernel
append initrd=initramfs.img ip=dhcp coreos.inst.install_dev=vda coreos.live.rootfs_url=${WEB}/rootfs.img coreos.inst.ignition_url=${WEB}/${ignition}
`;

function site() {
  const scenario = withWebServer(upi(), {
    ...ignitionOf('today'),
    'rootfs.img': '070701',
    'metal.raw.gz': 'x',
  });
  const hosts = scenario.settings.nodes.map(
    ({ name, address }, index) =>
      `host ${name} { hardware ethernet 00:00:5e:00:53:a${index}; fixed-address ${address}; }`,
  );
  scenario.tftp = {
    'pxelinux.0': 'PXELINUX 6.04',
    'ldlinux.c32': 'ELF',
    'menu.c32': 'ELF',
    kernel: 'MZ',
    'initramfs.img': '070701',
    [MENU]: `default master\n${entry('master', 'master.ign')}`,
  };
  scenario.site.tftp = { [ADDRESS.spare]: { files: scenario.tftp } };
  scenario.files['master.ign'] = JSON.stringify(ignitionOf('today')['master.ign']);
  scenario.files['dhcpd.conf'] =
    `subnet 192.0.2.0 netmask 255.255.255.0 { next-server ${ADDRESS.spare}; filename "pxelinux.0"; }
${hosts.join('\n')}`;
  scenario.args.push('--site-file', 'dhcpd=dhcpd.conf', '--only', 'boot.pxe,boot.ignition,boot.images');
  return scenario;
}

const edits =
  (from, to) =>
  ({ tftp }) =>
    (tftp[MENU] = tftp[MENU].replace(from, to));

/** UEFI machines get a GRUB menu, which names the web server by its address. */
function withUefi() {
  const scenario = site();
  const { files, tftp } = scenario;
  files['dhcpd.conf'] = `option arch code 93 = unsigned integer 16;\n${files['dhcpd.conf']}`.replace(
    'filename "pxelinux.0";',
    'if option arch = 00:07 { filename "grubx64.efi"; } else { $& }',
  );
  const args = /ip=.*/.exec(tftp[MENU])[0].replaceAll(WEB, BY_ADDRESS);
  tftp['grubx64.efi'] = 'MZ';
  tftp['grub.cfg'] = `menuentry 'Install' {\nlinux kernel ${args}\ninitrd initramfs.img\n}\n`;
  return scenario;
}

/** The leases have no names, and the pools no addresses. */
function withNamelessLeases() {
  const scenario = site();
  const { files, settings, tftp } = scenario;
  const pool = (port) =>
    `listen p${port}\n  bind *:${port}\n  mode tcp\n${settings.nodes.map(({ name }, index) => `  server m${index} ${name}:${port} check\n`).join('')}`;
  files['haproxy.cfg'] = [6443, 22623, 80, 443].map(pool).join('');
  files['dnsmasq.conf'] = [
    'dhcp-range=192.0.2.0,static,255.255.255.0',
    `dhcp-option=option:dns-server,${ADDRESS.nameserver}`,
    `dhcp-boot=pxelinux.0,,${ADDRESS.spare}`,
    ...settings.nodes.map(({ address }, index) => `dhcp-host=00:00:5e:00:53:a${index},${address}`),
    'dhcp-host=00:00:5e:00:53:ee,192.0.2.240',
  ].join('\n');
  settings.nodes.forEach((_, index) => (tftp[`pxelinux.cfg/01-00-00-5e-00-53-a${index}`] = tftp[MENU]));
  delete tftp[MENU];
  delete settings.nodes;
  scenario.args.splice(0, 2, '--site-file', 'dnsmasq=dnsmasq.conf', '--site-file', 'haproxy=haproxy.cfg');
  return scenario;
}

describe('the URLs in a boot menu', () => {
  testCases(site, [
    {
      when: 'pass on a healthy site',
      finds: [],
      also(outcome) {
        gives('boot.ignition', 'pass master.ign')(outcome);
        gives('boot.images', 'pass rootfs.img', 'skip kernel')(outcome);
      },
    },
    {
      when: 'give one finding for a stale file that three nodes fetch',
      change: ({ served }) => Object.assign(served, ignitionOf('last week')),
      finds: [`fail boot.ignition ${WEB}/master.ign stale`],
      says: /\| cmp - master\.ign/,
    },
    {
      when: 'give one for a missing rootfs',
      change: edits('rootfs.img', 'lost.img'),
      finds: [`fail boot.images ${WEB}/lost.img missing`],
    },
    {
      when: "give one for a disk image's missing signature",
      change: edits('ip=dhcp', `ip=dhcp coreos.inst.image_url=${WEB}/metal.raw.gz`),
      finds: [`fail boot.images ${WEB}/metal.raw.gz.sig missing`],
    },
    {
      when: 'give one for a dead web server that has the kernel too',
      change(scenario) {
        edits('kernel kernel', `kernel ${WEB}/kernel`)(scenario);
        scenario.tftp['pxelinux.0'] = 'PXELINUX 6.04 lwIP';
        scenario.servers[ADDRESS.spare][8080] = 'refused';
      },
      finds: [`fail boot.pxe ${WEB} no-server`],
      blocks: ['boot.ignition', 'boot.images'],
    },
    {
      when: "leave another cluster's entry alone",
      change({ tftp, served }) {
        tftp[MENU] = `ui menu.c32\n${entry('ours', 'master.ign')}${entry('theirs', 'lab/master.ign')}`;
        Object.assign(tftp, { 'menu.c32': 'ELF', 'libutil.c32': 'ELF' });
        served['lab/master.ign'] = ignitionOf('the lab', 'lab.example.com')['master.ign'];
      },
      finds: [],
      also: gives('boot.ignition', 'pass master.ign', 'skip lab/master.ign'),
    },
    {
      when: "are not excused by another cluster's entry",
      change({ tftp, served }) {
        tftp[MENU] = `ui menu.c32\n${entry('ours', 'master.ign')}${entry('theirs', 'lab/master.ign')}`;
        served['lab/master.ign'] = ignitionOf('the lab', 'lab.example.com')['master.ign'];
        served['master.ign'] = 404;
      },
      finds: [`fail boot.ignition ${WEB}/master.ign missing`],
    },
    {
      when: "are fetched also where a waiver allows another role's file",
      change(scenario) {
        edits('master.ign', 'old/worker.ign')(scenario);
        scenario.settings.waivers = [{ check: 'boot.pxe', reason: 'On purpose.' }];
      },
      finds: [
        `fail boot.ignition ${WEB}/old/worker.ign missing`,
        ...[0, 1, 2].map((index) => `waived boot.pxe master${index}.ocp.example.com wrong-role`),
      ],
    },
    {
      when: 'are inconclusive where no MAC is known',
      change({ files, served }) {
        files['dhcpd.conf'] = files['dhcpd.conf'].replace(/}[^]*/, 'range 192.0.2.200 192.0.2.220; }');
        served['rootfs.img'] = 404;
      },
      finds: [`inconclusive boot.images ${WEB}/rootfs.img missing`],
    },
  ]);

  describe('with a path for each firmware', () =>
    testCases(withUefi, [
      { when: 'pass on a healthy site', finds: [] },
      {
        when: 'only warn while the other path is whole',
        change: edits('master.ign', 'old/master.ign'),
        finds: [`warn boot.ignition ${WEB}/old/master.ign missing`],
      },
      {
        when: "are inconclusive when one node's own menu is broken, and the others for that firmware are whole",
        change: ({ tftp }) =>
          (tftp['pxelinux.cfg/01-00-00-5e-00-53-a1'] = tftp[MENU].replace('master.ign', 'old/master.ign')),
        finds: [`inconclusive boot.ignition ${WEB}/old/master.ign missing`],
      },
      {
        when: 'only warn when every menu for that firmware is broken',
        change({ tftp }) {
          for (const index of [0, 1, 2])
            tftp[`pxelinux.cfg/01-00-00-5e-00-53-a${index}`] = tftp[MENU].replace(
              'master.ign',
              'old/master.ign',
            );
        },
        finds: [`warn boot.ignition ${WEB}/old/master.ign missing`],
      },
      {
        when: 'fail when both name a missing file, each in its own way',
        change: ({ served }) => delete served['master.ign'],
        finds: [WEB, BY_ADDRESS].map((web) => `fail boot.ignition ${web}/master.ign missing`),
      },
      {
        when: 'fail when one lacks its rootfs, and the other its Ignition file',
        change(scenario) {
          edits('rootfs.img', 'lost.img')(scenario);
          scenario.tftp['grub.cfg'] = scenario.tftp['grub.cfg'].replace('master.ign', 'old/master.ign');
        },
        finds: [
          `fail boot.images ${WEB}/lost.img missing`,
          `fail boot.ignition ${BY_ADDRESS}/old/master.ign missing`,
        ],
      },
      {
        when: 'fail when the other path lacks its kernel',
        change(scenario) {
          edits('master.ign', 'old/master.ign')(scenario);
          scenario.tftp['grub.cfg'] = scenario.tftp['grub.cfg'].replace('linux kernel', 'linux lost');
        },
        finds: [`fail boot.ignition ${WEB}/old/master.ign missing`],
      },
    ]));

  describe('where only DNS ties the pools to the leases', () =>
    testCases(withNamelessLeases, [
      {
        when: 'pass on a healthy site',
        finds: [],
        also: gives('boot.pxe', ...[0, 1, 2].map((index) => `pass master${index}.ocp.example.com`)),
      },
      {
        when: 'fail a missing rootfs',
        change: ({ served }) => delete served['rootfs.img'],
        finds: [`fail boot.images ${WEB}/rootfs.img missing`],
      },
    ]));

  describe('under --via', () => {
    async function checkVia(change) {
      const scenario = site();
      change(scenario);
      const there = await startSite({
        ...scenario.site,
        servers: { ...scenario.servers, '127.0.0.1': { 1: 'refused' } },
      });
      const dial = (endpoint) => there.host.dialer.tcp(endpoint, AbortSignal.timeout(1000));
      const ssh = await startSsh({ dial, address: '192.0.2.98/24', lacksBash: true });
      try {
        return await check({
          ...scenario,
          env: { PATH: ssh.directory },
          args: [...scenario.args, '--via=core@node'],
        });
      } finally {
        ssh.close();
        await there.close();
      }
    }

    it('are found by TFTP from this host, as the report says', async () => {
      const { findings, report } = await checkVia(({ served }) => delete served['master.ign']);
      assert.deepEqual(findings, [`fail boot.ignition ${WEB}/master.ign missing`]);
      assert.match(
        report.unverified.find(({ check }) => check === 'boot.pxe').reason,
        /TFTP was tested from this host/,
      );
    });

    it('are inconclusive when TFTP is closed to this host', async () => {
      const { findings } = await checkVia(
        ({ site }) => (site.datagrams = { [ADDRESS.spare]: { 69: 'refused' } }),
      );
      assert.deepEqual(findings, [`inconclusive boot.pxe tftp://${ADDRESS.spare} no-server`]);
    });
  });
});

const OLD = '416.94.202406251923-0';
const [OLD_ROOTFS, OLD_INITRAMFS] = [rootfsOf(OLD), initramfsOf(OLD)];
const onRootfs = (code, status = 'fail') => [`${status} boot.images ${WEB}/rootfs.img ${code}`];
const both =
  (...changes) =>
  (scenario) =>
    changes.forEach((change) => change(scenario));

/** The test's web server ignores ranges unless it is given this. */
const withRanges = (bytes) => (request, response) => {
  const [, from, to] = /(\d*)-(\d+)/.exec(request.headers.range);
  const [start, end] = from ? [Number(from), Number(to) + 1] : [bytes.length - to, bytes.length];
  const range = `bytes ${start}-${end - 1}/${bytes.length}`;
  response.writeHead(206, { 'content-range': range }).end(bytes.subarray(start, end));
};
const rootfsIs =
  (bytes, serve = withRanges) =>
  ({ served }) =>
    (served['rootfs.img'] = serve(bytes));
const noRanges = (bytes) => bytes;
const initramfsIs =
  (bytes) =>
  ({ tftp }) =>
    (tftp['initramfs.img'] = bytes);
const initramfsOnWeb = (file) =>
  both(edits('initrd=', `initrd=${WEB}/`), ({ served }) => (served['initramfs.img'] = file));
const slowTftp = ({ site }) => (site.tftp[ADDRESS.spare].delayMs = 200);

function withRealImages() {
  const scenario = site();
  both(rootfsIs(ROOTFS), initramfsIs(INITRAMFS))(scenario);
  return scenario;
}

const isCompared =
  (expected) =>
  ({ report }) =>
    assert.equal(!report.unverified.some(({ target }) => target === `${WEB}/rootfs.img`), expected);

describe("boot.images, on a menu's rootfs", () => {
  let directory;
  before(() => {
    directory = mkdtempSync(join(tmpdir(), 'installer-'));
    const script = `case "$*" in version) echo 'release image example.com/ocp:4.16.9';; coreos*) echo '${streamJsonOf(BUILD)}';; esac`;
    writeFileSync(join(directory, 'openshift-install'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  });
  after(() => rmSync(directory, { recursive: true }));
  const withInstaller = (scenario) => (scenario.env = { PATH: directory });

  testCases(withRealImages, [
    {
      when: "passes the initramfs's own, by its first header and one more range",
      change: withInstaller,
      finds: [],
      also(outcome) {
        isCompared(true)(outcome);
        const ranges = outcome.log.web.flatMap(({ headers }) => headers.range ?? []);
        assert.deepEqual(ranges, ['bytes=0-511', 'bytes=3145852-3147899']);
      },
    },
    {
      when: 'fails a stale rootfs',
      change: rootfsIs(OLD_ROOTFS),
      finds: onRootfs('wrong-rootfs'),
      says: new RegExp(`of build ${OLD}, but .* only that of ${BUILD}`),
    },
    { when: 'fails a stale initramfs', change: initramfsIs(OLD_INITRAMFS), finds: onRootfs('wrong-rootfs') },
    {
      when: 'fails one on the web server',
      change: initramfsOnWeb(withRanges(OLD_INITRAMFS)),
      finds: onRootfs('wrong-rootfs'),
    },
    {
      when: 'fails one on a server without ranges',
      change: initramfsOnWeb(OLD_INITRAMFS),
      finds: onRootfs('wrong-rootfs'),
    },
    {
      when: 'fails one that has an archive added to it',
      change: initramfsIs(Buffer.concat([OLD_INITRAMFS, gzipSync(cpioOf({ 'config.ign': '{}' }))])),
      finds: onRootfs('wrong-rootfs'),
    },
    {
      when: 'fails a stale rootfs that is a second initrd',
      change: both(
        rootfsIs(OLD_ROOTFS),
        edits(/initrd=(\S+) (.*) coreos.live.rootfs_url=(\S+)/, 'initrd=$1,$3 $2'),
      ),
      finds: onRootfs('wrong-rootfs'),
    },
    {
      when: 'fails a web page as a second initrd once',
      change: both(
        rootfsIs('<html>', noRanges),
        edits(/initrd=(\S+) (.*) coreos.live.rootfs_url=(\S+)/, 'initrd=$1,$3 $2'),
      ),
      finds: [`fail boot.pxe ${WEB}/rootfs.img no-initramfs`],
    },
    {
      when: 'passes by its hash without ranges',
      change: rootfsIs(ROOTFS, noRanges),
      finds: [],
      also: isCompared(true),
    },
    {
      when: 'fails by its hash without ranges, and does not wait for the rest',
      change: rootfsIs(OLD_ROOTFS, (bytes) => (_, response) => response.write(bytes.subarray(0, 2_500_000))),
      finds: onRootfs('wrong-rootfs'),
      says: /of another build/,
    },
    {
      when: 'only warns of an older set that matches',
      change: both(withInstaller, rootfsIs(OLD_ROOTFS), initramfsIs(OLD_INITRAMFS)),
      finds: onRootfs('other-rootfs', 'warn'),
    },
    {
      when: 'leaves the pair unverified where TFTP is too slow',
      change: slowTftp,
      waits: true,
      finds: [],
      also: isCompared(false),
    },
    {
      when: 'then only warns of an older set',
      change: both(slowTftp, withInstaller, rootfsIs(OLD_ROOTFS), initramfsIs(OLD_INITRAMFS)),
      waits: true,
      finds: onRootfs('other-rootfs', 'warn'),
      says: /not compared with the initramfs/,
    },
    {
      when: "is inconclusive where only the initramfs's name tells",
      change(scenario) {
        const name = 'rhcos-4.14.15-x86_64-live-initramfs.x86_64.img';
        scenario.tftp[name] = INITRAMFS.subarray(0, 4096);
        edits('initramfs.img', name)(scenario);
      },
      finds: onRootfs('wrong-rootfs', 'inconclusive'),
    },
    ...[
      ['a kernel', KERNEL, /no live rootfs/],
      ['an initramfs', INITRAMFS, /such as an initramfs/],
      ['a download that was cut short', ROOTFS.subarray(0, 1e6), /only 1000000 bytes/],
    ].map(([what, bytes, says]) => ({
      when: `fails ${what} in its place`,
      change: rootfsIs(bytes),
      finds: onRootfs('not-an-image'),
      says,
    })),
  ]);
});
