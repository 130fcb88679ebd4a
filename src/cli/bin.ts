#!/usr/bin/env node
// The entry of the installed command, dist/cli.cjs. The command itself is in dist/command.cjs.
import { compileCommand, loadCommand } from './load-command.js';

/** Exported so that a test can see whether V8 accepted the cache. */
export const { script } = compileCommand(__dirname);

loadCommand(script, require).runProcess();
