// Assembles the probes for one round of checks. A new probe is one more line in `createProbes`.
import { createBootProbes } from './boot/probes.js';
import { createFileProbes } from './files.js';
import { createDownloadProbe } from './http/download.js';
import { createListenProbes } from './listen/probes.js';
import { createIpmiProbe } from './net/ipmi.js';
import { createNtpProbe } from './net/ntp.js';
import { createSegmentProbes } from './net/segment.js';
import { createRedfishProbe } from './redfish/probes.js';
import { createRegistryProbes } from './registry/probes.js';
import { createProbeSetup, type ProbeOptions, type ProbeSetup } from './setup.js';
import { createThisHostProbes } from './this-host.js';
import { createVCenterProbes } from './vsphere/probes.js';

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- BuiltInProbes is derived from it.
function createProbes(setup: ProbeSetup) {
  return {
    installer: setup.vantages.installer,
    node: setup.vantages.node,
    dns: setup.nodeDns,
    download: createDownloadProbe(setup),
    ipmi: createIpmiProbe(setup),
    listen: createListenProbes(setup.nodeNetwork),
    ntp: createNtpProbe(setup),
    redfish: createRedfishProbe(setup),
    registry: createRegistryProbes(setup),
    segment: createSegmentProbes(setup.nodeNetwork.host, setup.scope),
    thisHost: createThisHostProbes(setup),
    vcenter: createVCenterProbes(setup),
    ...createBootProbes(setup),
    ...createFileProbes(setup),
  };
}

/** All that a built-in check can observe. Plugins are promised only the part that `Probes` lists. */
export type BuiltInProbes = ReturnType<typeof createProbes>;

export interface OpenProbes {
  probes: BuiltInProbes;
  /** Logs out and ends every connection. */
  close(): Promise<void>;
}

export function openProbes(options: ProbeOptions): OpenProbes {
  const setup = createProbeSetup(options);
  const { scope, logOuts } = setup;
  return {
    probes: createProbes(setup),
    async close() {
      await scope.within(
        scope.briefMs,
        () => Promise.allSettled(logOuts.map((logOut) => logOut())),
        () => [],
      );
      scope.end();
    },
  };
}
