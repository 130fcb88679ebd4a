import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import { ADDRESS, behindProxy, PROXY, upi } from '../support/sites.js';

const ORIGIN = `http://${ADDRESS.spare}:8080`;
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

/** What `use` makes of the probes, which a plugin borrows for it. */
async function probing(handler, use, scenario = upi()) {
  let seen;
  globalThis.useProbes = async (probes) => (seen = await use(probes));
  scenario.servers[ADDRESS.spare] = { 8080: { type: 'web', handler }, 8081: { type: 'web', handler } };
  scenario.settings.plugins = ['./borrow.mjs'];
  scenario.files['borrow.mjs'] = `export default { id: 'site.borrow', title: 'Borrows', run: ({ probes }) =>
    useProbes(probes).then(() => [{ status: 'pass', target: 'a', message: 'Done.' }]) };`;
  scenario.args.push('--only', 'site.borrow');
  const { findings, log } = await check(scenario);
  delete globalThis.useProbes;
  assert.deepEqual(findings, []);
  return { seen, log };
}

const sends = (body) => (_, response) => response.end(body);
const fetches =
  (read, url = `${ORIGIN}/file`, more = {}) =>
  (probes) =>
    probes.download(url, { read, ...more });

describe("a plugin's request", () => {
  const timesSent = async (status, options) => {
    const handler = (_, response) => response.writeHead(status).end();
    return (await probing(handler, ({ node }) => node.http(ORIGIN, options))).log.web.length;
  };

  it('is not repeated after a 504 when it has an Authorization header', async () => {
    assert.equal(await timesSent(504, { headers: { 'X-Trace': '1' } }), 2);
    assert.equal(await timesSent(504, { headers: { Authorization: 'Bearer invented' } }), 1);
  });

  it('is not taken for a login by its body', async () => {
    assert.equal(await timesSent(503, { method: 'POST', body: 'query=password+policy' }), 2);
  });
});

describe('downloading', () => {
  it('keeps every byte, while a plain request for the same URL still gives text', async () => {
    const { seen } = await probing(sends(EVERY_BYTE), async (probes) => [
      await probes.node.http(`${ORIGIN}/file`, { maxBytes: 256 }),
      await fetches({ whole: 256 })(probes),
    ]);
    assert.equal(seen[0].response.body, EVERY_BYTE.toString());
    assert.deepEqual(seen[1].bytes, EVERY_BYTE);
  });

  it('does not take a streamed request for a plain one, or for another stream', async () => {
    const streamed = (text) => ({ stream: async () => Buffer.from(text) });
    const { seen } = await probing(sends('file'), async ({ node }) => [
      await node.http(ORIGIN),
      await node.http(ORIGIN, streamed('one')),
      await node.http(ORIGIN, streamed('two')),
    ]);
    assert.deepEqual(
      seen.map(({ response }) => response.body),
      ['', 'one', 'two'],
    );
  });

  it('refuses a whole file beyond its bound, but not a long error page', async () => {
    const handler = ({ url }, response) => response.writeHead(url === '/file' ? 200 : 404).end(EVERY_BYTE);
    const { seen } = await probing(handler, (probes) =>
      Promise.all(['file', 'lost'].map((name) => fetches({ whole: 255 }, `${ORIGIN}/${name}`)(probes))),
    );
    assert.deepEqual([seen[0].failure.kind, seen[1].response.status], ['too-large', 404]);
  });

  it('asks for the first block alone, once, and learns the size', async () => {
    const handler = (_, response) =>
      response.writeHead(206, { 'content-range': 'bytes 0-3/9000' }).end('abcd');
    const first = fetches({ first: 4 });
    const { seen, log } = await probing(handler, (probes) => first(probes).then(() => first(probes)));
    assert.deepEqual([seen.response.status, `${seen.bytes}`, seen.size], [200, 'abcd', 9000]);
    assert.deepEqual(
      log.web.map(({ headers }) => headers.range),
      ['bytes=0-3'],
    );
  });

  it('hangs up on a server that ignores the range and never ends', async () => {
    let closed;
    const endless = (_, response) => {
      closed = new Promise((resolve) => response.on('close', resolve));
      const more = () => response.write(Buffer.alloc(65536, EVERY_BYTE));
      response.on('drain', more);
      more();
    };
    const { seen } = await probing(endless, (probes) =>
      fetches({ first: 256 })(probes).finally(() => closed),
    );
    assert.deepEqual(seen.bytes, EVERY_BYTE);
  });

  it('follows redirects, keeps credentials from another server, and gives a URL without them', async () => {
    const moves = { '/a?token=invented': '/b', '/b': `http://${ADDRESS.spare}:8081/c?signature=invented` };
    const handler = ({ url }, response) =>
      response.writeHead(moves[url] ? 302 : 200, { location: moves[url] ?? '' }).end('end');
    const url = `http://me:p%40ss@${ADDRESS.spare}:8080/a?token=invented`;
    const { seen, log } = await probing(handler, fetches({ whole: 9 }, url, { headers: { 'x-key': 'key' } }));
    assert.deepEqual([seen.url, `${seen.bytes}`], [`http://${ADDRESS.spare}:8081/c`, 'end']);
    const login = `Basic ${btoa('me:p@ss')}`;
    assert.deepEqual(
      log.web.map(({ headers }) => [headers.authorization, headers['x-key']]),
      [
        [login, 'key'],
        [login, undefined],
        [undefined, undefined],
      ],
    );
  });

  for (const [location, detail] of [
    ['/file', /in a loop/],
    ['file:///etc/hosts', /not http or https/],
  ]) {
    it(`gives up on a redirect to ${location}`, async () => {
      const { seen } = await probing(
        (_, response) => response.writeHead(301, { location }).end(),
        fetches({ first: 1 }),
      );
      assert.match(seen.failure.detail, detail);
    });
  }

  it("takes neither the cluster's proxy nor the shell's", async () => {
    const scenario = behindProxy(upi());
    scenario.env = { http_proxy: `http://${PROXY}:3128` };
    scenario.records['files.example.net'] = ADDRESS.spare;
    const { seen, log } = await probing(
      sends('x'),
      fetches({ whole: 1 }, 'http://files.example.net:8080/'),
      scenario,
    );
    assert.deepEqual([`${seen.bytes}`, log.proxy], ['x', []]);
  });
});
