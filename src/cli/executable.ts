// The entry of the single executable. No other Node.js may be installed, so it also serves as the lookup process.
import { runInThisContext } from 'node:vm';
import { LOOKUP_PROGRAM } from '../probes/system/lookup.js';

if (process.argv[2] === '--eval' && process.argv[3] === LOOKUP_PROGRAM) runInThisContext(LOOKUP_PROGRAM);
else void import('./process.js').then(({ runProcess }) => runProcess());
