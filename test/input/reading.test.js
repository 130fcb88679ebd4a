import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { appends, offline, offlineVSphere, rewrites, sets } from '../support/configs.js';
import { testCases } from '../support/cases.js';
import { check } from '../support/scenario.js';
import { installConfig } from '../support/sites.js';

const MARK = 'Zq7marked';
const TEXT = stringify(installConfig(), { lineWidth: 0 });
const hasMethod =
  (method) =>
  ({ report }) =>
    assert.equal(report.cluster.method, method);
const movesTo = (name, content) => (scenario) => {
  scenario.files[name] = content;
  delete scenario.config;
};

describe('reading a config', () => {
  testCases(offline, [
    {
      when: 'takes a byte-order mark and CRLF',
      change: rewrites(TEXT, `\ufeff${TEXT.replaceAll('\n', '\r\n')}`),
      finds: [],
    },
    {
      when: 'takes a lone CR for a line break',
      change: rewrites(TEXT, TEXT.replaceAll('\n', '\r')),
      finds: [],
    },
    { when: 'takes JSON', change: rewrites(TEXT, JSON.stringify(installConfig(), null, '\t')), finds: [] },
    { when: 'reads only the first document', change: appends('---\n: [ broken\n'), finds: [] },
    {
      when: 'takes a closing quote at the margin',
      change: rewrites(/sshKey: .*/, `sshKey: '${installConfig().sshKey}\n'`),
      finds: [],
    },
    {
      when: 'takes YAML 1.1 booleans',
      change: appends('fips: yes\n'),
      finds: ['fail config.credentials sshKey fips-key'],
    },
    { when: 'takes YAML 1.1 integers', change: rewrites('replicas: 3', 'replicas: 0x3'), finds: [] },
    {
      when: 'follows anchors and merges',
      change: rewrites(
        /controlPlane:[^]*?replicas: 0/,
        'controlPlane: { <<: &size { replicas: 3 } }\ncompute: [{ name: worker, <<: *size }]',
      ),
      finds: [],
    },
    {
      when: 'reads standard input',
      change: (scenario) =>
        Object.assign(scenario, { config: undefined, stdin: TEXT, args: ['-', '--only', 'config'] }),
      finds: [],
    },
    {
      when: 'reads install-config.yml, and gives no verdict',
      change: movesTo('install-config.yml', TEXT),
      finds: ['inconclusive config.fields install-config.yml file-name'],
    },
    {
      when: "reads the installer's copy once the file is consumed",
      change: movesTo(
        '.openshift_install_state.json',
        JSON.stringify({ '*installconfig.InstallConfig': { config: installConfig() } }),
      ),
      finds: [],
      also: ({ report }) => assert.match(report.assumptions.join(), /consumed/),
    },
    {
      when: "reads an agent install's copies",
      change: movesTo(
        '.openshift_install_state.json',
        JSON.stringify({
          '*agent.OptionalInstallConfig': { config: installConfig() },
          '*agentconfig.AgentConfig': { Config: { rendezvousIP: '203.0.113.7' } },
        }),
      ),
      finds: ['fail config.machine-network networking.machineNetwork node-outside'],
      also: hasMethod('agent'),
    },
    {
      when: 'takes settings with a byte-order mark, CRLF, any key case and anchors',
      change: (
        { files },
        settings = '\ufeff---\r\n# ours\r\nMETHOD: agent\r\nsearchdomains: &a [example.com]\r\nntpServers: *a\r\n',
      ) =>
        Object.assign(files, {
          'ocp-preflight.config.yaml': undefined,
          'ocp-preflight.config.yml': settings,
        }),
      finds: [],
      also: hasMethod('agent'),
    },
    {
      when: 'runs JavaScript settings that --config names',
      change({ files, args }) {
        files['own.mjs'] = "export default { method: 'agent' };";
        args.push('--config', 'own.mjs');
      },
      finds: [],
      also: hasMethod('agent'),
    },
    {
      when: 'converts the old networking fields',
      change: sets({ networking: { machineCIDR: '10.128.0.0/24' } }),
      finds: [
        'warn config.fields networking.machineCIDR deprecated',
        'fail config.networks networking.clusterNetwork overlap',
      ],
    },
    {
      when: 'takes the flat vSphere layout',
      change: sets({
        platform: {
          vsphere: {
            vcenter: 'vcenter.example.com',
            username: 'a@vsphere.local',
            password: MARK,
            datacenter: 'dc1',
            defaultDatastore: 'ds1',
          },
        },
      }),
      finds: ['warn config.fields platform.vsphere.vCenter deprecated'],
      also: hasMethod('upi'),
    },
    { when: 'takes vSphere with VIPs for IPI', on: offlineVSphere, finds: [], also: hasMethod('ipi') },
    {
      when: 'takes bare metal without BMCs for an agent install',
      change: sets({ platform: { baremetal: {} } }),
      finds: [],
      also: hasMethod('agent'),
    },
    {
      when: 'keeps 4.20 in the settings as it is written',
      change: (scenario) => (scenario.settings = 'openshiftVersion: 4.20\n'),
      finds: [],
      also: ({ report }) => assert.equal(report.cluster.openshiftVersion, '4.20'),
    },
    {
      when: 'runs no script that it was not given',
      change: ({ files }) =>
        Object.assign(files, {
          '.config/config.js': 'throw new Error();',
          'ocp-preflight.config.js': 'throw new Error();',
        }),
      finds: [],
    },
  ]);
});

