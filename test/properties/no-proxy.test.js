import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parse } from 'yaml';
import { shareOf } from '../support/property.js';
import { check } from '../support/scenario.js';
import { vsphereIpi } from '../support/sites.js';

const entry = fc.constantFrom(
  ...[
    'example.com',
    '.example.com',
    'ocp.example.com',
    '.apps.ocp.example.com',
    'example.net.',
    '192.0.2.0/28',
    '2001:db8::/32',
  ],
  ...[
    ' spaced.example.com',
    '*.example.org',
    'UPPER.example.com',
    'a.example.com:443',
    'https://b.example.com/',
    '[2001:db8::1]',
    '',
    'under_score.example.com',
    '*',
  ],
);
const server = fc.constantFrom('vcenter.example.com', 'vcenter.example.net', '198.51.100.20', '2001:db8::20');
const mirror = fc.constantFrom(
  'mirror.example.org:5000',
  'my_mirror.lab.example.org',
  '198.51.100.40:8443',
  'MIRROR.example.net',
);
const node = fc.constantFrom('192.0.2.101', '203.0.113.7', '2001:db8:1::7');

describe('the line that proxy.no-proxy suggests', function () {
  this.timeout(120_000);

  it('passes config.proxy, and clears the finding', async () => {
    let suggestions = 0;
    const property = fc.asyncProperty(
      fc.array(entry, { maxLength: 4 }),
      server,
      mirror,
      node,
      async (entries, vcenter, registry, address) => {
        const { config } = vsphereIpi();
        const url = 'http://proxy.example.com:3128';
        config.proxy = { httpProxy: url, httpsProxy: url, noProxy: entries.join(',') };
        config.platform.vsphere.vcenters[0].server = vcenter;
        config.imageDigestSources = [{ source: 'quay.io/a', mirrors: [`${registry}/a`] }];
        const scenario = {
          config,
          settings: { nodes: [{ address }] },
          args: ['--only', 'config.proxy,proxy.no-proxy'],
        };
        const fix = (await check(scenario)).report.results.find(
          (result) => result.check === 'proxy.no-proxy',
        ).fix;
        if (fix === undefined) return;
        suggestions++;
        Object.assign(config.proxy, parse(fix.split('\n').at(-1)));
        assert.deepEqual((await check(scenario)).findings, []);
      },
    );
    await fc.assert(property, { seed: 20_261_225, numRuns: shareOf(200) });
    assert.ok(suggestions > shareOf(100));
  });
});
