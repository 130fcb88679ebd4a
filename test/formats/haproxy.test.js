import assert from 'node:assert/strict';
import { machinesInBackends } from '../../src/cluster/from-site-files.ts';
import { parseHaproxy } from '../../src/formats/haproxy/parse.ts';
import { serverPort } from '../../src/formats/haproxy/types.ts';
import { splitHaproxyLine } from '../../src/formats/haproxy/words.ts';
import { parseRange } from '../../src/util/addresses.ts';
import { backendSection, HAPROXY_CFG } from '../support/haproxy.js';

const parse = (text) => parseHaproxy(text, 'haproxy.cfg');
const first = (text) => parse(text).sections[0];

describe('parseHaproxy', () => {
  it('reads quotes, escapes and comments', () => {
    assert.deepEqual(splitHaproxyLine(`a\\ b "c #d"'e\\n' \\x41\\# \\.f "" g#h\r`), [
      'a b',
      'c #de\\n',
      'A#',
      '\\.f',
      '',
      'g',
    ]);
  });

  it('names the cause of what it cannot read', () => {
    assert.throws(() => parse('listen a\n  server "b\n'), /haproxy\.cfg:2 opens a quote/);
    assert.throws(() => parse('subnet 192.0.2.0 {\n}\n'), /not an HAProxy configuration/);
    assert.throws(() => parse('\n'.repeat(50_000)), /more than 50000 lines/);
  });

  it('applies the last defaults, or those that "from" names', () => {
    const text =
      'defaults a\n mode http\ndefaults b from a\nlisten w\ndefaults\nlisten x\nlisten y from b\nlisten z from a\n mode tcp\n';
    assert.deepEqual(
      parse(text).sections.map(({ mode }) => mode?.value),
      ['http', undefined, 'http', 'tcp'],
    );
  });

  it('applies default-server to the lines below it', () => {
    const text =
      'defaults\n default-server check\nbackend b\n server a a\n default-server backup ssl\n server b b\n server c c no-check no-ssl disabled\n';
    assert.deepEqual(
      first(text).servers.map((each) => [each.isChecked, each.isBackup, each.wrapper, each.isDisabled]),
      [
        [true, false, undefined, false],
        [true, true, 'ssl', false],
        [false, true, undefined, true],
      ],
    );
  });

  it('reads every form of a bind address', () => {
    const { binds } = first(
      'listen a\n bind *:1,:2-3,ipv4@192.0.2.1:4,/run/a\n bind :::5,[2001:DB8::1]:6,quic4@:7\n',
    );
    assert.deepEqual(
      binds.map(({ address = '*', firstPort, lastPort }) => `${address} ${firstPort}-${lastPort}`),
      ['* 1-1', '* 2-3', '192.0.2.1 4-4', '* 5-5', '2001:db8::1 6-6'],
    );
  });

  it("reads every form of a server's address", () => {
    const forms = ['Node.example.com', '192.0.2.1:+1', '192.0.2.1:-1', '2001:db8::1:81', '[2001:db8::1]'];
    const { servers } = first(`backend b\n${forms.map((form) => ` server s ${form}\n`).join('')}`);
    assert.deepEqual(
      servers.map((server) => `${server.host} ${serverPort(server, 80)}`),
      ['node.example.com 80', '192.0.2.1 81', '192.0.2.1 79', '2001:db8::1 81', '2001:db8::1 80'],
    );
  });

  for (const [condition, expected] of [
    ['if ours', true],
    ['unless ours', false],
    ['if !ours || ! { dst_port 1:100 }', true],
    ['if ours { dst_port 22623 }', false],
    ['if { req.ssl_hello_type 1 } { req_ssl_sni -m dom ocp.example.com }', true],
    ['if { req.ssl_sni API.ocp.example.com }', false],
    ['if { req.ssl_sni -m reg ^api.*\\.ocp\\.example\\.com$ }', true],
    ['if { req.ssl_sni -m reg (a+)+$ }', undefined],
    ['if { req.ssl_sni -f /etc/names }', undefined],
    ['if { req.ssl_sni "${NAME}" }', undefined],
    ['if ours { src 192.0.2.0/24 }', undefined],
    ['if !ours { lua.pick }', false],
    ['if { ssl_fc_sni -m end .com } or { hdr_end(host) .com }', false],
    ['if { dst 192.0.2.0/24 }', true],
  ]) {
    it(`finds "${condition}" ${expected}`, () => {
      const acls = ' acl ours req.ssl_sni other\n acl ours req.ssl_sni -i -m end .OCP.example.com\n';
      const [rule] = first(`frontend f\n${acls} use_backend b ${condition}\n`).backendRules;
      assert.equal(
        rule.applies({ name: 'api.ocp.example.com', port: 6443, tls: 'passed', address: '192.0.2.10' }),
        expected,
      );
    });
  }

  it('guesses at nothing that only the daemon knows', () => {
    const lines = [
      'bind ":${PORT}"',
      'server a $A:80',
      'server-template n 3 n.example.com:80',
      'tcp-request content lua.pick',
      'use_backend %[req.ssl_sni,map(/m)]',
      '.if defined(X)',
      'server b b',
      '.endif',
      'log "$LOG" local0',
    ];
    const { unresolved, sections } = parse(`listen a\n${lines.join('\n')}\n`);
    assert.deepEqual(
      unresolved.map(({ location }) => location.line),
      [2, 3, 4, 5, 6, 8],
    );
    assert.deepEqual([sections[0].binds, sections[0].servers], [[], []]);
  });

  it('finds the passwords', () => {
    const text =
      'userlist u\n user a insecure-password "one 1"\n user b password $5$two\nlisten s\n stats auth c:three\n http-check send hdr Authorization "Bearer four-four"\n';
    assert.deepEqual(parse(text).secrets, [
      'one 1',
      '$5$two',
      'c:three',
      'three',
      'Bearer four-four',
      'four-four',
    ]);
  });
});

