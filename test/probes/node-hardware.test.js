import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus, machine, totalmem } from 'node:os';
import { readHardware } from '../../src/probes/node/hardware.ts';
import { scriptOf, sectionsOf } from '../../src/probes/ssh/sections.ts';
import { device, disks, lun, sata, soundServer, stick } from '../support/hardware.js';

const hardwareOf = (changes) => readHardware(async () => ({ ...soundServer(), ...changes }));

async function readHere(commands) {
  return sectionsOf(commands, execFileSync('sh', ['-c', scriptOf(commands)], { encoding: 'utf8' }));
}

describe("a node's hardware", () => {
  describe('on this machine', () => {
    let here;
    before(async function () {
      if (process.platform !== 'linux') this.skip();
      here = await readHardware(readHere);
    });

    it('has the processors that Node.js sees', () => {
      assert.equal(here.architecture, machine());
      assert.equal(here.cpus, cpus().length);
      const [, flags] = /^flags\s*: (.*)/m.exec(readFileSync('/proc/cpuinfo', 'utf8')) ?? [];
      if (flags) assert.deepEqual(here.cpuFlags, flags.split(' '));
    });

    it('has a little more memory than the kernel can use', () => {
      const ratio = here.memory.bytes / totalmem();
      assert.ok(ratio >= 1 && ratio < 1.25, String(ratio));
    });

    it('has the disks of /sys/block', () => {
      const number = (name, file) => Number(readFileSync(`/sys/block/${name}/${file}`, 'utf8'));
      const isPlain = (name) => /^(x?vd|sd|nvme\d+n)/.test(name);
      const expected = readdirSync('/sys/block')
        .filter((name) => isPlain(name) && number(name, 'size') > 0)
        .map((name) => [`/dev/${name}`, number(name, 'size') * 512, number(name, 'queue/rotational') === 1]);
      const seen = here.disks.filter(({ path }) => isPlain(path.slice('/dev/'.length)));
      assert.deepEqual(
        seen.map(({ path, bytes, isRotational }) => [path, bytes, isRotational]).sort(),
        expected.sort(),
      );
    });
  });

  it('counts the DIMMs, or else the memory blocks, or else MemTotal', async () => {
    assert.deepEqual((await hardwareOf({})).memory, { bytes: 32 * 2 ** 30, isExact: true });
    assert.deepEqual((await hardwareOf({ dimms: '' })).memory, { bytes: 34225520640, isExact: false });
    assert.deepEqual((await hardwareOf({ dimms: '', lsmem: '' })).memory, {
      bytes: 32468112 * 1024,
      isExact: false,
    });
  });

  it('lists a multipath device once, and no partition, loop device, CD or empty card reader', async () => {
    const hardware = await hardwareOf(disks(...lun({ isJoined: true }), stick('sdc', 16), device('sdd', 0)));
    assert.deepEqual(
      hardware.disks.map(({ path, kind, pathOf, isLiveMedium }) => [path, kind, pathOf, isLiveMedium]),
      [
        ['/dev/sda', 'disk', '/dev/dm-0', false],
        ['/dev/dm-0', 'multipath', undefined, false],
        ['/dev/sdb', 'disk', '/dev/dm-0', false],
        ['/dev/sdc', 'disk', undefined, true],
      ],
    );
  });

  it('reads the strings of an older lsblk as numbers', async () => {
    const older = disks(
      sata('sda', 480, { size: '480000000000', rota: '0' }),
      sata('sdb', 960, { size: '960000000000', rota: '1' }),
    );
    const newer = disks(sata('sda', 480), sata('sdb', 960, { rota: true }));
    assert.deepEqual((await hardwareOf(older)).disks, (await hardwareOf(newer)).disks);
  });

  it('cuts long text, and keeps control characters out', async () => {
    const hardware = await hardwareOf(disks(sata('sda', 480, { model: `\x1b[2J${'x'.repeat(5000)}` })));
    const [{ model, udev }] = hardware.disks;
    for (const text of [model, udev.ID_MODEL]) assert.match(text, /^\?\[2Jx{252}$/);
  });

  const rows = (...blockdevices) => JSON.stringify({ blockdevices });
  for (const [what, lsblk] of Object.entries({
    'cut short': soundServer().lsblk.slice(0, 900),
    'of another shape': '{"blockdevices":{"length":1}}',
    'with a row that is no object': rows(null),
    'with a size that is no number': rows(device('sda', 1, { size: { valueOf: 1 } })),
    'with a size that has a unit': rows(device('sda', 1, { size: '447.1G' })),
    'with a name that is no name': rows(device('sda; reboot', 480)),
    'nested without end': `{"blockdevices":${'[{"children":'.repeat(20_000)}[]${'}]'.repeat(20_000)}}`,
  }))
    it(`knows no disks from a list ${what}`, async () => {
      assert.equal((await hardwareOf({ lsblk })).disks, undefined);
    });
});
