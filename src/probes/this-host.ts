// What checks may ask about the machine that the command runs on. Nothing here uses the network.
import { imageArchitecture } from '../cluster/images.js';
import { interfaceOn, runsDhcpServer } from './dhcp/own-server.js';
import { findInstallerIn, INSTALLER_NAMES } from './files.js';
import type { LocalHost } from './host.js';
import { memoize } from './memo.js';
import type { ProbeSetup } from './setup.js';
import { askPinnedKernel, INSTALLER_TIMEOUT_MS, installerCommand } from './system/installer.js';

export interface ThisHostProbes extends Pick<
  LocalHost,
  'addresses' | 'env' | 'hasProgram' | 'hasPath' | 'systemFile'
> {
  runsDhcpServer(): boolean | undefined;
  interfaceOn(address: string): string | undefined;
  /** Whether an installer is on PATH, is named by `--installer`, or is in the install directory. */
  hasInstaller(): Promise<boolean>;
  /** The URL of the PXE kernel that the installer pins, if an installer is on PATH or is named. */
  pinnedKernel(): Promise<string | undefined>;
}

export function createThisHostProbes(setup: ProbeSetup): ThisHostProbes {
  const { cluster, host, installer, directory, cwd, scope } = setup;
  return {
    addresses: host.addresses,
    env: host.env,
    hasProgram: (name) => host.hasProgram(name),
    hasPath: (path) => host.hasPath(path),
    systemFile: (path) => host.systemFile(path),
    runsDhcpServer: () => runsDhcpServer(host),
    interfaceOn: (address) => interfaceOn(host, address),
    hasInstaller: async () =>
      Boolean(installer) ||
      INSTALLER_NAMES.some((name) => host.hasProgram(name)) ||
      (await findInstallerIn(directory)) !== undefined,
    pinnedKernel: memoize(() => {
      const command = installerCommand(installer, host.env, cwd);
      const architecture = imageArchitecture(cluster.architecture);
      return scope.within(
        INSTALLER_TIMEOUT_MS,
        (signal) => askPinnedKernel(...command, architecture, signal),
        () => undefined,
      );
    }),
  };
}
