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
    metafile: true,
    // Read only when a check crashes, to name the files in its stack.
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'warning',
    ...options,
  });
}
