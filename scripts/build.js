// Bundles the command and the library with all their dependencies, split so that each loads on first use.
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { bundle, licences } from './bundle.js';

rmSync('dist/chunks', { recursive: true, force: true });
const built = await bundle({
  entryPoints: { cli: 'src/cli/bin.ts', index: 'src/index.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  format: 'esm',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences(built));
chmodSync('dist/cli.js', 0o755);
