import { builtInChecks } from '../../checks/index.js';
import type { Report } from '../model/report.js';
import { UserError } from '../model/user-error.js';
import type { PreflightOptions } from './options.js';
import { prepare, type Runtime } from './prepare.js';
import { runRound } from './round.js';
import { findExclusions } from './select.js';

export async function runPreflight(options: PreflightOptions, runtime: Runtime): Promise<Report> {
  const prepared = await prepare(options, runtime);
  const checks = builtInChecks;
  const exclusions = findExclusions(checks, options.only, options.skip);
  if (options.offline && checks.every((check) => exclusions.has(check) || !check.offline)) {
    throw new UserError('Every selected check needs the network, so --offline leaves none to run.');
  }
  return runRound({ prepared, checks, exclusions, rejectedLogins: new Map() }, options, runtime);
}
