// Bundles the command and the library, each with all its dependencies.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { bundle } from './bundle.js';
import { bundledPackages, licences, sbom } from './bundled-packages.js';

/** Code from V8's cache cannot use import(), so the command gets `importFile` from src/cli/load-command.ts. */
const givenImportFile = {
  name: 'given-import-file',
  setup: ({ onLoad }) =>
    onLoad({ filter: /import-file\.ts$/ }, () => ({
      contents: 'export const importFile = givenImportFile;',
    })),
};

// scripts/build-types.js writes dist/types.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist').filter((each) => each !== 'types'))
  rmSync(`dist/${name}`, { recursive: true });

const bundles = await Promise.all([
  bundle({
    entryPoints: ['src/cli/process.ts'],
    outfile: 'dist/command.cjs',
    format: 'cjs',
    plugins: [givenImportFile],
  }),
  bundle({ entryPoints: ['src/cli/bin.ts'], outfile: 'dist/cli.cjs', format: 'cjs' }),
  bundle({
    entryPoints: ['src/index.ts'],
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    format: 'esm',
    // The CommonJS packages in the bundle need `require`.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  }),
]);
const packages = bundledPackages(bundles);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences(packages));
writeFileSync('dist/sbom.cdx.json', sbom(packages));
chmodSync('dist/cli.cjs', 0o755);
execFileSync(process.execPath, ['--import', 'tsx', 'scripts/save-code-cache.js'], { stdio: 'pipe' });
