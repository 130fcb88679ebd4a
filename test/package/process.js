// The built command as a process. No run reaches beyond loopback.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import Ajv from 'ajv';
import reportSchema from '../../schemas/report.schema.json' with { type: 'json' };
import manifest from '../../package.json' with { type: 'json' };

describe('the process', () => {
  let cwd;
  beforeEach(() =>
    cpSync('examples/configs/upi-proxy', (cwd = mkdtempSync(join(tmpdir(), 'process-'))), {
      recursive: true,
    }),
  );
  afterEach(() => rmSync(cwd, { recursive: true }));

  const shell = (script) =>
    spawnSync('bash', ['--norc', '-o', 'pipefail', '-c', script], {
      cwd,
      encoding: 'utf8',
      env: {
        PATH: process.env.PATH,
        RUN: `${process.execPath} --max-old-space-size=600 ${resolve('dist/cli.cjs')}`,
      },
    });
  const plug = (body) => {
    writeFileSync(join(cwd, 'ocp-preflight.config.yaml'), 'plugins: [./site.mjs]');
    writeFileSync(
      join(cwd, 'site.mjs'),
      `export default { id: 'site.rule', offline: true, run() { ${body} } };`,
    );
  };

  it('prints its version and help', () => {
    assert.equal(shell('$RUN --version').stdout, `${manifest.version}\n`);
    assert.match(shell('$RUN --help').stdout, /--nameserver[^]*Examples:/);
  });

  it('survives a limit on address space in a program that uses the library', () => {
    writeFileSync(
      join(cwd, 'program.mjs'),
      `import { once } from 'node:events';
      import { writeFileSync } from 'node:fs';
      import { createServer } from 'node:net';
      import { preflight } from ${JSON.stringify(resolve('dist/index.js'))};
      const server = createServer((socket) => socket.resume().end('HTTP/1.1 204 No Content\\r\\n\\r\\n'));
      await once(server.listen(0, '127.0.0.1').unref(), 'listening');
      const endpoints = [{ url: 'http://127.0.0.1:' + server.address().port }];
      writeFileSync('ocp-preflight.config.yaml', JSON.stringify({ endpoints, nameservers: ['127.0.0.1'] }));
      console.log((await preflight({ only: ['egress.endpoints'] })).verdict);`,
    );
    // There is room for one HTTP parser, which reserves 10 GB, but not for two.
    const { status, stdout, stderr } = shell(`ulimit -v 16000000; ${process.execPath} program.mjs`);
    assert.deepEqual([status, stdout], [0, 'ready\n'], stderr);
  });

  it('starts from its code cache, and loads a plugin and JavaScript settings from there', () => {
    plug("return [{ status: 'pass', target: 'a', message: 'Plugged in.' }];");
    writeFileSync(join(cwd, 'settings.mjs'), "export default await { plugins: ['./site.mjs'] };");
    const script = `require(${JSON.stringify(resolve('dist/cli.cjs'))}).script`;
    writeFileSync(
      join(cwd, 'start.cjs'),
      `process.stderr.write('rejected: ' + ${script}.cachedDataRejected);`,
    );
    const { stdout, stderr } = shell(
      `${process.execPath} start.cjs --offline --verbose --config settings.mjs`,
    );
    assert.equal(stderr, 'rejected: false');
    assert.match(stdout, /Plugged in/);
  });

  it("sets V8's flag at its first HTTP request and no sooner, without a complaint", () => {
    writeFileSync(join(cwd, 'ocp-preflight.config.yaml'), 'plugins: [./site.mjs]');
    writeFileSync(
      join(cwd, 'site.mjs'),
      `import { once } from 'node:events';
      import { createServer } from 'node:http';
      import { cachedDataVersionTag as flags } from 'node:v8';
      export default { id: 'site.rule', async run({ probes }) {
        const server = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
        await once(server, 'listening');
        const before = flags();
        const { response } = await probes.installer.http('http://127.0.0.1:' + server.address().port);
        return [{ status: 'pass', target: 'a', message: [response.status, before, flags() !== before].join() }];
      } };`,
    );
    const untouched = shell(`${process.execPath} --max-old-space-size=600 -p 'v8.cachedDataVersionTag()'`);
    const { stdout, stderr } = shell('$RUN --only site.rule --nameserver 127.0.0.1:9 --format json');
    const { message } = JSON.parse(stdout).results.find(({ check }) => check === 'site.rule');
    assert.equal(message, `200,${untouched.stdout.trim()},true`);
    assert.doesNotMatch(stderr, /flag/i);
  });

  it('writes several reports, and leaves nothing else behind', () => {
    const { status, stdout } = shell(
      '$RUN --offline --format json --output json=r.json --output junit=r.xml --output html=r.html',
    );
    assert.equal(status, 0);
    assert.equal(readFileSync(join(cwd, 'r.json'), 'utf8'), stdout);
    assert.deepEqual(readdirSync(cwd).sort(), ['install-config.yaml', 'r.html', 'r.json', 'r.xml']);
  });

  it('keeps its verdict, quietly, when the pipe is closed', () => {
    const { status, stderr } = shell('$RUN --offline | true');
    assert.deepEqual([status, stderr], [0, '']);
  });

  for (const target of ['>/dev/full', '--output json=/dev/full', '--output json=.']) {
    it(`gives no verdict when the report cannot go to ${target}`, () => {
      const { status, stderr } = shell(`$RUN --offline ${target}`);
      assert.equal(status, 2);
      assert.match(stderr, /^ocp-preflight: cannot write[^\n]*\n$/i);
    });
  }

  for (const [what, feed, cause] of [
    ['endless input', 'yes "# more"', /larger than 8 MiB/],
    ['millions of values', `(echo 'baseDomain: ['; yes ' a,' | head -n 2000000)`, /far more values/],
  ]) {
    it(`refuses ${what} within a cap on memory`, () => {
      const { stderr } = shell(`${feed} | $RUN --offline -; echo "exit \${PIPESTATUS[1]}" >&2`);
      assert.match(stderr, cause);
      assert.match(stderr, /exit 2\n$/);
    });
  }

  it("does not swallow a plugin's forgotten promise", () => {
    plug("Promise.reject(new Error('lost')); return [{ status: 'pass', target: 'a', message: 'b' }];");
    assert.match(shell('$RUN --offline').stdout, /broke: lost[^]*NO VERDICT/);
  });

  it('redacts what a plugin logs', () => {
    plug(
      "console.log(arguments[0].cluster.config.pullSecret); return [{ status: 'pass', target: 'a', message: 'b' }];",
    );
    assert.match(shell('$RUN --offline').stderr, /"auth":"\[redacted\]"/);
  });

  it('does not exit with 0 when a plugin exits with 0', () => {
    plug('process.exit(0);');
    assert.equal(shell('$RUN --offline').status, 2);
  });

  it('blames a plugin for its stray error, and keeps its logging out of the report', () => {
    plug(
      "console.log('chatter'); setTimeout(() => { throw new Error('late'); }); return new Promise(() => {});",
    );
    const { status, stdout, stderr } = shell('$RUN --offline --format json');
    assert.deepEqual([status, stderr], [2, 'chatter\n']);
    assert.match(JSON.parse(stdout).results.at(-1).message, /site\.mjs, broke: late/);
  });

  for (const [signal, exitCode] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ]) {
    it(`exits ${exitCode} on ${signal}`, () => {
      plug(`process.kill(process.pid, '${signal}'); return new Promise(() => {});`);
      const { status, stdout, stderr } = shell('$RUN --offline');
      assert.deepEqual([status, stdout, stderr], [exitCode, '', '']);
    });
  }

  describe('withdraws an earlier "ready" from the report files', () => {
    const OUTPUTS = '--output json=r.json --output=junit=r.xml';
    const kills = (signal) => () =>
      plug(`process.kill(process.pid, '${signal}'); return new Promise(() => {});`);
    for (const [when, { change, args = '', cause }] of Object.entries({
      'the config is gone': {
        change: () => rmSync(join(cwd, 'install-config.yaml')),
        cause: /no install-config/,
      },
      'a flag is unknown': { args: '--frobnicate', cause: /unknown option/ },
      'another file cannot be written': { args: '--output html=no/r.html', cause: /Cannot write/ },
      'it is interrupted': { change: kills('SIGTERM'), cause: /interrupted/ },
      'it is killed': { change: kills('SIGKILL'), cause: /did not finish/ },
    })) {
      it(`when ${when}`, () => {
        for (const name of ['r.json', 'r.xml']) writeFileSync(join(cwd, name), '{ "verdict": "ready" }');
        change?.();
        assert.notEqual(shell(`$RUN --offline ${args} ${OUTPUTS}`).status, 0);
        const report = JSON.parse(readFileSync(join(cwd, 'r.json'), 'utf8'));
        assert.equal(report.verdict, 'no-verdict');
        assert.match(report.results[0].message, cause);
        assert.ok(new Ajv().validate(reportSchema, report));
        assert.match(readFileSync(join(cwd, 'r.xml'), 'utf8'), /errors="1"/);
      });
    }

    it('but never from an input', () => {
      cpSync(join(cwd, 'install-config.yaml'), join(cwd, 'copy.yaml'));
      assert.equal(shell('$RUN copy.yaml --frobnicate --output json=copy.yaml').status, 2);
      assert.match(readFileSync(join(cwd, 'copy.yaml'), 'utf8'), /baseDomain/);
    });
  });

  it('takes a relative entry of PATH from where it was started', () => {
    const program = '#!/bin/sh\necho "release image example.com/release:4.18.1"\n';
    writeFileSync(join(cwd, 'openshift-install'), program, { mode: 0o755 });
    assert.match(shell('PATH=. $RUN --offline').stdout, /The release is example.com\/release:4.18.1/);
  });
});
