import assert from 'node:assert/strict';
import { createRegistry } from '../site/registry.ts';
import { testCases } from '../support/cases.js';
import { connected, disconnected, MIRROR_ADDRESS } from '../support/registries.js';
import { check } from '../support/scenario.js';
import { ADDRESS, behindProxy, upi } from '../support/sites.js';

/** A change that answers the first `times` matching requests in the registry's place. */
function stumbles(isMatch, status, times = 1) {
  return ({ registry }) => {
    let left = times;
    registry.intercept = (request, response) =>
      isMatch(request) && left-- > 0 && !!response.writeHead(status).end();
  };
}

const isHead = ({ method }) => method === 'HEAD';
const isLogin = ({ url }) => url.startsWith('/v2/auth');

function withEndpoint(service) {
  const scenario = upi();
  scenario.settings.endpoints = [{ url: 'https://git.example.net/' }];
  scenario.records['git.example.net'] = ADDRESS.spare;
  scenario.servers[ADDRESS.spare] = { 443: service };
  return scenario;
}

describe('asking again', () => {
  testCases(
    () => behindProxy(upi()),
    [{ maxConnections: 2 }, { maxconn: 2 }].flatMap((limit) => [
      {
        when: `passes behind a proxy with ${JSON.stringify(limit)}`,
        change: ({ proxy }) => Object.assign(proxy, limit),
        finds: [],
      },
      {
        when: `still finds a denied host there (${Object.keys(limit)})`,
        change: ({ proxy }) => Object.assign(proxy, limit, { denies: ['sso.redhat.com'] }),
        finds: ['warn egress.hosts sso.redhat.com:443 proxy-denied'],
      },
    ]),
  );

  testCases(disconnected, [
    ...[502, 503, 504].map((status) => ({
      when: `passes one ${status} among a mirror's HEADs`,
      change: stumbles(isHead, status),
      finds: [],
    })),
    {
      when: 'backs off while the answer is 429',
      change: stumbles(isLogin, 429, 3),
      on: connected,
      finds: [],
    },
    { when: 'passes one 502 from a token service', change: stumbles(isLogin, 502), on: connected, finds: [] },
    {
      when: 'passes a mirror whose first connection stalls, as lost packets can make it',
      change({ registry, servers }) {
        const serve = createRegistry(registry, { log: { web: [] } });
        let connections = 0;
        servers[MIRROR_ADDRESS][5000] = (socket) => (connections++ === 0 ? socket.resume() : serve(socket));
      },
      waits: true,
      finds: [],
    },
    {
      when: 'passes a mirror that closes a second connection',
      change({ registry, servers }) {
        const serve = createRegistry(registry, { log: { web: [] } });
        let open = 0;
        servers[MIRROR_ADDRESS][5000] = (socket) => {
          if (open > 0) return socket.destroy();
          open++;
          serve(socket.once('close', () => open--));
        };
      },
      finds: [],
    },
  ]);

  it('does not repeat a login that a gateway gave up waiting for', async () => {
    const scenario = connected();
    stumbles(isLogin, 504)(scenario);
    const { exitCode, log } = await check(scenario);
    assert.notEqual(exitCode, 0);
    assert.equal(log.web.filter(({ path }) => isLogin({ url: path })).length, 1);
  });
});

describe('old TLS servers', () => {
  const flawed = (flaw) => () =>
    withEndpoint({ type: 'web', certificate: { names: ['git.example.net'], flaw } });
  testCases(upi, [
    {
      when: 'names a SHA-1 signature, and does not ask for the CA',
      on: flawed('sha1'),
      finds: ['fail egress.endpoints git.example.net:443 untrusted'],
      says: /signed with SHA-1[^]*Reissue the certificate/,
    },
    {
      when: 'names an X.509 v1 certificate',
      on: flawed('version-1'),
      finds: ['fail egress.endpoints git.example.net:443 no-san'],
      says: /X\.509 v1[^]*Reissue the certificate/,
    },
  ]);

  it('goes on after a TLS 1.2 hello without secure renegotiation', async () => {
    // No OpenSSL server leaves the extension out, so this one sends a bare ServerHello and hangs up.
    const hello = Buffer.from(`160303002a020000260303${'ab'.repeat(32)}00c02b00`, 'hex');
    const { findings } = await check(withEndpoint((socket) => socket.once('data', () => socket.end(hello))));
    assert.deepEqual(findings, ['fail egress.endpoints git.example.net:443 closed']);
  });
});
