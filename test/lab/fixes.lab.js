// Each fix is taken from the text report as a person would copy it, and applied unchanged.
import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { COMMAND, withLab } from './support/lab.js';
import { assertFindings } from './support/scenario.js';
import {
  API,
  API_INT,
  APPS,
  DOMAIN,
  ESXI,
  proxied,
  upi,
  VCENTER,
  vsphereIpi,
  withNodes,
} from './support/sites.js';

/** The lines at the margin that follow each sentence that matches. */
async function printedLines(lab, sentence) {
  const { stdout, exitCode } = await lab.run([...COMMAND, '--timeout', '3s']);
  assert.equal(exitCode, 1, stdout);
  const blocks = stdout.matchAll(new RegExp(`(?:${sentence}).*\\n((?:\\S.*\\n)+)`, 'g'));
  return [...blocks].flatMap(([, lines]) => lines.trimEnd().split('\n'));
}

function movedToHostsFile(site, names) {
  for (const name of names) {
    site.host.hosts[name] = site.records[name];
    delete site.records[name];
  }
  return site;
}

describe('a printed fix', () => {
  for (const [daemon, sentence] of [
    ['bind', 'BIND'],
    ['dnsmasq', 'in dnsmasq'],
  ]) {
    const fixesDns = (title, site) =>
      it(`${title}, in ${daemon}`, () => {
        const broken = site();
        broken.nameservers[0].daemon = daemon;
        return withLab(broken, async (lab) => {
          broken.nameservers[0].lines = await printedLines(lab, sentence);
          await lab.restartNameservers();
          assertFindings(await lab.check(), []);
        });
      });

    fixesDns('adds vCenter and the ESXi hosts', () => movedToHostsFile(vsphereIpi(), [VCENTER, ...ESXI]));
    fixesDns('adds the VIP records', () => {
      const site = vsphereIpi();
      for (const name of [API, APPS]) delete site.records[name];
      return site;
    });
    fixesDns('adds api-int, a node and a PTR record', () => {
      const site = withNodes(upi());
      for (const name of [API_INT, `master0.${DOMAIN}`]) delete site.records[name];
      delete site.pointers['192.0.2.102'];
      return site;
    });
  }

  it('corrects noProxy', () => {
    const site = proxied();
    site.config.proxy.noProxy = 'mirror.example.com, *.corp.example.com';
    site.proxy.deny = ['.example.com'];
    return withLab(site, async (lab) => {
      const line = (await printedLines(lab, 'nder proxy')).findLast((each) => each.startsWith('noProxy'));
      site.config = stringify(site.config, { lineWidth: 0 }).replace(/noProxy: .*/, line);
      assertFindings(await lab.check(), []);
    });
  });

  it("corrects the shell's variables", () => {
    const site = proxied();
    site.env = { https_proxy: site.config.proxy.httpsProxy, no_proxy: 'localhost' };
    return withLab(site, async (lab) => {
      const lines = await printedLines(lab, 'Before you run the installer');
      const { stdout } = await lab.run([
        'bash',
        '--norc',
        '-c',
        `${lines.join('\n')}\n${COMMAND.join(' ')} --strict`,
      ]);
      assert.match(stdout, /^READY/m);
    });
  });
});
