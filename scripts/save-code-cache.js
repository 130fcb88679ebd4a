// Runs the bundled command offline on an example, and saves the code that V8 compiled for src/cli/load-command.ts.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { compileCommand, loadCommand } from '../src/cli/load-command.ts';

// The command would otherwise look for an openshift-install on this machine, and run it.
process.env.PATH = '';

const { script, cachePath } = compileCommand('dist');
const { runCli } = loadCommand(script, createRequire(import.meta.url));
const { stdin, stdout, stderr } = process;
const io = { cwd: resolve('examples'), openStdin: () => stdin, stdout, stderr };
await runCli(['--offline', 'configs/upi-proxy'], io);
writeFileSync(cachePath, script.createCachedData());
