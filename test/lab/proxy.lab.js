import assert from 'node:assert/strict';
import { bundleOf } from './support/certificates.js';
import { scenario } from './support/scenario.js';
import {
  API,
  APPS,
  outside,
  proxied,
  PROXY_PASSWORD,
  VCENTER,
  vsphereIpi,
  withProxy,
} from './support/sites.js';

const PROXY = 'proxy.example.com:3128';
const API_PROXIED = `warn proxy.no-proxy ${API}:6443 api-proxied`;

describe('proxy faults', () => {
  scenario(
    'a wrong password, which is sent once',
    proxied,
    (site) => {
      site.proxy.login.password = 'another';
      site.reproduceLogin = `installer:${PROXY_PASSWORD}`;
    },
    [`fail proxy.connect ${PROXY} login-rejected`],
    {
      shows: /407/,
      // The second is the reproduce command's.
      then: (lab) => assert.equal(lab.proxy.requests().match(/407/g).length, 2),
    },
  );
  scenario(
    'no login where one is needed',
    proxied,
    (site) => (site.config.proxy.httpProxy = site.config.proxy.httpsProxy = `http://${PROXY}`),
    [`fail proxy.connect ${PROXY} login-required`],
    { shows: /407/ },
  );
  scenario(
    'nothing on the port',
    proxied,
    (site) => (site.proxy.port = 8080),
    [`fail proxy.connect ${PROXY} refused`],
    { shows: /Failed to connect/ },
  );
  scenario(
    'a firewall in front of the proxy',
    proxied,
    (site) => site.firewall.push('tcp dport 3128 drop'),
    [`fail proxy.connect ${PROXY} silent`],
    { shows: /Timeout|timed out/ },
  );
  scenario(
    "the proxy's name only in /etc/hosts",
    proxied,
    (site) => {
      delete site.records['proxy.example.com'];
      site.host.hosts['proxy.example.com'] = '192.0.2.8';
    },
    [`fail proxy.connect ${PROXY} hosts-file-only`],
    { shows: /NXDOMAIN/ },
  );
  scenario(
    'https:// for a plain proxy',
    proxied,
    (site) => (site.config.proxy.httpsProxy = site.config.proxy.httpsProxy.replace('http:', 'https:')),
    [`fail proxy.connect ${PROXY} wrong-scheme`],
    { shows: /wrong version number/ },
  );
  scenario(
    'http:// for a proxy that speaks TLS',
    proxied,
    (site) => (site.proxy.tls = true),
    [`fail proxy.connect ${PROXY} wrong-scheme`],
    { shows: /reset|aborted/ },
  );
  scenario(
    'a proxy that admits other clients only',
    proxied,
    (site) => (site.proxy.clients = '192.0.2.128/25'),
    [`fail proxy.connect ${PROXY} denies-all`],
    { shows: /403/ },
  );
  scenario(
    'a proxy for the machine network, seen from outside',
    proxied,
    (site) => (outside(site).proxy.clients = '192.0.2.0/24'),
    [`inconclusive proxy.connect ${PROXY} denies-all`],
  );

  scenario(
    'ssl-bump with the CA nowhere',
    proxied,
    (site) => (site.proxy.bump = 'proxy'),
    [`fail proxy.connect ${PROXY} untrusted-ca`],
    { says: /"CN=Lab Proxy CA", a CA that the nodes will not trust.$/, shows: /issuer: CN=Lab Proxy CA/ },
  );
  scenario(
    'ssl-bump with the CA only on this host',
    proxied,
    (site) => {
      site.proxy.bump = 'proxy-ecdsa';
      site.host.trusts.push('proxy-ecdsa');
    },
    [`fail proxy.connect ${PROXY} untrusted-ca`],
    { says: /This host trusts that CA/ },
  );

  scenario('*.apps proxied, and reached by the proxy', proxied, (site) => delete site.config.proxy.noProxy, [
    `warn proxy.no-proxy ${APPS}:443 proxied`,
    API_PROXIED,
  ]);
  scenario(
    '*.apps proxied and denied',
    proxied,
    (site) => {
      delete site.config.proxy.noProxy;
      site.proxy.deny = ['.example.com'];
    },
    [`fail proxy.no-proxy ${APPS}:443 proxy-denied`, API_PROXIED],
    { shows: /403/ },
  );
  scenario(
    '*.apps denied inside a re-signed tunnel',
    proxied,
    (site) => {
      delete site.config.proxy.noProxy;
      Object.assign(site.proxy, { deny: ['.example.com'], bump: 'proxy' });
      site.config.additionalTrustBundle = bundleOf('proxy');
    },
    [`fail proxy.no-proxy ${APPS}:443 proxy-denied`, API_PROXIED],
    { shows: /200 Connection established[^]*403/ },
  );
  scenario(
    '*.apps proxied through ssl-bump to an empty balancer',
    proxied,
    (site) => {
      delete site.config.proxy.noProxy;
      site.proxy.bump = 'proxy';
      site.config.additionalTrustBundle = bundleOf('proxy');
    },
    [`warn proxy.no-proxy ${APPS}:443 proxied`, API_PROXIED],
  );
  scenario(
    '*.apps proxied, where the proxy has other DNS',
    proxied,
    (site) => {
      delete site.config.proxy.noProxy;
      site.nameservers.push({ address: '192.0.2.54', records: {} });
      site.proxy.nameserver = '192.0.2.54';
    },
    [`fail proxy.no-proxy ${APPS}:443 proxy-unresolved`, API_PROXIED],
    { shows: /ERR_CANNOT_FORWARD/ },
  );
  scenario(
    'vCenter proxied, where a firewall keeps the proxy from it',
    vsphereIpi,
    (site) => {
      withProxy(site).config.proxy.noProxy =
        '.ocp.example.com,esxi1.example.com,esxi2.example.com,esxi3.example.com';
      site.env = { HTTPS_PROXY: site.config.proxy.httpsProxy, NO_PROXY: '.example.com' };
      site.firewall.push('iifname lo ip daddr 192.0.2.20 tcp dport 443 reject with tcp reset');
    },
    [`fail proxy.no-proxy ${VCENTER}:443 proxy-unreachable`],
    { shows: /503/ },
  );

  scenario(
    'this shell sends api:6443 to Squid, which allows CONNECT only to 443',
    proxied,
    (site) => (site.env.https_proxy = site.config.proxy.httpsProxy),
    [`fail proxy.shell ${API}:6443 proxy-denied`],
    { shows: /403/ },
  );
  scenario(
    'this shell sends api:6443 to a Squid that allows it',
    proxied,
    (site) => {
      site.env.HTTPS_PROXY = site.config.proxy.httpsProxy;
      site.proxy.connectPorts = [443, 6443];
    },
    [`warn proxy.shell ${API}:6443 proxied`],
  );
});
