// The entry of the single executable. No other Node.js may be installed, so it also serves as the lookup process,
// and as the listen server that --on-nodes starts.
import { runInThisContext } from 'node:vm';
import { PROGRAM_FILE } from '../probes/node/listen-protocol.js';
import { LOOKUP_PROGRAM } from '../probes/system/lookup.js';

if (process.argv[2] === '--eval' && process.argv[3] === LOOKUP_PROGRAM) runInThisContext(LOOKUP_PROGRAM);
else if (process.argv[2] === PROGRAM_FILE) void import('../probes/node/listen-program.js');
else void import('./process.js').then(({ runProcess }) => runProcess());
