import assert from 'node:assert/strict';
import { check } from '../support/scenario.js';
import { installConfig } from '../support/sites.js';

const PROXY = 'http://user:invented-Pa55@proxy.example.com:3128';
const config = installConfig({ proxy: { httpProxy: PROXY, httpsProxy: PROXY, noProxy: '.example.net' } });

describe('route', () => {
  const cases = [
    [
      'https://a.example.net',
      {},
      /A node: +direct, by the entry ".example.net".*\n {2}This shell: direct, since no proxy is set for https/,
    ],
    ['https://api-int.ocp.example.com:6443', {}, /by the entry "api-int.ocp.example.com"/],
    [
      'example.net',
      {},
      /through http:\/\/proxy.example.com:3128 \(proxy.httpsProxy\)[^]*begins with a dot[^]*go direct instead: curl before 7.86/,
    ],
    ['https://master0.ocp.example.com', {}, /A CIDR \(.*192.0.2.0\/24\) never matches a name/],
    [
      'https://192.0.2.7',
      {},
      /by the entry "192.0.2.0\/24".*\n +Would use a proxy instead: curl before 7.86 \(RHEL 8 and 9\), Python's urllib\./,
    ],
    [
      'https://a.example.org:6443',
      { https_proxy: PROXY, no_proxy: 'example.org:443' },
      /\(https_proxy\).*\n.*covers only port 443/,
    ],
    [
      'https://badexample.org',
      { HTTPS_PROXY: PROXY, NO_PROXY: 'example.org' },
      /only whole labels.\n +Would go direct instead: Python's requests\./,
    ],
    ['https://10.0.1.1', { HTTPS_PROXY: PROXY, NO_PROXY: '10.0.*' }, /write a CIDR/],
    [
      'http://example.org',
      { HTTP_PROXY: PROXY },
      /\(HTTP_PROXY\).*\n +Would go direct instead: curl before 7.86 \(RHEL 8 and 9\), curl from 7.86\./,
    ],
  ];
  for (const [url, env, expected] of cases) {
    it(`explains ${url} with ${Object.keys(env).join(', ') || 'no variables'}`, async () => {
      const { exitCode, stdout, log } = await check({ config, env, argv: ['route', url] });
      assert.deepEqual([exitCode, log.dials], [0, []]);
      assert.match(stdout, expected);
      assert.doesNotMatch(stdout, /invented-Pa55/);
    });
  }

  it('answers for the shell where there is no config', async () => {
    assert.match(
      (await check({ argv: ['route', 'quay.io'] })).stdout,
      /A node: +unknown.*\n {2}This shell: direct/,
    );
  });
});
