// Writes the published types. With --accept, it records them as the ones that the tests expect instead.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { publicDeclarations, snapshot, SNAPSHOT_PATH, typesFile } from './public-types.js';

const declarations = publicDeclarations();
if (process.argv.includes('--accept')) {
  writeFileSync(SNAPSHOT_PATH, snapshot(declarations));
} else {
  rmSync('dist/types', { recursive: true, force: true });
  mkdirSync(dirname(manifest.types), { recursive: true });
  writeFileSync(manifest.types, typesFile(declarations));
}
