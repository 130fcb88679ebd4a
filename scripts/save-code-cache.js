// Runs the built command with this script's arguments, and keeps the code that V8 compiled for it.
import { writeFileSync } from 'node:fs';
import launched from '../dist/cli.cjs';

process.on('exit', () => writeFileSync(launched.cachePath, launched.script.createCachedData()));
