#!/usr/bin/env node
// Starts the bundled command from V8's code cache, since compiling it is much of a short run.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import manifest from '../../package.json' with { type: 'json' };
import { importFile } from '../input/import-file.js';

export let cachePath: string | undefined;
export let script: Script | undefined;

// Scripts ask for the version often, and it needs nothing loaded.
if (process.argv.slice(2).join() === '--version') {
  process.stdout.on('error', () => {}).write(`${manifest.version}\n`);
} else {
  const filename = join(__dirname, 'command.cjs');
  const source = readFileSync(filename);
  // A cache is safe only for the very Node.js and bundle that made it. V8 compares just the bundle's length.
  const digest = process.getBuiltinModule('node:crypto').createHash('sha256').update(source).digest('hex');
  const key = [process.version, statSync(process.execPath).size, digest.slice(0, 16)].join('-');
  cachePath = join(__dirname, `command-${key}.cache`);
  // The wrapper has a line to itself, so that positions in a stack fit the source map.
  script = new Script(`(function (require, givenImportFile) {\n${source.toString()}\n})`, {
    filename,
    lineOffset: -1,
    cachedData: existsSync(cachePath) ? readFileSync(cachePath) : undefined,
  });
  (script.runInThisContext() as (...given: unknown[]) => void)(require, importFile);
}
