import { LoginGuard } from '../login-guard.js';
import type { ProbeSetup } from '../setup.js';
import { createRegistryProbes } from './client.js';
import type { RegistryProbes } from './observations.js';

/** Pulls as a node does, with the config's pull secret. */
export function createNodeRegistryProbes(setup: ProbeSetup): RegistryProbes {
  const { cluster, host, vantages, timeoutMs, rejectedLogins } = setup;
  return createRegistryProbes({
    http: vantages.node.http,
    pullSecret: cluster.config.pullSecret,
    architecture: cluster.config.controlPlane?.architecture ?? 'amd64',
    env: host.env,
    timeoutMs,
    guard: new LoginGuard(rejectedLogins.registry),
  });
}
