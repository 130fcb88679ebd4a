import { LoginGuard } from '../login-guard.js';
import { memoize } from '../memo.js';
import type { ProbeSetup } from '../setup.js';
import { readBmcs } from './client.js';
import type { RedfishReading } from './observations.js';

/** What each host's BMC says, by the host's path in the config. Undefined when no login is allowed. */
export type RedfishProbe = () => Promise<Map<string, RedfishReading> | undefined>;

export function createRedfishProbe(setup: ProbeSetup): RedfishProbe {
  const { bmcLogins, cluster, host, vantages, timeoutMs, rejectedLogins } = setup;
  return memoize(async () => {
    if (!bmcLogins) return undefined;
    return readBmcs({
      ...bmcLogins,
      cluster,
      greet: vantages.node.http,
      http: vantages.bmcLogin.http,
      timeoutMs,
      guard: new LoginGuard(rejectedLogins.bmc),
      now: () => host.now(),
    });
  });
}
