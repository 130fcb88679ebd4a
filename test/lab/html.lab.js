import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { hostileName, hostileSite } from '../support/hostile.js';
import { check } from '../support/scenario.js';
import { ADDRESS, behindProxy, ESXI, userManagedIpi } from '../support/sites.js';

function brokenSite() {
  const scenario = behindProxy(userManagedIpi());
  scenario.servers[ADDRESS.api][22623] = 'refused';
  scenario.proxy.denies = ['sso.redhat.com'];
  scenario.workstation.hostsFile[ESXI[0]] = scenario.records[ESXI[0]];
  delete scenario.records[ESXI[0]];
  return scenario;
}

describe('the HTML report in Chromium', () => {
  let browser;
  before(
    async () =>
      (browser = await chromium.launch({
        executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
      })),
  );
  after(() => browser.close());

  async function open(scenario, edit = (html) => html) {
    const page = await browser.newPage();
    page.on('request', (request) => assert.fail(`The page asked for ${request.url()}`));
    await page.setContent(edit((await check({ ...scenario, format: 'html' })).stdout));
    return page;
  }

  for (const [name, site, verdict, marks] of [
    ['healthy', () => behindProxy(userManagedIpi()), /^✓ READY/, []],
    ['broken', brokenSite, /^✗ NOT READY/, ['✗ FAIL', '✗ FAIL', '! WARN']],
  ]) {
    it(`shows a ${name} site in words, and fits wide and narrow screens`, async () => {
      const page = await open(site());
      assert.match(await page.innerText('h1'), verdict);
      assert.deepEqual(
        (await page.locator('svg g text').allTextContents()).filter((mark) => mark !== '✓ ok'),
        marks,
      );
      for (const width of [1200, 375]) {
        await page.setViewportSize({ width, height: 1500 });
        assert.equal(await page.evaluate('document.documentElement.scrollWidth'), width);
        await page.screenshot({ path: `build/screenshots/${name}-${width}.png` });
      }
      assert.ok((await page.pdf({ path: `build/screenshots/${name}.pdf` })).length > 10_000);
    });
  }

  it('keeps its picture and its fixes when the styles are stripped', async () => {
    const page = await open(brokenSite(), (html) => html.replace(/<style>[^]*<\/style>/, ''));
    assert.equal((await page.locator('svg').boundingBox()).width, 520);
    assert.match(await page.innerText('body'), /^esxi1\.example\.com\. IN A /m);
    await page.screenshot({ path: 'build/screenshots/unstyled.png' });
  });

  it('shows markup from a name, a certificate or a server as text', async () => {
    for (const scenario of [hostileSite(), hostileName()]) {
      const page = await open(scenario);
      assert.equal(await page.locator('img, script, a').count(), 0);
      assert.match(await page.innerText('body'), /<img src=x onerror=alert\(1\)>/);
    }
  });
});
