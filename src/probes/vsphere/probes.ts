import { LoginGuard } from '../login-guard.js';
import type { ProbeSetup } from '../setup.js';
import { createVCenterClient, type VCenterClient } from './client.js';
import type { VCenterProbes } from './observations.js';

/** Gives the probes for one of the config's vCenters. They leave from the installer's vantage. */
export function createVCenterProbes(setup: ProbeSetup): (server: string) => VCenterProbes {
  const { cluster, host, vantages, timeoutMs, rejectedLogins } = setup;
  const clients = new Map<string, VCenterClient>();
  for (const vcenter of cluster.vcenters) {
    const client = createVCenterClient(setup.mayLogInToVCenter ? vcenter : { server: vcenter.server }, {
      domains: cluster.failureDomains.filter(({ server }) => server === vcenter.server),
      http: vantages.installer.http,
      timeoutMs,
      guard: new LoginGuard(rejectedLogins.vcenter),
      now: () => host.now(),
    });
    clients.set(vcenter.server, client);
    setup.logOuts.push(() => client.logOut());
  }
  return (server) => {
    const client = clients.get(server);
    if (!client) throw new Error(`${server} is not one of the config's vCenters.`);
    return client;
  };
}
