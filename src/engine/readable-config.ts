// `plan` and `route` refuse a config that was misread, since their output would be wrong and not show it.
import { loadBuiltInChecks } from '../../checks/index.js';
import { RejectedLogins } from '../probes/rejected-logins.js';
import { UserError } from '../util/user-error.js';
import type { Prepared } from './prepare.js';
import { runRound } from './round.js';
import type { Runtime } from './runtime.js';

/** People plan before they have credentials. */
const NOT_NEEDED = /(pullSecret|sshKey|additionalTrustBundle|password|user(name)?)$/;

export async function assertReadableConfig(prepared: Prepared, runtime: Runtime): Promise<void> {
  const checks = (await loadBuiltInChecks()).filter(({ misreadCodes }) => misreadCodes);
  const codes = checks.flatMap(({ misreadCodes = [] }) => misreadCodes);
  const { results } = await runRound(
    {
      prepared,
      checks,
      exclusions: new Map(),
      loadErrors: [],
      replacements: [],
      rejectedLogins: new RejectedLogins(),
    },
    { offline: true },
    runtime,
  );
  const misread = results.find(
    ({ status, code = '', target }) => status === 'fail' && codes.includes(code) && !NOT_NEEDED.test(target),
  );
  if (misread)
    throw new UserError(
      `${misread.location?.file}:${misread.location?.line}: ${misread.message} "ocp-preflight --offline" gives the fix.`,
    );
}
