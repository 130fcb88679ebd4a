// Compiles the bundled command without running it, and saves V8's code for src/cli/load-command.ts.
import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { compileCommand } from '../src/cli/load-command.ts';

// By default V8 compiles a function only when it is first called, so the cache would be nearly empty.
setFlagsFromString('--no-lazy');
const { script, cachePath } = compileCommand('dist');
// V8 accepts a cache only under the flags that it was saved with.
setFlagsFromString('--lazy');
writeFileSync(cachePath, script.createCachedData());
