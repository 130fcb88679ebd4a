import assert from 'node:assert/strict';
import { RELEASE } from './daemons/registry.js';
import { bundleOf } from './support/certificates.js';
import { healthy, scenario } from './support/scenario.js';
import {
  CDN_HOSTS,
  MIRROR,
  mirrored,
  proxied,
  PUBLIC_ADDRESS,
  REGISTRY_AUTH,
  upi,
  withProxy,
} from './support/sites.js';

const RELEASE_TARGET = 'quay.io/openshift-release-dev/ocp-release';
const secretFor = (key, auth = REGISTRY_AUTH) => JSON.stringify({ auths: { [key]: { auth } } });

describe('a mirror', () => {
  healthy(
    'that is complete, with no packet toward a public host and no query for one',
    mirrored,
    (site) => {
      site.nameservers[0].options = 'querylog yes;';
      site.firewall.push(`ip daddr ${PUBLIC_ADDRESS} counter`);
    },
    [],
    {
      then(lab, { report }) {
        assert.match(
          report.results.find(({ check }) => check === 'registry.release').message,
          /190 of its 190/,
        );
        assert.match(lab.site.shell('nft list ruleset'), /counter packets 0 /);
        const asked = [...lab.nameservers[0].log.matchAll(/query: (\S+)/g)].map(([, name]) => name);
        assert.ok(asked.includes('mirror.example.com'));
        assert.deepEqual(
          asked.filter((name) => !/example\.com$|arpa$|^localhost$/.test(name)),
          [],
        );
      },
    },
  );
  healthy('with an RSA chain, and only the issuing CA in the bundle', mirrored, (site) => {
    site.registry.certificate = { issuer: 'issuing', key: 'rsa' };
    site.config.additionalTrustBundle = bundleOf('issuing');
  });
  scenario(
    'that lacks one component',
    mirrored,
    (site) => (site.registry.without = ['machine-api-operator']),
    [`fail registry.release ${RELEASE_TARGET} components-missing`],
    { says: /lacks 1 of the release's 190 components: machine-api-operator\.$/ },
  );
  scenario('that lacks the release', mirrored, (site) => (site.registry.without = ['release']), [
    `fail registry.release ${RELEASE_TARGET} not-found`,
  ]);
  scenario(
    'whose CA only this host trusts',
    mirrored,
    (site) => delete site.config.additionalTrustBundle,
    [`fail registry.mirror ${MIRROR} unknown-issuer`],
    { says: /This host trusts it/, shows: /issuer: CN=Lab Site Root/ },
  );
  scenario('whose certificate has no SAN', mirrored, (site) => (site.registry.certificate = { san: false }), [
    `fail registry.mirror ${MIRROR} no-san`,
  ]);
  scenario('whose certificate has expired', mirrored, (site) => (site.registry.certificate = { days: -1 }), [
    `fail registry.mirror ${MIRROR} expired`,
  ]);
  scenario(
    'behind a firewall',
    mirrored,
    (site) => site.firewall.push('tcp dport 5000 drop'),
    [`fail registry.mirror ${MIRROR} silent`],
    { shows: /Timeout|timed out/ },
  );
  scenario('that rejects the login', mirrored, (site) => (site.registry.login.password = 'another'), [
    `fail registry.auth ${MIRROR} login-rejected`,
  ]);
  scenario(
    'whose entry in the pull secret lacks the port',
    mirrored,
    (site) => (site.config.pullSecret = secretFor('mirror.example.com')),
    [`fail registry.auth ${MIRROR} login-required`],
  );
  scenario(
    'that is sent to a proxy which denies it',
    mirrored,
    (site) => {
      withProxy(site).config.proxy.noProxy = '.ocp.example.com';
      site.config.additionalTrustBundle = bundleOf('site', 'public');
    },
    [`fail proxy.no-proxy ${MIRROR} proxy-denied`],
    { shows: /403/ },
  );
});

describe('egress', () => {
  const withRelease = (site) => Object.assign(site, { args: ['--release-image', RELEASE] });
  healthy('the release on quay.io, through Squid to its CDN', proxied, withRelease, [], {
    then: (lab) => assert.match(lab.proxy.requests(), /CONNECT cdn01.quay.io:443/),
  });
  scenario(
    'no way out',
    upi,
    (site) => site.firewall.push(`ip daddr ${PUBLIC_ADDRESS} drop`),
    ['fail egress.hosts quay.io:443 silent'],
    { shows: /Timeout|timed out/ },
  );
  scenario(
    'a pull secret that quay.io rejects',
    upi,
    (site) => (withRelease(site).config.pullSecret = secretFor('quay.io', btoa('puller:revoked'))),
    ['fail registry.auth quay.io:443 login-rejected'],
  );
  scenario(
    "Squid's 403 for a domain",
    proxied,
    (site) => (site.proxy.deny = ['sso.redhat.com']),
    ['warn egress.hosts sso.redhat.com:443 proxy-denied'],
    { shows: /403/ },
  );
  scenario(
    'Squid allows quay.io and none of its CDN hosts',
    proxied,
    (site) => (site.proxy.deny = CDN_HOSTS),
    ['fail egress.hosts cdn.quay.io:443 proxy-denied'],
    { says: /No other CDN host/, shows: /403/ },
  );
  scenario(
    'the one CDN host that the release redirects to is denied',
    proxied,
    (site) => (withRelease(site).proxy.deny = ['cdn01.quay.io']),
    [
      `fail registry.release ${RELEASE_TARGET} proxy-denied`,
      'warn egress.hosts cdn01.quay.io:443 proxy-denied',
    ],
    { says: /from cdn01.quay.io/, shows: /403/ },
  );
  scenario(
    'a denial inside a re-signed tunnel',
    proxied,
    (site) => {
      Object.assign(site.proxy, { deny: ['quay.io'], bump: 'proxy' });
      site.config.additionalTrustBundle = bundleOf('proxy');
    },
    ['fail egress.hosts quay.io:443 proxy-denied'],
    { shows: /200 Connection established[^]*403/ },
  );
  scenario(
    'a transparent interceptor',
    upi,
    (site) => site.web.forEach((server) => (server.certificate = { issuer: 'proxy' })),
    ['fail egress.hosts quay.io:443 intercepted'],
    { shows: /issuer: CN=Lab Proxy CA/ },
  );
  scenario('httpProxy without httpsProxy', proxied, (site) => delete site.config.proxy.httpsProxy, [
    'fail egress.hosts quay.io:443 https-proxy-unset',
    'warn config.proxy proxy.httpsProxy one-proxy',
  ]);
  scenario(
    'an endpoint of the settings',
    upi,
    (site) => {
      site.settings.endpoints = [
        { url: 'tcp://ldap.example.com:636', why: 'login' },
        { url: 'https://quay.io/v2/' },
      ];
      site.records['ldap.example.com'] = '192.0.2.1';
    },
    ['fail egress.endpoints ldap.example.com:636 refused'],
    { shows: /Connection refused/ },
  );
});

describe('the clock, against chrony', () => {
  const timed = (more) => (site) => {
    site.ntp = { address: '192.0.2.123', ...more };
    site.settings.ntpServers = ['192.0.2.123'];
  };
  healthy('in step', upi, timed(), [], {
    then: (_, { report }) => assert.match(report.results.at(-1).message, /agrees with the NTP server/),
  });
  scenario(
    'ten minutes behind',
    upi,
    timed({ aheadSeconds: 600 }),
    ['fail time.clock 192.0.2.123:123 clock-differs'],
    { says: /10 minutes behind/ },
  );
  scenario(
    'a minute ahead',
    upi,
    timed({ aheadSeconds: -60 }),
    ['warn time.clock 192.0.2.123:123 clock-differs'],
    { says: /6\d s ahead/ },
  );
  scenario('a server that is not synchronised', upi, timed({ synchronised: false }), [
    'warn time.clock 192.0.2.123:123 ntp-unsynchronised',
  ]);
  scenario(
    'a server behind a firewall',
    upi,
    (site) => timed()(site) ?? site.firewall.push('udp dport 123 drop'),
    ['warn time.clock 192.0.2.123:123 ntp-silent'],
  );
});
