#!/usr/bin/env node
// Starts the bundled command from V8's code cache, since compiling it is much of a short run.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import manifest from '../../package.json' with { type: 'json' };
import { importFile } from '../input/import-file.js';

/** A cache is safe only for the very Node.js that made it. */
export const cachePath = join(
  __dirname,
  `command-${process.version}-${statSync(process.execPath).size}.cache`,
);
export let script: Script | undefined;

// Scripts ask for the version often, and it needs nothing loaded.
if (process.argv.slice(2).join() === '--version') {
  process.stdout.on('error', () => {}).write(`${manifest.version}\n`);
} else {
  const filename = join(__dirname, 'command.cjs');
  script = new Script(`(function (require, givenImportFile) {${readFileSync(filename, 'utf8')}\n})`, {
    filename,
    cachedData: existsSync(cachePath) ? readFileSync(cachePath) : undefined,
  });
  (script.runInThisContext() as (...given: unknown[]) => void)(require, importFile);
}
