#!/usr/bin/env node
import manifest from '../../package.json' with { type: 'json' };

// Scripts ask for the version often, and it needs nothing loaded.
if (process.argv.slice(2).join() === '--version')
  process.stdout.on('error', () => {}).write(`${manifest.version}\n`);
else void import('./process.js');
