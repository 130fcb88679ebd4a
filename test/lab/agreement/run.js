// npm run test:agreement -- SEED COUNT [NUMBER...]. docs/agreement.md has the method.
import { availableParallelism } from 'node:os';
import { readConfig } from './install/config.js';
import { dryInstall } from './install/dry-install.js';
import { changedSite } from './mistakes/mistakes.js';
import { runProduct } from './product.js';
import { RunningSite } from './running-site.js';
import { CONFIG, ignitionFilesFor, SOUND_SITES } from './sites/sites.js';
import { disagrees, tally } from './tally.js';

/** The admin makes the Ignition files after writing the config. If the installer refuses it, the last ones stay. */
function withIgnitionFiles(site) {
  if (site.change?.path !== CONFIG) return site;
  try {
    return { ...site, files: { ...site.files, ...ignitionFilesFor(readConfig(site.files[CONFIG]).domain) } };
  } catch {
    return site;
  }
}

async function whileRunning(site, use) {
  const running = new RunningSite(withIgnitionFiles(site));
  try {
    await running.start();
    return await use(running);
  } finally {
    await running.stop();
  }
}

/** A site may offer a boot path that none of its machines takes, and only they know their firmware. */
async function finishesOnOtherFirmware(site, stop) {
  const firmware = site.nodes.find((node) => node.firmware !== stop.firmware)?.firmware;
  if (!stop.firmware || !firmware) return false;
  const nodes = site.nodes.map((node) => ({ ...node, firmware }));
  return !(await whileRunning({ ...site, nodes }, dryInstall));
}

async function judge(site) {
  const outcome = await whileRunning(site, async (running) => ({
    ...(await runProduct(running)),
    stop: await dryInstall(running),
  }));
  const { stop } = outcome;
  if (stop && site.shutPort?.sparesBastion) stop.seenOnlyByNode = 'a firewall rule';
  else if (stop && (await finishesOnOtherFirmware(site, stop))) stop.seenOnlyByNode ||= "a node's firmware";
  return outcome;
}

function print(label, { name, change }, { exitCode, findings, stop }) {
  const mistake = change ? [`${change.kind}, ${change.path}`, ...change.shown] : ['sound'];
  const verdicts = [`install: ${stop?.message ?? 'finishes'}`, `exit ${exitCode}`, ...findings.slice(0, 6)];
  console.log(`${label} (${name}): ${[...mistake, ...verdicts].join('\n    ')}`);
}

/** Much of a site's time is spent waiting, so there are more of them at once than processors. */
async function inParallel(items, work) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: availableParallelism() + 1 }, worker));
}

const [seed, count, ...chosen] = process.argv.slice(2);
if (![count, ...chosen].every((each) => /^\d+$/.test(each))) {
  console.error('Usage: npm run test:agreement -- SEED COUNT [NUMBER...]');
  process.exit(2);
}

if (chosen.length === 0)
  await inParallel(SOUND_SITES, async (site) => {
    const outcome = await judge(site);
    if (!outcome.stop && outcome.exitCode === 0) return;
    print('NOT SOUND', site, outcome);
    process.exitCode = 1;
  });

const outcomes = [];
const numbers = chosen.length > 0 ? chosen.map(Number) : [...Array(Number(count)).keys()];
await inParallel(numbers, async (number) => {
  const site = changedSite(seed, number);
  const outcome = await judge(site);
  outcomes.push(outcome);
  if (disagrees(outcome)) print(`DISAGREE ${number}`, site, outcome);
  else if (chosen.length > 0) print(`agree ${number}`, site, outcome);
});
const { holds, lines } = tally(outcomes);
console.log([`Seed ${seed}, ${outcomes.length} changed sites:`, ...lines].join('\n  '));
if (!holds) process.exitCode = 1;
