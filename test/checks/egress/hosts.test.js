import assert from 'node:assert/strict';
import { STEPS } from '../../../src/results/steps.ts';
import { authorityPem } from '../../site/certificates.ts';
import { CDN_HOSTS, PUBLIC_ADDRESS, publicServers } from '../../site/public-hosts.ts';
import { NEED_INTERNET } from '../../support/blocked.js';
import { testCases } from '../../support/cases.js';
import { connected, disconnected, pullSecret } from '../../support/registries.js';
import { awsIpi, behindProxy, outside, upi, userManagedIpi } from '../../support/sites.js';

const found = (status, host, code) => `${status} egress.hosts ${host}:443 ${code}`;
const proxied = () => behindProxy(upi());
const shutsAll = ({ servers }) =>
  Object.values(PUBLIC_ADDRESS).forEach((address) => (servers[address][443] = 'refused'));
const reSignsAll = ({ servers }) =>
  Object.values(PUBLIC_ADDRESS).forEach(
    (address) => (servers[address][443].certificate.issuer = 'Example Firewall'),
  );
function inspects({ proxy, config }) {
  proxy.resignsAs = 'Example Inspection CA';
  config.additionalTrustBundle = authorityPem(proxy.resignsAs);
}
const stepsOf = ({ report }) => [
  ...new Set(report.unverified.filter(({ check }) => check === 'egress.hosts').map(({ step }) => step)),
];
const FEDORA_IMAGES = 'builds.coreos.fedoraproject.org';
const BOOT_IMAGES = 'rhcos.mirror.openshift.com';

