// A password in a URL, however it is written and wherever the URL comes from.
import assert from 'node:assert/strict';
import { createRedactor } from '../src/engine/redact.ts';
import { wordsOf } from '../src/formats/boot/menu.ts';
import { hasBrokenLogin, shownUrl } from '../src/util/urls.ts';
import { ignitionOf, withWebServer } from './support/boot-files.js';
import { editsHaproxy, withHaproxy } from './support/haproxy.js';
import { check } from './support/scenario.js';
import { ADDRESS, agent, upi, vsphereIpi } from './support/sites.js';

/** Each half is a trace, since a parser may take either for a server or a file. */
const TRACE = /qzx|wvk/i;
const PASSWORDS = [
  ...['/', '#', '?', '@', ' ', ' #', ',', ';', '$', '\\'].map((mark) => `qzx${mark}wvk`),
  '123/qzx',
  '/qzx',
  'a@qzx/wvk',
  'a@qzx wvk',
  'qzx/a?wvk',
  'a@qzx.b.c/wvk',
];
const SERVER = `${ADDRESS.spare}:8080`;
const MACS = [0, 1, 2].map((index) => `00:00:5e:00:53:a${index}`);
const ARGS = 'ip=dhcp coreos.inst.install_dev=vda';
const urlArgs = (base) =>
  `${ARGS} coreos.live.rootfs_url=${base}/rootfs.img coreos.inst.ignition_url=${base}/master.ign`;

function bootSite(files = {}) {
  const scenario = withWebServer(upi());
  const loaders = { 'pxelinux.0': 'PXELINUX 4.05', 'grubx64.efi': 'MZ', kernel: 'MZ', initrd: '070701' };
  scenario.site.tftp = { [ADDRESS.spare]: { files: { ...loaders, ...files } } };
  scenario.settings.nodes = [{ ...scenario.settings.nodes[0], mac: MACS[0] }];
  scenario.files['master.ign'] = JSON.stringify(ignitionOf('today')['master.ign']);
  scenario.args.push('--only', 'boot');
  return scenario;
}

function withDhcpd(bootFile, files) {
  const scenario = bootSite(files);
  scenario.settings.siteFiles = { dhcpd: 'dhcpd.conf' };
  scenario.files['dhcpd.conf'] = `subnet 192.0.2.0 netmask 255.255.255.0 {
    next-server ${ADDRESS.spare}; filename ${JSON.stringify(bootFile)};
    host master0 { hardware ethernet ${MACS[0]}; fixed-address 192.0.2.101; } }`;
  return scenario;
}

const pxelinux = (lines) =>
  withDhcpd('pxelinux.0', { 'pxelinux.cfg/default': `default a\nlabel a\n${lines}\n` });
const grub = (lines) => withDhcpd('grubx64.efi', { 'grub.cfg': `menuentry a {\n${lines}\n}\n` });
const ipxe = (lines) => withDhcpd('boot.ipxe', { 'boot.ipxe': `#!ipxe\n${lines}\nboot\n` });
const planned = (scenario) => ({ ...scenario, argv: ['plan', '--format', 'json'] });

function withPointer(base) {
  const scenario = bootSite();
  const config = { merge: [{ source: `${base}/master.ign` }] };
  scenario.files['merge.ign'] = JSON.stringify({ ignition: { version: '3.2.0', config } });
  return scenario;
}

function withImage(base) {
  const scenario = withWebServer(vsphereIpi());
  scenario.config.platform.vsphere.clusterOSImage = `${base}/rhcos.ova`;
  return { ...scenario, args: ['--only', 'boot,config'] };
}

function withArtifacts(base) {
  const scenario = withWebServer(agent());
  scenario.files['agent-config.yaml'].bootArtifactsBaseURL = base;
  return { ...scenario, args: ['--only', 'boot,config'] };
}

