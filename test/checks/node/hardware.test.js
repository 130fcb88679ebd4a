import assert from 'node:assert/strict';
import { redfishSite } from '../../support/bmcs.js';
import { testCases, unverifiedBy } from '../../support/cases.js';
import {
  device,
  dimms,
  disks,
  dmi,
  hdd,
  lscpu,
  lun,
  LUN_WWN,
  nvme,
  sata,
  soundServer,
  stick,
  V2_FLAGS,
  vmware,
} from '../../support/hardware.js';
import { macOf, nic } from '../../support/node-network.js';
import { all, bios, both, edits, HOSTS, OWN_MENU, SECOND } from '../../support/pxe-sites.js';
import {
  agent,
  agentWithVips,
  singleNode,
  singleNodeWithStorage,
  upi,
  vsphereUpi,
} from '../../support/sites.js';

const ADDRESSES = HOSTS.map((_, index) => `192.0.2.${101 + index}`);

/** The site with its nodes booted live. A case changes `subject`: the second node, or the only one. */
const live =
  (site, { count = 3, machine = soundServer } = {}) =>
  () => {
    const scenario = site();
    const nodes = ADDRESSES.slice(0, count).map((address) => [address, { outputs: machine() }]);
    scenario.liveNodes = Object.fromEntries(nodes);
    scenario.subject = nodes[Math.min(1, count - 1)][1];
    scenario.args = ['--on-nodes', '--only', 'node.hardware'];
    return scenario;
  };

const listed = (site, count) => () => {
  const scenario = site();
  scenario.settings.nodes = upi().settings.nodes.slice(0, count);
  return scenario;
};

function metalIpi() {
  const scenario = listed(redfishSite, 3)();
  scenario.hosts.forEach((host, index) => (host.name = HOSTS[index]));
  return scenario;
}

function vsphereAgent() {
  const scenario = agent();
  scenario.config.platform = vsphereUpi().config.platform;
  return scenario;
}

const has =
  (outputs) =>
  ({ subject }) =>
    Object.assign(subject.outputs, outputs);
const hasDisks = (...devices) => has(disks(...devices));
const hasCpu = (fields) => has({ lscpu: lscpu(fields) });
const release =
  (version) =>
  ({ settings }) =>
    (settings.openshiftVersion = version);
const hostsOf = ({ files, hosts }) => hosts ?? files['agent-config.yaml'].hosts;
const setsHost = (fields) => (scenario) => Object.assign(hostsOf(scenario)[1], fields);
const hints = (rootDeviceHints) => setsHost({ rootDeviceHints });
const finds = (status, part, code, node = SECOND) => [`${status} node.hardware ${node} ${part} ${code}`];
const NO_DISK = finds('fail', 'disk', 'no-disk');
const leaves = (...parts) =>
  unverifiedBy('node.hardware')(...parts.map((part) => `${SECOND} ${part}`), 'disk speed');
const failureAt = ({ results }) => results.find(({ status }) => status === 'fail').location;

/** Asserts the message of the second node's pass for its disk. */
const passesDisk =
  (pattern) =>
  ({ report }) => {
    const { status, message } = report.results.find(({ target }) => target === `${SECOND} disk`);
    assert.equal(status, 'pass');
    assert.match(message, pattern);
  };
const picks = (name) => ({ finds: [], also: passesDisk(new RegExp(`installed on /dev/${name} `)) });

