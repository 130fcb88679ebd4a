import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { parseJson } from '../src/util/json.ts';
import { ignitionOf, WEB, withWebServer } from './support/boot-files.js';
import { check } from './support/scenario.js';
import { upi } from './support/sites.js';

const BOOTSTRAP = ignitionOf('today')['bootstrap.ign'];
const EMPTY_OBJECTS = `[${'{},'.repeat(600_000)}{}]`;
const withExtra = (json) => JSON.stringify(BOOTSTRAP).replace('{', `{"extra":${json},`);
const packed = (text) => ({
  compression: 'gzip',
  source: `data:;base64,${gzipSync(text).toString('base64')}`,
});
const merging = (...merge) => ({ ...BOOTSTRAP, ignition: { version: '3.2.0', config: { merge } } });

async function checkServed(served) {
  const scenario = withWebServer(upi(), { 'bootstrap.ign': served });
  scenario.files['bootstrap.ign'] = JSON.stringify(BOOTSTRAP);
  scenario.settings.bootUrls = [`${WEB}/bootstrap.ign`];
  const { report } = await check({
    ...scenario,
    args: ['--only', 'boot.ignition', '--require', 'boot.ignition'],
  });
  const { status, message } = report.results.find(({ target }) => target.endsWith('bootstrap.ign'));
  return { verdict: report.verdict, status, message };
}

describe('the limits on JSON', () => {
  it('count nothing inside a string', () => {
    const value = [`\\"${'[{,'.repeat(100_000)}\\`, 1];
    assert.deepEqual(parseJson(JSON.stringify(value)), value);
  });

  it('allow a reply 250,000 values', () => {
    const parsed = (length) => parseJson(JSON.stringify(Array(length).fill(0)))?.length;
    assert.deepEqual([parsed(250_000), parsed(250_001)], [250_000, undefined]);
  });

  it('let an Ignition file of 30 MB and 100,000 files pass', async () => {
    const contents = { source: `data:,${'a'.repeat(240)}` };
    const added = Array.from({ length: 100_000 }, (_, index) => ({
      path: `/etc/${index}`,
      mode: 420,
      contents,
    }));
    const files = [...BOOTSTRAP.storage.files, ...added];
    assert.equal((await checkServed({ ...BOOTSTRAP, storage: { files } })).status, 'pass');
  });

  const certificate = { path: '/opt/openshift/tls/a.crt', contents: packed(' '.repeat(2 ** 21)) };
  for (const [what, served, why] of [
    ['empty objects', () => withExtra(EMPTY_OBJECTS), /more than 1,000,000 JSON values/],
    ['deep nesting', () => withExtra('['.repeat(200) + ']'.repeat(200)), /more than 100 levels/],
    ['empty objects in a packed config', () => merging(packed(EMPTY_OBJECTS)), /inside it/],
    [
      'packed configs that are too large together',
      () => merging(...Array(40).fill(packed(' '.repeat(2 ** 20)))),
      /inside it/,
    ],
    [
      'a packed certificate of 2 MiB',
      () => ({ ...BOOTSTRAP, storage: { files: [certificate] } }),
      /inside it/,
    ],
  ]) {
    it(`leave an Ignition file unverified for ${what}`, async () => {
      const { verdict, message } = await checkServed(served());
      assert.equal(verdict, 'no-verdict');
      assert.match(message, why);
    });
  }

  it('are named for a file in the install directory', async () => {
    const files = { 'bootstrap.ign': withExtra(EMPTY_OBJECTS) };
    const { report } = await check({ config: upi().config, files, args: ['--only', 'dir.state'] });
    assert.match(
      report.unverified.find(({ check }) => check === 'dir.state').reason,
      /1,000,000 JSON values/,
    );
  });

  it('refuse a state file that stands in for the config', async () => {
    const { exitCode, stderr } = await check({ files: { '.openshift_install_state.json': EMPTY_OBJECTS } });
    assert.equal(exitCode, 2);
    assert.match(stderr, /1,000,000 JSON values/);
  });
});
