// The listen server, with a free port on loopback in place of each of its own. The lab puts it behind HAProxy.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect, createServer } from 'node:net';
import { PassThrough } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { runCli } from '../../src/cli/main.ts';
import { askListenServer } from '../../src/probes/listen/client.ts';
import { Scope } from '../../src/probes/scope.ts';

const LOOPBACK = '127.0.0.1';

/** `fixedPorts` maps some of its ports to the ones to open for them. */
function listen(args, fixedPorts = {}) {
  const servers = new Map();
  const stopping = new AbortController();
  const output = new PassThrough();
  const run = { servers, output: '', stop: () => stopping.abort() };
  output.on('data', (chunk) => (run.output += chunk));
  function bind(server, { port }) {
    servers.set(port, server);
    return server.listen(fixedPorts[port] ?? 0, LOOPBACK);
  }
  const io = { bind, cwd: import.meta.dirname, stdout: output, stderr: output, signal: stopping.signal };
  run.exitCode = runCli(['listen', '--address', LOOPBACK, ...args], io);
  run.started = Promise.race([once(output, 'data'), run.exitCode]);
  return run;
}

function openPorts({ servers }) {
  return [...servers].filter(([, server]) => server.listening).map(([port]) => port);
}

describe('listen', () => {
  describe('while it runs', () => {
    let run;
    beforeEach(() => (run = listen([])).started);
    afterEach(() => {
      run.stop();
      return run.exitCode;
    });

    const placeOf = (port) => ({ host: LOOPBACK, port: run.servers.get(port).address().port });
    const visits = () => run.output.match(/^\S+ -> .*/gm);
    async function ask(client, port, path, options) {
      const request = client.get({
        ...placeOf(port),
        path,
        agent: false,
        rejectUnauthorized: false,
        ...options,
      });
      return (await once(request, 'response'))[0];
    }
    async function get(client, port, path) {
      const response = await ask(client, port, path, { servername: 'api.ocp.example.com' });
      return { status: response.statusCode, ...(await json(response)) };
    }

    it('says where each port leads, over TLS and plain HTTP alike', async () => {
      assert.match(run.output, /^Listening on 127\.0\.0\.1, ports 6443, 22623, 80, 443, 1936, until/);
      for (const port of [6443, 22623, 80, 443, 1936]) {
        const empty = { healthChecked: [], holds: [], skipped: [], paths: [], heard: [] };
        for (const client of [http, https]) {
          const { upMs, ...reply } = await get(client, port, '/ocp-preflight');
          assert.deepEqual(reply, {
            status: 200,
            standIn: 'ocp-preflight',
            address: LOOPBACK,
            port,
            ...empty,
          });
          assert.ok(upMs >= 0);
        }
      }
    });

    it("is understood by check's own client, over TLS and plain HTTP alike", async () => {
      const scope = new Scope(5000);
      async function dial(_, port) {
        const socket = connect(placeOf(port));
        await once(socket, 'connect');
        return { outcome: 'connected', socket };
      }
      for (const tls of [false, true]) {
        const { reply } = await askListenServer(
          { dial, scope },
          { address: LOOPBACK, port: 443, tls, wait: 5000 },
        );
        assert.deepEqual([reply.address, reply.port], [LOOPBACK, 443]);
      }
    });

    for (const [client, port, request, status, body = ''] of [
      [https, 6443, 'GET /readyz?verbose', 200, 'ok'],
      [http, 6443, 'GET /readyz', 400],
      [https, 6443, 'HEAD /readyz', 403],
      [https, 6443, 'GET /', 403],
      [https, 22623, 'HEAD /healthz', 200],
      [http, 22623, 'GET /healthz', 400],
      [https, 22623, 'GET /readyz', 404],
      [https, 22623, 'OPTIONS /healthz', 405],
      [http, 80, 'GET /healthz', 503],
      [https, 443, 'GET /', 503],
      [http, 1936, 'OPTIONS /healthz/ready', 200, 'ok'],
      [https, 1936, 'GET /healthz', 200, 'ok'],
      [http, 1936, 'GET /readyz', 401],
    ])
      it(`answers ${status} to ${request} on ${port}, ${client === https ? 'over' : 'without'} TLS`, async () => {
        const [method, path] = request.split(' ');
        const response = await ask(client, port, path, { method });
        assert.deepEqual([response.statusCode, await text(response)], [status, body]);
        const { healthChecked } = await get(https, 443, '/ocp-preflight');
        assert.deepEqual(healthChecked, status === 200 ? [port] : []);
      });

    it("refuses a health check's TLS on port 80", () =>
      assert.rejects(ask(https, 80, '/'), /EPROTO|ECONNRESET/));

    it("shows each kind of visit once, and none of the visitor's text", async () => {
      for (const path of ['/readyz', '/readyz', '/ocp-preflight', '/private']) await ask(https, 6443, path);
      assert.deepEqual(
        visits(),
        ['connected', 'health check', 'ocp-preflight', 'other request, refused with 403 as a node would'].map(
          (what) => `127.0.0.1 -> 127.0.0.1:6443: ${what}`,
        ),
      );
    });

    it('outlasts visitors that hang up or send garbage', async () => {
      for (const bytes of ['', 'SSH-2.0-x\r\n', '\x16\x03\x01\x00\x02no']) {
        const socket = connect(placeOf(443)).on('error', () => {});
        await new Promise((closed) => socket.end(bytes).resume().on('close', closed));
      }
      assert.equal((await get(https, 443, '/ocp-preflight')).status, 200);
    });

    it('answers the first request of a connection, and reads none behind it', async () => {
      const socket = connect(placeOf(6443));
      const requests = ['/ocp-preflight?about=paths', '/readyz'].map(
        (path) => `GET ${path} HTTP/1.1\r\nHost: a\r\n\r\n`,
      );
      socket.write(requests.join(''));
      assert.deepEqual((await text(socket)).match(/HTTP\/1\.1 \d+/g), ['HTTP/1.1 200']);
      assert.deepEqual((await get(http, 443, '/ocp-preflight')).healthChecked, []);
    });

    it('closes its ports and connections when it is interrupted', async () => {
      const socket = connect(placeOf(80)).resume();
      await once(run.servers.get(80), 'connection');
      run.stop();
      await once(socket, 'close');
      assert.deepEqual([await run.exitCode, openPorts(run)], [2, []]);
    });
  });

  it('stops by itself', async () => {
    const run = listen(['--duration', '100ms']);
    assert.deepEqual([await run.exitCode, openPorts(run)], [0, []]);
    assert.match(run.output, /\nStopped\.\n$/);
  });

  it('names a port that is taken, and closes those it had opened', async () => {
    const other = createServer().listen(0, LOOPBACK).unref();
    await once(other, 'listening');
    const run = listen([], { 80: other.address().port });
    assert.deepEqual([await run.exitCode, openPorts(run)], [2, []]);
    other.close();
    assert.equal(run.output, 'ocp-preflight: Cannot listen on port 80: another program is using it.\n');
  });

  it('refuses a name as --address', async () => {
    const run = listen(['--address', 'node.example.com']);
    assert.equal(await run.exitCode, 2);
    assert.equal(run.output, 'ocp-preflight: --address takes an IP address, not "node.example.com".\n');
  });
});