describe('node.hardware', () => {
  describe('on sound machines', () =>
    testCases(
      live(upi),
      Object.entries({
        UPI: live(upi),
        agent: live(agent),
        'bare-metal IPI': live(metalIpi),
        'agent on vSphere': live(vsphereAgent, { machine: vmware }),
      }).map(([name, on]) => ({
        when: `passes ${name} under --require, and says that no disk was timed`,
        on,
        change: ({ args }) => args.push('--require', 'node.hardware'),
        finds: [],
        also: all(passesDisk(/\/dev\/sda /), leaves()),
      })),
    ));

  describe('the architecture', () => {
    const arm = hasCpu({ architecture: 'aarch64', flags: 'fp asimd' });
    const pools =
      (masters, workers) =>
      ({ config }) => {
        config.controlPlane.architecture = masters;
        config.compute[0].architecture = workers;
      };
    testCases(live(upi), [
      {
        when: "fails a machine that is not of its pool's",
        change: all(arm, pools('amd64', 'amd64')),
        finds: finds('fail', 'architecture', 'wrong-architecture'),
        says: /has the architecture aarch64, but its pool, controlPlane, has amd64/,
      },
      {
        when: 'is inconclusive when the default is a guess',
        change: arm,
        finds: finds('inconclusive', 'architecture', 'wrong-architecture'),
      },
      {
        when: 'holds a worker against the workers, and asks no x86-64 level of it',
        change: all(arm, pools('amd64', 'arm64'), ({ settings }) => (settings.nodes[1].role = 'worker')),
        finds: [],
      },
      ...Object.entries({ multi: [], x86_64: finds('fail', 'architecture', 'wrong-architecture') }).map(
        ([payload, found]) => ({
          when: `holds a UPI worker that differs from its pool against the ${payload} release`,
          change: all(arm, pools('amd64', 'amd64'), ({ settings }) => {
            settings.nodes[1].role = 'worker';
            settings.releaseImage = `quay.io/openshift-release-dev/ocp-release:4.20.3-${payload}`;
          }),
          finds: found,
        }),
      ),
    ]);
  });

  describe('the x86-64 level', () => {
    const [v1, v2] = ['fpu sse2 lm pni cx16 lahf_lm', V2_FLAGS].map((flags) => hasCpu({ flags }));
    const level = (status) => finds(status, 'cpu-level', 'cpu-level');
    const rhel10 = ({ config }) => (config.osImageStream = 'rhel-10');
    const okd = ({ settings }) => (settings.releaseImage = 'quay.io/okd/scos-release:4.20.0-okd-scos.1');
    testCases(live(upi), [
      {
        when: 'fails a plain x86-64 on RHEL 9',
        change: all(v1, release('4.18')),
        finds: level('fail'),
        says: /lacks x86-64-v2, which rhel-9 needs: its Example CPU 4410 has no popcnt, ssse3, sse4_1 and sse4_2/,
      },
      { when: 'passes it on RHEL 8', change: all(v1, release('4.12')), finds: [] },
      { when: 'is inconclusive for it with the release unknown', change: v1, finds: level('inconclusive') },
      { when: 'passes v2 on RHEL 9', change: all(v2, release('4.22')), finds: [] },
      { when: 'fails v2 on RHEL 10', change: all(v2, release('5.0')), finds: level('fail') },
      { when: 'follows osImageStream', change: all(v2, release('4.22'), rhel10), finds: level('fail') },
      {
        when: "follows OKD's system",
        change: all(v2, release('4.20'), okd),
        finds: level('fail'),
        says: /centos-10/,
      },
      {
        when: 'warns of v2 with the release unknown',
        change: v2,
        finds: level('warn'),
        says: /releases from 5\.0/,
      },
    ]);
  });

  describe('the sizes', () => {
    const small = (status, part, node) => finds(status, part, 'too-small', node);
    const single = live(singleNodeWithStorage, { count: 1 });
    const fourCpus = hasCpu({ cpus: 4 });
    const least = (gb) => has({ lscpu: lscpu({ cpus: 2 }), dimms: dimms(8192), ...disks(sata('sda', gb)) });
    const usable = (mib) => has({ dimms: '', lsmem: '', memTotal: `MemTotal: ${mib * 1024} kB` });
    const noRole = ({ settings }) => (settings.nodes[1] = { name: SECOND, address: ADDRESSES[1] });
    testCases(live(agent), [
      {
        when: 'passes a master at the minimum',
        change: all(fourCpus, has({ dimms: dimms(8192, 8092) }), hasDisks(sata('sda', 100))),
        finds: [],
      },
      {
        when: 'fails too few processors',
        change: hasCpu({ cpus: 3 }),
        finds: small('fail', 'cpus'),
        says: /has 3 logical processors, but a master needs 4/,
      },
      {
        when: 'only warns of them for UPI',
        on: live(upi),
        change: hasCpu({ cpus: 3 }),
        finds: small('warn', 'cpus'),
      },
      { when: 'fails 16000 MiB', change: has({ dimms: dimms(16000) }), finds: small('fail', 'memory') },
      {
        when: 'lets 16000 MiB through for UPI',
        on: live(upi),
        change: has({ dimms: dimms(16000) }),
        finds: [],
      },
      {
        when: 'warns of 12 GiB for UPI',
        on: live(upi),
        change: has({ dimms: dimms(12288) }),
        finds: small('warn', 'memory'),
      },
      {
        when: 'does not accuse 16 GiB on MemTotal alone',
        change: usable(15600),
        finds: [],
        also: leaves('memory'),
      },
      { when: 'fails 8 GiB on MemTotal alone', change: usable(7800), finds: small('fail', 'memory') },
      { when: 'asks less of a worker', change: all(least(100), setsHost({ role: 'worker' })), finds: [] },
      { when: 'asks less of an arbiter', change: all(least(50), setsHost({ role: 'arbiter' })), finds: [] },
      {
        when: 'takes a host with no role for a master where there are no workers',
        change: all(hasCpu({ cpus: 2 }), setsHost({ role: undefined })),
        finds: small('fail', 'cpus'),
      },
      {
        when: 'takes a UPI node with no role for a worker',
        on: live(upi),
        change: all(least(100), noRole),
        finds: [],
      },
      {
        when: 'fails a single node with 4 processors',
        on: single,
        change: all(fourCpus, release('4.21')),
        finds: small('fail', 'cpus', HOSTS[0]),
        says: /a single node needs 8/,
      },
      { when: 'passes it on a later release', on: single, change: all(fourCpus, release('4.22')), finds: [] },
      {
        when: 'warns of it with the release unknown',
        on: single,
        change: fourCpus,
        finds: small('warn', 'cpus', HOSTS[0]),
      },
    ]);
  });

  describe("the agent installer's disk", () => {
    const three = hasDisks(sata('sda', 960), sata('sdb', 480), nvme(0, 240));
    const matches = (hint, name) => ({
      when: `follows ${JSON.stringify(hint)}`,
      change: all(three, hints(hint)),
      ...picks(name),
    });
    const misses = (why, hint) => ({ when: `fails ${why}`, change: all(three, hints(hint)), finds: NO_DISK });
    const [joined, loose] = [true, false].map((isJoined) => hasDisks(...lun({ isJoined })));
    const used = hasDisks(sata('sda', 480), sata('sdb', 960, { pttype: 'gpt' }));
    const sda = hints({ deviceName: '/dev/sda' });
    testCases(live(agent), [
      { when: 'is the smallest that is not NVMe', change: three, ...picks('sdb') },
      {
        when: 'is one with a boot sector in later releases',
        change: all(used, release('4.22')),
        ...picks('sdb'),
      },
      { when: 'ignores a boot sector in earlier ones', change: all(used, release('4.21')), ...picks('sda') },
      matches({ deviceName: '/dev/nvme0n1' }, 'nvme0n1'),
      matches({ deviceName: '/dev/disk/by-path/pci-0000:00:17.0-ata-1.0' }, 'sda'),
      matches({ hctl: '0:0:0:0', vendor: 'ATA' }, 'sda'),
      matches({ model: 'Example_SSD' }, 'sdb'),
      matches({ serialNumber: 'PHN0' }, 'nvme0n1'),
      matches({ wwn: 'eui.0025380000000000' }, 'nvme0n1'),
      matches({ minSizeGigabytes: 960, rotational: false }, 'sda'),
      {
        ...misses("lsblk's spelling of a model", { model: 'Example SSD' }),
        says: /It has \/dev\/sda \(960 GB, model "Example_SSD_480"\)/,
      },
      misses('a serial number in another case', { serialNumber: 'phn0' }),
      misses('hints that no one disk has together', { deviceName: '/dev/sdb', minSizeGigabytes: 481 }),
      misses('rotational among SSDs', { rotational: true }),
      {
        when: 'lists the disks when none matches, at the line of the hints',
        change: all(hasDisks(nvme(0, 960)), sda),
        finds: NO_DISK,
        says: [
          /no disk that matches rootDeviceHints \(deviceName: "\/dev\/sda"\)\. It has \/dev\/nvme0n1 \(960 GB, deviceName "\/dev\/disk\/by-path\/pci-0000:30:00.0-nvme-1"\)\./,
          /\n\/dev\/nvme0n1 \(960 GB, .* serialNumber "PHN0"/,
        ],
        also: ({ report }) => assert.equal(failureAt(report).path, 'hosts[1].rootDeviceHints'),
      },
      {
        when: 'cuts a long list short',
        change: all(hasDisks(...Array.from({ length: 200 }, (_, index) => nvme(index, 960))), sda),
        finds: NO_DISK,
        says: /nvme15n1.*\nand 184 more/,
      },
      {
        when: 'finds the hints of a host that only its MAC ties to the node',
        on: live(listed(agent, 3)),
        change: all(
          setsHost({ hostname: undefined, networkConfig: undefined }),
          hints({ deviceName: '/dev/vda' }),
          has({ interfaces: JSON.stringify([nic('eno1', macOf(1))]) }),
        ),
        finds: NO_DISK,
      },
      {
        when: 'passes over a small disk',
        change: hasDisks(sata('sda', 64), nvme(0, 960)),
        ...picks('nvme0n1'),
      },
      {
        when: 'fails a small disk that the hints name',
        change: all(hasDisks(sata('sda', 99), nvme(0, 960)), sda),
        finds: finds('fail', 'disk', 'too-small'),
        says: /on \/dev\/sda \(99 GB\).* a master needs an install disk of 100 GB\. It has .*nvme0n1/,
      },
      {
        when: 'fails when the live medium is the only disk',
        change: hasDisks(stick('sda', 128)),
        finds: NO_DISK,
        says: /has no disk to install on/,
      },
      {
        when: 'is inconclusive about hints that name the live medium',
        change: all(hasDisks(stick('sda', 128), sata('sdb', 480)), sda),
        finds: finds('inconclusive', 'disk', 'no-disk'),
        says: /the medium that it booted from/,
      },
      {
        when: 'takes a multipath device by its WWN',
        change: all(joined, hints({ wwn: LUN_WWN })),
        ...picks('dm-0'),
      },
      {
        when: 'passes that WWN while multipath is off',
        change: all(loose, hints({ wwn: LUN_WWN })),
        finds: [],
      },
      ...Object.entries({ on: joined, off: loose }).map(([state, paths]) => ({
        when: `fails one path of it while multipath is ${state}`,
        change: all(paths, sda, release('4.20')),
        finds: NO_DISK,
        says: /one path of a multipath device/,
      })),
      { when: 'passes one path in earlier releases', change: all(joined, sda, release('4.19')), finds: [] },
      {
        when: 'cannot judge /dev/dm-0 while multipath is off',
        change: all(loose, hints({ deviceName: '/dev/dm-0' })),
        finds: [],
        also: leaves('disk'),
      },
      {
        when: 'cannot judge a WWN without udev',
        change: all(has({ udev: '' }), hints({ wwn: '0x5002538e00000000' })),
        finds: [],
        also: leaves('disk'),
      },
    ]);
  });

  describe("Ironic's disk", () => {
    const two = hasDisks(sata('sda', 960), sata('sdb', 480));
    testCases(live(metalIpi), [
      { when: 'is /dev/sda without hints', change: two, ...picks('sda') },
      {
        when: 'fails a host with only NVMe and no hints',
        change: hasDisks(nvme(0, 960)),
        finds: NO_DISK,
        says: /the default rootDeviceHints \(deviceName: "\/dev\/sda"\)/,
      },
      {
        when: 'follows the hardware profile',
        change: all(hasDisks(device('vda', 120)), setsHost({ hardwareProfile: 'libvirt' })),
        ...picks('vda'),
      },
      { when: 'is the smallest with empty hints', change: all(two, hints({})), ...picks('sdb') },
      {
        when: "ignores case, and has lsblk's spelling of a model",
        change: all(two, hints({ model: 'example ssd', serialNumber: 's4ex1' })),
        ...picks('sdb'),
      },
      { when: 'counts minSizeGigabytes in GiB', change: hints({ minSizeGigabytes: 480 }), finds: NO_DISK },
      {
        when: 'warns of a small disk that comes first',
        change: all(hasDisks(sata('sda', 64), sata('sdb', 480)), hints({ rotational: false })),
        finds: finds('warn', 'disk', 'too-small'),
      },
    ]);
  });

  describe("coreos-installer's disk", () => {
    const vda = () => ({ ...soundServer(), ...disks(device('vda', 120)) });
    const names = (name) => edits(OWN_MENU, '=vda', `=${name}`);
    const inPlace = live(listed(singleNode, 1), { count: 1 });
    testCases(live(bios, { machine: vda }), [
      {
        when: 'is the one in the boot menu',
        finds: [],
        also: passesDisk(/\/dev\/vda .*coreos\.inst\.install_dev/),
      },
      {
        when: "fails one that the node lacks, at the menu's line",
        change: hasDisks(nvme(0, 960)),
        finds: NO_DISK,
        says: [/no disk that matches coreos\.inst\.install_dev \(vda\)/, /\/dev\/nvme0n1/],
        also: ({ report }) => assert.ok(failureAt(report).file.endsWith(OWN_MENU)),
      },
      {
        when: 'follows a link',
        change: all(hasDisks(sata('sda', 480)), names('/dev/disk/by-id/wwn-0x5002538e00000000')),
        ...picks('sda'),
      },
      {
        when: 'follows the name of a multipath device',
        change: all(hasDisks(...lun({ isJoined: true })), names('/dev/mapper/mpatha')),
        ...picks('dm-0'),
      },
      {
        when: "passes when the other firmware's menu has the disk",
        on: live(both, { machine: vda }),
        change: names('/dev/sdz'),
        finds: [],
      },
      {
        when: 'is inconclusive when the live medium has taken the name',
        change: all(hasDisks(stick('sda', 16), sata('sdb', 480)), names('/dev/sda')),
        finds: finds('inconclusive', 'disk', 'no-disk'),
      },
      {
        when: 'warns of a small disk',
        change: hasDisks(device('vda', 60)),
        finds: finds('warn', 'disk', 'too-small'),
      },
      {
        when: 'fails one that cannot hold the system',
        change: hasDisks(device('vda', 16)),
        finds: finds('fail', 'disk', 'too-small'),
      },
      {
        when: 'follows bootstrapInPlace',
        on: inPlace,
        change: hasDisks(nvme(0, 960)),
        finds: finds('fail', 'disk', 'no-disk', HOSTS[0]),
        says: /installationDisk \(\/dev\/sda\)/,
      },
      {
        when: 'is the best one where no input names it',
        on: live(upi),
        change: hasDisks(sata('sda', 16), hdd('sdb', 4000), nvme(0, 960)),
        finds: [],
        also: passesDisk(/could be installed on \/dev\/nvme0n1/),
      },
      { when: 'fails a machine with no disk', on: live(upi), change: hasDisks(), finds: NO_DISK },
    ]);
  });

  describe('a spinning disk', () => {
    const spinning = hasDisks(hdd('sda', 2000));
    testCases(live(agent), [
      { when: 'warns on a master', change: spinning, finds: finds('warn', 'disk', 'spinning-disk') },
      {
        when: 'warns when the installer prefers it to an SSD',
        change: hasDisks(sata('sda', 480), hdd('sdb', 2000)),
        finds: finds('warn', 'disk', 'spinning-disk'),
        says: /installed on \/dev\/sdb/,
      },
      { when: 'passes on a worker', change: all(spinning, setsHost({ role: 'worker' })), finds: [] },
      { when: 'is not believed of a VM', change: all(spinning, hasCpu({ hypervisor: 'KVM' })), finds: [] },
      ...['LOGICAL VOLUME', 'DELLBOSS VD', 'ThinkSystem M.2 VD'].map((model) => ({
        when: `is not believed of the RAID volume ${model}`,
        change: hasDisks(sata('sda', 480, { rota: true, model })),
        finds: [],
      })),
    ]);
  });

  describe('the platform', () => {
    const noUuid = has(vmware({ hasUuid: false }));
    const uuid = (status) => finds(status, 'disk-uuid', 'no-disk-uuid');
    const wrong = finds('fail', 'platform', 'wrong-platform');
    const openStack = has({ dmi: dmi('Red Hat', 'OpenStack Compute') });
    const oci = ({ config }) => (config.platform = { external: { platformName: 'oci' } });
    const oracle = () => ({ ...soundServer(), dmi: dmi('QEMU', 'Standard PC', 'OracleCloud.com') });
    testCases(live(agent), [
      {
        when: 'fails a VM without disk.EnableUUID, even on the platform none',
        change: noUuid,
        finds: uuid('fail'),
      },
      { when: 'warns of it for vSphere UPI', on: live(vsphereUpi), change: noUuid, finds: uuid('warn') },
      { when: 'passes it for UPI on the platform none', on: live(upi), change: noUuid, finds: [] },
      {
        when: 'cannot judge it without root',
        change: has({ ...vmware(), diskIds: '' }),
        finds: [],
        also: leaves('disk-uuid'),
      },
      {
        when: 'fails another maker on vSphere',
        on: live(vsphereAgent, { machine: vmware }),
        change: has(soundServer()),
        finds: wrong,
        says: /made by "Example Inc.", but the platform vsphere needs "VMware, Inc."/,
      },
      {
        when: 'knows OCI by its asset tag',
        on: live(agent, { machine: oracle }),
        change: all(oci, has(soundServer())),
        finds: wrong,
      },
      {
        when: 'fails an OpenStack guest on the platform baremetal',
        on: live(agentWithVips),
        change: openStack,
        finds: wrong,
      },
      { when: 'passes it on the platform none', change: openStack, finds: [] },
    ]);
  });

  describe('what cannot be read', () =>
    testCases(live(agent), [
      ...Object.entries({
        nothing: '',
        garbage: '\0\x1b[2J{"CPU(s)": -1}=\nArchitecture: <b>\nCPU(s): many\n'.repeat(20_000),
      }).map(([what, text]) => ({
        when: `is unverified when each command prints ${what}`,
        change: ({ subject }) => (subject.outputs = () => text),
        finds: [],
        also: leaves('architecture', 'cpus', 'memory', 'disk'),
      })),
      {
        when: 'is unverified when the node does not finish',
        change: ({ subject }) => (subject.hangs = true),
        finds: [],
        also: unverifiedBy('node.hardware')(SECOND, 'disk speed'),
      },
    ]));
});
