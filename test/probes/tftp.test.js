import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { TftpClient } from '../../src/probes/boot/tftp.ts';
import { Scope } from '../../src/probes/scope.ts';
import { startSite } from '../site/start-site.ts';
import { skippingWaits } from '../support/clock.js';

const SERVER = '192.0.2.77';

const itWaits = (title, test) => it(title, () => skippingWaits(test));

describe('the TFTP client', () => {
  let site;
  let scope;
  async function clientOf(description, timeoutMs = 5000) {
    site = await startSite({ workstation: { addresses: ['192.0.2.5/24'], nameservers: [] }, ...description });
    scope = new Scope(timeoutMs);
    return new TftpClient(SERVER, site.host.dialer, scope);
  }
  const serving = (server) => clientOf({ tftp: { [SERVER]: server } });
  afterEach(() => {
    scope.end();
    return site.close();
  });

  for (const ignoresOptions of [false, true]) {
    it(`reads whole files around the block size, ${ignoresOptions ? 'without' : 'with'} options`, async () => {
      const files = Object.fromEntries(
        [0, 1, 512, 1024, 1408, 2816, 9000].map((size) => [size, randomBytes(size)]),
      );
      const client = await serving({ files, ignoresOptions });
      for (const [name, bytes] of Object.entries(files))
        assert.deepEqual(await client.read(name, 10_000), {
          outcome: 'read',
          bytes,
          isWhole: true,
          size: bytes.length,
        });
    });
  }

  it('takes one block of a large file, and ends the transfer', async () => {
    const log = [];
    const client = await serving({ files: { kernel: Buffer.alloc(1e6), menu: 'x' }, log });
    const { bytes, isWhole, size } = await client.read('kernel', 100_000);
    assert.deepEqual([bytes.length, isWhole, size], [1408, false, 1e6]);
    await client.read('menu', 512);
    assert.deepEqual(
      log.filter((line) => line.endsWith('kernel')),
      ['read kernel', 'block 1 kernel', 'ended kernel'],
    );
  });

  it('stops at the limit when the server tells no size', async () => {
    const client = await serving({ files: { kernel: Buffer.alloc(1e6) }, ignoresOptions: true });
    assert.equal((await client.read('kernel', 2000)).bytes.length, 2048);
  });

  it("passes on the server's error", async () => {
    const client = await serving({ files: { kernel: { error: [0, 'Permission denied'] } } });
    assert.deepEqual(await client.read('kernel', 512), {
      outcome: 'error',
      code: 0,
      text: 'Permission denied',
    });
  });

  itWaits('asks again for a lost first answer and a lost block', async () => {
    const menu = randomBytes(3000);
    const client = await serving({ files: { menu }, loses: (nth) => nth === 1 || nth === 5 });
    assert.deepEqual((await client.read('menu', 10_000)).bytes, menu);
  });

  it('tells a closed port from a silent one', async () => {
    const client = await clientOf({ datagrams: { [SERVER]: { 69: 'refused' } } });
    assert.deepEqual(await client.read('menu', 512), { outcome: 'closed' });
  });

  itWaits('sends nothing more once a server has been silent', async () => {
    const client = await clientOf({ datagrams: { [SERVER]: { 69: 'silent' } } }, 200);
    const seen = await Promise.all(
      Array.from({ length: 30 }, (_, index) => client.read(`menu${index}`, 512)),
    );
    seen.push(await client.read('later', 512));
    assert.deepEqual([...new Set(seen.map(({ outcome }) => outcome))], ['silent']);
    assert.equal(site.log.dials.length, 8);
  });

  itWaits('gives each block the whole timeout', async () => {
    const files = { loader: randomBytes(42_000) };
    const client = await clientOf({ tftp: { [SERVER]: { files, delayMs: 25 } } }, 600);
    assert.deepEqual((await client.read('loader', 100_000)).bytes, files.loader);
  });

  for (const [what, server] of Object.entries({ drips: { delayMs: 20 }, stops: { loses: (nth) => nth > 3 } }))
    itWaits(`gives up on a server that ${what}`, async () => {
      const files = { loader: Buffer.alloc(1e6) };
      const client = await clientOf({ tftp: { [SERVER]: { files, ...server } } }, 200);
      assert.deepEqual(await client.read('loader', 1e6), { outcome: 'stalled' });
    });

  it("is refused an address that the site's dialer was not given", async () => {
    const client = await clientOf({});
    assert.deepEqual(await client.read('menu', 512), { outcome: 'closed' });
    assert.deepEqual(site.log.strays, [`udp ${SERVER}:69`]);
  });
});
