import { gives, ignitionOf, WEB, withWebServer } from '../../support/boot-files.js';
import { testCases } from '../../support/cases.js';
import { ADDRESS, upi } from '../../support/sites.js';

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

describe('the URLs in a boot menu', () => {
  testCases(site, [
    {
      when: 'pass on a healthy site',
      finds: [],
      also(outcome) {
        gives('boot.ignition', 'pass master.ign')(outcome);
        gives('boot.images', 'pass rootfs.img', 'skip? kernel')(outcome);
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
  ]);
});
