// Writes the published types.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { publicDeclarations, typesFile } from './public-types.js';

rmSync('dist/types', { recursive: true, force: true });
mkdirSync(dirname(manifest.types), { recursive: true });
writeFileSync(manifest.types, typesFile(publicDeclarations()));
