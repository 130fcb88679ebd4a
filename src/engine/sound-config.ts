import { builtInChecks } from '../../checks/index.js';
import { UserError } from '../model/user-error.js';
import type { Prepared, Runtime } from './prepare.js';
import { runRound } from './round.js';

const CHECKS = ['config.fields', 'config.networks', 'config.proxy'];
const MISREAD = ['near-miss', 'misplaced', 'mistyped', 'placeholder', 'bad-cidr', 'bad-url'];
/** People plan before they have credentials. */
const NOT_NEEDED = /(pullSecret|sshKey|additionalTrustBundle|password|user(name)?)$/;

/** A plan or a route that rests on a misread field would be wrong without showing it. */
export async function assertSoundConfig(prepared: Prepared, runtime: Runtime): Promise<void> {
  const checks = builtInChecks.filter(({ id }) => CHECKS.includes(id));
  const { results } = await runRound(
    { prepared, checks, exclusions: new Map(), loadErrors: [], rejectedLogins: new Map() },
    { offline: true },
    runtime,
  );
  const fault = results.find(
    ({ status, code = '', target }) =>
      status === 'fail' && MISREAD.includes(code) && !NOT_NEEDED.test(target),
  );
  if (fault)
    throw new UserError(
      `${fault.location?.file}:${fault.location?.line}: ${fault.message} "ocp-preflight --offline" gives the fix.`,
    );
}
