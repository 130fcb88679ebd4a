import assert from 'node:assert/strict';
import { serverCertificate } from './support/certificates.js';
import { COMMAND, withLab } from './support/lab.js';
import { assertFindings, healthy, scenario } from './support/scenario.js';
import { proxied, upi } from './support/sites.js';

const PROXY = 'proxy.example.com:3128';
const GIT = { name: 'git.example.net', address: '192.0.2.30' };

function withEndpoint(site) {
  site.settings.endpoints = [{ url: `https://${GIT.name}:8443/` }];
  site.records[GIT.name] = GIT.address;
  site.addresses.push(GIT.address);
  return site;
}

function behindTinyproxy() {
  const site = proxied();
  Object.assign(site.proxy, { daemon: 'tinyproxy', login: { user: 'installer', password: 'Invented7pw' } });
  site.config.proxy.httpProxy = site.config.proxy.httpsProxy = `http://installer:Invented7pw@${PROXY}`;
  return site;
}

describe('limits on connections', () => {
  for (const directives of [
    ['client_ip_max_connections 8'],
    ['acl many maxconn 10', 'http_access deny many'],
  ]) {
    healthy(`Squid with ${directives[0]}`, proxied, (site) => (site.proxy.directives = directives));
    scenario(
      `a denied host, behind Squid with ${directives[0]}`,
      proxied,
      (site) => Object.assign(site.proxy, { directives, deny: ['sso.redhat.com'] }),
      ['warn egress.hosts sso.redhat.com:443 proxy-denied'],
    );
  }
});

describe('proxy logins', () => {
  healthy('tinyproxy', behindTinyproxy);
  scenario(
    'a wrong password for tinyproxy, which is sent once',
    behindTinyproxy,
    (site) => (site.proxy.login.password = 'another'),
    [`fail proxy.connect ${PROXY} login-rejected`],
    { says: /\(401\)/, then: (lab) => assert.equal(lab.proxy.log.match(/Request \(file/g).length, 1) },
  );
  scenario(
    'Squid offering only NTLM',
    proxied,
    (site) => {
      site.proxy.login = undefined;
      site.proxy.directives = [
        'auth_param ntlm program /usr/lib/squid/ntlm_fake_auth',
        'acl known proxy_auth REQUIRED',
        'http_access deny !known',
      ];
    },
    [`fail proxy.connect ${PROXY} login-rejected`],
    { says: /offers only NTLM/ },
  );
});

describe('old TLS servers', () => {
  /** GnuTLS, since OpenSSL can neither leave out RFC 5746 nor serve SHA-1 by default. */
  const check = (options, priority = 'NORMAL') =>
    withLab(withEndpoint(upi()), async (lab) => {
      const { chain, key } = serverCertificate([GIT.name], { issuer: 'public', ...options });
      const serve = ['gnutls-serv', '--http', '-a', '-p', '8443', '--priority', priority];
      await lab.site.daemon([...serve, '--x509certfile', chain, '--x509keyfile', key], /listening on IPv4/);
      return lab.check();
    });

  it('TLS 1.2 without secure renegotiation', async () =>
    assertFindings(await check({}, 'NORMAL:-VERS-TLS1.3:%DISABLE_SAFE_RENEGOTIATION'), []));

  for (const [options, says] of [
    [{ digest: 'sha1' }, /signed with SHA-1/],
    [{ version: 1 }, /X\.509 v1/],
  ]) {
    it(`a certificate with ${JSON.stringify(options)}`, async () => {
      const { problems } = await check(options);
      assert.deepEqual(
        problems.map(({ check }) => check),
        ['egress.endpoints'],
      );
      assert.match(problems[0].message, says);
    });
  }
});

describe('limits on this host', () => {
  it('too little address space gives no verdict, and a fix that works', () =>
    withLab(proxied(), async (lab) => {
      const limited = ['bash', '-c', 'ulimit -v 8000000; exec "$@"', 'bash', ...COMMAND, '--format', 'json'];
      const { exitCode, stdout } = await lab.run(limited);
      assert.equal(exitCode, 2, stdout);
      assert.match(stdout, /too little memory.*NODE_OPTIONS=--disable-wasm-trap-handler/);
      const fixed = await lab.run(limited, { NODE_OPTIONS: '--disable-wasm-trap-handler' });
      assert.equal(fixed.exitCode, 0, fixed.stdout + fixed.stderr);
    }));

  it('address space for one HTTP parser, but not for two, is enough', () =>
    withLab(proxied(), async (lab) => {
      const limited = ['bash', '-c', 'ulimit -v 16000000; exec "$@"', 'bash', ...COMMAND];
      const { exitCode, stdout, stderr } = await lab.run(limited);
      assert.equal(exitCode, 0, stdout + stderr);
    }));
});
