import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { XMLValidator } from 'fast-xml-parser';
import { parse } from 'yaml';
import { FORMATS } from '../../src/report/formats.ts';
import { hostileName, hostileSite } from '../support/hostile.js';
import { check } from '../support/scenario.js';
import { upi } from '../support/sites.js';

const validator = (name) =>
  new Ajv().compile(JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8')));

describe('text from users and servers', () => {
  for (const format of FORMATS) {
    it(`stays text in ${format}`, async () => {
      for (const scenario of [hostileSite(), hostileName()]) {
        const { stdout, exitCode } = await check({ ...scenario, format });
        assert.equal(exitCode, 1);
        assert.match(stdout, /onerror/);
        assert.doesNotMatch(stdout, /[^\P{Cc}\n]|\u202e|^READY/mu);
        if (format === 'junit') assert.equal(XMLValidator.validate(stdout), true);
        if (format === 'junit' || format === 'html') assert.doesNotMatch(stdout, /<img/);
        if (format === 'markdown')
          assert.doesNotMatch(stdout.replace(/^```[^]*?^```/gm, ''), /(?<!\\)(<img|\[a\])/);
      }
    });
  }
});

describe('the text report', () => {
  const colours = async (env) =>
    (await check({ ...upi(), env, isTTY: true, format: 'text' })).stdout.includes('\u001b[32m');
  it('has colour in a terminal, unless NO_COLOR is set', async () => {
    assert.deepEqual([await colours({}), await colours({ NO_COLOR: '1' })], [true, false]);
  });
});

describe('the schemas', () => {
  it('accept a real report, and no made-up status', async () => {
    const { report } = await check(hostileSite());
    const isValid = validator('report');
    assert.ok(isValid(report), JSON.stringify(isValid.errors));
    assert.ok(!isValid({ ...report, results: [{ ...report.results[0], status: 'fine' }] }));
  });

  it('accept the settings that the manual shows, as the command does', async () => {
    const [, settings] = /```yaml\n([^]*?)```/.exec(readFileSync('docs/settings.md', 'utf8'));
    assert.ok(validator('settings')(parse(settings)));
    assert.ok(!validator('settings')({ nameserver: [] }));
    const site = upi();
    site.settings.nodes.push({ address: '192.0.2.100', role: 'bootstrap' });
    const balancer = await check({ ...site, argv: ['plan', '--format', 'haproxy'] });
    const files = {
      'site-checks.mjs': "export default { id: 'site.rule', run() {} };",
      'haproxy.cfg': balancer.stdout,
    };
    assert.deepEqual((await check({ config: upi().config, settings, files })).findings, []);
  });
});