/** Each has the scenario for a URL's start, and what shows that the run got as far as that URL. */
const SOURCES = {
  "dhcpd's filename": [(base) => withDhcpd(`${base}/a.ipxe`), /the loader |boot file's name/],
  'a TFTP URL': [
    (base) => withDhcpd(`${base.replace('http', 'tftp').replace(':8080', '')}/a`),
    /the loader /,
  ],
  "dnsmasq's dhcp-boot": [
    (base) => {
      const scenario = bootSite();
      scenario.settings.siteFiles = { dnsmasq: 'dnsmasq.conf' };
      scenario.files['dnsmasq.conf'] =
        `dhcp-range=192.0.2.200,192.0.2.250\ndhcp-host=${MACS[0]},192.0.2.101\ndhcp-boot=${base}/a.ipxe\n`;
      return scenario;
    },
    /the loader |not followed/,
  ],
  'a live offer': [
    (base) => {
      const scenario = withDhcpd('pxelinux.0');
      const bootFiles = { bios: `${base}/a`, uefi: `${base}/a` };
      scenario.site.dhcp = { '192.0.2.2': { reservations: { [MACS[0]]: '192.0.2.101' }, bootFiles } };
      scenario.args.push('--allow', 'dhcp');
      return scenario;
    },
    /file-differs/,
  ],
  "PXELINUX's kernel": [(base) => pxelinux(`kernel ${base}/k\nappend initrd=initrd ${ARGS}`), /no-kernel/],
  "PXELINUX's initrd": [(base) => pxelinux(`kernel kernel\nappend initrd=${base}/i ${ARGS}`), /no-initramfs/],
  "PXELINUX's include": [
    (base) => withDhcpd('pxelinux.0', { 'pxelinux.cfg/default': `include ${base}/m` }),
    /menu/,
  ],
  "PXELINUX's arguments": [
    (base) => pxelinux(`kernel kernel\nappend initrd=initrd ${urlArgs(base)}`),
    /boot menu/,
  ],
  "GRUB's arguments": [(base) => grub(`linux kernel ${urlArgs(base)}\ninitrd initrd`), /boot menu|variable/],
  "GRUB's device": [
    (base) => grub(`linux (http,${base.slice(7)})/k ${ARGS}\ninitrd initrd`),
    /kernel|variable/,
  ],
  "iPXE's chain": [(base) => ipxe(`chain ${base}/next`), /no-menu/],
  "iPXE's variable": [
    (base) => ipxe(`set base ${base}\nkernel \${base}/k ${ARGS}\ninitrd initrd`),
    /no-kernel/,
  ],
  "iPXE's arguments": [(base) => ipxe(`kernel kernel ${urlArgs(base)}\ninitrd initrd`), /boot menu/],
  'a pointer file': [withPointer, /merge\.ign/],
  "a pointer file's plan": [(base) => planned(withPointer(base)), /schemaVersion/],
  clusterOSImage: [withImage, /clusterOSImage/],
  "clusterOSImage's plan": [(base) => planned(withImage(base)), /schemaVersion|clusterOSImage/],
  bootArtifactsBaseURL: [withArtifacts, /bootArtifactsBaseURL/],
  bootUrls: [(base) => ({ ...upi(), settings: { bootUrls: [`${base}/a`] } }), /without credentials/],
  endpoints: [(base) => ({ ...upi(), settings: { endpoints: [{ url: base }] } }), /without credentials/],
  "the config's proxy": [
    (base) => {
      const { config } = upi();
      return {
        config: { ...config, proxy: { httpProxy: base, httpsProxy: base } },
        argv: ['route', 'quay.io'],
      };
    },
    /proxy/i,
  ],
  "the shell's proxy": [
    (base) => ({ env: { HTTPS_PROXY: base }, argv: ['route', 'quay.io'] }),
    /HTTPS_PROXY/,
  ],
  route: [(base) => ({ argv: ['route', `${base}/a`] }), /This shell|route takes/],
  'a log': [
    (base) => ({
      stdin: `ignition[812]: GET error: Get "${base}/master.ign": dial tcp ${SERVER}: connect: connection refused\n`,
      argv: ['explain', '--log', '-'],
    }),
    /boot\.ignition/,
  ],
};

describe('a password in a URL', () => {
  for (const [source, [scenarioFor, shows]] of Object.entries(SOURCES)) {
    it(`stays out of the output, from ${source}`, async () => {
      const faults = [];
      for (const password of PASSWORDS) {
        const { stdout, stderr } = await check(scenarioFor(`http://deploy:${password}@${SERVER}`));
        const lines = (stdout + stderr).split('\n');
        faults.push(...lines.filter((line) => TRACE.test(line)).map((line) => `${password}: ${line}`));
        if (!shows.test(stdout + stderr)) faults.push(`${password}: not reached`);
      }
      assert.deepEqual(faults, []);
    }).timeout(60_000);
  }

  it('fails the file that it makes unreachable, and says why', async () => {
    const { findings, stdout } = await check({
      ...withDhcpd(`http://deploy:qzx/wvk@${SERVER}/a.ipxe`),
      args: ['--only', 'boot.pxe'],
    });
    assert.deepEqual(findings, [`fail boot.pxe http://${SERVER}/a.ipxe no-loader`]);
    assert.match(stdout, /must be percent-encoded/);
  });

  it('is found after a user name that looks like a server', () => {
    for (const user of ['john.q.doe', 'me@corp.example.com'])
      assert.equal(shownUrl(`http://${user}:12/qzx@${SERVER}/a`), `http://${SERVER}/a`);
  });

  it('is not seen in an @ of a path, a query or a later word', () => {
    const redact = createRedactor([]);
    for (const url of [
      'http://192.0.2.7:8080/me@example.com/a',
      'http://[2001:db8::1]:8080/a@b/c',
      'http://helper.example.com:8080/a@b/c',
      'http://helper.example.com:8080/rhcos@4.18.1/c',
      'http://helper/a@b/c',
      'http://helper:8080/a?owner=me@example.com',
      'http://${next-server}:${port}/a',
      'docker://mirror:5000/release@sha256:0123abcd',
    ]) {
      const line = `kernel ${url} owner=me@example.com/a`;
      assert.deepEqual(
        [hasBrokenLogin(url), shownUrl(url), wordsOf(line).join(' '), redact(line)],
        [false, url.split('?')[0], line, line],
      );
    }
  });
});

describe("a token in HAProxy's health check", () => {
  const TOKEN = 'qzx0123456789wvk';
  for (const [lines, path] of [
    ['option httpchk GET /status?token=qzx', '/status'],
    ['option httpchk /status;key=qzx', '/status'],
    [`option httpchk GET /status/${TOKEN}`, '/status/[redacted]'],
    ['option httpchk GET /status\\ HTTP/1.1\\r\\nX-Auth:\\ qzx', '/status'],
    ['option httpchk OPTIONS * HTTP/1.1\\r\\nX-Auth: /qzx', '/'],
    ['option httpchk\n http-check send hdr X-Auth /qzx body /wvk uri /status?qzx', '/status'],
  ]) {
    it(`is left out of ${lines.replace('\n', ',')}`, async () => {
      const scenario = withHaproxy();
      editsHaproxy('\nbackend api\n', `$& default-server check-ssl verify none\n ${lines}\n`)(scenario);
      const { stdout } = await check({ ...scenario, args: ['--only', 'lb.config'] });
      assert.ok(stdout.includes(`asks for ${path}, which`), stdout);
      assert.doesNotMatch(stdout, TRACE);
    });
  }
});
