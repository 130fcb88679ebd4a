import { appends, offline, offlineVSphere, rewrites, sets } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';
import { agent } from '../../support/sites.js';

const PASSWORD = 'platform.vsphere.vcenters[0].password';
const password = (written) => ({
  on: offlineVSphere,
  change: rewrites(/password: .*/, `password: ${written}`),
});
const pem = (body) => `-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----\n`;

describe('config.fields', () => {
  testCases(offline, [
    {
      when: "fails a mirror manifest's name for the mirrors",
      change: sets({ imageDigestMirrors: [] }),
      finds: ['fail config.fields imageDigestMirrors near-miss'],
    },
    {
      when: 'reports a misspelt machine network once',
      on: offlineVSphere,
      change: rewrites('machineNetwork:', 'machineNetworks:'),
      finds: ['fail config.fields networking.machineNetworks near-miss'],
    },
    {
      when: 'fails a misspelt key in agent-config.yaml',
      change: ({ files }) =>
        (files['agent-config.yaml'] = { apiVersion: 'v1beta1', rendezvousIPs: '192.0.2.101' }),
      finds: ['fail config.fields rendezvousIPs near-miss'],
      blocks: ['config.hosts'],
    },
    {
      when: 'fails publish: Mixed outside Azure',
      change: sets({ publish: 'Mixed', platform: { aws: { region: 'us-east-2' } } }),
      finds: ['fail config.fields publish bad-value'],
    },
    { when: 'passes a plain config', finds: [] },
    { when: 'passes keys in any case', change: rewrites('baseDomain:', 'BASEDOMAIN:'), finds: [] },
    {
      when: 'fails without a pull secret',
      change: sets({ pullSecret: '' }),
      finds: ['fail config.fields pullSecret missing'],
    },
    {
      when: 'fails a platform without its braces',
      change: rewrites('none: {}', 'none:'),
      finds: ['fail config.fields platform missing'],
      says: /none: \{\}/,
    },
    {
      when: 'fails two platforms',
      change: sets({ platform: { none: {}, external: {} } }),
      finds: ['fail config.fields platform several-platforms'],
    },
    {
      when: 'fails a quoted number',
      change: rewrites('replicas: 3', 'replicas: "3"'),
      finds: ['fail config.fields controlPlane.replicas mistyped'],
    },
    {
      when: 'fails a quoted boolean',
      change: sets({ fips: 'true' }),
      finds: ['fail config.fields fips mistyped'],
    },
    {
      when: 'fails an unquoted pull secret',
      change: sets({ pullSecret: { auths: {} } }),
      finds: ['fail config.fields pullSecret mistyped'],
    },
    {
      when: 'fails noProxy as a list',
      change: sets({
        proxy: { httpProxy: 'http://192.0.2.8', httpsProxy: 'http://192.0.2.8', noProxy: ['example.com'] },
      }),
      finds: ['fail config.fields proxy.noProxy mistyped'],
    },
    {
      when: 'fails a policy in the wrong case',
      change: sets({ additionalTrustBundlePolicy: 'ProxyOnly' }),
      finds: ['fail config.fields additionalTrustBundlePolicy bad-value'],
    },
    ...[
      '<pull-secret>',
      '${PULL_SECRET}',
      '{{ pull_secret }}',
      '{"auths": ...}',
      '{"auths":{"quay.io":{"auth":"<credentials>"}}}',
    ].map((pullSecret) => ({
      when: `fails the placeholder ${pullSecret}`,
      change: sets({ pullSecret }),
      finds: ['fail config.fields pullSecret placeholder'],
    })),
    {
      when: 'fails an elided key',
      change: sets({ sshKey: 'ssh-ed25519 AAAA...' }),
      finds: ['fail config.fields sshKey placeholder'],
    },
    {
      when: 'fails a placeholder certificate',
      change: sets({ additionalTrustBundle: pem('<MY_CA>') }),
      finds: ['fail config.fields additionalTrustBundle placeholder'],
    },
    {
      when: 'passes a key comment in angle brackets',
      change: rewrites('admin@example.com', '<admin>'),
      finds: [],
    },
    {
      when: 'passes a proxy password that holds a dollar sign and dots',
      change: sets({
        proxy: { httpProxy: 'http://u:$AB...c@192.0.2.8', httpsProxy: 'http://u:$AB...c@192.0.2.8' },
      }),
      finds: [],
    },
    {
      when: 'fails a near miss at the top level',
      change: sets({ proxies: { httpProxy: 'http://192.0.2.8' } }),
      finds: ['fail config.fields proxies near-miss'],
      says: /proxy/,
    },
    ...[
      ['4.18', 'inconclusive'],
      ['4.22', 'fail'],
    ].map(([release, status]) => ({
      when: `gives a misspelt key that has a default the status ${status} on ${release}`,
      change(scenario) {
        rewrites('controlPlane:', 'controlPlaen:')(scenario);
        scenario.args.push('--openshift-version', release);
      },
      finds: [`${status} config.fields controlPlaen near-miss`],
    })),
    {
      when: 'reports a misspelt required field once',
      change: rewrites('pullSecret:', 'pullSecrets:'),
      finds: ['blocked config.fields pullSecret', 'fail config.fields pullSecrets near-miss'],
    },
    {
      when: 'fails a misplaced key',
      change: sets({ noProxy: 'example.com' }),
      finds: ['fail config.fields noProxy misplaced'],
      says: /proxy\.noProxy/,
    },
    {
      when: 'warns of an unknown key',
      change: sets({ ntpServers: ['ntp.example.com'] }),
      finds: ['warn config.fields ntpServers unknown-key'],
    },
    {
      when: 'fails an unknown key from 4.22',
      change: sets({ ntpServers: ['ntp.example.com'] }, { openshiftVersion: '4.22' }),
      finds: ['fail config.fields ntpServers unknown-key'],
    },
    {
      when: 'only warns of a near miss deeper down',
      change: rewrites('replicas: 3', 'replica: 3'),
      finds: ['warn config.fields controlPlane.replica near-miss'],
    },
    {
      when: 'warns of an unknown key deeper down',
      change: ({ config }) => (config.controlPlane.somethingNew = 1),
      finds: ['warn config.fields controlPlane.somethingNew unknown-key'],
    },
    ...['0123', '1.10', 'yes'].map((written) => ({
      when: `fails the unquoted password ${written}`,
      ...password(written),
      finds: [`fail config.fields ${PASSWORD} respelled`],
    })),
    ...['!abc', 'ab #cd'].map((written) => ({
      when: `fails the unquoted password ${written}`,
      ...password(written),
      finds: [`fail config.fields ${PASSWORD} cut-short`],
    })),
    ...['123456', "'0123'", '52:54:00:12:34:56', '2027-03-01', 'a<b>c', 'abc # rotated in May'].map(
      (written) => ({ when: `passes the password ${written}`, ...password(written), finds: [] }),
    ),
    {
      when: 'warns of a deprecated field',
      change: appends('imageContentSources: [{ source: quay.io/a, mirrors: [mirror.example.com/a] }]\n'),
      finds: ['warn config.fields imageContentSources deprecated'],
    },
    {
      when: 'passes it on a release that has no successor for it',
      change: sets(
        { imageContentSources: [{ source: 'quay.io/a', mirrors: ['mirror.example.com/a'] }] },
        { openshiftVersion: '4.12' },
      ),
      finds: [],
    },
    {
      when: 'fails a mirror with a scheme',
      change: sets({
        imageDigestSources: [{ source: 'quay.io/a', mirrors: ['https://mirror.example.com/a'] }],
      }),
      finds: ['fail config.fields imageDigestSources[0].mirrors[0] bad-value'],
    },
    {
      when: 'fails a source policy in the wrong case',
      change: sets({
        imageDigestSources: [
          { source: 'quay.io/a', mirrors: ['mirror.example.com/a'], sourcePolicy: 'neverContactSource' },
        ],
      }),
      finds: ['fail config.fields imageDigestSources[0].sourcePolicy bad-value'],
    },
  ]);

  const vsphere =
    (change) =>
    ({ config }) =>
      change(config.platform.vsphere);
  const lacks = (...paths) => paths.map((path) => `fail config.fields platform.vsphere.${path} missing`);
  const FLAT_LOGIN = {
    vcenters: undefined,
    vCenter: 'vcenter.example.com',
    username: 'installer@vsphere.local',
    password: 'invented-password',
    datacenter: 'dc1',
  };
  const DEPRECATED = 'warn config.fields platform.vsphere.vCenter deprecated';
  testCases(offlineVSphere, [
    {
      when: 'fails a failure domain with no zone and no network',
      change: vsphere(({ failureDomains: [domain] }) => {
        delete domain.zone;
        domain.topology.networks = [];
      }),
      finds: lacks('failureDomains[0].zone', 'failureDomains[0].topology.networks'),
    },
    {
      when: 'fails IPI with no failure domain, and names the flag for an agent install',
      change: vsphere((section) => delete section.failureDomains),
      finds: lacks('failureDomains'),
      says: /--method agent/,
    },
    {
      when: 'fails IPI in the flat layout with no place for the machines',
      change: vsphere((section) => Object.assign(section, FLAT_LOGIN, { failureDomains: undefined })),
      finds: [...lacks('cluster', 'defaultDatastore', 'network'), DEPRECATED],
    },
    {
      when: 'lets a failure domain inherit the flat server and datacenter',
      change: vsphere((section) => {
        const [domain] = Object.assign(section, FLAT_LOGIN).failureDomains;
        delete domain.server;
        delete domain.topology.datacenter;
      }),
      finds: [DEPRECATED],
    },
    {
      when: 'warns of VIPs that are indented into a failure domain',
      change: vsphere((section) => {
        for (const key of ['apiVIPs', 'ingressVIPs'])
          [section.failureDomains[0][key], section[key]] = [section[key]];
      }),
      finds: ['apiVIPs', 'ingressVIPs'].map(
        (key) => `warn config.fields platform.vsphere.failureDomains[0].${key} misplaced`,
      ),
    },
    {
      when: 'fails a static address with no prefix, and a fourth DNS server',
      change({ config, args }) {
        const nameservers = [53, 54, 55, 56].map((host) => `192.0.2.${host}`);
        config.platform.vsphere.hosts = [
          {
            role: 'bootstrap',
            networkDevice: { ipAddrs: ['192.0.2.100'], gateway: '192.0.2.1', nameservers },
          },
        ];
        args.push('--skip', 'config.machines');
      },
      finds: ['ipAddrs', 'nameservers'].map(
        (key) => `fail config.fields platform.vsphere.hosts[0].networkDevice.${key} bad-value`,
      ),
    },
  ]);

  const offlineAgent = () => ({ ...offline(), files: agent().files });
  const agentFile =
    (change) =>
    ({ files }) =>
      change(files['agent-config.yaml']);
  testCases(offlineAgent, [
    {
      when: 'passes every field of agent-config.yaml',
      change: agentFile((file) =>
        Object.assign(file, { minimalISO: true, bootArtifactsBaseURL: 'http://boot.example.com' }),
      ),
      finds: [],
    },
    {
      when: 'gives no verdict on an unknown key there, in a release that may have added it',
      change({ files, settings }) {
        files['agent-config.yaml'].ntpSources = ['ntp.example.com'];
        settings.openshiftVersion = '5.99';
      },
      finds: ['inconclusive config.fields ntpSources unknown-key'],
      says: /refuses the file unless/,
    },
    ...[
      ['apiVersion', "the other file's apiVersion", (file) => (file.apiVersion = 'v1')],
      ['rendezvousIP', 'a rendezvousIP with a prefix', (file) => (file.rendezvousIP += '/24')],
      [
        'rendezvousIP',
        "a worker's address as rendezvousIP",
        (file) => (file.hosts[0].role = 'worker'),
        ['config.hosts'],
      ],
      ['hosts[1].role', "vSphere's name for a role", (file) => (file.hosts[1].role = 'control-plane')],
    ].map(([path, what, change, blocks]) => ({
      when: `fails ${what}`,
      change: agentFile(change),
      blocks,
      finds: [`fail config.fields ${path} bad-value`],
    })),
    {
      when: 'passes such a value in the copy that the installer has accepted',
      on: offline,
      change(scenario) {
        scenario.files['.openshift_install_state.json'] = JSON.stringify({
          '*agent.OptionalInstallConfig': { config: scenario.config },
          '*agentconfig.AgentConfig': { Config: { apiVersion: 'v2', rendezvousIP: '192.0.2.101' } },
        });
        scenario.config = undefined;
      },
      finds: [],
    },
    {
      when: 'fails an agent install on a cloud',
      change: sets({ platform: { aws: { region: 'us-east-2' } } }),
      finds: ['fail config.fields platform bad-value'],
    },
  ]);
});
