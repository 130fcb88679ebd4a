import assert from 'node:assert/strict';
import { bundleOf } from './support/certificates.js';
import { withLab } from './support/lab.js';
import { assertFindings, healthy, scenario } from './support/scenario.js';
import { CDN_HOSTS, proxied, PUBLIC_ADDRESS, upi } from './support/sites.js';

describe('egress', () => {
  scenario(
    'no way out',
    upi,
    (site) => site.firewall.push(`ip daddr ${PUBLIC_ADDRESS} drop`),
    ['fail egress.hosts quay.io:443 silent'],
    { shows: /Timeout|timed out/ },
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

describe("the installer's host", () => {
  it('has a bridge once the kernel has it', () => {
    const site = upi();
    site.config.platform = { baremetal: { provisioningNetwork: 'Disabled' } };
    site.files['openshift-install'] = '';
    return withLab(site, async (lab) => {
      const look = () => lab.check('--method', 'ipi', '--only', 'host');
      const noLibvirt = 'fail host.tools libvirt no-libvirt';
      lab.host.shell('mount -t sysfs none /sys');
      assertFindings(await look(), [noLibvirt, 'fail host.tools externalBridge no-bridge']);
      lab.host.shell('ip link add baremetal type bridge');
      assertFindings(await look(), [noLibvirt]);
    });
  });
});
