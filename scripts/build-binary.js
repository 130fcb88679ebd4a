// Makes build/ocp-preflight: a copy of the Node.js that runs this script, with the command inside it.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { inject } from 'postject';
import { bundle } from './bundle.js';
import { bundledPackages, licences, NODE_COMPONENT, sbom } from './bundled-packages.js';

const main = 'build/sea/main.cjs';
const output = 'build/sea/main.blob';
const config = 'build/sea/config.json';
const binary = 'build/ocp-preflight';

const built = await bundle({ entryPoints: ['src/cli/executable.ts'], outfile: main, format: 'cjs' });
const assets = { 'source-map': `${main}.map` };
// useCodeCache stays off: it breaks import(), and so plugins.
writeFileSync(config, JSON.stringify({ main, output, assets, disableExperimentalSEAWarning: true }));
execFileSync(process.execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
copyFileSync(process.execPath, binary);
chmodSync(binary, 0o755);
await inject(binary, 'NODE_SEA_BLOB', readFileSync(output), {
  sentinelFuse: 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
});

writeFileSync(
  `${binary}.sha256`,
  `${createHash('sha256').update(readFileSync(binary)).digest('hex')}  ocp-preflight\n`,
);
const packages = bundledPackages([built]);
writeFileSync('build/THIRD-PARTY-LICENSES.txt', licences(packages));
writeFileSync(`${binary}.cdx.json`, sbom(packages, [NODE_COMPONENT]));
console.log(
  `${binary}, with Node.js ${process.version} for ${process.arch}; its checksum is in ${binary}.sha256`,
);
