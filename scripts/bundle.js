// The esbuild settings that the command, the library and the single executable share.
import { build } from 'esbuild';

export function bundle(options) {
  return build({
    bundle: true,
    platform: 'node',
    target: 'node20',
    minify: true,
    // cosmiconfig's loader for .ts files, which is never reached.
    external: ['typescript'],
    // undici reads this as it loads, which makes Node.js 20 set up a second HTTP parser. Under `ulimit -v` that ends the process.
    define: { 'globalThis.Headers': 'undefined' },
    metafile: true,
    // Read only when a check crashes, to name the files in its stack.
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'warning',
    ...options,
  });
}
