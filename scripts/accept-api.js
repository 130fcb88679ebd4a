// Records the present API as the one that the tests expect.
import { writeFileSync } from 'node:fs';
import { snapshot, SNAPSHOT_PATH } from './api-snapshot.js';
import { publicDeclarations } from './public-types.js';

writeFileSync(SNAPSHOT_PATH, await snapshot(publicDeclarations()));
