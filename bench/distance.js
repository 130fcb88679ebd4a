import { withLab } from '../test/lab/support/lab.js';
import { healthySites } from '../test/lab/support/scenario.js';
import { exitCodeFor } from '../test/support/findings.js';

/** Runs mostly wait, so this many sites share the processors. */
const LABS_AT_ONCE = 10;

/** Every healthy site of the lab at 150 ms and 5% loss each way, behind Squid's caps and BIND's rate limit. */
export async function atDistance(runs) {
  // Loading the tests lists their sites; none of them is run.
  Object.assign(globalThis, { describe: (_, body) => body(), it() {} });
  await import('../test/lab/healthy.lab.js');
  const counts = { total: 0, failed: 0, noVerdict: 0, warned: 0 };

  async function runSite({ title, site: make, change, warnings }) {
    const site = make();
    change(site);
    site.link = { delayMs: 75, loss: 0.05 };
    for (const nameserver of site.nameservers.filter(({ daemon = 'bind' }) => daemon === 'bind'))
      nameserver.options = `${nameserver.options ?? ''} rate-limit { all-per-second 20; };`;
    if (site.proxy)
      site.proxy.directives = ['client_ip_max_connections 8', 'acl busy maxconn 10', 'http_access deny busy'];
    await withLab(site, async (lab) => {
      for (let run = 0; run < runs; run++) {
        const { exitCode, findings, problems = [] } = await lab.check('--timeout', '5s');
        const stray = findings.filter((each) => !warnings.includes(each) && !each.startsWith('blocked'));
        counts.total++;
        if (exitCode === 1) counts.failed++;
        else if (exitCode !== 0 && (stray.length > 0 || exitCode !== exitCodeFor(warnings)))
          counts.noVerdict++;
        else if (stray.length > 0) counts.warned++;
        for (const each of stray)
          console.log(`  ${title}: ${each}: ${problems[findings.indexOf(each)]?.message}`);
      }
    });
  }

  const queue = healthySites.toReversed();
  const work = async () => {
    while (queue.length > 0) await runSite(queue.shift());
  };
  await Promise.all(Array.from({ length: LABS_AT_ONCE }, work));
  return counts;
}
