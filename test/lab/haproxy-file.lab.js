// Holds lb.config against a real HAProxy, on loopback, in front of members that speak only their real protocols.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseHaproxy } from '../../src/formats/haproxy/parse.ts';
import { check } from '../support/scenario.js';
import { upi } from '../support/sites.js';
import { serverCertificate } from './support/certificates.js';
import { DHCP_FILES, HAPROXY_CFG, HELPER, helperFiles, NODES } from './support/helper-site.js';

const FILES = helperFiles();
const onLoopback = (text) => text.replaceAll('192.0.2.', '127.0.2.');

/** For each port of a member: whether it speaks TLS, and its status for a request. */
const PORTS = {
  6443: { tls: true, answer: ({ method, url }) => (method === 'GET' && url === '/readyz' ? 200 : 403) },
  22623: { tls: true, answer: ({ url }) => (url === '/healthz' ? 200 : 404) },
  443: { tls: true, answer: () => 503 },
  80: { answer: () => 503 },
  1936: { answer: ({ url }) => (url === '/healthz/ready' ? 200 : 401) },
};
const STAGES = [{ bootstrap: [6443, 22623] }, { master: [6443, 22623], worker: [443, 80, 1936] }];

async function startMembers(stage) {
  const pem = readFileSync(serverCertificate(['member.example.com']).chainAndKey);
  const servers = NODES.flatMap(({ role, address }) =>
    (stage[role] ?? []).map((port) => {
      const { tls, answer } = PORTS[port];
      const reply = (request, response) => response.writeHead(answer(request), { port }).end('ok');
      const server = tls ? https.createServer({ key: pem, cert: pem }, reply) : http.createServer(reply);
      return server.listen(port, onLoopback(address));
    }),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return servers;
}

async function reaches(node, port) {
  const options = { host: onLoopback(HELPER), port, localAddress: onLoopback(node.address), agent: false };
  for (let tries = 0; tries < 4; tries++) {
    const signal = AbortSignal.timeout(1000);
    const request = (PORTS[port].tls ? https : http).get({ ...options, signal, rejectUnauthorized: false });
    const [response] = await once(request, 'response').catch(() => []);
    if (response?.resume().headers.port === String(port)) return true;
  }
  return false;
}

/** Whether every node reaches the bootstrap machine, and later a master and a router. */
async function installFinishes(text) {
  const path = join(process.env.LAB_DIRECTORY, 'haproxy-file.cfg');
  const quick = onLoopback(text).replaceAll('bind *', `bind ${onLoopback(HELPER)}`);
  writeFileSync(path, `${quick}global\n  max-spread-checks 10\n`);
  for (const stage of STAGES) {
    const members = await startMembers(stage);
    const haproxy = spawn('haproxy', ['-db', '-f', path], { stdio: 'ignore' });
    const ended = once(haproxy, 'exit');
    try {
      await sleep(700);
      for (const port of Object.values(stage).flat())
        for (const node of NODES.slice(1)) if (port !== 1936 && !(await reaches(node, port))) return false;
    } finally {
      haproxy.kill();
      await Promise.all([ended, ...members.map((server) => once(server.close(), 'close'))]);
    }
  }
  return true;
}

function checkFile(text) {
  const scenario = { ...upi(), site: undefined, args: ['--only', 'lb.config,config.names'] };
  scenario.settings = { siteFiles: { haproxy: 'haproxy.cfg', dhcpd: 'dhcpd.conf' } };
  Object.assign(scenario.files, { 'haproxy.cfg': text, 'dhcpd.conf': FILES[DHCP_FILES.dhcpd] });
  return check(scenario);
}

const inBackend = (name, ...lines) => [new RegExp(`^backend .*${name}$`, 'm'), ['$&', ...lines].join('\n  ')];
const inFrontend = (port, ...lines) => [`bind *:${port}\n`, `$&${lines.join('\n')}\n`];

/** Each has its exit code, its title, and a text of the file with its replacement. */
const CHANGES = [
  [0, 'nothing', '', ''],
  [0, 'a master missing', /.*master1.*6443.*\n/, ''],
  [0, 'a router missing', /.*worker1.*:443.*\n/, ''],
  [0, "a master's port transposed", '22:22623', '22:22632'],
  [0, "a router's address in octal", '.25:443', '.05:443'],
  [0, 'send-proxy for a master that its check keeps down', '22:6443 check', '$& send-proxy'],
  [0, 'two labels swapped', /bootstrap(.*\n.*)master0/, 'master0$1bootstrap'],
  [0, 'ssl-hello-chk on 22623', ...inBackend('config-server', 'option ssl-hello-chk')],
  [0, 'an expected 503', ...inBackend('http', 'option httpchk GET /', 'http-check expect status 503')],
  [0, 'port 1936', ...inBackend('https', 'option httpchk GET /healthz/ready', 'default-server port 1936')],
  [
    0,
    'an allow-list of the nodes',
    ...inFrontend(22623, 'tcp-request connection reject unless { src 192.0.2.0/24 }'),
  ],
  [0, 'stats without HTTP mode', '    mode http\n', ''],
  [
    1,
    'an allow-list of others',
    ...inFrontend(22623, 'tcp-request content reject unless { src 10.9.9.0/24 }'),
  ],
  [1, "the bootstrap machine's weight 0", '20:22623 check', '$& weight 0'],
  [1, "the bootstrap machine's port transposed", '20:6443', '20:6434'],
  [1, "a health check's port transposed", 'verify none', '$& port 6433'],
  [1, 'OPTIONS on 6443', 'GET /readyz HTTP/1.0', '/readyz'],
  [1, 'HTTP/1.1 without a host', 'HTTP/1.0', 'HTTP/1.1'],
  [1, 'a misspelt version', 'HTTP/1.0', 'HTPT/1.0'],
  [1, 'an expected 204', ...inBackend('api-server', 'http-check expect status 204')],
  [1, 'an HTTP check of port 80', ...inBackend('http', 'option httpchk GET /healthz')],
  [1, 'ssl-hello-chk on 80', ...inBackend('http', 'option ssl-hello-chk')],
  [1, 'ssl-hello-chk inside TLS', 'httpchk GET /readyz HTTP/1.0', 'ssl-hello-chk'],
  [1, 'check-ssl on 80', ...inBackend('http', 'default-server check-ssl verify none')],
  [1, 'check-ssl without verify', ' verify none', ''],
  [1, 'a misspelt keyword in stats', 'stats uri', 'stast uri'],
  [1, 'a frontend line dropped', 'frontend machine-config-server\n', ''],
  [1, 'HTTP mode in a frontend alone', ...inFrontend(80, 'mode http')],
  [2, 'accept-proxy', 'bind *:22623', '$& accept-proxy'],
  [2, 'masters without check', /(2[12]:22623) check/g, '$1\n  option redispatch'],
];

describe('haproxy.cfg with one change', () => {
  for (const [exitCode, title, from, to] of CHANGES)
    it(`exits ${exitCode} for ${title}`, async () => {
      const text = FILES[HAPROXY_CFG].replace(from, to);
      const outcome = await checkFile(text);
      assert.deepEqual(
        [outcome.exitCode, await installFinishes(text)],
        [exitCode, exitCode === 0],
        outcome.findings.join(),
      );
    });

  it("takes none of HAProxy's own keywords for a typo", () => {
    const path = join(process.env.LAB_DIRECTORY, 'haproxy-keywords.cfg');
    writeFileSync(path, FILES[HAPROXY_CFG]);
    const dump = String(execFileSync('haproxy', ['-dKcfg', '-q', '-c', '-f', path]));
    const keywords = [.../^global\n([^]*?)^\S/m.exec(dump)[1].matchAll(/^\t(\S+)/gm)].map(([, word]) => word);
    assert.ok(keywords.length > 50);
    assert.deepEqual(parseHaproxy(`global\n${keywords.join('\n')}\nlisten a\n`, 'f').refusals, []);
  });
});
