import assert from 'node:assert/strict';
import { resultsOf, testCases } from '../../support/cases.js';
import { disconnected, intercepts, MIRROR, pullSecret } from '../../support/registries.js';
import { RELEASE_REPOSITORY } from '../../support/release.js';
import { check, SHORT_TIMEOUT } from '../../support/scenario.js';

const REFRESH_TOKEN = 'invented-refresh-token';

function withTokens() {
  const scenario = disconnected();
  scenario.registry.scheme = 'bearer';
  return scenario;
}

const challenges =
  (rewrite) =>
  ({ registry }) =>
    (registry.challenges = rewrite);
const loginsIn = ({ web }) => web.filter(({ method, headers }) => headers.authorization || method === 'POST');
const passes = (outcome) =>
  assert.deepEqual(resultsOf(outcome, 'registry.release'), [`pass ${RELEASE_REPOSITORY}`]);

function usesIdentityToken({ config, registry }) {
  registry.identityToken = REFRESH_TOKEN;
  config.pullSecret = JSON.stringify({
    auths: { [MIRROR]: { auth: btoa('puller:'), identitytoken: REFRESH_TOKEN } },
  });
}

function answersOnce(status, matches) {
  return ({ registry }) => {
    registry.intercept = (request, response) => {
      if (!matches(request) || registry.hasAnswered) return false;
      response.writeHead(status).end();
      return (registry.hasAnswered = true);
    };
  };
}

describe('registry logins', () => {
  const accepted = {
    'Negotiate on a line before Bearer': challenges((line) => ['Negotiate', 'NTLM', line]),
    'a challenge in other case, with a comma inside quotes': challenges(() => [
      `bearer error="a, \\"b\\"", Realm="https://${MIRROR}/v2/auth"`,
    ]),
    'a challenge that comes with a 200': intercepts(/^\/v2\/$/, (response) =>
      response.writeHead(200, { 'www-authenticate': `Bearer realm="https://${MIRROR}/v2/auth"` }).end(),
    ),
    'an identity token': usesIdentityToken,
    'a token service that insists on a scope': intercepts(/auth(?!.*scope=)/, (response) =>
      response.writeHead(400).end(),
    ),
    'an empty password, which is not sent, on a public mirror'({ config, registry }) {
      registry.isPublic = true;
      config.pullSecret = pullSecret({ [MIRROR]: 'puller:' });
    },
    'a mirror that wants Basic at /v2/ and nowhere else'(scenario) {
      scenario.registry.scheme = 'open';
      scenario.config.pullSecret = pullSecret({ 'example.com': 'a:b' });
      intercepts(/^\/v2\/$/, (response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end())(
        scenario,
      );
    },
    'one 502 from the token service': answersOnce(502, ({ url }) => url.includes('auth')),
    'one 502 among the HEADs': answersOnce(502, ({ method }) => method === 'HEAD'),
    'one 502 for an identity token'(scenario) {
      usesIdentityToken(scenario);
      answersOnce(502, ({ method }) => method === 'POST')(scenario);
    },
  };
  testCases(withTokens, [
    ...Object.entries(accepted).map(([what, change]) => ({
      when: `passes ${what}`,
      change,
      finds: [],
      also: passes,
    })),
    {
      when: 'fails Negotiate and Bearer on one line, of which nodes read only the first',
      wholeSite: true,
      change: challenges((line) => [`Negotiate, ${line}`]),
      finds: [`fail registry.auth ${MIRROR} malformed`],
      blocks: ['registry.release'],
      says: /no WWW-Authenticate line starts with Basic or Bearer/,
    },
    {
      when: 'fails a revoked identity token, which is sent once and not shown',
      wholeSite: true,
      change(scenario) {
        usesIdentityToken(scenario);
        scenario.registry.identityToken = 'another';
      },
      finds: [`fail registry.auth ${MIRROR} login-rejected`],
      blocks: ['registry.release'],
      also({ log, stdout }) {
        assert.equal(loginsIn(log).length, 1);
        assert.ok(!stdout.includes(REFRESH_TOKEN));
      },
    },
    {
      when: "takes OAuth's 400 for a rejection of an identity token",
      change(scenario) {
        usesIdentityToken(scenario);
        intercepts(/auth/, (response) => response.writeHead(400).end())(scenario);
      },
      finds: [`fail registry.auth ${MIRROR} login-rejected`],
      blocks: ['registry.release'],
      also: ({ log }) => assert.equal(loginsIn(log).length, 1),
    },
    {
      when: 'waits for a rejection that takes longer than the timeout',
      change: intercepts(/auth/, (response) => setTimeout(() => response.writeHead(401).end(), 2000)),
      waits: true,
      finds: [`fail registry.auth ${MIRROR} login-rejected`],
      blocks: ['registry.release'],
    },
    {
      when: 'sends nothing to a token service without TLS, and says so',
      wholeSite: true,
      change: challenges((line) => [line.replace('https:', 'http:')]),
      finds: [],
      also({ log, report }) {
        assert.deepEqual(
          log.web.map(({ path }) => path),
          ['/v2/'],
        );
        const untested = report.unverified.filter(({ reason }) => reason.includes('without TLS'));
        assert.deepEqual(
          untested.map(({ check }) => check),
          ['registry.auth', 'registry.release'],
        );
      },
    },
  ]);

  for (const scheme of ['basic', 'bearer']) {
    it(`does not repeat a ${scheme} login that the registry hangs up on`, async () => {
      const scenario = disconnected();
      const intercept = ({ headers }, response) => 'authorization' in headers && !!response.destroy();
      Object.assign(scenario.registry, { scheme, intercept });
      scenario.args.push('--only', 'registry');
      const { exitCode, log } = await check(scenario);
      assert.deepEqual([exitCode, loginsIn(log).length], [2, 1]);
    });

    it(`gives no verdict when a ${scheme} login is never answered, and sends it once in all rounds`, async () => {
      const scenario = disconnected();
      Object.assign(scenario.registry, { scheme, intercept: ({ headers }) => 'authorization' in headers });
      scenario.args.push(...SHORT_TIMEOUT, '--only', 'registry', '--wait', '9s');
      const { exitCode, findings, log } = await check(scenario);

      assert.equal(exitCode, 2);
      assert.deepEqual(findings, [
        `blocked registry.release ${RELEASE_REPOSITORY}`,
        `inconclusive registry.auth ${MIRROR} login-unanswered`,
      ]);
      assert.ok(log.web.filter(({ path, headers }) => path === '/v2/' && !headers.authorization).length > 1);
      assert.equal(loginsIn(log).length, 1);
    });
  }
});
