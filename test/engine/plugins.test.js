import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { testCases } from '../support/cases.js';
import { check } from '../support/scenario.js';
import { ADDRESS, installConfig, upi, vsphereIpi } from '../support/sites.js';

const PASS = "[{ status: 'pass', target: 'a', message: 'Fine.' }]";

function withPlugin(source, config = installConfig()) {
  return {
    config,
    settings: { plugins: ['./site.mjs'] },
    files: { 'site.mjs': source },
    args: ['--timeout', '50ms'],
  };
}

const running = (body) => `export default { id: 'site.rule', title: 'A rule', offline: true, ${body} };`;

describe('a plugin', () => {
  const broken = {
    throws: [running("run() { throw new Error('boom'); }"), 'site.rule cluster check-broke', /boom/],
    hangs: [running('run: () => new Promise(() => {})'), 'site.rule cluster check-broke', /did not finish/],
    spins: [running('run() { for (;;); }'), 'site.rule cluster check-broke', /timed out/],
    'returns nothing': [running('run() {}'), 'site.rule cluster check-broke', /list of findings/],
    'returns an empty list': [running('run: () => []'), 'site.rule cluster check-broke', /reported nothing/],
    'makes up a status': [
      running("run: () => [{ status: 'ok', target: 'a', message: 'b' }]"),
      'site.rule cluster check-broke',
      /status/,
    ],
    'changes the model': [
      running(`run({ cluster }) { cluster.nodes.push(1); return ${PASS}; }`),
      'site.rule cluster check-broke',
      /not extensible/,
    ],
    'probes while offline': [
      running("run: ({ probes }) => probes.node.tcp('192.0.2.9', 1)"),
      'site.rule cluster check-broke',
      /--offline/,
    ],
    'gives null for a fix': [
      running("run: () => [{ status: 'fail', target: 'a', message: 'b', fix: null }]"),
      'site.rule cluster check-broke',
      /fix/,
    ],
    'reuses an id': [
      `export default [1, 2].map(() => ({ id: 'site.rule', offline: true, run: () => ${PASS} }));`,
      'plugins.load ./site.mjs plugin-unusable',
      /already has the id site\.rule/,
    ],
    'exports no check': ['export const a = 1;', 'plugins.load ./site.mjs plugin-unusable', /default export/],
    'does not parse': ['export default {', 'plugins.load ./site.mjs plugin-unusable', /Unexpected|Expected/],
    'is missing': [undefined, 'plugins.load ./site.mjs plugin-unusable', /Cannot find/],
  };
  for (const [what, [source, finding, cause]] of Object.entries(broken)) {
    it(`that ${what} is an error that names it, and the other checks still report`, async () => {
      const { exitCode, findings, report } = await check(withPlugin(source));
      assert.deepEqual(findings, [`error ${finding}`]);
      assert.match(report.results.at(-1).message, /\.\/site\.mjs/);
      assert.match(report.results.at(-1).message, cause);
      assert.deepEqual([exitCode, report.verdict, report.results[0].status], [2, 'no-verdict', 'pass']);
    });
  }

  it('that breaks does not hide a failure', async () => {
    assert.equal((await check(withPlugin(broken.throws[0], installConfig({ pullSecret: '' })))).exitCode, 1);
  });

  it('is blocked, redacted and selected like any check', async () => {
    const source = running(`run: ({ cluster }) => [
      { status: 'warn', target: 'a', message: 'Saw ' + cluster.vcenters[0].password },
      { status: 'fail', target: 'b', message: 'No.', dependsOn: [{ check: 'config.names' }] }]`);
    const scenario = withPlugin(source, { ...vsphereIpi().config, metadata: { name: 'OCP' } });
    const { findings, report } = await check({ ...scenario, args: ['--only', 'site,config.names'] });
    assert.deepEqual(findings, [
      'blocked site.rule b',
      'fail config.names metadata.name bad-name',
      'warn site.rule a',
    ]);
    assert.equal(report.results[1].message, 'Saw [redacted]');
  });

  it('is found relative to the settings file, and explains itself', async () => {
    const files = {
      'etc/settings.yaml': { plugins: ['./site.mjs'] },
      'etc/site.mjs': running(`explain: { does: 'Looks closely.' }, run: () => ${PASS}`),
    };
    const { stdout } = await check({
      files,
      argv: ['explain', 'site.rule', '--config', 'etc/settings.yaml'],
    });
    assert.match(stdout, /^site\.rule: A rule\n\nWhat it does\n {2}Looks closely\./);
  });
});

describe('the example plugin', () => {
  const ISSUER = 'https://sso.example.com/realms/staff';
  const site =
    (answer, certificate = { names: ['sso.example.com'] }) =>
    () => {
      const scenario = upi();
      scenario.settings.plugins = [
        fileURLToPath(new URL('../../examples/plugin/oidc-issuer.mjs', import.meta.url)),
      ];
      scenario.records['sso.example.com'] = ADDRESS.spare;
      const handler = ({ url }, response) =>
        response.end(url === '/realms/staff/.well-known/openid-configuration' ? answer : '');
      scenario.servers[ADDRESS.spare] = { 443: { type: 'web', certificate, handler } };
      return scenario;
    };
  const fails = (code) => [`fail site.oidc-issuer sso.example.com ${code}`];
  testCases(upi, [
    {
      when: 'passes the right issuer',
      on: site(JSON.stringify({ issuer: ISSUER })),
      finds: [],
      also: ({ report }) => assert.equal(report.results.at(-1).message, `Is the issuer ${ISSUER}.`),
    },
    {
      when: 'fails another',
      on: site(JSON.stringify({ issuer: `${ISSUER}/` })),
      finds: fails('other-issuer'),
    },
    {
      when: 'fails a web page',
      on: site('<html>'),
      finds: fails('other-issuer'),
      says: /no discovery document/,
    },
    {
      when: 'fails a CA that the nodes lack',
      on: site('', { names: ['sso.example.com'], issuer: 'Private CA' }),
      finds: fails('unreachable'),
    },
  ]);
});

describe("the first release's example plugin", () => {
  const serving =
    (body, status = 200) =>
    ({ servers }) => {
      servers[ADDRESS.spare] = {
        8080: { type: 'web', handler: (_, response) => response.writeHead(status).end(body) },
      };
    };
  const site = () => {
    const scenario = upi();
    scenario.settings.plugins = [fileURLToPath(new URL('./plugins/ignition-server.mjs', import.meta.url))];
    scenario.files['bootstrap.ign'] = '{}';
    scenario.records['helper.example.com'] = ADDRESS.spare;
    return scenario;
  };
  const fails = (code) => [`fail site.ignition-server helper.example.com:8080 ${code}`];
  testCases(site, [
    {
      when: 'passes the current file',
      change: serving('{}'),
      finds: [],
      also: ({ report }) => assert.equal(report.results.at(-1).status, 'pass'),
    },
    { when: 'fails an old copy', change: serving('{"old":1}'), finds: fails('stale') },
    {
      when: 'fails a file that the server may not read',
      change: serving('', 403),
      finds: fails('not-served'),
    },
    {
      when: 'fails a closed port',
      change: ({ servers }) => (servers[ADDRESS.spare] = { 8080: 'refused' }),
      finds: fails('unreachable'),
    },
  ]);
});