describe('machinesInBackends', () => {
  const cluster = {
    domain: 'ocp.example.com',
    method: 'upi',
    replicas: { controlPlane: 3, workers: 0 },
    networks: { machine: [parseRange('192.0.2.0/24')], machineIsDefault: false },
    nodes: [],
  };
  const machines = (text, loadBalancer) =>
    machinesInBackends(cluster, { loadBalancer }, { haproxy: parse(text) }).map(
      ({ name, address, role }) => `${role} ${address ?? name}`,
    );
  const OURS = ['bootstrap 192.0.2.100', 'master 192.0.2.101', 'master 192.0.2.102', 'master 192.0.2.103'];
  const theirs = backendSection('theirs', 6443, { master0: '192.0.2.201' });

  it('gives each machine once, with its role', () => {
    const text =
      HAPROXY_CFG + '  server n7-http-router0 n7.example.com:80\n  server off 192.0.2.9 disabled\n';
    assert.deepEqual(machines(text), [...OURS, 'worker n7.example.com']);
  });

  it('takes the one backup, or the one that is no master, for the bootstrap machine', () => {
    assert.deepEqual(machines(HAPROXY_CFG.replaceAll('bootstrap', 'temp')), OURS);
    const unnamed = HAPROXY_CFG.replace(/bootstrap (\S+)/g, 'n9 $1 backup').replaceAll('master', 'n');
    assert.deepEqual(machines(unnamed), OURS);
  });

  it('tells clusters apart by bind address, and names no machine when it cannot', () => {
    const own = HAPROXY_CFG.replaceAll('bind *', 'bind 192.0.2.10');
    const text = `${own}frontend other\n bind 192.0.2.20:6443,192.0.2.20:22623,192.0.2.20:443,192.0.2.20:80\n default_backend theirs\n${theirs}`;
    assert.deepEqual(machines(text, { api: ['192.0.2.10'] }), OURS);
    assert.deepEqual(machines(text), []);
  });

  it('tells clusters apart by SNI', () => {
    const rules = 'use_backend api if { req.ssl_sni -m end .ocp.example.com }\n default_backend theirs';
    assert.deepEqual(machines(HAPROXY_CFG.replace('default_backend api', rules) + theirs), OURS);
  });
});
