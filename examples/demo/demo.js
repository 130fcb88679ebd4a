// Runs the real command against a site on loopback. Arguments other than --healthy go to the command.
import { fileURLToPath } from 'node:url';
import { runCli } from '../../src/cli/main.ts';
import { faultySite, healthySite } from './demo-site.js';
import { startSite } from '../../test/site/start-site.ts';

const NOT_READY = 1;

const args = process.argv.slice(2);
const isHealthy = args.includes('--healthy');
const { stdin, stdout, stderr } = process;

stderr.write(
  isHealthy
    ? 'Demo: a made-up site on loopback, with nothing wrong.\n'
    : 'Demo: a made-up site on loopback, with faults planted on purpose (npm run demo -- --healthy has none).\n',
);
const site = await startSite(isHealthy ? healthySite() : faultySite());
// This shell's proxy variables belong to another network, so only what governs colour is passed on.
const { NO_COLOR, TERM } = process.env;
const host = { ...site.host, env: { NO_COLOR, TERM } };
const cwd = fileURLToPath(new URL('.', import.meta.url));
const exitCode = await runCli(
  args.filter((arg) => arg !== '--healthy'),
  { host, cwd, openStdin: () => stdin, stdout, stderr },
);
await site.close();

// Finding the planted faults is the demo's success.
process.exitCode = !isHealthy && exitCode === NOT_READY ? 0 : exitCode;
