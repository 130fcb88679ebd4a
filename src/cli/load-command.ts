// Loads the bundled command from V8's code cache. Without the cache, a run takes about a quarter longer.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { importFile } from '../input/import-file.js';

type Command = typeof import('./process.js');

/** Compiles command.cjs, from its cache if the build left one for this Node.js. */
export function compileCommand(directory: string): { script: Script; cachePath: string } {
  const filename = join(directory, 'command.cjs');
  const source = readFileSync(filename);
  // A cache is safe only for the Node.js and the bundle that made it, and V8 compares just the bundle's length.
  const digest = createHash('sha256').update(source).digest('hex');
  const key = [process.version, statSync(process.execPath).size, digest.slice(0, 16)].join('-');
  const cachePath = join(directory, `command-${key}.cache`);
  // The wrapper has a line to itself, so that positions in a stack fit the source map.
  const script = new Script(`(function (module, require, givenImportFile) {\n${source.toString()}\n})`, {
    filename,
    lineOffset: -1,
    cachedData: existsSync(cachePath) ? readFileSync(cachePath) : undefined,
  });
  return { script, cachePath };
}

/** Gives the command's exports. Cached code cannot use import(), so the command is handed `importFile`. */
export function loadCommand(script: Script, require: NodeJS.Require): Command {
  const module = { exports: {} as Command };
  const wrapper = script.runInThisContext() as (...given: unknown[]) => void;
  wrapper(module, require, importFile);
  return module.exports;
}