describe('refusing a file', () => {
  const head = 'apiVersion: v1\nbaseDomain: example.com\n';
  const withPassword = (written) => `${head}platform:\n  vsphere:\n    password: ${written}\n`;
  const aliases = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]`,
  );
  const cases = [
    ['a template', { config: `${head}sshKey: {{ ${MARK} }}\n` }, /install-config\.yaml:3: .*template/],
    ['a here-document', { config: `cat <<EOF > install-config.yaml\n${head}EOF\n` }, /:1: .*shell/],
    ['a tab', { config: `${head}metadata:\n\tname: ocp\n` }, /:4: .*tab/],
    ['a password that starts with @', { config: withPassword(`@${MARK}`) }, /:5: .*quotes/],
    ['a password that starts with *', { config: withPassword(`*${MARK}`) }, /:5: .*quotes/],
    ['a password that ends with a colon', { config: withPassword(`${MARK}:`) }, /:5: .*quotes/],
    ['an unclosed quote', { config: `${head}pullSecret: '{${MARK}\nfips: true\n` }, /:3: .*never closed/],
    [
      'a quote that the next one closes',
      { config: `${head}a: "${MARK}\nb: 1\nc: "d"\n` },
      /:3: .*never closed/,
    ],
    ['a repeated key', { config: `${head}baseDomain: ${MARK}\n` }, /:3: .*baseDomain.*line 2/],
    ['a Secret', { config: `kind: Secret\nstringData: { install-config.yaml: ${MARK} }\n` }, /Secret/],
    [
      'a pull secret that leaves its block',
      { config: `${head}pullSecret: |\n  {\n"auths": "${MARK}"}\n` },
      /:5: .*pull secret/,
    ],
    ['an unquoted star', { config: `${head}proxy:\n  noProxy: *.example.com\n` }, /:4: .*\*/],
    ['no-break spaces', { config: `${head}metadata:\n\u00a0\u00a0name: ocp\n` }, /:4: .*no-break/],
    [
      'a second document in the settings',
      { config: TEXT, settings: '---\nmethod: upi\n---\nplugins: []\n' },
      /:3: .*one YAML document/,
    ],
    [
      'a blank target in a waiver',
      { config: TEXT, settings: 'waivers: [{ check: dns.api, reason: why, target: }]' },
      /target must be given/,
    ],
    ['a no-break space after a key', { config: `${head}fips:\u00a0true\n` }, /:3: .*no-break/],
    ['a code fence', { config: `\`\`\`yaml\n${head}\`\`\`\n` }, /:1: .*code fence/],
    ['an empty first document', { config: `---\n---\n${head}` }, /empty/],
    ['another kind of file', { config: 'name: something\n' }, /not an install-config/],
    ['UTF-16', { config: Buffer.from(head, 'utf16le') }, /UTF-8/],
    ['runaway nesting', { config: `${head}a: ${'['.repeat(50_000)}` }, /nested/],
    ['runaway aliases', { config: `${head}a0: &a0 x\n${aliases.join('\n')}\n` }, /aliases/],
    [
      'an unknown setting',
      { config: TEXT, settings: 'method: upi\nnameserver: [192.0.2.53]\n' },
      /config\.yaml:2: .*nameservers/,
    ],
    ['two settings files', { config: TEXT, settings: {}, files: { '.ocp-preflightrc': {} } }, /Both/],
  ];
  for (const [what, scenario, cause] of cases) {
    it(`names the cause for ${what}`, async () => {
      const { exitCode, stdout, stderr } = await check(scenario);
      assert.equal(exitCode, 2);
      assert.match(stderr, cause);
      assert.ok(!(stdout + stderr).includes(MARK));
    });
  }
});
