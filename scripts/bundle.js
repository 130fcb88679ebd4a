// The esbuild settings that the command, the library and the single executable share.
import { build } from 'esbuild';

/** What --on-nodes sends to each node. Every bundle holds it as text. */
const listenProgram = await build({
  entryPoints: ['src/probes/node/listen-program.ts'],
  bundle: true,
  platform: 'node',
  target: 'node20',
  minify: true,
  write: false,
});

export function bundle(options) {
  return build({
    bundle: true,
    platform: 'node',
    target: 'node20',
    minify: true,
    // cosmiconfig's loader for .ts files, which is never reached.
    external: ['typescript'],
    define: {
      // undici reads this as it loads, which makes Node.js 20 set up a second HTTP parser. Under `ulimit -v` that ends the process.
      'globalThis.Headers': 'undefined',
      LISTEN_PROGRAM: JSON.stringify(listenProgram.outputFiles[0].text),
    },
    metafile: true,
    // Read only when a check crashes, to name the files in its stack.
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'warning',
    ...options,
  });
}
