import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gives, WEB, withWebServer } from '../../support/boot-files.js';
import { testCases } from '../../support/cases.js';
import { ADDRESS, agent, outside, upi, userManagedIpi } from '../../support/sites.js';

const IMAGE = Buffer.concat([Buffer.from('070701'), Buffer.alloc(4096, 0xfd)]);
const shows = (...results) => gives('boot.images', ...results);
const found = (code, name) => [`fail boot.images ${WEB}/${name} ${code}`];
const serves =
  (files) =>
  ({ served }) =>
    Object.assign(served, files);
const closePort = ({ servers }) => (servers[ADDRESS.spare][8080] = 'refused');

function serving(scenario, ...names) {
  scenario.args.push('--only', 'boot.images,boot.ignition,config.fields');
  return withWebServer(scenario, Object.fromEntries(names.map((name) => [name, IMAGE])));
}

function named(name = 'rootfs.img') {
  const scenario = serving(upi(), name);
  scenario.settings.bootUrls = [`${WEB}/${name}`];
  return scenario;
}

describe('boot.images', () => {
  testCases(named, [
    {
      when: 'passes an image by its first block',
      finds: [],
      also(outcome) {
        shows('pass rootfs.img')(outcome);
        assert.deepEqual(
          outcome.log.web.map(({ headers }) => headers.range),
          ['bytes=0-511'],
        );
      },
    },
    {
      when: 'fails a missing one, even with no Ignition files yet',
      change: serves({ 'rootfs.img': 404 }),
      finds: found('missing', 'rootfs.img'),
    },
    {
      when: 'fails a web page',
      change: serves({ 'rootfs.img': '\n<HTML>Not found' }),
      finds: found('not-an-image', 'rootfs.img'),
    },
    {
      when: 'fails an empty file',
      change: serves({ 'rootfs.img': '' }),
      finds: found('not-an-image', 'rootfs.img'),
    },
    {
      when: 'fails another kind of file under the name of a rootfs',
      change: serves({ 'rootfs.img': 'MZ' }),
      finds: found('not-an-image', 'rootfs.img'),
    },
    {
      when: 'takes any certificate, as the node does',
      change: ({ settings }) => (settings.bootUrls = ['https://helper.example.com/rootfs.img']),
      finds: [],
      also: shows('pass https://helper.example.com/rootfs.img'),
    },
    {
      when: 'sends no token to a server that it cannot verify',
      change: ({ settings }) =>
        (settings.bootUrls = ['https://helper.example.com/rootfs.img?token=invented']),
      finds: [],
      also(outcome) {
        shows('skip? https://helper.example.com/rootfs.img')(outcome);
        assert.deepEqual(outcome.log.web, []);
      },
    },
    {
      when: 'leaves a dead server to boot.ignition',
      change(scenario) {
        closePort(scenario);
        scenario.files['master.ign'] = '{}';
        scenario.settings.bootUrls.push(`${WEB}/master.ign`);
      },
      finds: ['fail boot.ignition helper.example.com:8080 refused'],
      blocks: ['boot.images'],
    },
    {
      when: 'leaves a pass from outside unverified',
      change: outside,
      finds: [],
      also: shows('pass rootfs.img', 'skip? node-path'),
    },
  ]);

  describe("and the installer's kernel", () => {
    const PINNED = 'rhcos-416.94.202501270445-0-live-kernel-x86_64';
    let directory;
    before(() => {
      directory = mkdtempSync(join(tmpdir(), 'installer-'));
      const pxe = { kernel: { location: `https://images.example.com/${PINNED}` } };
      const stream = JSON.stringify({
        architectures: { x86_64: { artifacts: { metal: { formats: { pxe } } } } },
      });
      const script = `case "$*" in version) echo 'release image example.com/ocp:4.16.9';; 'coreos print-stream-json') echo '${stream}';; esac`;
      writeFileSync(join(directory, 'openshift-install'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    });
    after(() => rmSync(directory, { recursive: true }));
    const onPath = (scenario) => (scenario.env = { PATH: directory });
    testCases(
      named,
      [
        ['passes the pinned build', PINNED, 'pass', onPath],
        [
          'asks a named installer',
          PINNED,
          'pass',
          ({ args }) => args.push('--installer', join(directory, 'openshift-install')),
        ],
        ['warns of another build', 'rhcos-416.94.202406251923-0-live-kernel-x86_64', 'warn', onPath],
        ["warns of another release's", 'rhcos-4.14.15-x86_64-live-kernel-x86_64', 'warn', onPath],
        ["claims nothing of this release's name", 'rhcos-4.16.3-x86_64-live-kernel-x86_64', 'skip', onPath],
        ['claims nothing of a bare name', 'rhcos-live-kernel-x86_64', 'skip', onPath],
        ['claims nothing without an installer', PINNED, 'skip?'],
      ].map(([when, name, status, change]) => ({
        when,
        on: () => named(name),
        change,
        finds: status === 'warn' ? [`warn boot.images ${name} other-kernel`] : [],
        also: shows(`pass ${name}`, `${status} ${name}`),
      })),
    );
  });

  describe('under bootArtifactsBaseURL', () => {
    const [ROOTFS, INITRD, KERNEL] = ['rootfs.img', 'initrd.img', 'vmlinuz'].map(
      (name) => `agent.x86_64-${name}`,
    );
    const site = (made, served) => () => {
      const scenario = serving(agent(), ...served);
      scenario.files['agent-config.yaml'].bootArtifactsBaseURL = WEB;
      for (const name of made) scenario.files[`boot-artifacts/${name}`] = 'made';
      return scenario;
    };
    const ALL = [ROOTFS, INITRD, KERNEL];
    testCases(site([], []), [
      { when: 'expects no files before they are made', finds: [], also: shows(`skip? ${ROOTFS}`) },
      {
        when: "does not pass an earlier run's",
        on: site([], ALL),
        finds: [],
        also: shows(`skip? ${ROOTFS}`),
      },
      {
        when: 'expects no server then either',
        change: closePort,
        finds: [],
        also: shows(`skip? ${ROOTFS}`),
      },
      {
        when: 'passes the copied files',
        on: site(ALL, ALL),
        finds: [],
        also: shows(...ALL.map((name) => `pass ${name}`)),
      },
      {
        when: 'fails files that were made and not copied',
        on: site(ALL, []),
        finds: found('missing', ROOTFS),
      },
      {
        when: 'fails a kernel that is missing beside its initrd',
        on: site(ALL, [ROOTFS, INITRD]),
        finds: found('missing', KERNEL),
      },
      { when: "lets the user's own menu have both elsewhere", on: site(ALL, [ROOTFS]), finds: [] },
      {
        when: 'asks a minimal ISO for the rootfs alone',
        on: site([ROOTFS], [ROOTFS]),
        finds: [],
        also: shows(`pass ${ROOTFS}`),
      },
    ]);
  });

  describe("for the user's own OS image", () => {
    const SUM = `?sha256=${'0'.repeat(64)}`;
    const site = () => {
      const scenario = serving(userManagedIpi(), 'rhcos.ova');
      scenario.config.platform.vsphere.clusterOSImage = `${WEB}/rhcos.ova${SUM}`;
      return scenario;
    };
    const lose = serves({ 'rhcos.ova': 404 });
    testCases(site, [
      {
        when: "asks by this host's names, and not the nodes'",
        change({ records, workstation }) {
          delete records['helper.example.com'];
          workstation.hostsFile['helper.example.com'] = ADDRESS.spare;
        },
        finds: [],
        also: shows('pass rhcos.ova'),
      },
      {
        when: 'fails a missing one',
        change: lose,
        finds: found('missing', 'rhcos.ova'),
        says: /platform\.vsphere\.clusterOSImage/,
      },
      {
        when: 'lets it be when the installer has it cached',
        change(scenario) {
          lose(scenario);
          scenario.env = { HOME: '/home/admin' };
          scenario.workstation.files = { '/home/admin/.cache/openshift-installer/image_cache/rhcos.ova': '' };
        },
        finds: [],
        also: shows('skip rhcos.ova'),
      },
      {
        when: 'fails a missing bootstrapOSImage',
        change({ config, args }) {
          config.platform = { baremetal: { bootstrapOSImage: `${WEB}/qemu.qcow2.gz${SUM}` } };
          args.push('--method', 'ipi');
        },
        finds: found('missing', 'qemu.qcow2.gz'),
      },
      {
        when: "is inconclusive where Prism's path may differ from this host's",
        change(scenario) {
          closePort(scenario);
          scenario.config.platform = { nutanix: { clusterOSImage: `${WEB}/rhcos.qcow2` } };
          scenario.args.push('--method', 'ipi');
        },
        finds: ['inconclusive boot.images helper.example.com:8080 refused'],
      },
    ]);
  });
});
