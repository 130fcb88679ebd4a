import assert from 'node:assert/strict';
import { authorityPem } from '../../site/certificates.ts';
import { NEED_INTERNET } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';
import { ADDRESS, behindProxy, outside, PROXY, PROXY_LOGIN, upi } from '../../support/sites.js';

const TARGET = `${PROXY}:3128`;
const PROXY_CA = 'Example Inspection CA';

const failure = (code) => [`fail proxy.connect ${TARGET} ${code}`];
const proxyPort =
  (service) =>
  ({ servers }) =>
    (servers[ADDRESS.proxy][3128] = service);

function setUrls({ config }, url) {
  Object.assign(config.proxy, { httpProxy: url, httpsProxy: url });
}

/** httpProxy keeps the plain port, since the installer takes no other scheme there. */
function addTlsPort({ config, servers, proxy }, scheme, issuer) {
  servers[ADDRESS.proxy][3129] = { ...proxy, certificate: { names: [PROXY], issuer } };
  config.proxy.httpsProxy = `${scheme}://${PROXY_LOGIN}@${PROXY}:3129`;
}

function loginsSent({ log }) {
  return log.proxy.filter(({ login }) => login !== undefined).length;
}

describe('proxy.connect', () => {
  testCases(
    () => behindProxy(upi()),
    [
      {
        when: "sends a tunnelled and a plain request, with the config's login",
        wholeSite: true,
        finds: [],
        also: ({ log }) =>
          assert.deepEqual([...new Set(log.proxy.map(({ method, login }) => `${method} ${login}`))].sort(), [
            `CONNECT ${PROXY_LOGIN}`,
            `GET ${PROXY_LOGIN}`,
          ]),
      },
      {
        when: 'decodes a percent-encoded password',
        change(scenario) {
          scenario.proxy.login = 'installer:p@ss:w/rd';
          setUrls(scenario, `http://installer:p%40ss%3Aw%2Frd@${TARGET}`);
        },
        finds: [],
      },
      {
        when: "fails when the nodes cannot resolve the proxy's name",
        wholeSite: true,
        change: ({ records }) => delete records[PROXY],
        finds: failure('nxdomain'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'fails when only /etc/hosts has that name',
        change({ records, workstation }) {
          delete records[PROXY];
          workstation.hostsFile[PROXY] = ADDRESS.proxy;
        },
        finds: failure('hosts-file-only'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'fails when the port is refused',
        change: proxyPort('refused'),
        finds: failure('refused'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'fails when the port is silent',
        change: proxyPort('silent'),
        waits: true,
        finds: failure('silent'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'fails when the proxy accepts and then says nothing',
        change: proxyPort('stays-silent'),
        waits: true,
        finds: failure('silent'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'fails on a rejected login, which it sends once',
        change: ({ proxy }) => (proxy.login = 'installer:another'),
        finds: failure('login-rejected'),
        blocks: NEED_INTERNET,
        also: (outcome) => assert.equal(loginsSent(outcome), 1),
      },
      {
        when: "takes tinyproxy's 401 for a rejected login",
        change: ({ proxy }) =>
          Object.assign(proxy, { login: 'installer:another', rejectsWith: { status: 401, headers: {} } }),
        finds: failure('login-rejected'),
        blocks: NEED_INTERNET,
        says: /rejects the credentials in httpsProxy \(401\)/,
        also: (outcome) => assert.equal(loginsSent(outcome), 1),
      },
      ...[
        ['Negotiate, NTLM', /offers only NTLM and Negotiate logins[^]*relay/],
        ['NTLM, Basic realm="proxy"', /rejects the credentials/],
      ].map(([offer, says]) => ({
        when: `tells whether a password can help where the proxy offers ${offer}`,
        change({ proxy }) {
          proxy.login = 'installer:another';
          proxy.rejectsWith = { status: 407, headers: { 'proxy-authenticate': offer } };
        },
        finds: failure('login-rejected'),
        blocks: NEED_INTERNET,
        says,
      })),
      { when: 'passes a slow proxy', change: ({ proxy }) => (proxy.delayMs = 1200), finds: [] },
      {
        when: 'fails once when a slow proxy denies everything',
        change(scenario) {
          setUrls(scenario, `http://${TARGET}`);
          Object.assign(scenario.proxy, { login: undefined, delayMs: 1200, denies: ['*'] });
          scenario.args.push('--timeout', '2s');
        },
        finds: failure('denies-all'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'fails when a login is wanted and the URL has none',
        change: (scenario) => setUrls(scenario, `http://${TARGET}`),
        finds: failure('login-required'),
        blocks: NEED_INTERNET,
        says: /httpsProxy: http:\/\/<user>:<password>@proxy\.example\.com:3128/,
      },
      {
        when: 'tests httpProxy on its own',
        change({ config, servers }) {
          config.proxy.httpProxy = `http://${PROXY}:8080`;
          servers[ADDRESS.proxy][8080] = 'refused';
        },
        finds: [`fail proxy.connect ${PROXY}:8080 refused`],
      },
      {
        when: "keeps httpProxy's failure when the same port only leaves httpsProxy inconclusive",
        on: () => outside(behindProxy(upi())),
        change({ config }) {
          config.proxy.httpsProxy = `http://${TARGET}`;
          config.proxy.httpProxy = `http://installer:another@${TARGET}`;
        },
        finds: failure('login-rejected'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'suggests http:// for a plain port, having tried that without the login',
        change({ config }) {
          config.proxy.httpsProxy = `https://${PROXY_LOGIN}@${TARGET}`;
          config.proxy.httpProxy = `http://${TARGET}`;
        },
        finds: failure('wrong-scheme'),
        blocks: [...NEED_INTERNET, 'config.proxy'],
        says: /httpsProxy: http:\/\/<user>:<password>@proxy\.example\.com:3128/,
        also: (outcome) => assert.equal(loginsSent(outcome), 0),
      },
      {
        when: 'suggests https:// for a TLS port',
        change: (scenario) => addTlsPort(scenario, 'http'),
        finds: [`fail proxy.connect ${PROXY}:3129 wrong-scheme`],
        blocks: NEED_INTERNET,
        says: /httpsProxy: https:\/\//,
      },
      {
        when: 'speaks TLS to an https:// proxy',
        change: (scenario) => addTlsPort(scenario, 'https'),
        finds: [],
      },
      {
        when: "fails when the nodes would not trust that proxy's own certificate",
        change: (scenario) => addTlsPort(scenario, 'https', PROXY_CA),
        finds: [`fail proxy.connect ${PROXY}:3129 unknown-issuer`],
        blocks: NEED_INTERNET,
        says: /Example Inspection CA.* additionalTrustBundle/,
      },
      {
        when: 'fails when it re-signs with a CA that only this host trusts',
        change({ proxy, workstation }) {
          proxy.resignsAs = PROXY_CA;
          workstation.trusts.push(PROXY_CA);
        },
        finds: failure('untrusted-ca'),
        blocks: NEED_INTERNET,
        says: [/re-signs TLS as "CN=Example Inspection CA"/, /This host trusts that CA/],
      },
      {
        when: 'passes when that CA is in additionalTrustBundle',
        change({ proxy, config }) {
          proxy.resignsAs = PROXY_CA;
          config.additionalTrustBundle = authorityPem(PROXY_CA);
        },
        finds: [],
      },
      {
        when: 'fails once when it has no DNS',
        change: ({ proxy }) => (proxy.records = {}),
        finds: ['fail proxy.connect proxy.example.com:3128 no-way-out'],
        blocks: NEED_INTERNET,
      },
      {
        when: 'fails when it denies everything',
        change: ({ proxy }) => (proxy.denies = ['*']),
        finds: failure('denies-all'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'sees a denial inside a re-signed tunnel',
        change({ proxy, config }) {
          Object.assign(proxy, { resignsAs: PROXY_CA, denies: ['*'] });
          config.additionalTrustBundle = authorityPem(PROXY_CA);
        },
        finds: failure('denies-all'),
        blocks: NEED_INTERNET,
      },
      {
        when: 'is inconclusive when it denies everything to a host outside the machine network',
        on: () => outside(behindProxy(upi())),
        change: ({ proxy }) => (proxy.denies = ['*']),
        finds: [`inconclusive proxy.connect ${TARGET} denies-all`],
        blocks: NEED_INTERNET,
      },
    ],
  );

  it('passes a proxy that is slower than the timeout', async () => {
    const scenario = behindProxy(upi());
    scenario.proxy.delayMs = 1600;
    assert.deepEqual((await check({ ...scenario, args: SHORT_TIMEOUT })).findings, []);
  });

  it('gives no verdict on a login that is never answered, and does not send it in a later round', async () => {
    const scenario = behindProxy(upi());
    scenario.proxy.delayMs = 6000;
    const outcome = await check({ ...scenario, args: [...SHORT_TIMEOUT, '--wait', '8s'] });
    assert.equal(outcome.exitCode, 2);
    assert.deepEqual(
      outcome.findings.filter((each) => !each.startsWith('blocked')),
      [`inconclusive proxy.connect ${TARGET} login-unanswered`],
    );
    assert.match(outcome.stderr, /Trying again/);
    assert.match(
      outcome.report.unverified.find(({ check }) => check === 'proxy.connect').reason,
      /counts as used/,
    );
    assert.equal(loginsSent(outcome), 1);
  });
});
