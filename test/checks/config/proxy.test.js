import assert from 'node:assert/strict';
import { offline, sets } from '../../support/configs.js';
import { testCases } from '../../support/cases.js';

const PROXY_URL = 'http://proxy.example.com:3128';
const proxy = (fields) => sets({ proxy: { httpProxy: PROXY_URL, httpsProxy: PROXY_URL, ...fields } });

const URL_REPAIRS = {
  'proxy.example.com:3128': PROXY_URL,
  'https://proxy.example.com:3128': PROXY_URL,
  'http://proxy.example.com:99999': 'http://proxy.example.com:<port>',
  'http://user:pa#ss@proxy.example.com:3128': 'http://<user>:<password>@proxy.example.com:3128',
  'http://user:a^b@proxy.example.com:3128': 'http://<user>:<password>@proxy.example.com:3128',
  'http://user:100%@proxy.example.com:3128': 'http://<user>:<password>@proxy.example.com:3128',
};

const NO_PROXY_REPAIRS = {
  'a.example.com, b.example.com': 'a.example.com,b.example.com',
  '*.example.com': '.example.com',
  'Example.COM,example.com,': 'example.com',
  'example.com:443': 'example.com',
  'https://example.com/path': 'example.com',
  '[2001:db8::1]': '2001:db8::1',
  '192.0.2.*': '192.0.2.0/24',
  'example.com,*': '*',
};

const pastes =
  (line) =>
  ({ report }) =>
    assert.equal(
      report.results
        .find(({ status }) => status === 'fail')
        .fix.split('\n')
        .at(-1),
      `  ${line}`,
    );

describe('config.proxy', () => {
  testCases(offline, [
    {
      when: "fails once a proxy inside OVN's join range",
      change(scenario) {
        proxy({ httpProxy: 'http://100.65.4.4:3128', httpsProxy: 'http://100.65.4.4:3128' })(scenario);
        scenario.config.networking.ovnKubernetesConfig = { ipv4: { internalJoinSubnet: '100.65.0.0/16' } };
        scenario.settings.openshiftVersion = '4.22';
      },
      finds: ['fail config.proxy proxy.httpsProxy in-join-range'],
    },
    {
      when: 'leaves an httpProxy in the service network to config.address-clash',
      change: proxy({ httpProxy: 'http://172.30.4.4:3128' }),
      finds: ['fail config.address-clash networking.serviceNetwork[0] clash'],
    },
    {
      when: 'gives no verdict on one port given as both http and https',
      change: proxy({ httpsProxy: 'https://proxy.example.com:3128' }),
      finds: ['inconclusive config.proxy proxy.httpsProxy two-schemes'],
    },
    {
      when: 'passes that when everything goes direct',
      change: proxy({ httpsProxy: 'https://proxy.example.com:3128', noProxy: '*' }),
      finds: [],
    },
    {
      when: 'passes TLS on a port of its own',
      change: proxy({ httpsProxy: 'https://proxy.example.com:3129' }),
      finds: [],
    },
    ...Object.entries(URL_REPAIRS).map(([httpProxy, repaired]) => ({
      when: `corrects the URL ${httpProxy}`,
      change: proxy({ httpProxy }),
      finds: ['fail config.proxy proxy.httpProxy bad-url'],
      also: pastes(`httpProxy: ${repaired}`),
    })),
    ...Object.entries(NO_PROXY_REPAIRS).map(([noProxy, repaired]) => ({
      when: `corrects the list ${noProxy}`,
      change: proxy({ noProxy }),
      finds: ['fail config.proxy proxy.noProxy bad-no-proxy'],
      also: pastes(`noProxy: "${repaired}"`),
    })),
    ...['*', '.example.com,example.com.,192.0.2.5/24,2001:db8::/32'].map((noProxy) => ({
      when: `passes the list ${noProxy}`,
      change: proxy({ noProxy }),
      finds: [],
    })),
    {
      when: 'passes TLS to the proxy for HTTPS',
      change: proxy({ httpsProxy: 'https://proxy.example.com' }),
      finds: [],
    },
    {
      when: 'passes a raw at sign in the password',
      change: proxy({ httpProxy: 'http://user:p@ss@proxy.example.com' }),
      finds: [],
    },
    {
      when: 'warns of half an address',
      change: proxy({ noProxy: '10.0.' }),
      finds: ['warn config.proxy proxy.noProxy never-matches'],
    },
    {
      when: 'fails noProxy alone',
      change: sets({ proxy: { noProxy: 'example.com' } }),
      finds: ['fail config.proxy proxy no-proxy-url'],
    },
    {
      when: 'warns when only one proxy is set',
      change: proxy({ httpsProxy: undefined }),
      finds: ['warn config.proxy proxy.httpsProxy one-proxy'],
    },
  ]);
});