describe('egress.hosts', () => {
  testCases(upi, [
    {
      when: 'fails once when there is no route out',
      wholeSite: true,
      change: shutsAll,
      finds: [found('fail', 'quay.io', 'refused')],
      blocks: NEED_INTERNET,
    },
    {
      when: 'is inconclusive on that from outside',
      change: (scenario) => shutsAll(outside(scenario)),
      finds: [found('inconclusive', 'quay.io', 'refused')],
      blocks: NEED_INTERNET,
    },
    {
      when: "fails from outside too when the nodes' own DNS server lacks quay.io",
      change(scenario) {
        delete outside(scenario).records['quay.io'];
        scenario.args.push('--nameserver', '192.0.2.53');
      },
      finds: [found('fail', 'quay.io', 'unresolved')],
      blocks: ['registry.auth'],
    },
    {
      when: 'fails when every CDN host is blocked',
      change: ({ servers }) => (servers[PUBLIC_ADDRESS.cdn][443] = 'refused'),
      finds: [found('fail', 'cdn.quay.io', 'cdn-blocked')],
      blocks: ['egress.hosts'],
    },
    {
      when: 'warns when one is',
      change: ({ records }) => delete records['cdn03.quay.io'],
      finds: [found('warn', 'cdn03.quay.io', 'cdn-blocked')],
    },
    {
      when: 'warns of the rest of the allowlist',
      change: ({ records }) => delete records['sso.redhat.com'],
      finds: [found('warn', 'sso.redhat.com', 'unresolved')],
    },
    {
      when: "leaves Red Hat's hosts alone for OKD",
      wholeSite: true,
      change({ records, config }) {
        delete records['sso.redhat.com'];
        config.pullSecret = '{"auths":{"fake":{"auth":"aWQ6cGFzcwo="}}}';
      },
      finds: [],
    },
    {
      when: 'names a transparent interceptor',
      change: reSignsAll,
      finds: [found('fail', 'quay.io', 'intercepted')],
      blocks: NEED_INTERNET,
      says: /Example Firewall/,
    },
    {
      when: 'warns when operators would not get its CA',
      change(scenario) {
        reSignsAll(scenario);
        scenario.config.additionalTrustBundle = authorityPem('Example Firewall');
      },
      finds: ['warn egress.hosts additionalTrustBundlePolicy bundle-policy'],
    },
    {
      when: "fails the cloud's API for nodes that share this host's network",
      on: awsIpi,
      change: ({ records }) => delete records['ec2.us-east-2.amazonaws.com'],
      finds: [found('fail', 'ec2.us-east-2.amazonaws.com', 'unresolved')],
    },
    {
      when: 'fails the boot image host for IPI',
      on: userManagedIpi,
      change: ({ records }) => delete records[BOOT_IMAGES],
      finds: [found('fail', BOOT_IMAGES, 'unresolved')],
    },
    ...[
      ['4.18', [found('fail', FEDORA_IMAGES, 'unresolved')]],
      ['4.19', []],
      [undefined, [found('warn', FEDORA_IMAGES, 'unresolved')]],
    ].map(([openshiftVersion, finds]) => ({
      when: `weighs Fedora's boot image host for OKD ${openshiftVersion ?? 'of an unknown release'}`,
      on: userManagedIpi,
      change({ records, config, settings }) {
        delete records[FEDORA_IMAGES];
        config.pullSecret = pullSecret({ fake: 'id:pass' });
        settings.openshiftVersion = openshiftVersion;
      },
      finds,
    })),
    ...[
      ['4.21', 'clusterOSImage', [found('fail', BOOT_IMAGES, 'unresolved')]],
      ['4.21', 'bootstrapOSImage', []],
      ['4.22', 'clusterOSImage', []],
      [undefined, 'clusterOSImage', [found('warn', BOOT_IMAGES, 'unresolved')]],
    ].map(([openshiftVersion, field, finds]) => ({
      when: `weighs the boot image host for bare metal ${openshiftVersion ?? 'of an unknown release'} with ${field}`,
      change({ records, config, settings, args }) {
        delete records[BOOT_IMAGES];
        config.platform = {
          baremetal: { [field]: `https://images.example.com/rhcos?sha256=${'0'.repeat(64)}` },
        };
        settings.openshiftVersion = openshiftVersion;
        args.push('--only', 'egress.hosts', '--method', 'ipi');
      },
      finds,
    })),
    {
      when: 'does without it when clusterOSImage is set',
      on: userManagedIpi,
      change({ records, config, servers }) {
        delete records[BOOT_IMAGES];
        servers['192.0.2.99'] = { 80: { type: 'web', handler: (_, response) => response.end('image') } };
        config.platform.vsphere.clusterOSImage = 'http://192.0.2.99/rhcos.ova';
      },
      finds: [],
    },
  ]);

  testCases(proxied, [
    {
      when: "names a proxy's 403",
      change: ({ proxy }) => (proxy.denies = ['quay.io']),
      finds: [found('fail', 'quay.io', 'proxy-denied')],
      blocks: ['registry.auth'],
    },
    {
      when: 'lists every CDN host to allow',
      change: ({ proxy }) => (proxy.denies = CDN_HOSTS),
      finds: [found('fail', 'cdn.quay.io', 'proxy-denied')],
      blocks: ['egress.hosts'],
      says: /\n {2}cdn06\.quay\.io/,
    },
    {
      when: 'fails an allowlist that has none of the numbered CDN hosts',
      change: ({ proxy }) => (proxy.denies = CDN_HOSTS.slice(1)),
      finds: [found('fail', 'cdn01.quay.io', 'proxy-denied')],
      blocks: ['egress.hosts'],
      says: /\n {2}cdn06\.quay\.io/,
    },
    {
      when: 'says when the cause is an unset httpsProxy',
      change: ({ config }) => delete config.proxy.httpsProxy,
      finds: [found('fail', 'quay.io', 'https-proxy-unset'), 'warn config.proxy proxy.httpsProxy one-proxy'],
      blocks: NEED_INTERNET,
    },
    {
      when: 'fails an unmarked 403 under re-signing where the answer is known',
      change(scenario) {
        scenario.proxy.resignsAs = 'Example Inspection CA';
        scenario.config.additionalTrustBundle = authorityPem('Example Inspection CA');
        const registry = scenario.servers[PUBLIC_ADDRESS.registries][443];
        registry.intercept = ({ headers }, response) =>
          headers.host === 'quay.io' && response.writeHead(403).end();
      },
      finds: [found('fail', 'quay.io', 'proxy-denied')],
      blocks: ['registry.auth'],
    },
    {
      when: "leaves a CDN's re-signed 403 unverified until the release has been fetched",
      change: inspects,
      finds: [],
      also: (outcome) => assert.deepEqual(stepsOf(outcome), [STEPS.installer]),
    },
    {
      when: 'takes the release for proof that the CDN is open',
      wholeSite: true,
      change: (scenario) => inspects(connected(scenario)),
      finds: [],
      also: (outcome) => assert.deepEqual(stepsOf(outcome), []),
    },
    {
      when: "is inconclusive on the CDN's re-signed 500",
      change(scenario) {
        inspects(scenario);
        scenario.servers[PUBLIC_ADDRESS.cdn][443].handler = (_, response) => response.writeHead(500).end();
      },
      finds: [found('inconclusive', 'cdn.quay.io', 'maybe-denied')],
      blocks: ['egress.hosts'],
    },
    {
      when: "is inconclusive on a mirrored site's boot image host, which this shell's proxy denies",
      on: () => disconnected(behindProxy(userManagedIpi())),
      change({ config, proxy, servers, workstation }) {
        Object.assign(servers, publicServers());
        workstation.env = { HTTPS_PROXY: config.proxy.httpsProxy, NO_PROXY: '.example.com' };
        proxy.denies = [BOOT_IMAGES];
      },
      finds: [found('inconclusive', BOOT_IMAGES, 'proxy-denied')],
    },
    {
      when: 'only warns when the release is mirrored',
      change(scenario) {
        Object.assign(disconnected(scenario).servers, publicServers());
        scenario.proxy.denies = ['quay.io'];
      },
      finds: [found('warn', 'quay.io', 'proxy-denied')],
    },
  ]);
});
